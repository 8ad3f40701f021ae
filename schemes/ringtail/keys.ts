/** Dealing and reading Ringtail's keys. */

import { concat, equal, type Random } from "../bytes.ts";
import type { Member } from "../quorum/quorum.ts";
import { badKey, checkRoster, type Roster } from "../quorum/roster.ts";
import { isSharing } from "../sharing.ts";
import { pack, packedBytes, unpack } from "./packing.ts";
import { COLUMNS, KEY_MODULUS, KEY_SHIFT, ROWS, SIGMA_E, VERSION } from "./parameters.ts";
import { addTo, DEGREE, inverseNtt, invert, multiply, ntt, product, Q, reduce, round, scale } from "./ring.ts";
import { digest, DIGEST_BYTES, gaussian, Stream, uniform } from "./sample.ts";

export const SEED_BYTES = 32;
const SHARE_BYTES = packedBytes(COLUMNS * DEGREE, Q);

export interface PublicKey extends Roster {
  /** Stands for the whole key in every hash. */
  id: Uint8Array;
  /** A, transformed. */
  matrix: Float64Array;
  /** b = As + e without its low bits, transformed. */
  target: Float64Array;
}

export interface SecretKey {
  /** A Shamir share of s, transformed. */
  share: Float64Array;
  /** What this station shares with each other, from which their MAC keys and mask seeds derive. */
  pairKey(peer: number): Uint8Array;
}

function expandMatrix(seed: Uint8Array): Float64Array {
  return uniform(new Stream("matrix", seed), ROWS * COLUMNS);
}

/** Ties a secret to its key and station: a damaged share would otherwise show only as a failure with no culprit. */
function checksum(publicKey: Uint8Array, station: number, body: Uint8Array): Uint8Array {
  return digest("secret", publicKey, station, body);
}

export function deal(roster: Roster, random: Random): { publicKey: Uint8Array; secrets: Uint8Array[] } {
  checkRoster(roster);
  const { threshold, stations } = roster;
  const matrixSeed = digest("matrix-seed", random(SEED_BYTES));
  const seed = random(SEED_BYTES);
  const stream = new Stream("key", seed);
  const secret = ntt(gaussian(stream, COLUMNS, SIGMA_E));
  const target = addTo(inverseNtt(product(expandMatrix(matrixSeed), secret, COLUMNS)), gaussian(stream, ROWS, SIGMA_E));
  const publicKey = concat([
    Uint8Array.of(VERSION, threshold, stations),
    matrixSeed,
    pack(round(target, KEY_SHIFT), KEY_MODULUS),
  ]);

  const highestFirst = [...Array.from({ length: threshold - 1 }, () => uniform(stream, COLUMNS)), secret];
  const everyone = Array.from({ length: stations }, (_, i) => i + 1);
  const secrets = everyone.map((station) => {
    const share = new Float64Array(secret.length);
    for (const coefficient of highestFirst) addTo(scale(share, station), coefficient);
    const pairKeys = everyone.filter((peer) => peer !== station)
      .map((peer) => digest("pair", seed, Math.min(station, peer), Math.max(station, peer)));
    const body = concat([Uint8Array.of(VERSION), pack(share, Q), ...pairKeys]);
    return concat([body, checksum(publicKey, station, body)]);
  });
  return { publicKey, secrets };
}

export function readPublicKey(bytes: Uint8Array): PublicKey | undefined {
  const [version, threshold, stations] = bytes;
  const rounded = unpack(bytes.subarray(3 + DIGEST_BYTES), ROWS * DEGREE, KEY_MODULUS);
  if (version !== VERSION || !rounded || !isSharing({ threshold, stations })) return undefined;
  return {
    threshold,
    stations,
    id: digest("public-key", bytes),
    matrix: expandMatrix(bytes.subarray(3, 3 + DIGEST_BYTES)),
    target: ntt(scale(rounded, 2 ** KEY_SHIFT)),
  };
}

export function requirePublicKey(bytes: Uint8Array): PublicKey {
  const key = readPublicKey(bytes);
  if (!key) throw badKey("public key");
  return key;
}

export function requireSecretKey({ publicKey, station, secret }: Member, { stations }: Roster): SecretKey {
  const end = 1 + SHARE_BYTES + (stations - 1) * DIGEST_BYTES;
  const intact = secret[0] === VERSION &&
    equal(secret.subarray(end), checksum(publicKey, station, secret.subarray(0, end)));
  const share = intact && unpack(secret.subarray(1, 1 + SHARE_BYTES), COLUMNS * DEGREE, Q);
  if (!share) throw badKey("secret");
  return {
    share,
    pairKey(peer) {
      const start = 1 + SHARE_BYTES + (peer < station ? peer - 1 : peer - 2) * DIGEST_BYTES;
      return secret.subarray(start, start + DIGEST_BYTES);
    },
  };
}

/** The weight of a station's share when the signers' shares are interpolated at zero. */
export function lagrange(signers: Iterable<number>, station: number): number {
  let weight = 1;
  for (const peer of signers) {
    if (peer !== station) weight = multiply(weight, multiply(peer, invert(reduce(peer - station))));
  }
  return weight;
}
