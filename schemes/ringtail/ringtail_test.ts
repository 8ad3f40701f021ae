import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { MAX_STATIONS } from "../../plugins/issuing.ts";
import { concat } from "../bytes.ts";
import { lagrange, requirePublicKey, requireSecretKey } from "./keys.ts";
import { pack, unpack } from "./packing.ts";
import {
  AUXILIARY,
  COLUMNS,
  COMMITMENT_SHIFT,
  NORM_BOUND_SQUARED,
  ROWS,
  SIGMA_E,
  SIGMA_STAR,
  SIGMA_U,
} from "./parameters.ts";
import { addTo, centre, DEGREE, inverseNtt, ntt, product, Q, reduce, round, scale, subtractFrom } from "./ring.ts";
import { ringtail } from "./ringtail.ts";
import { Stream, uniform } from "./sample.ts";
import { assemble, challenge, challengeSeed } from "./signature.ts";

const MESSAGE = Uint8Array.of(1, 2, 3);
const counting = (calls = 0) => (length) => new Uint8Array(length).fill(++calls);
const spread = (vector) => Math.sqrt(vector.reduce((sum, x) => sum + centre(x, Q) ** 2, 0) / vector.length);
/** Four standard errors of a deviation estimated from 1792 samples. */
const near = (actual, expected) => assert.ok(Math.abs(actual / expected - 1) < 0.07, `${actual} is not ${expected}`);
const UNIFORM_SPREAD = Q / Math.sqrt(12);

async function deal(threshold, stations) {
  const { publicKey, secrets } = await ringtail.deal(threshold, stations, counting());
  const key = requirePublicKey(publicKey);
  const members = secrets.map((secret, i) => ({ publicKey, station: i + 1, secret }));
  const keys = members.map((member) => requireSecretKey(member, key));
  const weighted = (signers, station) => scale(keys[station - 1].share.slice(), lagrange(signers, station));
  const interpolate = (signers) => signers.map((station) => weighted(signers, station)).reduce(addTo);
  return { publicKey, key, members, keys, weighted, interpolate };
}

const { publicKey, key, members, weighted, interpolate } = await deal(2, 3);
const first = new Map(), second = new Map(), states = [], random = counting(10);
for (const member of members.slice(0, 2)) {
  const { state, sent } = await ringtail.round1(member, [1, 2], random);
  first.set(member.station, sent);
  states.push(state);
}
for (const [i, state] of states.entries()) second.set(i + 1, await ringtail.round2(members[i], state, first, MESSAGE));
const signature = await ringtail.combine(publicKey, first, second, MESSAGE);

Deno.test("every set of t or more shares holds the same short key, and every set of t - 1 holds noise", async () => {
  for (const [threshold, stations] of [[2, 3], [3, 5], [4, 7], [9, 10], [10, 10]]) {
    const { interpolate } = await deal(threshold, stations);
    const everyone = Array.from({ length: stations }, (_, i) => i + 1);
    const secret = interpolate(everyone);
    near(spread(inverseNtt(secret.slice())), SIGMA_E);
    for (let bits = 1; bits < 2 ** stations; bits++) {
      const signers = everyone.filter((station) => bits >> station - 1 & 1);
      if (signers.length >= threshold) assert.deepEqual(interpolate(signers), secret);
      if (signers.length === threshold - 1) near(spread(inverseNtt(interpolate(signers))), UNIFORM_SPREAD);
    }
  }
});

Deno.test("each pair of stations has a key of its own", async () => {
  const { keys } = await deal(2, 10);
  const seen = new Set();
  for (let a = 1; a <= 10; a++) {
    for (let b = 1; b < a; b++) {
      assert.deepEqual(keys[a - 1].pairKey(b), keys[b - 1].pairKey(a));
      seen.add(keys[a - 1].pairKey(b).join());
    }
  }
  assert.equal(seen.size, 45);
});

Deno.test("the response and the hint are as wide as both signers' noise makes them", () => {
  const expected = Math.sqrt(2 * (SIGMA_STAR ** 2 + AUXILIARY * DEGREE * (SIGMA_E * SIGMA_U) ** 2));
  near(spread(unpack(signature.subarray(33, 11009), COLUMNS * DEGREE, Q)), expected);
  const hint = unpack(signature.subarray(11009), ROWS * DEGREE, 2 ** 19);
  near(spread(hint.map((x) => reduce(centre(x, 2 ** 19) * 2 ** COMMITMENT_SHIFT))), expected);
});

Deno.test("a second round is masked: taking the share out of it does not leave the short nonce", () => {
  const response = unpack(second.get(1).subarray(1), COLUMNS * DEGREE, Q);
  const keyPart = product(weighted([1, 2], 1), challenge(signature.subarray(1, 33)), 1);
  near(spread(inverseNtt(subtractFrom(response, keyPart))), UNIFORM_SPREAD);
});

Deno.test("a first round is fresh each time, and differs by station even with the same randomness", async () => {
  for (const [member, source] of [[members[0], random], [members[1], counting(10)]]) {
    const { sent } = await ringtail.round1(member, [1, 2], source);
    assert.notDeepEqual(sent.subarray(0, 64), first.get(1).subarray(0, 64));
  }
});

Deno.test("commitments that cancel each other are refused", async () => {
  const matrix = unpack(first.get(1).subarray(1, -32), ROWS * (1 + AUXILIARY) * DEGREE, Q);
  const opposite = concat([Uint8Array.of(1), pack(scale(matrix, Q - 1), Q), new Uint8Array(32)]);
  await assert.rejects(ringtail.combine(publicKey, new Map(first).set(2, opposite), second, MESSAGE), /cancel/);
});

Deno.test("the right equation is not enough: the response and the hint must both be short", async () => {
  const accepts = (nonce, offset) => {
    const image = inverseNtt(product(key.matrix, ntt(nonce.slice()), COLUMNS));
    const commitment = round(image.map((x) => reduce(x + offset)), COMMITMENT_SHIFT);
    const keyPart = product(interpolate([1, 2]), challenge(challengeSeed(key, commitment, MESSAGE)), 1);
    return ringtail.verify(publicKey, MESSAGE, assemble(key, commitment, addTo(inverseNtt(keyPart), nonce), MESSAGE));
  };
  const constant = (value) => new Float64Array(COLUMNS * DEGREE).fill(value);
  for (const [share, expected] of [[0.99, true], [1.01, false]]) {
    const each = (polynomials) => Math.round(share * 2 ** 45.5 / Math.sqrt(polynomials * DEGREE));
    assert.equal(await accepts(constant(each(COLUMNS)), 0), expected);
    assert.equal(await accepts(constant(0), each(ROWS)), expected);
  }
  assert.equal(await accepts(uniform(new Stream("test", MESSAGE), COLUMNS), 0), false);
});

Deno.test("the norm bound leaves the most signers a fifth of room, and no more than a third", () => {
  const variance = MAX_STATIONS * (SIGMA_STAR ** 2 + AUXILIARY * DEGREE * (SIGMA_E * SIGMA_U) ** 2);
  const room = Math.sqrt(Number(NORM_BOUND_SQUARED) / (variance * (COLUMNS + ROWS) * DEGREE));
  assert.ok(room > 1.2 && room < 1.33, `${room}`);
});

// Our own output, not an outside vector: archives must verify years later, and stations of two releases must agree.
Deno.test("version 1 gives the same bytes from the same randomness", () => {
  assert.equal(
    createHash("sha256").update(publicKey).update(signature).digest("hex"),
    "b3c7307dd0bcff1226f7d18e495ff2f86c8d5d0f36645c80cf411f376508aa9e",
  );
});
