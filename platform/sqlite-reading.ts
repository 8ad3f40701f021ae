/** How to read a SQLite file where its index, the `-shm` file, cannot be written: on a read-only or full disk. */
import { pathToFileURL } from "node:url";
import { SibauthError } from "../errors.ts";
import { attempt, exists, realPath } from "./files.ts";

/** A way to open a database without writing. */
export interface Reading {
  uri: string;
  /** To run before anything is read. */
  setup: string;
  /** Throws if what was read so far cannot be trusted. */
  check(): void;
}

export function readingOf(path: string): Reading {
  const real = realPath(path), log = `${real}-wal`, uri = `${pathToFileURL(real)}?mode=ro`;
  // A process that has the database open keeps both files, and SQLite's locks then guard the reader.
  if (exists(log) && exists(`${real}-shm`)) return { uri: `${uri}&readonly_shm=1`, setup: "", check() {} };

  // Otherwise no lock keeps out a writer that starts later, so the reader must notice one.
  const stamp = () => [real, log].map(stampOf).join(), before = stamp();
  function check(): void {
    if (stamp() === before) return;
    throw new SibauthError("storage", `${path} changed while it was read`, "run the command again");
  }
  // `immutable` would pass over the commits in a log. In exclusive mode SQLite indexes the log in its own memory.
  return stampOf(log) === undefined
    ? { uri: `${uri}&immutable=1`, setup: "", check }
    : { uri: `${uri}&vfs=unix-none`, setup: "PRAGMA locking_mode = EXCLUSIVE", check };
}

/** Undefined for a file that is missing or empty. */
function stampOf(path: string): string | undefined {
  const stat = exists(path) ? attempt(`read ${path}`, () => Deno.statSync(path)) : undefined;
  return stat?.size ? `${stat.size} ${stat.mtime?.getTime()}` : undefined;
}
