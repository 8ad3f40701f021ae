/** What one station keeps for one key. */
import * as v from "valibot";
import { toJson } from "../../documents.ts";
import { SibauthError } from "../../errors.ts";
import type { Database, Layout } from "../../platform/sqlite.ts";
import { formatTime } from "../../rrc/time.ts";
import { concat } from "../../schemes/bytes.ts";
import { type Commitments, type Receipt, receipt } from "./batch.ts";

export const STATION_LAYOUT: Layout = {
  kind: 0x53494253,
  version: 1,
  tables: `
    CREATE TABLE batches (first INTEGER PRIMARY KEY, receipt TEXT NOT NULL, commitments BLOB NOT NULL) STRICT;
    CREATE TABLE nonces (slot INTEGER PRIMARY KEY, secret BLOB NOT NULL) STRICT;
    CREATE TABLE retired (slot INTEGER PRIMARY KEY) STRICT;
    CREATE TABLE shares (
      slot INTEGER PRIMARY KEY, time_ms INTEGER NOT NULL, signers BLOB NOT NULL, message BLOB NOT NULL, extension BLOB,
      seq INTEGER NOT NULL UNIQUE
    ) STRICT;
    CREATE TABLE sealed (until_ms INTEGER NOT NULL) STRICT;
    INSERT INTO sealed VALUES (0);`,
};

/** Of a record's message, and of its extension, so that any record fits in a checkpoint. */
export const MAX_RECORD_FIELD_BYTES = 1 << 16;

/** A record takes a new number each time that it changes, and the audit log follows these numbers. */
const LAST_SEQ = "(SELECT coalesce(max(seq), 0) FROM shares)";

export interface StoredBatch {
  receipt: Receipt;
  commitments: Commitments;
}

/** A station's note of a share that it gave. */
export interface ShareRecord {
  slot: number;
  timeMs: number;
  signers: number[];
  /** The signed bytes. */
  message: Uint8Array;
}

export interface LogRecord extends ShareRecord {
  /** Null for a share that has come to nothing so far. */
  extension: Uint8Array | null;
}

/** The records that follow some number. */
export interface RecordPage {
  records: LogRecord[];
  toSeq: number;
  /** No record beyond the page is a share for an earlier signing time, and none will be. */
  coversUntilMs: number;
  /** Whether records were left out for lack of room. */
  more: boolean;
}

function checkField(name: string, { length }: Uint8Array): void {
  if (length > 0 && length <= MAX_RECORD_FIELD_BYTES) return;
  throw new SibauthError("malformed", `a station cannot log ${name} of ${length} bytes`);
}

export class StationStore {
  #lastBatch?: StoredBatch;

  constructor(readonly database: Database) {}

  async addBatch({ receipt, commitments }: StoredBatch): Promise<void> {
    await this.database.write(() =>
      this.database.run(
        "INSERT OR IGNORE INTO batches VALUES (?, ?, ?)",
        receipt.first,
        toJson(receipt),
        concat(commitments),
      )
    );
  }

  /** The first slot of each batch. */
  batchStarts(): number[] {
    return this.database.all<{ first: number }>("SELECT first FROM batches ORDER BY first").map((row) => row.first);
  }

  receipts(): Receipt[] {
    const rows = this.database.all<{ receipt: string }>("SELECT receipt FROM batches ORDER BY first");
    return rows.map((row) => v.parse(receipt, JSON.parse(row.receipt)));
  }

