/** What a root records and signs when it gives an AMF another key. */
import { type KeyPath, pathId, sameHolder } from "../../broadcast/identity.ts";
import { type Renewal, renewalStatement } from "../../phone/renewals.ts";
import { type Holder, parentAtHand } from "../keys/directory.ts";
import { openRegistry } from "./registry.ts";
import type { Registry } from "./stores/contract.ts";

const KIND = "renewal";

/** The other unexpired keys that a root has issued to the AMF whose key this is. */
async function otherKeys(root: Registry, amf: KeyPath, nowMs: number): Promise<KeyPath[]> {
  return (await root.keys()).filter((path) =>
    sameHolder(path[0].identity, amf[0].identity) && path[0].identity.expiresMs > nowMs && pathId(path) !== pathId(amf)
  );
}

/** For a key that has just been issued. Undefined if it is the AMF's only one. */
export async function signRenewal(
  { key, registry }: { key: Holder; registry: Registry },
  amf: KeyPath,
  nowMs: number,
): Promise<Renewal | undefined> {
  const replaces = (await otherKeys(registry, amf, nowMs)).map(pathId);
  if (replaces.length === 0) return undefined;
  await registry.put(KIND, pathId(amf), replaces.join(" "));
  return { replaces, signature: await key.authority.sign(renewalStatement(key.anchor, amf, replaces)) };
}

/** The AMF's other keys, whose cells this key cannot halt. None are found unless the root's directory is at hand. */
export async function keysOutOfReach(amf: Holder, nowMs: number): Promise<KeyPath[]> {
  const root = parentAtHand(amf);
  if (!root) return [];
  const registry = await openRegistry(root.directory, undefined, "read");
  const others = await otherKeys(registry, amf.lineage.path, nowMs).finally(() => registry.close());
  return others.filter((path) => !amf.renewal?.replaces.includes(pathId(path)));
}

/** Whether the root issued the key at `path` to replace the `older` one. */
export async function hasReplaced(root: Registry, path: KeyPath, older: KeyPath): Promise<boolean> {
  return (await root.get(KIND, pathId(path)))?.includes(pathId(older)) ?? false;
}
