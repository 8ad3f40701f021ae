import { type CellIdentity, encodeIdentity, type KeyPath, sameCells } from "../../broadcast/identity.ts";
import { Recent } from "../../broadcast/recent.ts";
import { SibauthError } from "../../errors.ts";
import { concat, equal, type Random } from "../../schemes/bytes.ts";
import { extractKey, identityKey, sign, verify } from "../../schemes/gg09.ts";
import { ed25519 as suite } from "../../schemes/group/ed25519.ts";
import { isSecret, type Point, type Verifier } from "../../schemes/group/suite.ts";
import { makeRoot } from "../../schemes/hierarchy.ts";
import type { IssuedKey, IssueRequest, Keygen, PublicKey } from "../contract.ts";
import { asSecret, damagedKey } from "../schnorr/keys.ts";

/** `R || A || b`. */
export const SIGNATURE_BYTES = 96;
const CACHED_KEYS = 1024;

export const BAD_SIGNATURE = {
  verdict: "bad-signature",
  reason: "the signature does not verify under the key that this cell derives from the trust anchor",
} as const;

export function signatureParts(signature: Uint8Array): Record<string, Uint8Array> {
  return { r: signature.subarray(0, 32), a: signature.subarray(32, 64), b: signature.subarray(64) };
}

/** A key under which a signature has verified. */
export interface KnownKey {
  cell: CellIdentity;
  path: KeyPath;
  publicKey: Point;
  verifies?: Verifier;
}

/** The GG09 keys of one scheme. A link's public value is its `R`. */
export class Gg09Keys {
  readonly #opened = new WeakMap<PublicKey, { publicKey: Point; verifies: Verifier }>();

  readonly keygen: Keygen & Required<Pick<Keygen, "check">> = {
    root: (random) => makeRoot(suite, random),
    issue: (request) => this.issue(request),
    check: (key, secret) => this.owns(key, secret),
  };

  constructor(readonly scheme: string) {}

  owns(key: PublicKey, secret: Uint8Array): boolean {
    const publicKey = this.#derive(key);
    return publicKey !== null && isSecret(suite, secret) && equal(suite.multiplyBase([secret])[0], publicKey);
  }

  issue({ parent, parentSecret, identity, random }: IssueRequest): IssuedKey {
    if (parent.path.length > 0 || !this.owns(parent, parentSecret)) {
      throw new SibauthError(
        "wrong-key",
        `only the root's secret issues ${this.scheme} keys`,
        "check the root's key files",
      );
    }
    const root = { suite, scheme: this.scheme, anchor: parent.anchor };
    const { r, secret } = extractKey(root, parentSecret, encodeIdentity(identity), random);
    return { publicValue: r, credential: new Uint8Array(), secrets: [secret] };
  }

  sign(key: PublicKey, secret: Uint8Array, message: Uint8Array, random: Random): Uint8Array {
    const { publicKey, verifies } = this.#open(key);
    const signature = sign(suite, { secret: asSecret(suite, secret), publicKey }, message, random);
    if (!verifies(message, signature)) throw damagedKey("the key's secret");
    return concat([key.path[0].publicValue, signature]);
  }

  /** Checks signatures under one root, and derives each cell's key once. */
  verifier(anchor: Point): (cell: CellIdentity, message: Uint8Array, signature: Uint8Array) => KnownKey | undefined {
    const root = { suite, scheme: this.scheme, anchor }, cache = new Recent<string, KnownKey>(CACHED_KEYS);
    return (cell, message, signature) => {
      const r = signature.subarray(0, 32), schnorr = signature.subarray(32), name = r.toHex();
      const known = cache.get(name);
      if (known && known.cell.expiresMs === cell.expiresMs && sameCells(known.cell.cells, cell.cells)) {
        known.verifies ??= suite.verifier(known.publicKey);
        return known.verifies(message, schnorr) ? known : undefined;
      }
      const publicKey = verify(root, encodeIdentity(cell), r, message, schnorr);
      if (!publicKey) return undefined;
      // Cache the key only after a signature has verified, so that forgeries cannot evict real keys.
      const key = { cell, path: [{ identity: cell, publicValue: new Uint8Array(r) }], publicKey };
      cache.set(name, key);
      return key;
    };
  }

  #derive({ anchor, path }: PublicKey): Point | null {
    if (path.length !== 1) return path.length === 0 ? anchor : null;
    return identityKey({ suite, scheme: this.scheme, anchor }, encodeIdentity(path[0].identity), path[0].publicValue);
  }

  #open(key: PublicKey): { publicKey: Point; verifies: Verifier } {
    const known = this.#opened.get(key);
    if (known) return known;
    const publicKey = this.#derive(key);
    if (!publicKey) throw damagedKey("the public part of the key");
    const opened = { publicKey, verifies: suite.verifier(publicKey) };
    this.#opened.set(key, opened);
    return opened;
  }
}
