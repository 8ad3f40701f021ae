/** Trust anchors, successions and vouchers in files. */
import type { TrustAnchor } from "../../broadcast/trust.ts";
import { formatNameOf, MAX_DOCUMENT_BYTES } from "../../documents.ts";
import { ANCHOR, parseTrustAnchor, SUCCESSION_NAME, VOUCHER_NAME } from "../../phone/anchor.ts";
import type { TrustedRoot } from "../../phone/verifier.ts";
import { readDocument } from "../../platform/documents.ts";
import { readText } from "../../platform/files.ts";

export const ANCHOR_FILE = "root.pub";

/** Reads a `root.pub`. */
export function readTrustAnchor(path: string): TrustAnchor {
  return readDocument(ANCHOR, path);
}

interface TrustFile {
  path: string;
  text: string;
}

/** Each is read once, since it may be a pipe. */
function readAll(paths: readonly string[]): TrustFile[] {
  return paths.map((path) => ({ path, text: readText(path, MAX_DOCUMENT_BYTES) }));
}

async function rootsIn(files: readonly TrustFile[]): Promise<TrustedRoot[]> {
  const successions = files.filter(({ text }) => formatNameOf(text) === SUCCESSION_NAME);
  const anchors = files.filter((file) => !successions.includes(file)).map(({ text, path }) =>
    parseTrustAnchor(text, path)
  );
  if (successions.length === 0) return anchors;
  // This and the vouchers' module are loaded only when needed, as they bring ML-DSA with them.
  const { parseSuccession, withSuccessions } = await import("../../phone/succession.ts");
  return await withSuccessions(anchors, successions.map(({ text, path }) => parseSuccession(text, path)));
}

/** Reads trust anchors and, in any order among them, their successions. */
export async function readRoots(paths: readonly string[]): Promise<TrustedRoot[]> {
  return await rootsIn(readAll(paths));
}

/**
 * Reads trust anchors and, in any order among them, their successions and their vouchers for visited networks. The
 * `Verifier` holds each message against a voucher's expiry, and against the notices that make either void.
 */
export async function readTrust(paths: readonly string[]): Promise<TrustedRoot[]> {
  const files = readAll(paths), vouchers = files.filter(({ text }) => text.includes(`"${VOUCHER_NAME}"`));
  const roots = await rootsIn(files.filter((file) => !vouchers.includes(file)));
  return vouchers.length === 0 ? roots : (await import("../../phone/vouchers.ts")).withVouchers(roots, vouchers);
}
