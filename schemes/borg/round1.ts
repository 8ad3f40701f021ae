/**
 * Round one of FROST (RFC 9591, 5.1), which needs no message and so is done ahead of time.
 *
 * @module
 */
import { SibauthError } from "../../errors.ts";
import { concat, equal, type Random } from "../bytes.ts";
import { isSecret, type Point, type Scalar, type Suite } from "../group/suite.ts";
import { hashChecksum, hashNonce } from "./hashes.ts";

/** One station's preparation for one signature. */
export interface Prepared {
  /**
   * Secret, and for one use: `d || e`, the commitment, and a checksum of all three. With the last two, round two
   * knows without multiplying that the nonces are the committed ones.
   */
  nonces: Uint8Array;
  /** `D || E`. */
  commitment: Uint8Array;
}

/** Prepares `count` signatures. */
export function commit(suite: Suite, share: Scalar, count: number, random: Random): Prepared[] {
  const secrets = Array.from({ length: 2 * count }, () => hashNonce(suite, [random(32), share]));
  const points = suite.multiplyBase(secrets);
  return Array.from({ length: count }, (_, i) => {
    const commitment = concat([points[2 * i], points[2 * i + 1]]);
    const parts = [secrets[2 * i], secrets[2 * i + 1], commitment];
    return { nonces: concat([...parts, hashChecksum(suite, parts)]), commitment };
  });
}

/** `D` and `E`, unchecked. */
export function splitCommitment(suite: Suite, commitment: Uint8Array): [hiding: Point, binding: Point] {
  return [commitment.subarray(0, suite.pointLength), commitment.subarray(suite.pointLength)];
}

/** `d` and `e`, provided that they are the ones behind the commitment listed for the station. */
export function openNonces(
  suite: Suite,
  nonces: Uint8Array,
  listed: Uint8Array | undefined,
): [hiding: Scalar, binding: Scalar] {
  const length = suite.scalarLength;
  const hiding = nonces.subarray(0, length), binding = nonces.subarray(length, 2 * length);
  const own = nonces.subarray(2 * length, -length);
  if (!listed || !equal(listed, own) || !isSecret(suite, hiding) || !isSecret(suite, binding)) {
    throw new SibauthError(
      "wrong-key",
      "the slot does not list the commitment to this station's nonces",
      "sign in another slot; if that fails too, preprocess a new batch",
    );
  }
  return [hiding, binding];
}

/** Whether the nonces and their commitment are still as round one made them. */
export function isIntact(suite: Suite, nonces: Uint8Array): boolean {
  const end = nonces.length - suite.scalarLength;
  return equal(nonces.subarray(end), hashChecksum(suite, [nonces.subarray(0, end)]));
}
