/** Trust anchors and vouchers in files. */
import type { TrustAnchor } from "../../broadcast/trust.ts";
import { MAX_DOCUMENT_BYTES } from "../../documents.ts";
import { ANCHOR, parseTrustAnchor, VOUCHER_NAME } from "../../phone/anchor.ts";
import type { TrustedRoot } from "../../phone/verifier.ts";
import { readDocument } from "../../platform/documents.ts";
import { readText } from "../../platform/files.ts";

export const ANCHOR_FILE = "root.pub";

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
  const anchors = files.filter((file) => !vouchers.includes(file)).map(({ text, path }) =>
    parseTrustAnchor(text, path)
  );
  if (vouchers.length === 0) return anchors;
  // Loaded only when needed, as it brings ML-DSA with it.
  return (await import("../../phone/vouchers.ts")).withVouchers(anchors, vouchers);
}