  /** The registered batch that holds a slot. */
  batchOf(slot: number): StoredBatch | undefined {
    const holds = (batch?: StoredBatch) =>
      batch && slot >= batch.receipt.first && slot < batch.receipt.first + batch.receipt.count;
    if (holds(this.#lastBatch)) return this.#lastBatch;
    const row = this.database.get<{ receipt: string; commitments: Uint8Array }>(
      "SELECT receipt, commitments FROM batches WHERE first <= ? ORDER BY first DESC LIMIT 1",
      slot,
    );
    if (!row) return undefined;
    const stored = v.parse(receipt, JSON.parse(row.receipt));
    const length = row.commitments.length / stored.roster.length;
    const commitments = stored.roster.map((_, i) => row.commitments.subarray(i * length, (i + 1) * length));
    this.#lastBatch = { receipt: stored, commitments };
    return holds(this.#lastBatch) ? this.#lastBatch : undefined;
  }

  /** False, and nothing stored, where the slot has a record already or is retired. Refuses a time that is sealed. */
  recordShare({ slot, timeMs, signers, message }: ShareRecord): Promise<boolean> {
    const sql = `INSERT OR IGNORE INTO shares VALUES (?, ?, ?, ?, NULL, ${LAST_SEQ} + 1)`;
    return this.database.write(() => {
      checkField("a message", message);
      const untilMs = this.sealedUntilMs();
      if (timeMs < untilMs) {
        throw new SibauthError(
          "sealed",
          `the audit log is sealed up to ${formatTime(untilMs)}, so no station signs for ${formatTime(timeMs)}`,
          "sign again with a later time; check the clock, or --at",
        );
      }
      return !this.isRetired(slot) && this.database.run(sql, slot, timeMs, Uint8Array.from(signers), message) === 1;
    });
  }

  shareIn(slot: number): ShareRecord | undefined {
    const sql = "SELECT slot, time_ms AS timeMs, signers, message FROM shares WHERE slot = ?";
    const row = this.database.get<Omit<ShareRecord, "signers"> & { signers: Uint8Array }>(sql, slot);
    return row && { ...row, signers: [...row.signers] };
  }

  /** From now on no share is given in this slot, by any process. */
  async retire(slot: number): Promise<void> {
    await this.database.write(() => this.database.run("INSERT OR IGNORE INTO retired VALUES (?)", slot));
  }

  isRetired(slot: number): boolean {
    return this.database.get("SELECT 1 FROM retired WHERE slot = ?", slot) !== undefined;
  }

  /** Adds the finished signature to a share's record. If the share was sealed without it, it is sealed again. */
  async recordSignature(slot: number, extension: Uint8Array): Promise<void> {
    checkField("an extension", extension);
    const sql = `UPDATE shares SET extension = ?, seq = ${LAST_SEQ} + 1 WHERE slot = ? AND extension IS NULL`;
    await this.database.write(() => this.database.run(sql, extension, slot));
  }

  /** No share is given for an earlier signing time. */
  sealedUntilMs(): number {
    return this.database.get<{ until_ms: number }>("SELECT until_ms FROM sealed")!.until_ms;
  }

  lastSeq(): number {
    return this.database.get<{ seq: number }>(`SELECT ${LAST_SEQ} AS seq`)!.seq;
  }

  /** Closes the signing times before `untilMs` for good, and returns the records after `fromSeq` while they `fit`. */
  sealPage(fromSeq: number, untilMs: number, fits: (record: LogRecord) => boolean): Promise<RecordPage> {
    const sql = `SELECT seq, slot, time_ms AS timeMs, signers, message, extension FROM shares
      WHERE seq > ? ORDER BY seq LIMIT 256`;
    type Row = Omit<LogRecord, "signers"> & { seq: number; signers: Uint8Array };
    // One transaction, so that no share slips between the page and the promise about it.
    return this.database.write(() => {
      this.database.run("UPDATE sealed SET until_ms = max(until_ms, ?)", untilMs);
      const page: RecordPage = { records: [], toSeq: fromSeq, coversUntilMs: this.sealedUntilMs(), more: false };
      for (let rows; (rows = this.database.all<Row>(sql, page.toSeq)).length > 0;) {
        for (const { seq, ...row } of rows) {
          const record = { ...row, signers: [...row.signers] };
          if (!fits(record)) {
            const { earliest } = this.database.get<{ earliest: number }>(
              "SELECT min(time_ms) AS earliest FROM shares WHERE seq > ?",
              page.toSeq,
            )!;
            return { ...page, coversUntilMs: Math.min(page.coversUntilMs, earliest), more: true };
          }
          page.records.push(record);
          page.toSeq = seq;
        }
      }
      return page;
    });
  }
}
