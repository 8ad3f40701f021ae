/** Vouchers: a home root's signed word that another root speaks for a visited network. */
import * as v from "valibot";
import { DAY_MS, HOUR_MS } from "../broadcast/identity.ts";
import type { TrustAnchor } from "../broadcast/trust.ts";
import { SibauthError } from "../errors.ts";
import type { TrustedRoot } from "./verifier.ts";
import { equal } from "../schemes/bytes.ts";
import { ANCHOR, VOUCHER_NAME } from "./anchor.ts";
import { signedBy, statement } from "./certificates.ts";
import { bytes, type Format, integer, parseDocument } from "../documents.ts";
import { exists, inside } from "../platform/files.ts";
import { type Holder, type KeyDirectory, roleOf } from "../network/keys/directory.ts";
import { NOTICES_DIRECTORY, readNotices } from "./notices.ts";

const DEFAULT_LIFETIME_MS = 30 * DAY_MS;
/** One voucher cannot be withdrawn, so it must run out. */
const MAX_LIFETIME_MS = 366 * DAY_MS;

export interface Voucher {
  /** With only the PLMNs that are vouched for. */
  visited: TrustAnchor;
  issuedMs: number;
  expiresMs: number;
  signature: Uint8Array;
}

export const VOUCHER: Format<Voucher> = {
  name: VOUCHER_NAME,
  title: "a voucher",
  version: 1,
  schema: v.object({
    visited: ANCHOR.schema,
    issuedMs: integer(0, 8.64e15),
    expiresMs: integer(0, 8.64e15),
    signature: bytes,
  }),
};

export function voucherStatement(home: TrustAnchor, terms: Omit<Voucher, "signature">): Uint8Array {
  const { visited: { scheme, publicKey, authorityKey, plmns }, issuedMs, expiresMs } = terms;
  return statement("voucher", home, [], [
    VOUCHER.version,
    issuedMs,
    expiresMs,
    scheme,
    publicKey,
    authorityKey,
    ...plmns,
  ]);
}

export interface VouchOptions {
  nowMs: number;
  lifetimeMs?: number;
  /** By default, all that the visited root names. */
  plmns?: readonly string[];
}

export function refuseUnlessRoot(key: KeyDirectory): void {
  if (roleOf(key) === "root") return;
  throw new SibauthError("key", `${key.directory} is not a root's key`, "only a root vouches, as with --key keys/root");
}

export async function vouch(home: Holder, visited: TrustAnchor, options: VouchOptions): Promise<Voucher> {
  const { nowMs, lifetimeMs = DEFAULT_LIFETIME_MS, plmns = visited.plmns } = options;
  refuseUnlessRoot(home);
  if (!(lifetimeMs >= HOUR_MS && lifetimeMs <= MAX_LIFETIME_MS)) {
    throw new SibauthError("usage", "a voucher lives from 1 hour to 366 days", "try --lifetime 30d");
  }
  if (equal(visited.publicKey, home.anchor.publicKey)) {
    throw new SibauthError(
      "usage",
      "the visited root has the home root's own key",
      "name the visited network's root.pub",
    );
  }
  for (const plmn of plmns) {
    if (home.anchor.plmns.includes(plmn)) {
      throw new SibauthError("usage", `${plmn} is the home root's own PLMN`, "name only the others, with --plmn");
    }
    if (!visited.plmns.includes(plmn)) {
      throw new SibauthError(
        "usage",
        `the visited root does not speak for ${plmn}`,
        `it names ${visited.plmns.join(", ")}`,
      );
    }
  }
  const notices = await readNotices([home.anchor], [inside(home.directory, NOTICES_DIRECTORY)].filter(exists));
  notices.refuseHalted(home, "vouch");
  const terms = { visited: { ...visited, plmns: [...new Set(plmns)] }, issuedMs: nowMs, expiresMs: nowMs + lifetimeMs };
  return { ...terms, signature: await home.authority.sign(voucherStatement(home.anchor, terms)) };
}

async function issuerOf(voucher: Voucher, anchors: readonly TrustAnchor[], source: string): Promise<TrustAnchor> {
  for (const home of anchors) {
    if (await signedBy(home.authorityKey, voucherStatement(home, voucher), voucher.signature)) return home;
  }
  throw new SibauthError(
    "key",
    `${source} is a voucher that no trust anchor has signed`,
    "add --trust with its home root's root.pub; a root that is only vouched for cannot vouch in turn",
  );
}

/** The anchors, and the roots that they vouch for. No voucher counts in a PLMN that one of the anchors names. */
export async function withVouchers(
  anchors: readonly TrustAnchor[],
  vouchers: readonly { path: string; text: string }[],
): Promise<TrustedRoot[]> {
  const roots: TrustedRoot[] = [...anchors];
  for (const { path, text } of vouchers) {
    const voucher = parseDocument(VOUCHER, text, path), { visited, expiresMs } = voucher;
    const home = await issuerOf(voucher, anchors, path);
    // Notices are filed under a root's public key, so a root that copied another's could halt that one.
    if (
      roots.some((root) => equal(root.publicKey, visited.publicKey) && !equal(root.authorityKey, visited.authorityKey))
    ) {
      throw new SibauthError("key", `${path} is for a root that has another root's public key`, "leave it out");
    }
    const plmns = visited.plmns.filter((plmn) => !anchors.some((anchor) => anchor.plmns.includes(plmn)));
    if (plmns.length > 0) roots.push({ ...visited, plmns, voucher: { home, expiresMs } });
  }
  return roots;
}
