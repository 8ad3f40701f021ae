/** What one station keeps for one key. */
import * as v from "valibot";
import { toJson } from "../../documents.ts";
import { SibauthError } from "../../errors.ts";
import type { Database } from "../../platform/sqlite.ts";
import { formatTime } from "../../rrc/time.ts";
import { concat } from "../../schemes/bytes.ts";
import { type Commitments, type Receipt, receipt } from "./batch.ts";

/** Of a record's message, and of its extension, so that any record fits in a checkpoint. */
export const MAX_RECORD_FIELD_BYTES = 1 << 16;

/** Keys that share a file each have a range of this size for their slots, and for their records' numbers. */
const SPAN = 2 ** 26;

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

type Row = Omit<LogRecord, "signers"> & { seq: number; signers: Uint8Array };

function checkField(name: string, { length }: Uint8Array): void {
  if (length > 0 && length <= MAX_RECORD_FIELD_BYTES) return;
  throw new SibauthError("malformed", `a station cannot log ${name} of ${length} bytes`);
}

export class StationStore {
  /** What is added to this key's slots and records' numbers in the file. */
  readonly #base: number;
  #lastBatch?: StoredBatch;

  /** `number` is the key's place in the file, from 1. */
  constructor(readonly database: Database, private readonly number: number = 1) {
    this.#base = (number - 1) * SPAN;
  }

  async addBatch({ receipt, commitments }: StoredBatch): Promise<void> {
    const row = [this.#base + receipt.first, toJson(receipt), concat(commitments)];
    await this.database.write(() => this.database.run("INSERT OR IGNORE INTO batches VALUES (?, ?, ?)", ...row));
  }

  /** The first slot of each batch. */
  batchStarts(): number[] {
    const sql = "SELECT first FROM batches WHERE first BETWEEN ? AND ? ORDER BY first";
    return this.database.all<{ first: number }>(sql, ...this.#from(0)).map(({ first }) => first - this.#base);
  }

  receipts(): Receipt[] {
    const sql = "SELECT receipt FROM batches WHERE first BETWEEN ? AND ? ORDER BY first";
    const rows = this.database.all<{ receipt: string }>(sql, ...this.#from(0));
    return rows.map((row) => v.parse(receipt, JSON.parse(row.receipt)));
  }

  /** The registered batch that holds a slot. */
  batchOf(slot: number): StoredBatch | undefined {
    const holds = (batch?: StoredBatch) =>
      batch && slot >= batch.receipt.first && slot < batch.receipt.first + batch.receipt.count;
    if (holds(this.#lastBatch)) return this.#lastBatch;
    const row = this.database.get<{ receipt: string; commitments: Uint8Array }>(
      "SELECT receipt, commitments FROM batches WHERE first BETWEEN ? AND ? ORDER BY first DESC LIMIT 1",
      this.#base,
      this.#base + slot,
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
    const sql = "INSERT OR IGNORE INTO shares VALUES (?, ?, ?, ?, NULL, ?)";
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
      return !this.isRetired(slot) &&
        this.database.run(sql, this.#base + slot, timeMs, Uint8Array.from(signers), message, this.#nextSeq()) === 1;
    });
  }

  shareIn(slot: number): ShareRecord | undefined {
    const sql = "SELECT time_ms AS timeMs, signers, message FROM shares WHERE slot = ?";
    const row = this.database.get<Omit<Row, "slot">>(sql, this.#base + slot);
    return row && { slot, timeMs: row.timeMs, signers: [...row.signers], message: row.message };
  }

  /** From now on no share is given in this slot, by any process. */
  async retire(slot: number): Promise<void> {
    await this.database.write(() => this.database.run("INSERT OR IGNORE INTO retired VALUES (?)", this.#base + slot));
  }

  isRetired(slot: number): boolean {
    return this.database.get("SELECT 1 FROM retired WHERE slot = ?", this.#base + slot) !== undefined;
  }

  /** Adds the finished signature to a share's record. If the share was sealed without it, it is sealed again. */
  async recordSignature(slot: number, extension: Uint8Array): Promise<void> {
    checkField("an extension", extension);
    const sql = "UPDATE shares SET extension = ?, seq = ? WHERE slot = ? AND extension IS NULL";
    await this.database.write(() => this.database.run(sql, extension, this.#nextSeq(), this.#base + slot));
  }

  /** No share is given for an earlier signing time. */
  sealedUntilMs(): number {
    return this.database.get<{ ms: number }>("SELECT until_ms AS ms FROM sealed WHERE rowid = ?", this.number)!.ms;
  }

  /** A record takes a new number each time that it changes, and the audit log follows these numbers. */
  lastSeq(): number {
    const sql = "SELECT seq FROM shares WHERE seq BETWEEN ? AND ? ORDER BY seq DESC LIMIT 1";
    return (this.database.get<{ seq: number }>(sql, ...this.#from(0))?.seq ?? this.#base) - this.#base;
  }

  /** Closes the signing times before `untilMs` for good, and returns the records after `fromSeq` while they `fit`. */
  sealPage(fromSeq: number, untilMs: number, fits: (record: LogRecord) => boolean): Promise<RecordPage> {
    const sql = `SELECT seq, slot, time_ms AS timeMs, signers, message, extension FROM shares
      WHERE seq BETWEEN ? AND ? ORDER BY seq LIMIT 256`;
    // One transaction, so that no share slips between the page and the promise about it.
    return this.database.write(() => {
      this.database.run("UPDATE sealed SET until_ms = max(until_ms, ?) WHERE rowid = ?", untilMs, this.number);
      const page: RecordPage = { records: [], toSeq: fromSeq, coversUntilMs: this.sealedUntilMs(), more: false };
      for (let rows; (rows = this.database.all<Row>(sql, ...this.#from(page.toSeq + 1))).length > 0;) {
        for (const { seq, ...row } of rows) {
          const record = { ...row, slot: row.slot - this.#base, signers: [...row.signers] };
          if (!fits(record)) {
            const { earliest } = this.database.get<{ earliest: number }>(
              "SELECT min(time_ms) AS earliest FROM shares WHERE seq BETWEEN ? AND ?",
              ...this.#from(page.toSeq + 1),
            )!;
            return { ...page, coversUntilMs: Math.min(page.coversUntilMs, earliest), more: true };
          }
          page.records.push(record);
          page.toSeq = seq - this.#base;
        }
      }
      return page;
    });
  }

  /** The bounds in the file of this key's slots or numbers, from `first` on. */
  #from(first: number): [number, number] {
    return [this.#base + first, this.#base + SPAN - 1];
  }

  #nextSeq(): number {
    return this.#base + this.lastSeq() + 1;
  }
}
