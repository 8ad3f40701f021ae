/**
 * Reads a SQLite file where its index, the `-shm` file, cannot be written: on a read-only or full disk. SQLite's own
 * ways to do that need a `file:` URI, which Deno takes for a relative path unless it has every permission.
 *
 * @module
 */
import { DatabaseSync } from "node:sqlite";
import { SibauthError } from "../errors.ts";
import { attempt, exists, realPath } from "./files.ts";

const LOG_MAGIC = 0x377f0682, LOG_HEADER_BYTES = 32, FRAME_HEADER_BYTES = 24;

/** A copy in memory, with the commits in the write-ahead log. It refuses every write. */
export function openCopy(path: string): DatabaseSync {
  const real = realPath(path), files = [real, `${real}-wal`], before = files.map(stampOf).join();
  const [file, log] = files.map((each) =>
    exists(each) ? attempt(`read ${each}`, () => Deno.readFileSync(each)) : new Uint8Array()
  );
  // No lock keeps a writer out, so the reader must notice one.
  if (files.map(stampOf).join() !== before) {
    throw new SibauthError("storage", `${path} changed while it was read`, "run the command again");
  }
  const copy = new DatabaseSync(":memory:") as DatabaseSync & { deserialize(image: Uint8Array): void };
  // These two bytes of the header ask for a log, which a database in memory cannot have.
  copy.deserialize(withCommits(file, log).fill(1, 18, 20));
  copy.exec("PRAGMA query_only = ON");
  return copy;
}

/** Applies a log up to its last whole commit, as "Database File Format", section 4, of SQLite's manual describes. */
function withCommits(file: Uint8Array, log: Uint8Array): Uint8Array {
  const view = new DataView(log.buffer, log.byteOffset, log.length), word = (at: number) => view.getUint32(at);
  if (log.length < LOG_HEADER_BYTES || (word(0) & ~1) !== LOG_MAGIC) return file;
  const isLittleEndian = word(0) === LOG_MAGIC, pageBytes = word(8), frameBytes = FRAME_HEADER_BYTES + pageBytes;
  let first = 0, second = 0;
  function sum(from: number, length: number): void {
    for (let at = from; at < from + length; at += 8) {
      first = (first + view.getUint32(at, isLittleEndian) + second) >>> 0;
      second = (second + view.getUint32(at + 4, isLittleEndian) + first) >>> 0;
    }
  }
  const isSumAt = (at: number) => word(at) === first && word(at + 4) === second;
  sum(0, 24);
  if (!isSumAt(24)) return file;

  let lastCommit = 0;
  for (let at = LOG_HEADER_BYTES; at + frameBytes <= log.length; at += frameBytes) {
    sum(at, 8);
    sum(at + FRAME_HEADER_BYTES, pageBytes);
    // A frame with other salts is left over from before the log started again.
    if (word(at + 8) !== word(16) || word(at + 12) !== word(20) || !isSumAt(at + 16)) break;
    if (word(at + 4) > 0) lastCommit = at;
  }
  if (lastCommit === 0) return file;
  const image = new Uint8Array(word(lastCommit + 4) * pageBytes);
  image.set(file.subarray(0, image.length));
  for (let at = LOG_HEADER_BYTES; at <= lastCommit; at += frameBytes) {
    const offset = (word(at) - 1) * pageBytes;
    if (offset < image.length) image.set(log.subarray(at + FRAME_HEADER_BYTES, at + frameBytes), offset);
  }
  return image;
}

/** Undefined for a file that is missing or empty. */
function stampOf(path: string): string | undefined {
  const stat = exists(path) ? attempt(`read ${path}`, () => Deno.statSync(path)) : undefined;
  return stat?.size ? `${stat.size} ${stat.mtime?.getTime()}` : undefined;
}
