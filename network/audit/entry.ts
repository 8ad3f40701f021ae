/** The leaves of the log, and their form as lines of JSON. */
import { createHash, hash } from "node:crypto";
import * as v from "valibot";
import { bytes, integer, time } from "../../documents.ts";
import { MAX_STATIONS } from "../../plugins/issuing.ts";
import { transcript } from "../../schemes/bytes.ts";
import { leafHash } from "../../schemes/merkle.ts";
import { SLOT_LIMIT } from "../slots/batch.ts";
import { type LogRecord, MAX_RECORD_FIELD_BYTES } from "../slots/store.ts";

/** A record, with the stations that attest it in one checkpoint. Records that disagree are separate entries. */
export interface Entry extends LogRecord {
  holders: number[];
}

/** An entry as it is stored. Neither addition is trusted: they only let a fault be named by its entry. */
export interface EntryLine extends Entry {
  /** Its place in the tree, from 0. */
  index: number;
  /** The start of its leaf hash. */
  check: string;
}

export const station: v.GenericSchema<unknown, number> = integer(1, MAX_STATIONS);
export const stations: v.GenericSchema<unknown, number[]> = v.pipe(v.array(station), v.maxLength(MAX_STATIONS));
export const digest: v.GenericSchema<unknown, Uint8Array> = v.pipe(bytes, v.length(32));

const field = v.pipe(bytes, v.minLength(1), v.maxLength(MAX_RECORD_FIELD_BYTES));
const recordFields = {
  slot: integer(0, SLOT_LIMIT - 1),
  timeMs: time,
  signers: stations,
  message: field,
  extension: v.nullable(field),
};

export const logRecord: v.GenericSchema<unknown, LogRecord> = v.object(recordFields);

export const entryLine: v.GenericSchema<unknown, EntryLine> = v.strictObject({
  index: integer(),
  ...recordFields,
  holders: stations,
  check: v.string(),
});

export function sha256(input: Uint8Array): Uint8Array {
  return Uint8Array.fromHex(hash("sha256", input, "hex"));
}

const RECORD_TAG = transcript("audit/record", []), ENTRY_TAG = transcript("audit/entry", []);
const scratch = new Uint8Array(2 * MAX_RECORD_FIELD_BYTES + 256), view = new DataView(scratch.buffer);

/** The bytes of `transcript`, good until the next call. An archive has millions of entries, so none allocates them. */
function encode(tag: Uint8Array, parts: readonly (ArrayLike<number> | number)[]): Uint8Array {
  scratch.set(tag);
  let at = tag.length;
  for (const part of parts) {
    const length = typeof part === "number" ? 8 : part.length;
    view.setUint32(at, length);
    if (typeof part === "number") view.setBigUint64(at + 4, BigInt(part));
    else scratch.set(part, at + 4);
    at += 4 + length;
  }
  return scratch.subarray(0, at);
}

export function recordHash({ slot, timeMs, signers, message, extension }: LogRecord): Uint8Array {
  return sha256(encode(RECORD_TAG, [slot, timeMs, signers, message, extension ?? []]));
}

/** What a station attests: the hashes of its records, in the order of their slots. */
export class RecordsDigest {
  readonly #state = createHash("sha256").update(transcript("audit/records", []));

  add(record: Uint8Array): void {
    this.#state.update(record);
  }

  finish(): Uint8Array {
    return Uint8Array.fromHex(this.#state.digest("hex"));
  }
}

export function recordsDigest(hashes: readonly Uint8Array[]): Uint8Array {
  const digest = new RecordsDigest();
  for (const record of hashes) digest.add(record);
  return digest.finish();
}

export function leafOf(record: Uint8Array, holders: readonly number[]): Uint8Array {
  return leafHash(encode(ENTRY_TAG, [record, holders]));
}

export function checkOf(leaf: Uint8Array): string {
  return leaf.toHex().slice(0, 16);
}

export function formatEntry(entry: Entry, index: number, leaf: Uint8Array): string {
  const { slot, timeMs, signers, holders } = entry;
  const message = entry.message.toBase64(), extension = entry.extension?.toBase64() ?? null;
  return JSON.stringify({ index, slot, timeMs, signers, holders, message, extension, check: checkOf(leaf) }) + "\n";
}

/** No line of this record is longer. */
export function lineBytes({ message, extension }: LogRecord): number {
  return 200 + Math.ceil((message.length + (extension?.length ?? 0)) * 4 / 3);
}
