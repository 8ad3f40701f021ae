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
  return (await registry.list(RESTORE_KIND)).some(({ text }) =>
    parseDocument(RESTORE, text, "a note in the store").backupMs < path.at(-1)!.identity.expiresMs
  );
}

/** Whether the key came from a backup, so that it may have slots that the registry has not seen. */
export async function mayLackSlots(registry: Registry, path: KeyPath): Promise<boolean> {
  return await registry.get(RESTORED_KEY_KIND, pathId(path)) !== undefined;
}
