import * as v from "valibot";
import type { TrustAnchor } from "../broadcast/trust.ts";
import type { TrustedRoot } from "./verifier.ts";
import { bytes, type Format, MAX_DOCUMENT_BYTES, parseDocument, readDocument } from "../documents.ts";
import { readText } from "../platform/files.ts";

export const ANCHOR_FILE = "root.pub";
export const VOUCHER_NAME = "sibauth-voucher";

export const plmn: v.GenericSchema<unknown, string> = v.pipe(v.string(), v.regex(/^\d{3}-\d{2,3}$/));

export const ANCHOR: Format<TrustAnchor> = {
  name: "sibauth-trust-anchor",
  title: "a trust anchor",
  version: 1,
  schema: v.object({
    scheme: v.pipe(v.string(), v.regex(/^[a-z0-9-]{1,40}$/)),
    plmns: v.pipe(v.array(plmn), v.minLength(1)),
    publicKey: bytes,
    authorityKey: bytes,
  }),
};

/** Reads a `root.pub`. */
export function readTrustAnchor(path: string): TrustAnchor {
  return readDocument(ANCHOR, path);
}

/**
 * Reads trust anchors and, in any order among them, their vouchers for visited networks. A voucher's expiry is left to
 * the `Verifier`, which holds each message's arrival against it.
 */
export async function readTrust(paths: readonly string[]): Promise<TrustedRoot[]> {
  // Each is read once, since it may be a pipe.
  const files = paths.map((path) => ({ path, text: readText(path, MAX_DOCUMENT_BYTES) }));
  const vouchers = files.filter(({ text }) => text.includes(`"${VOUCHER_NAME}"`));
  const anchors = files.filter((file) => !vouchers.includes(file))
    .map(({ text, path }) => parseDocument(ANCHOR, text, path));
  if (vouchers.length === 0) return anchors;
  // Loaded only when needed, as it brings ML-DSA with it.
  return (await import("./vouchers.ts")).withVouchers(anchors, vouchers);
}
