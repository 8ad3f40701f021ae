import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import * as fc from "fast-check";
import { concat } from "../bytes.ts";
import { loadQuorum } from "./load.ts";
import { QUORUM_NAMES } from "./quorum.ts";

const MESSAGE = new TextEncoder().encode("checkpoint 7");

function seeded(seed) {
  let calls = 0;
  return (outputLength) =>
    new Uint8Array(createHash("shake256", { outputLength }).update(`${seed}/${calls++}`).digest());
}

function flipped(bytes, index, bit = 0) {
  const copy = bytes.slice();
  copy[index < 0 ? copy.length + index : index] ^= 1 << bit;
  return copy;
}

const resized = (bytes) => [new Uint8Array(), bytes.subarray(0, -1), concat([bytes, new Uint8Array(1)])];
const replaced = (round, station, bytes) => new Map(round).set(station, bytes);

for (const name of QUORUM_NAMES) {
  const quorum = await loadQuorum(name);

  const deal = async (threshold, stations, seed = "key") => {
    const { publicKey, secrets } = await quorum.deal(threshold, stations, seeded(seed));
    return { publicKey, member: (station) => ({ publicKey, station, secret: secrets[station - 1] }) };
  };

  const sign = async ({ publicKey, member }, signers, random = seeded(signers)) => {
    const states = new Map(), first = new Map(), second = new Map();
    for (const station of signers) {
      const { state, sent } = await quorum.round1(member(station), signers, random);
      states.set(station, state);
      first.set(station, sent);
    }
    // Only a test may use a state twice.
    const state = (station) => states.get(station).slice();
    for (const station of signers) {
      second.set(station, await quorum.round2(member(station), state(station), first, MESSAGE));
    }
    return {
      publicKey,
      member,
      state,
      first,
      second,
      signature: await quorum.combine(publicKey, first, second, MESSAGE),
    };
  };

  let signed;
  const twoOfThree = () => signed ??= deal(2, 3).then((key) => sign(key, [1, 3]));

  Deno.test(`${name}: every quorum of (1,1), (1,2) and (2,3) signs, in any order, and one of (3,10)`, async () => {
    for (
      const [threshold, stations, sets] of [
        [1, 1, [[1]]],
        [1, 2, [[1], [2], [1, 2]]],
        [2, 3, [[1, 2], [3, 1], [2, 3], [2, 3, 1]]],
        [3, 10, [[10, 4, 7]]],
      ]
    ) {
      const key = await deal(threshold, stations);
      for (const signers of sets) {
        const { signature } = await sign(key, signers);
        assert.equal(await quorum.verify(key.publicKey, MESSAGE, signature), true, `${signers} of ${stations}`);
      }
    }
  });

  Deno.test(`${name}: too few signers, and rosters that make no sense, are refused`, async () => {
    const { publicKey, member, state, first, second } = await twoOfThree();
    for (const [threshold, stations] of [[0, 3], [4, 3], [2, 11], [1.5, 3], [NaN, 3]]) {
      await assert.rejects(deal(threshold, stations), { code: "usage" });
    }
    await assert.rejects(quorum.round1(member(1), [1], seeded(0)), { code: "no-quorum" });
    for (const signers of [[1, 1], [0, 1], [1, 4], [1, 258], [1, 2.5], [2, 3]]) {
      await assert.rejects(quorum.round1(member(1), signers, seeded(0)), { code: "usage" });
    }
    const alone = (round) => new Map([[1, round.get(1)]]);
    for (const round of [alone(first), replaced(first, 2, first.get(3)), replaced(alone(first), 2, first.get(3))]) {
      await assert.rejects(quorum.round2(member(1), state(1), round, MESSAGE), { code: "no-quorum" });
    }
    await assert.rejects(quorum.combine(publicKey, alone(first), alone(second), MESSAGE), { code: "no-quorum" });
    await assert.rejects(quorum.combine(publicKey, first, alone(second), MESSAGE), { code: "no-quorum" });
  });

  Deno.test(`${name}: a signature holds for its own bytes, message and key alone`, async () => {
    const { publicKey, signature } = await twoOfThree();
    for (const message of [flipped(MESSAGE, 0), ...resized(MESSAGE)]) {
      assert.equal(await quorum.verify(publicKey, message, signature), false);
    }
    const header = [0, 1, 2, 3].flatMap((index) => [0, 1].map((bit) => [index, bit]));
    const keys = [...header, [-1, 0]].map(([index, bit]) => flipped(publicKey, index, bit));
    for (const key of [...keys, ...resized(publicKey), (await deal(2, 3, "other")).publicKey]) {
      assert.equal(await quorum.verify(key, MESSAGE, signature), false);
    }
    for (const bytes of [...resized(signature), signature.map(() => 255).fill(1, 0, 1)]) {
      assert.equal(await quorum.verify(publicKey, MESSAGE, bytes), false);
    }
    await fc.assert(
      fc.asyncProperty(
        fc.nat(signature.length - 1),
        fc.nat(7),
        async (index, bit) => !await quorum.verify(publicKey, MESSAGE, flipped(signature, index, bit)),
      ),
      { seed: 1, numRuns: 80, examples: header },
    );
  });

  Deno.test(`${name}: an altered first round gets no share, and its sender is named`, async () => {
    const { member, state, first } = await twoOfThree();
    const sent = first.get(3);
    const otherSet = (await quorum.round1(member(3), [2, 3], seeded(0))).sent;
    for (const bytes of [flipped(sent, 0), flipped(sent, 1), flipped(sent, -1), otherSet, ...resized(sent)]) {
      await assert.rejects(
        quorum.round2(member(1), state(1), replaced(first, 3, bytes), MESSAGE),
        { code: "bad-share", message: /station 3/ },
      );
    }
    await assert.rejects(
      quorum.round2(member(1), state(1), replaced(first, 1, flipped(first.get(1), 1)), MESSAGE),
      { code: "bad-share", message: /station 1/ },
    );
  });

  Deno.test(`${name}: altered rounds, or another message, combine into nothing`, async () => {
    const { publicKey, first, second } = await twoOfThree();
    const refused = (...rest) => assert.rejects(quorum.combine(publicKey, ...rest), { code: "bad-share" });
    const sent = second.get(3);
    for (const bytes of [flipped(sent, 0), flipped(sent, 1), flipped(sent, -1), second.get(1), ...resized(sent)]) {
      await refused(first, replaced(second, 3, bytes), MESSAGE);
    }
    await refused(replaced(first, 3, flipped(first.get(3), 1)), second, MESSAGE);
    await refused(first, second, flipped(MESSAGE, 0));
  });

  Deno.test(`${name}: a spent or foreign state, and a damaged or foreign key, are refused`, async () => {
    const { publicKey, member, state, first, second } = await twoOfThree();
    const spent = state(1);
    await quorum.round2(member(1), spent, first, MESSAGE);
    for (const bytes of [spent, state(3), flipped(state(1), 1), new Uint8Array()]) {
      await assert.rejects(quorum.round2(member(1), bytes, first, MESSAGE), { code: "usage" });
    }
    const { secret } = member(1);
    const foreign = (await deal(2, 3, "other")).member(1).secret;
    for (const bytes of [flipped(secret, 0), flipped(secret, 9), member(2).secret, foreign, ...resized(secret)]) {
      await assert.rejects(quorum.round1({ ...member(1), secret: bytes }, [1, 3], seeded(0)), { code: "key" });
    }
    for (const bytes of resized(publicKey)) {
      await assert.rejects(quorum.round1({ ...member(1), publicKey: bytes }, [1, 3], seeded(0)), { code: "key" });
      await assert.rejects(quorum.combine(bytes, first, second, MESSAGE), { code: "key" });
    }
  });
}
