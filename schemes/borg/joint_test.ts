import assert from "node:assert/strict";
import { ed25519 as noble, ED25519_TORSION_SUBGROUP } from "@noble/curves/ed25519.js";
import { concat, transcript } from "../bytes.ts";
import { ed25519 } from "../group/ed25519.ts";
import { portableEd25519 } from "../group/ed25519_portable.ts";
import { deriveKey, extract, makeRoot } from "../hierarchy.ts";
import { aggregate } from "./aggregate.ts";
import { contribute, isShareOf, isSound, pointsOf, sumOf } from "./joint.ts";
import { commit } from "./round1.ts";
import { signShare } from "./round2.ts";

const random = (length) => crypto.getRandomValues(new Uint8Array(length));
const MESSAGE = random(20), { Point } = noble;

function test(name, body) {
  for (const [path, suite] of Object.entries({ tuned: ed25519, portable: portableEd25519 })) {
    Deno.test(`${path}: ${name}`, () => body({ suite, context: random(32), threshold: 2, stations: 3 }));
  }
}

/** Station 1's commitment to any points, with a proof made from `secret`, and that proof's challenge. */
function proving({ suite, context }, points, secret) {
  const { secret: nonce, publicKey: r } = makeRoot(suite, random);
  const c = suite.hashToScalar(transcript("borg/joint/proof", [suite.context, context, 1, r, ...points]));
  return { c, commitment: concat([...points, r, suite.mulAdd(c, secret, nonce)]) };
}

test("any t of n stations sign with a key that t of them made", (base) => {
  for (const [threshold, stations] of [[1, 2], [2, 3], [3, 4]]) {
    const ceremony = { ...base, threshold, stations }, { suite } = base, all = [1, 2, 3, 4].slice(0, stations);
    const given = all.slice(-threshold).map((i) => contribute(ceremony, i, random));
    const [own, ...coefficients] = sumOf(ceremony, given.map(({ commitment }) => commitment));
    const root = makeRoot(suite, random), tree = { suite, scheme: "borg", anchor: root.publicKey };
    const { q, secret: term } = extract(tree, { path: [], secret: root.secret }, MESSAGE, random, own);
    const key = { publicKey: deriveKey(tree, [{ identity: MESSAGE, q }]), coefficients };
    for (const absent of all) {
      const signers = all.filter((i) => i !== absent).map((station) => {
        const share = given.reduce((sum, { shares }) => suite.mulAdd(shares[station - 1], suite.scalar(1), sum), term);
        return { station, share, ...commit(suite, share, 1, random)[0] };
      });
      const commitments = new Map(signers.map(({ station, commitment }) => [station, commitment]));
      const shares = new Map(signers.map((each) => [each.station, signShare(suite, key, each, commitments, MESSAGE)]));
      assert(noble.verify(aggregate(suite, key, commitments, MESSAGE, shares), MESSAGE, key.publicKey));
    }
  }
});

test("a station cannot cancel another's part of the key", (ceremony) => {
  const honest = contribute(ceremony, 2, random).commitment, { secret, publicKey } = makeRoot(ceremony.suite, random);
  const rogue = Point.fromBytes(publicKey).subtract(Point.fromBytes(pointsOf(ceremony, honest)[0])).toBytes();
  const { commitment } = proving(ceremony, [rogue, publicKey], secret);
  assert.deepEqual(sumOf(ceremony, [honest, commitment])[0], publicKey);
  assert(!isSound(ceremony, 1, commitment));
  assert(isSound(ceremony, 1, proving(ceremony, [publicKey, rogue], secret).commitment));
});

test("a proof holds for one context, station, polynomial and length", (ceremony) => {
  const [{ commitment }, other] = [1, 1].map((i) => contribute(ceremony, i, random));
  assert(isSound(ceremony, 1, commitment));
  assert(!isSound(ceremony, 2, commitment));
  for (const change of [{ context: random(32) }, { threshold: 1 }, { threshold: 3 }]) {
    assert(!isSound({ ...ceremony, ...change }, 1, commitment));
  }
  const spliced = [0, 32, 64, 96].flatMap((at) =>
    [other.commitment.subarray(at, at + 32), new Uint8Array(32).fill(255)]
      .map((part) => concat([commitment.subarray(0, at), part, commitment.subarray(at + 32)]))
  );
  for (const bytes of [...spliced, new Uint8Array(), commitment.subarray(1), concat([commitment, Uint8Array.of(0)])]) {
    assert(!isSound(ceremony, 1, bytes));
  }
});

test("a point with a torsion part is refused, even where the proof's equation holds", (ceremony) => {
  const { suite } = ceremony, { secret, publicKey } = makeRoot(suite, random);
  for (const torsion of ED25519_TORSION_SUBGROUP.map((hex) => Point.fromHex(hex))) {
    const mixed = Point.fromBytes(publicKey).add(torsion);
    for (const points of [[mixed.toBytes(), publicKey], [publicKey, mixed.toBytes()]]) {
      let proof;
      // The verifier multiplies by L - c, which drops the torsion when it is a multiple of 8.
      do proof = proving(ceremony, points, secret); while (proof.c[0] % 8 !== Number(Point.Fn.ORDER % 8n));
      assert.equal(isSound(ceremony, 1, proof.commitment), mixed.isTorsionFree());
    }
    assert(!isSound(ceremony, 1, proving(ceremony, [publicKey, torsion.toBytes()], secret).commitment));
  }
});

test("a share fits one station of one contribution", (ceremony) => {
  const { suite } = ceremony, [{ commitment, shares }, other] = [1, 2].map((i) => contribute(ceremony, i, random));
  assert(shares.every((share, i) => isShareOf(ceremony, commitment, i + 1, share)));
  const wrong = [shares[1], other.shares[0], suite.scalar(0), shares[0].subarray(1), new Uint8Array(32).fill(255)];
  for (const share of wrong) assert(!isShareOf(ceremony, commitment, 1, share));
});
