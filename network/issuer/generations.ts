/** The keys that an AMF's directory has been rotated to. Its own `key.json` stays the first, and all share its registry. */
import { join } from "node:path";
import * as v from "valibot";
import { pathId } from "../../broadcast/identity.ts";
import type { TrustAnchor } from "../../broadcast/trust.ts";
import type { Format } from "../../documents.ts";
import { SibauthError } from "../../errors.ts";
import { sameAnchor } from "../../phone/succession.ts";
import { readDocument } from "../../platform/documents.ts";
import { exists, realPath } from "../../platform/files.ts";
import { KEY_FILE, type LocatedKey, readKeyRecord } from "../keys/directory.ts";
import { readSuccessions } from "../keys/successions.ts";

const ROTATED_DIRECTORY = "rotated";
/** In a directory whose key another one serves. Its own registry knows nothing of what the key has issued. */
export const SERVED_FROM_FILE = "served-from.json";

export const SERVED_FROM: Format<{ directory: string }> = {
  name: "sibauth-served-from",
  title: "the place of a rotated key's registry",
  version: 1,
  schema: v.object({ directory: v.string() }),
};

export function generationDirectory(directory: string, number: number): string {
  return number === 0 ? directory : join(directory, ROTATED_DIRECTORY, String(number));
}

/** Where each of its keys is, oldest first. */
export function generationsOf(directory: string): string[] {
  const all = [directory];
  for (let next; exists(join(next = generationDirectory(directory, all.length), KEY_FILE));) all.push(next);
  return all;
}

/** The place of the key in force: the newest, but under a new root only from the time that its succession states. */
export function generationInForce(directory: string, nowMs: number): number {
  const anchors = generationsOf(directory).map((each) => readKeyRecord(each).anchor),
    successions = readSuccessions(directory);
  const waits = (anchor: TrustAnchor) =>
    !sameAnchor(anchor, anchors[0]) &&
    successions.some(({ successor, movesAtMs }) => sameAnchor(successor, anchor) && nowMs < movesAtMs);
  return anchors.findLastIndex((anchor) => !waits(anchor));
}

/** The directory that serves the key in `directory`: itself, unless it was rotated into another. */
export function servingDirectory(directory: string): string {
  const file = join(directory, SERVED_FROM_FILE);
  if (!exists(file)) return directory;
  const serving = join(realPath(directory), readDocument(SERVED_FROM, file).directory);
  const { path } = readKeyRecord(directory).lineage;
  const holdsIt = (each: string) => pathId(readKeyRecord(each).lineage.path) === pathId(path);
  if (exists(join(serving, KEY_FILE)) && generationsOf(serving).some(holdsIt)) return serving;
  throw new SibauthError(
    "wrong-key",
    `the key in ${directory} was rotated into ${serving}, which does not hold it now`,
    "name the directory that the authority serves, or finish `sibauth authority rotate`",
  );
}

/** The key with which a parent's directory issues at this time. */
export function recordInForce(named: string, nowMs: number): LocatedKey {
  const directory = servingDirectory(named);
  return { ...readKeyRecord(generationDirectory(directory, generationInForce(directory, nowMs))), directory };
}
