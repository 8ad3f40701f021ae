/** Renewals: a root's signed statement that an AMF's key replaces that AMF's earlier keys. */
import * as v from "valibot";
import { type KeyPath, pathId } from "../broadcast/identity.ts";
import type { TrustAnchor } from "../broadcast/trust.ts";
import { bytes } from "../documents.ts";
import { statement } from "./certificates.ts";

/**
 * A root's statement that lets an AMF's key halt cells under the keys that it replaces. Expiries cannot tell which key is
 * the newer: two keys of one day expire together, and a new key may have the shorter life.
 */
export interface Renewal {
  /** The ids of the earlier keys. */
  replaces: string[];
  /** Made with the root's ML-DSA key. */
  signature: Uint8Array;
}

export const renewal: v.GenericSchema<unknown, Renewal> = v.object({
  replaces: v.pipe(v.array(v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/))), v.minLength(1)),
  signature: bytes,
});

export function renewalStatement(anchor: TrustAnchor, amf: KeyPath, replaces: readonly string[]): Uint8Array {
  return statement("renewal", anchor, amf, replaces);
}

/** Whether the path is that of a cell's key under one of the replaced keys. */
export function isUnderReplaced(path: KeyPath, renewal?: Renewal): boolean {
  return renewal !== undefined && path.length === 2 && renewal.replaces.includes(pathId(path.slice(0, 1)));
}
