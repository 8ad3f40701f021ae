/**
 * Schnorr's short form on edwards25519: a signature is `e, z`, and a receiver recomputes `R`. The challenge hashes the
 * path's last hash in place of the key, so that one sum both derives the key and checks the signature.
 *
 * @module
 */
import { concat, equal, transcript } from "../bytes.ts";
import type { Point, Scalar, Suite } from "../group/suite.ts";
import { type Hierarchy, keyTerms, type Step } from "../hierarchy.ts";

export const CHALLENGE_BYTES = 16;

export interface ShortSignature {
  e: Uint8Array;
  z: Uint8Array;
}

const asScalar = (e: Uint8Array): Scalar => concat([e, new Uint8Array(32 - CHALLENGE_BYTES)]);

/** The top bit is the sign of x. Negating the scalar instead would lengthen `e`, and change what it does to torsion. */
function negated(point: Point): Point {
  const other = new Uint8Array(point);
  other[31] ^= 0x80;
  return other;
}

/** The short form under the key at one path, which has at least one step. */
export class ShortForm {
  /** The hierarchy's suite with the short challenge, for FROST's steps. Its own verifiers do not apply. */
  readonly suite: Suite;
  readonly #terms: ReturnType<typeof keyTerms>;

  constructor(hierarchy: Hierarchy, path: readonly Step[]) {
    this.#terms = keyTerms(hierarchy, path);
    this.suite = { ...hierarchy.suite, challenge: (nonce, _, message) => asScalar(this.challenge(nonce, message)) };
  }

  /** `e = H(R, hk, M)`. */
  challenge(nonce: Point, message: Uint8Array): Uint8Array {
    const [pathHash] = this.#terms[1];
    return this.suite.hash(transcript("epoch/challenge", [nonce, pathHash, message])).subarray(0, CHALLENGE_BYTES);
  }

  /** `R = z*B - e*Qk - (e*hk)*Q(k-1) - ...`. Null where `z` or a point is not acceptable. */
  nonceOf({ e, z }: ShortSignature): Point | null {
    const { suite } = this, factor = asScalar(e), zero = suite.scalar(0);
    if (!suite.isScalar(z)) return null;
    return suite.combine(this.#terms.map(([weight, q]) => [suite.mulAdd(factor, weight, zero), negated(q)]), z);
  }

  /** From `R || z`. */
  shorten(message: Uint8Array, signature: Uint8Array): ShortSignature {
    return { e: this.challenge(signature.subarray(0, 32), message), z: signature.subarray(32) };
  }

  /** Whether a receiver would accept the short form of `R || z`. */
  verifies(message: Uint8Array, signature: Uint8Array): boolean {
    const nonce = this.nonceOf(this.shorten(message, signature));
    return nonce !== null && equal(nonce, signature.subarray(0, 32));
  }
}
