/** Notices: a parent's signed statement that keys are halted. */
import { sha256 } from "@noble/hashes/sha2.js";
import * as v from "valibot";
import { describeHolder, encodePath, isUnder, type KeyPath, pathId } from "../broadcast/identity.ts";
import type { Revocations, TrustAnchor } from "../broadcast/trust.ts";
import { bytes, type Format, parseDocument, time } from "../documents.ts";
import { SibauthError } from "../errors.ts";
import { formatTime } from "../rrc/time.ts";
import { authorityKeys, isCertified, keyPath, type Lineage, lineage, signedBy, statement } from "./certificates.ts";
import { sameAnchor, type Succession, withSuccessions } from "./succession.ts";
import type { TrustedRoot } from "./verifier.ts";

/** The scopes of a notice, from the narrowest to the widest. */
export const SCOPES = ["key", "cell", "amf", "root"] as const;
/** How much a notice halts: one key, every key of a cell, an AMF or the root. */
export type Scope = typeof SCOPES[number];

const REASONS = {
  forged: "a forgery was proved",
  unlogged: "its stations denied a valid signature",
  revoked: "the operator revoked it",
} as const;

/** A signed statement by a root or an AMF that some keys are halted. */
export interface Notice {
  /** Who signed it. */
  issuer: Lineage;
  /** How much it halts. */
  scope: Scope;
  /** Each halts that key and all below it. A key issued later has another path, which is how a cell recovers. */
  paths: KeyPath[];
  /** Why the keys are halted. */
  reason: "forged" | "unlogged" | "revoked";
  /** When it was signed. */
  issuedMs: number;
  /** Made with the issuer's ML-DSA key. */
  signature: Uint8Array;
}

export const NOTICE: Format<Notice> = {
  name: "sibauth-notice",
  title: "a halting notice",
  version: 1,
  schema: v.object({
    issuer: lineage,
    scope: v.picklist(SCOPES),
    paths: v.pipe(v.array(keyPath), v.minLength(1)),
    reason: v.picklist(["forged", "unlogged", "revoked"]),
    issuedMs: time,
    signature: bytes,
  }),
};

export function noticeStatement(anchor: TrustAnchor, notice: Omit<Notice, "signature">): Uint8Array {
  const { issuer, scope, paths, reason, issuedMs } = notice;
  return statement("notice", anchor, issuer.path, [scope, reason, issuedMs, ...paths.map(encodePath)]);
}

/** Its name in a directory or a registry. */
export function noticeId({ signature }: Notice): string {
  return sha256(signature).subarray(0, 16).toHex();
}

export function describeNotice({ issuer, scope, paths, reason, issuedMs }: Notice): string {
  const what = `${scope === "key" ? "a key of " : ""}${describeHolder(paths[0])}`;
  return `${describeHolder(issuer.path)} halted ${what} at ${formatTime(issuedMs)}: ${REASONS[reason]}`;
}

/** Only the root or an AMF halts, and only itself and what is below it. */
async function holds(anchor: TrustAnchor, notice: Notice): Promise<boolean> {
  const { issuer, paths, signature } = notice;
  return issuer.path.at(-1)?.identity.role !== "cell" && paths.every((path) => isUnder(path, issuer.path)) &&
    await isCertified(anchor, issuer) &&
    await signedBy(authorityKeys(anchor, issuer)[0], noticeStatement(anchor, notice), signature);
}

/** The notices that have been checked against some trust anchors. */
export class NoticeSet implements Revocations {
  /** By root, then by the id of the halted path. */
  readonly #halted = new Map<string, Map<string, Notice>>();
  readonly #all = new Map<string, Notice>();
  #roots: readonly TrustedRoot[];

  /** Starts an empty set that takes notices under these roots. */
  constructor(anchors: readonly TrustedRoot[]) {
    this.#roots = anchors;
  }

  /** The roots that it takes notices under. */
  get roots(): readonly TrustedRoot[] {
    return this.#roots;
  }

  /** Takes notices under a root's successor from now on, unless that root is halted. Throws unless the statement holds. */
  async addSuccession(succession: Succession): Promise<void> {
    let before, after;
    // Another call may finish while this one checks the signature.
    do after = await withSuccessions(before = this.#roots, [succession], this); while (before !== this.#roots);
    // A root that has become void stays, so that its notices can still be read.
    this.#roots = [...after, ...before.filter((root) => !after.some((each) => sameAnchor(each, root)))];
  }

  /** Every notice in the set. */
  get all(): Notice[] {
    return [...this.#all.values()];
  }

  /** Adds a notice, and returns whether it is new. Throws unless it verifies under one of the roots. */
  async add(notice: Notice, source = "the notice"): Promise<boolean> {
    for (const anchor of this.#roots) {
      if (!await holds(anchor, notice)) continue;
      const halted = this.#halted.get(anchor.publicKey.toHex()) ?? new Map<string, Notice>();
      this.#halted.set(anchor.publicKey.toHex(), halted);
      for (const path of notice.paths) halted.set(pathId(path), notice);
      return this.#all.size < this.#all.set(noticeId(notice), notice).size;
    }
    throw new SibauthError(
      "uncertified",
      `${source} is not signed by a trusted root, or by an AMF of one for its own keys`,
      "it is another network's or it was altered; leave it out, or trust its root too",
    );
  }

  /** Like `add`, for the text of a notice's file. `source` names it in errors. */
  addText(text: string, source: string): Promise<boolean> {
    return this.add(parseDocument(NOTICE, text, source), source);
  }

  reasonFor(anchor: TrustAnchor, path: KeyPath): string | undefined {
    const halted = this.#halted.size > 0 ? this.#halted.get(anchor.publicKey.toHex()) : undefined;
    for (let depth = 0; halted && depth <= path.length; depth++) {
      const notice = halted.get(pathId(path.slice(0, depth)));
      if (notice) return describeNotice(notice);
    }
    return undefined;
  }

  /** `action` is as in "sign". */
  refuseHalted({ anchor, lineage }: { anchor: TrustAnchor; lineage: Pick<Lineage, "path"> }, action: string): void {
    const reason = this.reasonFor(anchor, lineage.path);
    if (reason === undefined) return;
    throw new SibauthError(
      "halted",
      `the key may not ${action}: ${reason}`,
      "after a theft, `sibauth keygen` issues a new key; after a break of the curve, move to a post-quantum scheme",
    );
  }
}
