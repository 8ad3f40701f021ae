// deno-lint-ignore-file require-await -- a refusal must be a rejection, though nothing here waits
/**
 * Ringtail (Boschini et al., IACR ePrint 2024/1113): a two-round threshold signature from learning with errors.
 * Unaudited and not constant-time. docs/design/ringtail.md gives the encodings and where they depart from the authors'.
 */

import { SibauthError } from "../../errors.ts";
import { concat, equal } from "../bytes.ts";
import type { Quorum, Round } from "../quorum/quorum.ts";
import { badMessage, badState, messagesOf, RESTART, signerSet } from "../quorum/roster.ts";
import {
  deal,
  lagrange,
  type PublicKey,
  readPublicKey,
  requirePublicKey,
  requireSecretKey,
  type SecretKey,
  SEED_BYTES,
} from "./keys.ts";
import { pack, packedBytes, unpack } from "./packing.ts";
import { AUXILIARY, COLUMNS, COMMITMENT_SHIFT, ROWS, SIGMA_E, SIGMA_STAR, SIGMA_U, VERSION } from "./parameters.ts";
import { addTo, DEGREE, hasFullRank, inverseNtt, ntt, product, Q, round, scale, subtractFrom } from "./ring.ts";
import { digest, DIGEST_BYTES, gaussian, Stream, uniform } from "./sample.ts";
import { assemble, challenge, challengeSeed, verify } from "./signature.ts";

const WIDTH = 1 + AUXILIARY;
const MATRIX_LENGTH = ROWS * WIDTH * DEGREE;
/** A first round is the version, D_i, and a tag for each other signer in rising order. */
const TAGS_START = 1 + packedBytes(MATRIX_LENGTH, Q);

/** What the first round and the message fix. */
interface Session {
  /** Of each signer's D_i. */
  digests: Uint8Array[];
  /** Binds the key, the signers, every D_i and the message. */
  id: Uint8Array;
  /** (1, u), transformed. */
  mix: Float64Array;
  /** D (1, u), rounded. */
  commitment: Float64Array;
}

/** [r* | R] or [e* | E], transformed: one wide column, then the narrow ones. */
function noise(purpose: "nonce" | "error", seed: Uint8Array, rows: number): Float64Array {
  const stream = new Stream(purpose, seed);
  const matrix = new Float64Array(rows * WIDTH * DEGREE);
  matrix.set(gaussian(stream, rows, SIGMA_STAR));
  matrix.set(gaussian(stream, rows * AUXILIARY, SIGMA_E), rows * DEGREE);
  return ntt(matrix);
}

function tag(pairKey: Uint8Array, from: number, to: number, signers: Uint8Array, matrixDigest: Uint8Array): Uint8Array {
  return digest("tag", digest("mac-key", pairKey), from, to, signers, matrixDigest);
}

function mask(pairKey: Uint8Array, from: number, to: number, session: Session): Float64Array {
  return uniform(new Stream("mask", digest("mask", digest("mask-seed", pairKey, from, to), session.id)), COLUMNS);
}

function openSession(key: PublicKey, signers: Uint8Array, first: Round, message: Uint8Array): Session {
  const sum = new Float64Array(MATRIX_LENGTH);
  const digests = messagesOf(first, signers).map((sent, i) => {
    const packed = sent.subarray(1, TAGS_START);
    const whole = sent[0] === VERSION && sent.length === TAGS_START + (signers.length - 1) * DIGEST_BYTES;
    const matrix = whole && unpack(packed, MATRIX_LENGTH, Q);
    if (!matrix) throw badMessage(signers[i], "first");
    addTo(sum, matrix);
    return digest("commitment", packed);
  });
  // Without full rank, u would not randomise the commitment, and a signer who spoke last could choose it.
  if (!hasFullRank(sum.subarray(ROWS * DEGREE), ROWS)) {
    throw new SibauthError("bad-share", "the signers' commitments cancel each other", RESTART);
  }
  const id = digest("session", key.id, signers, ...digests, message);
  const mix = new Float64Array(WIDTH * DEGREE);
  mix[0] = 1;
  mix.set(gaussian(new Stream("mix", id), AUXILIARY, SIGMA_U), DEGREE);
  ntt(mix);
  return { digests, id, mix, commitment: round(inverseNtt(product(sum, mix, WIDTH)), COMMITMENT_SHIFT) };
}

