import assert from "node:assert/strict";
import { fragment } from "../broadcast/fragments.ts";
import { cellNames, parseSib1 } from "../broadcast/trust.ts";
import { ephemeralNetwork } from "../plugins/ephemeral.ts";
import { SchemeRegistry } from "../plugins/registry.ts";
import { sign } from "../plugins/signer.ts";
import { exampleSi, exampleSib1 } from "../rrc/example.ts";
import { parseMessage, withExtension } from "../rrc/message.ts";
import { Monitor } from "./monitor.ts";
import { Verifier } from "./verifier.ts";

const nowMs = Date.UTC(2030, 0, 15), RADIO = { pci: 1, arfcn: 632628 };

async function cellOf(name, nci) {
  const sib1 = exampleSib1({ nci }), scheme = await new SchemeRegistry().load(name);
  const { anchor, cell } = await ephemeralNetwork(scheme, cellNames(parseSib1(sib1)), { nowMs });
  const send = (bytes, options) => Array.fromAsync(sign(cell, bytes, { timeMs: nowMs, ...options }));
  const [piece] = fragment(new Uint8Array(40), { count: 2, dataBytes: 20 });
  return { anchor, sib1, send, keyless: withExtension(parseMessage(sib1), piece) };
}

async function hear(phone, sent, radio = RADIO) {
  const verdicts = [];
  for (const { bytes, timeMs = nowMs } of sent) {
    verdicts.push(...await phone.receive({ bytes, radio, arrivalMs: timeMs }));
  }
  return verdicts.map(({ verdict }) => verdict);
}

const own = await cellOf("schnorr-hibs", 1), other = await cellOf("schnorr-hibs", 2);
const anchors = [own.anchor, other.anchor], WARNING = exampleSi(["sib8"]), TIME = exampleSi(["sib9"]);

Deno.test("only a valid SIB1 gives a radio to another cell", async () => {
  const phone = new Verifier({ anchors });
  await hear(phone, [...await own.send(own.sib1), { bytes: other.keyless }]);
  assert.deepEqual(await hear(phone, await own.send(WARNING)), ["valid"]);
  assert.deepEqual(await hear(phone, await other.send(WARNING)), ["bad-signature"]);
  assert.deepEqual(await hear(phone, await other.send(TIME)), []);
  assert.deepEqual(phone.finish().map(({ verdict }) => verdict), ["pending", "incomplete"]);
  assert.deepEqual(await hear(phone, [...await other.send(other.sib1), ...await other.send(WARNING)]), [
    "valid",
    "valid",
  ]);
});

Deno.test("fragments from made-up radios evict neither a radio's cell nor the SIB1 of its evidence", async () => {
  const saved = [],
    phone = new Monitor({ anchors, evidence: { save: (_verdict, _ms, sib1) => void saved.push(sib1) } });
  const [signed] = await own.send(own.sib1);
  await hear(phone, [signed, { bytes: other.sib1 }]);
  for (let arfcn = 0; arfcn < 1100; arfcn++) await hear(phone, [{ bytes: other.keyless }], { pci: 2, arfcn });
  assert.deepEqual(await hear(phone, [...await own.send(WARNING), { bytes: WARNING }]), ["valid", "unsigned"]);
  assert.deepEqual(saved.at(-1), signed.bytes);
});

for (const name of ["tf5", "ml-dsa-known"]) {
  Deno.test(`${name}: a pending SIB1 takes no radio, and yet a radio can pass to another cell`, async () => {
    const first = await cellOf(name, 1), second = await cellOf(name, 2), options = { count: 3, fragment: true };
    const phone = new Verifier({ anchors: [first.anchor, second.anchor] });
    const before = await hear(phone, await first.send(first.sib1, options));
    const later = await second.send(second.sib1, options);
    const { answer } = await phone.reply({ bytes: WARNING, radio: RADIO, arrivalMs: nowMs });
    const after = await hear(phone, later.filter(({ kind }) => kind === "sib1").slice(0, 1));
    assert.deepEqual((await phone.reply(answer.reception)).answer.cells, answer.cells);
    after.push(...await hear(phone, later));
    assert.ok(
      after.length >= before.length && [...before, ...after].every((verdict) => verdict === "valid"),
      `${after}`,
    );
    assert.equal((await phone.reply(answer.reception)).answer.cells[0].nci, 2);
  });
}
