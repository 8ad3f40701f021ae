/** Removes a station's keys that are long expired and sealed. They are its evidence, so only an operator asks for it. */
import { join } from "node:path";
import { formatDuration } from "../../broadcast/freshness.ts";
import { cellOf, describeCells, pathId } from "../../broadcast/identity.ts";
import { SibauthError } from "../../errors.ts";
import { attempt, exists, syncDirectory } from "../../platform/files.ts";
import { readSecret } from "../../platform/secrets.ts";
import { formatTime } from "../../rrc/time.ts";
import { verifyArchive } from "../audit/archive.ts";
import type { Progress } from "../audit/checkpoint.ts";
import { readKeyRecord, RETENTION_MS, SECRET, SECRET_FILE } from "../keys/directory.ts";
import { openRecords, removeRecords } from "../slots/records.ts";
import { StationDirectory } from "./directory.ts";

export interface PruneOptions {
  olderThanMs: number;
  nowMs: number;
  /** Audit archives, which show what is sealed where the station does not know. */
  archives?: readonly string[];
  dryRun?: boolean;
}

export interface PrunedKey {
  keyId: string;
  /** These two are missing for a key that cannot be read. */
  cell?: string;
  expiresMs?: number;
  /** Why it stays, if it does. */
  kept?: string;
}

/** A key's directory has this before its name while it is removed. The station passes over hidden names. */
const DOOMED = ".sibauth-pruned-";

async function assess(directory: string, sealed: Map<string, Progress[]>, options: PruneOptions) {
  const key = readKeyRecord(directory), { path } = key.lineage, { cells, expiresMs } = cellOf(path);
  const facts = { cell: describeCells(cells), expiresMs };
  if (options.nowMs < expiresMs) return { ...facts, kept: `it lasts until ${formatTime(expiresMs)}` };
  if (options.nowMs - expiresMs <= options.olderThanMs) {
    return { ...facts, kept: `it expired only ${formatDuration(options.nowMs - expiresMs)} ago` };
  }
  const { holder } = await readSecret(SECRET, join(directory, SECRET_FILE));
  const store = openRecords(key, directory, undefined, "read");
  try {
    const last = store.lastSeq(),
      known = Math.max(store.attestedSeq(), sealed.get(pathId(path))?.[holder - 1]?.seq ?? 0);
    if (known === last) return facts;
    // After a restore, the same numbers may stand for other records.
    if (known > last) return { ...facts, kept: `the log has ${known} of its records, and the station only ${last}` };
    return {
      ...facts,
      kept: `its records ${known + 1} to ${last} are not known to be sealed; --archive can show that`,
    };
  } finally {
    store.database.close();
  }
}

/** The directory has left its place already, so a crash leaves no key without its records. The next run ends the work. */
async function finish(keys: string, keyId: string): Promise<void> {
  const doomed = join(keys, DOOMED + keyId);
  if (!exists(join(keys, keyId))) await removeRecords(keys, keyId);
  attempt(`remove ${doomed}`, () => Deno.removeSync(doomed, { recursive: true }));
}

function isRunning(directory: string): boolean {
  const path = join(directory, "lock");
  if (!exists(path)) return false;
  using lock = attempt(`read ${path}`, () => Deno.openSync(path));
  return !lock.tryLockSync(false);
}

/** Says of each key what became of it. A running station has closed every key that is old enough. */
export async function* prune(path: string, options: PruneOptions): AsyncGenerator<PrunedKey> {
  if (!(options.olderThanMs >= RETENTION_MS)) {
    const message = `a key can still be sealed for ${formatDuration(RETENTION_MS)} after it expires`;
    throw new SibauthError("out-of-range", message, "give --older-than 1d or more");
  }
  const station = await StationDirectory.open(path), { keys } = station, sealed = new Map<string, Progress[]>();
  if (!options.dryRun && options.nowMs > Date.now() && isRunning(path)) {
    throw new SibauthError("not-applicable", `${path} is running, and goes by its own clock`, "leave out --at");
  }
  for (const archive of options.archives ?? []) {
    for (const { lineage, checkpoint: { progress } } of await verifyArchive(archive, [station.anchor])) {
      const id = pathId(lineage.path);
      if (progress.every(({ seq }, i) => seq >= (sealed.get(id)?.[i].seq ?? 0))) sealed.set(id, progress);
    }
  }
  if (!options.dryRun && exists(keys)) {
    for (const { name } of attempt(`read ${keys}`, () => [...Deno.readDirSync(keys)])) {
      if (name.startsWith(DOOMED)) await finish(keys, name.slice(DOOMED.length));
    }
  }
  for (const keyId of station.keyIds()) {
    const directory = station.keyDirectory(keyId);
    const outcome: Omit<PrunedKey, "keyId"> = await assess(directory, sealed, options).catch((error) => {
      if (error instanceof SibauthError) return { kept: error.message };
      throw error;
    });
    if (outcome.kept === undefined && !options.dryRun) {
      attempt(`remove ${directory}`, () => {
        Deno.renameSync(directory, join(keys, DOOMED + keyId));
        syncDirectory(keys);
      });
      await finish(keys, keyId);
    }
    yield { keyId, ...outcome };
  }
}
