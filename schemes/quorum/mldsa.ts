/** The standards-only quorum: one ML-DSA-65 signature from each signer. The first round only agrees on the signers. */

import { concat, equal, transcript } from "../bytes.ts";
import { ML_DSA_SEED_BYTES, type MlDsaSigner, mlDsaSigner, mlDsaVerify } from "../mldsa.ts";
import { isSharing } from "../sharing.ts";
import type { Member, Quorum, Round } from "./quorum.ts";
import { badKey, badMessage, badState, checkRoster, messagesOf, type Roster, signerSet } from "./roster.ts";

const VERSION = 1;
const LEVEL = 65;
const HEADER_BYTES = 3;
const KEY_BYTES = 1952;
const SIGNATURE_BYTES = 3309;

/** A public key is the version, t, n and each station's key. */
function rosterOf(publicKey: Uint8Array): Roster | undefined {
  const [version, threshold, stations] = publicKey;
  const whole = version === VERSION && publicKey.length === HEADER_BYTES + stations * KEY_BYTES;
  return whole && isSharing({ threshold, stations }) ? { threshold, stations } : undefined;
}

function requireRoster(publicKey: Uint8Array): Roster {
  const roster = rosterOf(publicKey);
  if (!roster) throw badKey("public key");
  return roster;
}

function keyOf(publicKey: Uint8Array, station: number): Uint8Array {
  return publicKey.subarray(HEADER_BYTES + (station - 1) * KEY_BYTES, HEADER_BYTES + station * KEY_BYTES);
}

async function signerOf({ publicKey, station, secret }: Member): Promise<MlDsaSigner> {
  if (secret.length !== 1 + ML_DSA_SEED_BYTES || secret[0] !== VERSION) throw badKey("secret");
  const signer = await mlDsaSigner(LEVEL, secret.subarray(1));
  if (!equal(signer.publicKey, keyOf(publicKey, station))) throw badKey("secret");
  return signer;
}

/** The signers are signed too, so that nobody can add or drop one afterwards. */
function statement(publicKey: Uint8Array, signers: Uint8Array, message: Uint8Array): Uint8Array {
  return transcript("quorum/ml-dsa", [publicKey, signers, message]);
}

function checkAgreement(first: Round, signers: Uint8Array): void {
  messagesOf(first, signers).forEach((sent, i) => {
    if (!equal(sent, signers)) throw badMessage(signers[i], "first");
  });
}

const own: Required<Quorum>["own"] = {
  publicKey: (threshold, keys) => concat([Uint8Array.of(VERSION, threshold, keys.length), ...keys]),
  secret: (seed) => concat([Uint8Array.of(VERSION), seed]),
};

export const mlDsaQuorum: Quorum = {
  own,

  async deal(threshold, stations, random) {
    checkRoster({ threshold, stations });
    const seeds = Array.from({ length: stations }, () => random(ML_DSA_SEED_BYTES));
    const signers = await Promise.all(seeds.map((seed) => mlDsaSigner(LEVEL, seed)));
    return {
      publicKey: own.publicKey(threshold, signers.map(({ publicKey }) => publicKey)),
      secrets: seeds.map(own.secret),
    };
  },

  async round1(member, signers) {
    const set = signerSet(requireRoster(member.publicKey), signers, member.station);
    await signerOf(member);
    return { state: Uint8Array.of(VERSION, member.station, ...set), sent: set };
  },

  async round2(member, state, first, message) {
    if (state[0] !== VERSION || state[1] !== member.station) throw badState();
    const signers = signerSet(requireRoster(member.publicKey), state.subarray(2), member.station);
    state.fill(0);
    checkAgreement(first, signers);
    return await (await signerOf(member)).sign(statement(member.publicKey, signers, message));
  },

  async combine(publicKey, first, second, message) {
    const signers = signerSet(requireRoster(publicKey), first.keys());
    checkAgreement(first, signers);
    const shares = messagesOf(second, signers);
    const signed = statement(publicKey, signers, message);
    for (const [i, station] of signers.entries()) {
      if (!await mlDsaVerify(LEVEL, keyOf(publicKey, station), signed, shares[i])) throw badMessage(station, "second");
    }
    return concat([Uint8Array.of(VERSION, signers.length), signers, ...shares]);
  },

  async verify(publicKey, message, signature) {
    const roster = rosterOf(publicKey);
    const [version, count] = signature;
    if (!roster || version !== VERSION || signature.length !== 2 + count * (1 + SIGNATURE_BYTES)) return false;
    const signers = signature.subarray(2, 2 + count);
    if (count < roster.threshold) return false;
    if (signers.some((station, i) => station <= (signers[i - 1] ?? 0) || station > roster.stations)) return false;
    const signed = statement(publicKey, signers, message);
    for (const [i, station] of signers.entries()) {
      const start = 2 + count + i * SIGNATURE_BYTES;
      const share = signature.subarray(start, start + SIGNATURE_BYTES);
      if (!await mlDsaVerify(LEVEL, keyOf(publicKey, station), signed, share)) return false;
    }
    return true;
  },
};
