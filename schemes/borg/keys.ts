/**
 * A dealer's Shamir sharing with Feldman commitments (RFC 9591, appendix C). Stations count from 1.
 *
 * @module
 */
import { SibauthError } from "../../errors.ts";
import { equal, type Random, transcript } from "../bytes.ts";
import { isSecret, type Point, type Scalar, type Suite, type Term } from "../group/suite.ts";
import { isSharing, MAX_STATIONS } from "../sharing.ts";

/** What is public about a shared key. */
export interface GroupKey {
  publicKey: Point;
  /** Commitments to the polynomial's coefficients after the constant one: one fewer than the threshold. */
  coefficients: readonly Point[];
}

export interface Dealing {
  /** Secret: station `i` gets the one at index `i - 1`. */
  shares: Scalar[];
  /** Public: see {@link GroupKey.coefficients}. */
  coefficients: Point[];
}

/** Splits a secret so that any `threshold` of `stations` can sign with it. */
export function deal(suite: Suite, secret: Scalar, threshold: number, stations: number, random: Random): Dealing {
  if (!isSharing({ threshold, stations })) {
    throw new SibauthError(
      "out-of-range",
      `a key cannot be split ${threshold} of ${stations}`,
      `choose at most ${MAX_STATIONS} stations, and a threshold from 1 to their number`,
    );
  }
  const coefficients = Array.from(
    { length: threshold - 1 },
    (_, i) => suite.hashToScalar(transcript("borg/coefficient", [random(32), secret, i])),
  );
  return dealPolynomial(suite, [secret, ...coefficients], stations);
}

/** Deals a given polynomial, whose first coefficient is the secret. */
export function dealPolynomial(suite: Suite, polynomial: readonly Scalar[], stations: number): Dealing {
  const shares = Array.from({ length: stations }, (_, i) => {
    const x = suite.scalar(i + 1);
    return polynomial.reduceRight((sum, coefficient) => suite.mulAdd(sum, x, coefficient), suite.scalar(0));
  });
  return { shares, coefficients: suite.multiplyBase(polynomial.slice(1)) };
}

/** `share*B` for a station, from public values. Null if a commitment is not an acceptable point. */
export function publicShare(suite: Suite, key: GroupKey, station: number): Point | null {
  const terms: Term[] = [];
  let power = suite.scalar(1);
  for (const commitment of [key.publicKey, ...key.coefficients]) {
    terms.push([power, commitment]);
    power = suite.mulAdd(power, suite.scalar(station), suite.scalar(0));
  }
  return suite.combine(terms);
}

/** Whether a dealt share lies on the committed polynomial. */
export function checkDealtShare(suite: Suite, key: GroupKey, station: number, share: Uint8Array): boolean {
  if (!isStation(station) || !isSecret(suite, share)) return false;
  const expected = publicShare(suite, key, station);
  return expected !== null && equal(expected, suite.multiplyBase([share])[0]);
}

export function isStation(station: number): boolean {
  return Number.isInteger(station) && station >= 1 && station <= MAX_STATIONS;
}

/** The weight of a station's share among these signers (RFC 9591, 4.2). */
export function lagrange(suite: Suite, signers: Iterable<number>, station: number): Scalar {
  // Neither product passes MAX_STATIONS factorial, so both are exact.
  let numerator = 1, denominator = 1;
  for (const other of signers) {
    if (other === station) continue;
    numerator *= other;
    denominator *= other - station;
  }
  if (numerator % denominator === 0) return suite.scalar(numerator / denominator);
  return suite.mulAdd(suite.scalar(numerator), suite.invert(suite.scalar(denominator)), suite.scalar(0));
}
