/** Notices: a parent's signed word that keys are halted. */
import { sha256 } from "@noble/hashes/sha2.js";
import * as v from "valibot";
import { describeHolder, encodePath, isUnder, type KeyPath, pathId } from "../broadcast/identity.ts";
import type { Revocations, TrustAnchor } from "../broadcast/trust.ts";
import { SibauthError } from "../errors.ts";
import { formatTime } from "../rrc/time.ts";
import { authorityKeys, isCertified, keyPath, type Lineage, lineage, signedBy, statement } from "./certificates.ts";
import { bytes, type Format, formatDocument, integer, parseDocument, readDocument } from "../documents.ts";
import { attempt, exists, filesIn, inside, makeDirectory, replaceFile } from "../platform/files.ts";
import { KEY_FILE, type KeyDirectory, publicKeyOf, readKeyRecord, stationDirectory } from "../network/keys/directory.ts";

/** The folder of a key directory whose notices apply unasked. */
export const NOTICES_DIRECTORY = "notices";
/** Their kind in a registry. */
export const NOTICE_KIND = "notice";

/** From the narrowest to the widest. */
export const SCOPES = ["key", "cell", "amf", "root"] as const;
export type Scope = typeof SCOPES[number];

const REASONS = {
  forged: "a forgery was proved",
  unlogged: "its stations denied a valid signature",
  revoked: "the operator revoked it",
} as const;

export interface Notice {
  issuer: Lineage;
  scope: Scope;
  /** Each halts that key and all below it. A key issued later has another path, which is how a cell recovers. */
  paths: KeyPath[];
  reason: keyof typeof REASONS;
  issuedMs: number;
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
    issuedMs: integer(0, 8.64e15),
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
export class Notices implements Revocations {
  /** By root, then by the id of the halted path. */
  readonly #halted = new Map<string, Map<string, Notice>>();
  readonly #all = new Map<string, Notice>();
  readonly #files = new Set<string>();

  constructor(private readonly anchors: readonly TrustAnchor[]) {}

  get all(): Notice[] {
    return [...this.#all.values()];
  }

  /** Throws unless one of the roots stands behind it. False for a notice that is known already. */
  async add(notice: Notice, source = "the notice"): Promise<boolean> {
    for (const anchor of this.anchors) {
      if (!await holds(anchor, notice)) continue;
      const halted = this.#halted.get(anchor.publicKey.toHex()) ?? new Map<string, Notice>();
      this.#halted.set(anchor.publicKey.toHex(), halted);
      for (const path of notice.paths) halted.set(pathId(path), notice);
      return this.#all.size < this.#all.set(noticeId(notice), notice).size;
    }
    throw new SibauthError(
      "key",
      `${source} is not signed by a trusted root, or by an AMF of one for its own keys`,
      "it is another network's or it was altered; leave it out, or trust its root too",
    );
  }

  addText(text: string, source: string): Promise<boolean> {
    return this.add(parseDocument(NOTICE, text, source), source);
  }

  /** A notice's file, or a directory of them. */
  async addFrom(path: string): Promise<void> {
    const { isDirectory } = attempt(`read ${path}`, () => Deno.statSync(path));
    for (const file of isDirectory ? filesIn(path) : [path]) await this.add(readDocument(NOTICE, file), file);
  }

  /** The files of a directory that it has not read before. A bad one does not keep it from the rest. */
  async addNew(directory: string): Promise<void> {
    let fault;
    for (const file of filesIn(directory).filter((file) => !this.#files.has(file))) {
      await this.addFrom(file).then(() => this.#files.add(file), (error) => fault = error);
    }
    if (fault) throw fault;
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

/** Reads and checks notices from files and directories. */
export async function readNotices(anchors: readonly TrustAnchor[], paths: readonly string[]): Promise<Notices> {
  const notices = new Notices(anchors);
  for (const path of paths) await notices.addFrom(path);
  return notices;
}

/** The directories of a key's ancestors, as far as they are where they were at issue. */
function ancestorsAtHand({ directory, parent, lineage, anchor }: KeyDirectory): string[] {
  const found = [];
  for (let depth = lineage.path.length; depth > 0 && parent !== undefined; depth--) {
    directory = inside(directory, parent);
    if (!exists(inside(directory, KEY_FILE))) break;
    const record = readKeyRecord(directory);
    if (record.anchor.publicKey.toHex() !== anchor.publicKey.toHex()) break;
    found.push(directory);
    parent = record.parent;
  }
  return found;
}

/** The folders of notices that a key, its stations and its ancestors have on this machine. */
export function noticeFolders(key: KeyDirectory): string[] {
  const { stations } = publicKeyOf(key).sharing;
  const holders = Array.from({ length: stations }, (_, i) => stationDirectory(key.directory, i + 1));
  return [key.directory, ...holders, ...ancestorsAtHand(key)].map((each) => inside(each, NOTICES_DIRECTORY))
    .filter(exists);
}

/** The notices in those folders, and in `more`. */
export function noticesAtHand(key: KeyDirectory, more: readonly string[] = []): Promise<Notices> {
  return readNotices([key.anchor], [...noticeFolders(key), ...more]);
}

/** Puts a notice into a directory of them. */
export function saveNotice(folder: string, notice: Notice): void {
  makeDirectory(folder);
  replaceFile(inside(folder, `${noticeId(notice)}.notice`), formatDocument(NOTICE, notice));
}
