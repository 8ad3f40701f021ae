/**
 * Sums the shares, and finds the stations at fault when the sum is no signature (RFC 9591, 5.3 and 5.4).
 *
 * @module
 */
import { BadShareError, SibauthError } from "../../errors.ts";
import { concat, equal } from "../bytes.ts";
import type { Suite, Verifier } from "../group/suite.ts";
import { type Commitments, commitmentTerms, keptSession, type Session, startSession } from "./binding.ts";
import { type GroupKey, lagrange, publicShare } from "./keys.ts";

/** Returns `R || z`, and only if it verifies. A caller that signs often passes the key's verifier, to make it once. */
export function aggregate(
  suite: Suite,
  key: GroupKey,
  commitments: Commitments,
  message: Uint8Array,
  shares: ReadonlyMap<number, Uint8Array>,
  verifies: Verifier = suite.verifier(key.publicKey),
): Uint8Array {
  const session = keptSession(key, commitments, message) ?? startSession(suite, key, commitments, message);
  const signers = [...session.factors.keys()];
  const given = signers.map((station) => shares.get(station) ?? new Uint8Array());
  if (given.every((share) => suite.isScalar(share))) {
    const one = suite.scalar(1);
    const signature = concat([session.commitment, given.reduce((sum, share) => suite.mulAdd(one, share, sum))]);
    if (verifies(message, signature)) return signature;
  }
  const faulty = signers.filter((station, i) => !checkShare(suite, key, commitments, session, station, given[i]));
  throw faulty.length > 0 ? new BadShareError(faulty) : damagedKey();
}

/** `z*B = D + rho*E + lambda*c*Yi`. Moving a term across would negate a scalar, and could hide torsion in `E`. */
function checkShare(
  suite: Suite,
  key: GroupKey,
  commitments: Commitments,
  { factors, challenge }: Session,
  station: number,
  share: Uint8Array,
): boolean {
  const stationKey = publicShare(suite, key, station);
  if (!stationKey) throw damagedKey();
  if (!suite.isScalar(share)) return false;
  const weight = suite.mulAdd(lagrange(suite, commitments.keys(), station), challenge, suite.scalar(0));
  const left = suite.combine([], share);
  const right = suite.combine([
    ...commitmentTerms(suite, commitments.get(station)!, factors.get(station)!),
    [weight, stationKey],
  ]);
  return left !== null && right !== null && equal(left, right);
}

function damagedKey(): SibauthError {
  return new SibauthError("damaged", "the commitments to the key's shares are damaged", "issue the cell a new key");
}
