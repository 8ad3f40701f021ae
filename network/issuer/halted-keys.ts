/** Turns notices into a list of keys, for a device that cannot halt a cell by identity. */
import type { KeyPath } from "../../broadcast/identity.ts";
import { MAX_TIME_LEFT_MS } from "../../broadcast/lifetime.ts";
import { SibauthError } from "../../errors.ts";
import { type KeyDirectory, roleOf } from "../keys/directory.ts";
import { noticesAtHand } from "../keys/notices.ts";
import { openRegistry } from "./registry.ts";

async function knownKeys(key: KeyDirectory): Promise<KeyPath[]> {
  if (roleOf(key) === "cell") return [key.lineage.path];
  const registry = await openRegistry(key.directory, undefined, "read");
  return await registry.keys().finally(() => registry.close());
}

/** The list `isPartial` while keys that this directory does not know may be halted and unexpired. */
export async function haltedKeys(
  key: KeyDirectory,
  more: readonly string[] | undefined,
  nowMs: number,
): Promise<{ paths: KeyPath[]; isPartial: boolean }> {
  const notices = await noticesAtHand(key, more), byIdentity = notices.all.filter(({ cells }) => cells);
  const isPartial = byIdentity.some(({ issuedMs, cutOffMs = issuedMs + MAX_TIME_LEFT_MS }) => nowMs < cutOffMs);
  if (isPartial && roleOf(key) === "root" && key.scheme.levels === 2) {
    throw new SibauthError(
      "wrong-key",
      "a cell is halted by identity, and the root does not know its keys, so the list would leave them out",
      "export with each of the cell's AMF keys, give each the notice, and join the lists",
    );
  }
  const paths = [...notices.all.flatMap(({ paths }) => paths), ...byIdentity.length > 0 ? await knownKeys(key) : []];
  return { paths: paths.filter((path) => notices.reasonFor(key.anchor, path)), isPartial };
}
