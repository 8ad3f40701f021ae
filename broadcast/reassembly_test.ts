import assert from "node:assert/strict";
import * as fc from "fast-check";
import { dissect, hasTshark } from "../dev/testing/tshark.ts";
import { Verifier } from "../phone/verifier.ts";
import { ephemeralNetwork } from "../plugins/ephemeral.ts";
import { SchemeRegistry } from "../plugins/registry.ts";
import { sign } from "../plugins/signer.ts";
import { exampleSib1 } from "../rrc/example.ts";
import { parseMessage, withExtension, withoutExtension } from "../rrc/message.ts";

const nowMs = Date.UTC(2030, 0);
const cells = [1, 2].map((nci) => [{ plmn: "001-01", tac: 1, nci }]);
const network = await ephemeralNetwork(await new SchemeRegistry().load("schnorr-hibs"), cells[0], { nowMs });
const keys = [network.cell, await network.issue(cells[1])];

async function round(cell, timeMs = nowMs) {
  const run = sign(keys[cell], exampleSib1({ cells: cells[cell] }), { timeMs, fragment: true, limitBytes: 120 });
  return (await Array.fromAsync(run)).map(({ bytes }) => bytes);
}

async function hear(messages, arrivalAt = () => nowMs + 1000) {
  const phone = new Verifier({ anchors: [network.anchor] }), verdicts = [];
  for (const [i, bytes] of messages.entries()) {
    verdicts.push(...await phone.receive({ bytes, arrivalMs: arrivalAt(i) }));
  }
  return [...verdicts, ...phone.finish()].map(({ verdict, cells }) => `${verdict} ${cells[0].nci}`);
}

function falsified(bytes, byte, value = 1) {
  const message = parseMessage(bytes), content = message.extension.with(byte, message.extension.at(byte) ^ value);
  return withExtension(parseMessage(withoutExtension(message)), content);
}

const [first, second, later] = [await round(0), await round(1), await round(0, nowMs + 10)];

Deno.test("fragments have one length within the limit, and tshark decodes them", async () => {
  assert.equal(first.length, 6);
  assert.deepEqual([...new Set(first.map(({ length }) => length))], [118]);
  if (hasTshark) assert.deepEqual((await dissect(first)).map(({ malformed }) => malformed), first.map(() => false));
});

Deno.test("in any order, with repeats, among another cell's and a later signature's, each gets one verdict", async () => {
  const all = [...first, ...first.slice(2), ...second, ...later];
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(all, { minLength: all.length }), async (messages) => {
      assert.deepEqual((await hear(messages)).sort(), ["valid 1", "valid 1", "valid 2"]);
    }),
    { seed: 1, numRuns: 25 },
  );
});

Deno.test("a lost fragment leaves the message incomplete until the next round, and is not made up from another's", async () => {
  assert.deepEqual(await hear(first.toSpliced(3, 1)), ["incomplete 1"]);
  assert.deepEqual(await hear([...first.toSpliced(3, 1), ...first]), ["valid 1"]);
  assert.deepEqual(await hear(first.with(3, later[3])), ["incomplete 1", "incomplete 1"]);
});

Deno.test("false fragments never verify, and do not block the true ones", async () => {
  for (const index of first.keys()) {
    assert.deepEqual(await hear(first.with(index, falsified(first[index], -1))), ["bad-signature 1"]);
    const flood = Array.from({ length: 20 }, (_, i) => falsified(first[index], -1, i + 1));
    assert.deepEqual(await hear([...flood, ...first]), ["valid 1", "bad-signature 1"]);
  }
});

Deno.test("a flood of signatures that never end is let go of as it comes", async () => {
  const phone = new Verifier({ anchors: [network.anchor] });
  for (let i = 1; i < 256; i++) await phone.receive({ bytes: falsified(first[0], 2, i), arrivalMs: nowMs });
  assert.equal(phone.finish().length, 32);
});

Deno.test("fragments played back after their window are stale", async () => {
  assert.deepEqual(await hear([...first, ...first], (i) => nowMs + (i < 6 ? 0 : 61_000)), ["valid 1", "stale 1"]);
});

Deno.test("a fragment's place must exist, and few rivals are kept for one", async () => {
  // Bytes 6 to 8 hold the index and the count, in 12 bits each.
  for (const [byte, value] of [[6, 1], [7, 8]]) {
    assert.deepEqual(await hear([falsified(first[0], byte, value)]), ["malformed 1"]);
  }
  const flood = Array.from({ length: 4 }, (_, i) => falsified(first[0], -1, i + 1));
  assert.deepEqual(await hear([first[0], ...flood, ...first.slice(1)]), ["bad-signature 1"]);
});
