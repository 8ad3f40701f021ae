/** What a restored registry cannot know: the keys and slots that its original issued after the backup. */
import * as v from "valibot";
import { type KeyPath, pathId } from "../../broadcast/identity.ts";
import { type Format, formatDocument, parseDocument, time } from "../../documents.ts";
import type { Registry, RegistryRow } from "./stores/contract.ts";

export interface Restore {
  backupMs: number;
  restoredMs: number;
}

/** A restore leaves this note in the file `restored`, and in a parent's registry. */
export const RESTORE: Format<Restore> = {
  name: "sibauth-restore",
  title: "a note of a restore",
  version: 1,
  schema: v.object({ backupMs: time, restoredMs: time }),
};

/** The kinds under which a registry notes each restore, and each key that came from a backup. */
const RESTORE_KIND = "restore", RESTORED_KEY_KIND = "restored-key";

/** For each AMF key that the registry was rotated to, the restores that came before, and so cost that key nothing. */
const EARLIER_KIND = "earlier-restores";

/** A backup's rows, with the notes that say that they are a backup's. */
export function* noted(rows: Iterable<RegistryRow>, restore: Restore): Generator<RegistryRow> {
  yield ["documents", RESTORE_KIND, crypto.randomUUID(), formatDocument(RESTORE, restore)];
  for (const row of rows) {
    if (row[0] !== "documents" || row[1] !== RESTORED_KEY_KIND) yield row;
    if (row[0] === "keys") yield ["documents", RESTORED_KEY_KIND, row[1], ""];
  }
}

/** Whether the key may have been issued after a backup that the registry came from. A path states only its expiry. */
export async function mayLackKey(registry: Registry, path: KeyPath): Promise<boolean> {
  const earlier = await registry.get(EARLIER_KIND, pathId(path.slice(0, 1))) ?? "";
  return (await registry.list(RESTORE_KIND)).some(({ name, text }) =>
    !earlier.includes(name) &&
    parseDocument(RESTORE, text, "a note in the store").backupMs < path.at(-1)!.identity.expiresMs
  );
}

/** Whether the key came from a backup, so that it may have slots that the registry has not seen. */
export async function mayLackSlots(registry: Registry, path: KeyPath): Promise<boolean> {
  return await registry.get(RESTORED_KEY_KIND, pathId(path)) !== undefined;
}

export async function noteRotation(registry: Registry, keyId: string): Promise<void> {
  await registry.create(EARLIER_KIND, keyId, (await registry.list(RESTORE_KIND)).map(({ name }) => name).join(" "));
}

/** A key that the registry should have had shows a restore, even one that was made with a plain copy. */
export async function noteRecovery(registry: Registry, path: KeyPath, nowMs: number): Promise<void> {
  await registry.put(RESTORED_KEY_KIND, pathId(path), "");
  await registry.put(RESTORE_KIND, pathId(path), formatDocument(RESTORE, { backupMs: 0, restoredMs: nowMs }));
}