function checkTags(secret: SecretKey, station: number, signers: Uint8Array, first: Round, session: Session): void {
  signers.forEach((peer, i) => {
    if (peer === station) return;
    const start = TAGS_START + signers.filter((other) => other !== peer).indexOf(station) * DIGEST_BYTES;
    const expected = tag(secret.pairKey(peer), peer, station, signers, session.digests[i]);
    if (!equal(first.get(peer)!.subarray(start, start + DIGEST_BYTES), expected)) throw badMessage(peer, "first");
  });
}

/** A state is the version, this seal, the nonce's seed, the digest of D_i and the signers. */
function seal(secret: Uint8Array, body: Uint8Array): Uint8Array {
  return concat([Uint8Array.of(VERSION), digest("state", secret, body), body]);
}

/** Wipes the caller's copy, so that a retry with the same bytes is refused. Other copies are the caller's to prevent. */
function spend(secret: Uint8Array, state: Uint8Array): { seed: Uint8Array; own: Uint8Array; signers: Uint8Array } {
  const body = Uint8Array.from(state.subarray(1 + DIGEST_BYTES));
  if (!equal(state, seal(secret, body))) throw badState();
  state.fill(0);
  return {
    seed: body.subarray(0, DIGEST_BYTES),
    own: body.subarray(DIGEST_BYTES, 2 * DIGEST_BYTES),
    signers: body.subarray(2 * DIGEST_BYTES),
  };
}

export const ringtail: Quorum = {
  async deal(threshold, stations, random) {
    return deal({ threshold, stations }, random);
  },

  async round1(member, stations, random) {
    const { station } = member;
    const key = requirePublicKey(member.publicKey);
    const signers = signerSet(key, stations, station);
    const secret = requireSecretKey(member, key);
    const seed = digest("nonce", member.secret, signers, random(SEED_BYTES));
    const packed = pack(
      addTo(product(key.matrix, noise("nonce", seed, COLUMNS), COLUMNS), noise("error", seed, ROWS)),
      Q,
    );
    const own = digest("commitment", packed);
    const tags = [...signers].filter((peer) => peer !== station)
      .map((peer) => tag(secret.pairKey(peer), station, peer, signers, own));
    return {
      state: seal(member.secret, concat([seed, own, signers])),
      sent: concat([Uint8Array.of(VERSION), packed, ...tags]),
    };
  },

  async round2(member, state, first, message) {
    const { station } = member;
    const key = requirePublicKey(member.publicKey);
    const secret = requireSecretKey(member, key);
    const { seed, own, signers } = spend(member.secret, state);
    const session = openSession(key, signers, first, message);
    if (!equal(session.digests[signers.indexOf(station)], own)) throw badMessage(station, "first");
    checkTags(secret, station, signers, first, session);

    const weighted = scale(challenge(challengeSeed(key, session.commitment, message)), lagrange(signers, station));
    const response = addTo(
      product(noise("nonce", seed, COLUMNS), session.mix, WIDTH),
      product(secret.share, weighted, 1),
    );
    // The weighted share is far larger than the nonce: these masks hide it, and cancel only in the sum.
    for (const peer of signers) {
      if (peer === station) continue;
      addTo(response, mask(secret.pairKey(peer), peer, station, session));
      subtractFrom(response, mask(secret.pairKey(peer), station, peer, session));
    }
    return concat([Uint8Array.of(VERSION), pack(response, Q)]);
  },

  async combine(publicKey, first, second, message) {
    const key = requirePublicKey(publicKey);
    const signers = signerSet(key, first.keys());
    const response = new Float64Array(COLUMNS * DEGREE);
    messagesOf(second, signers).forEach((sent, i) => {
      const share = sent[0] === VERSION && unpack(sent.subarray(1), response.length, Q);
      if (!share) throw badMessage(signers[i], "second");
      addTo(response, share);
    });
    const signature = assemble(
      key,
      openSession(key, signers, first, message).commitment,
      inverseNtt(response),
      message,
    );
    if (verify(key, message, signature)) return signature;
    throw new SibauthError(
      "bad-share",
      `the shares of stations ${signers.join(", ")} make no signature, and Ringtail cannot tell which is wrong`,
      "sign again with other stations",
    );
  },

  async verify(publicKey, message, signature) {
    const key = readPublicKey(publicKey);
    return key !== undefined && verify(key, message, signature);
  },
};
