import assert from "node:assert/strict";
import { Evidence, EVIDENCE_LIMITS } from "../cli/commands/monitor/evidence.ts";
import { Shell } from "../dev/testing/shell.ts";
import { readTrustAnchor } from "../network/keys/trust.ts";
import { exampleSi, exampleSib1 } from "../rrc/example.ts";
import { MAX_CELLS } from "./cells.ts";
import { Monitor } from "./monitor.ts";

const AT = "2030-01-15T09:30:00Z", NOW = Date.parse(AT);
const REAL = { pci: 1, arfcn: 632628 }, FAKE = { pci: 2, arfcn: 632628 };
const LAB = { plmn: "001-01", nci: 0x000123401, tac: 1 }, FOREIGN = { plmn: "999-70", nci: 7, tac: 1 };
const sib1 = exampleSib1(), si = exampleSi(["sib8"]);

const { anchor, signed, bound, signedSi } = await (async () => {
  using shell = await Shell.withKeys(`--at ${AT} --scheme schnorr-hibs`);
  shell.write("si.hex", si.toHex());
  const sign = async (args) =>
    Uint8Array.fromHex((await shell.ok(`sibauth sign --key keys/cell --at ${AT} --window 10m ${args}`)).out.trim());
  return {
    anchor: readTrustAnchor(shell.path("keys/root.pub")),
    signed: await sign("sib1.hex"),
    bound: await sign(`--pci ${REAL.pci} --arfcn ${REAL.arfcn} sib1.hex`),
    signedSi: await sign("--sib1 sib1.hex si.hex"),
  };
})();

function listen(options = {}) {
  const monitor = new Monitor({ anchors: [anchor], policy: "strict", ...options });
  async function hear(bytes, radio, afterMs = 0) {
    const [{ verdict, action, contested }] = await monitor.receive({ bytes, radio, arrivalMs: NOW + afterMs });
    return `${verdict} ${action}${contested ? " contested" : ""}`;
  }
  const actions = () => Object.fromEntries(monitor.table.all.map(({ radio, latest }) => [radio?.pci, latest.action]));
  return { monitor, hear, actions };
}

Deno.test("a fake with a real cell's identity is barred on its own radio only", async () => {
  const { hear, actions } = listen();
  assert.equal(await hear(bound, REAL), "valid attach");
  assert.equal(await hear(sib1, FAKE), "unsigned bar");
  assert.equal(await hear(bound, FAKE), "bad-signature bar");
  assert.deepEqual(actions(), { 1: "attach", 2: "bar" });
  assert.equal(await listen({ policy: "permissive" }).hear(sib1, FAKE), "unsigned flag");
});

Deno.test("a valid SIB1 lifts a bar, and the cell stays contested for five minutes", async () => {
  const { hear, actions } = listen();
  assert.equal(await hear(signed, REAL), "valid attach");
  assert.equal(await hear(sib1, REAL, 10), "unsigned bar contested");
  // A verdict on an earlier message, and valid other SI, lift nothing.
  await hear(signed, REAL, 5);
  assert.equal(await hear(signedSi, REAL, 15), "valid bar contested");
  assert.deepEqual(actions(), { 1: "bar" });
  assert.equal(await hear(signed, REAL, 300_010), "valid attach contested");
  assert.equal(await hear(signed, REAL, 300_011), "valid attach");
});

Deno.test("strict admits nothing undecided, and neither that nor bad SI takes a verified cell away", async () => {
  const { hear, actions } = listen();
  assert.equal(await hear(bound), "radio-unknown bar");
  assert.equal(await hear(signed), "valid attach");
  assert.equal(await hear(bound), "radio-unknown flag");
  assert.equal(await hear(signedSi), "valid attach");
  assert.equal(await hear(si), "unsigned flag contested");
  assert.deepEqual(Object.values(actions()), ["attach"]);
});

Deno.test("a cell is covered if any of its PLMNs is, and its SI follows it", async () => {
  const { hear } = listen();
  assert.equal(await hear(si), "not-covered flag");
  assert.equal(await hear(signed), "valid attach");
  assert.equal(await hear(exampleSib1({ cells: [FOREIGN] })), "not-covered attach");
  assert.equal(await hear(si), "not-covered attach");
  assert.equal(await hear(exampleSib1({ cells: [FOREIGN, LAB] })), "unsigned bar");
  assert.equal(await listen({ anchors: [] }).hear(signed), "not-covered attach");
});

Deno.test("a flood of identities neither grows the table nor pushes out a verified cell", async () => {
  const { monitor, hear } = listen();
  await hear(signed, REAL);
  for (let nci = 0; nci < MAX_CELLS + 99; nci++) await hear(exampleSib1({ nci }), FAKE);
  assert.deepEqual([monitor.table.all.length, monitor.table.forgotten], [MAX_CELLS, 100]);
  assert.equal(monitor.table.all[0].latest.verdict, "valid");
});

Deno.test("evidence is limited for each cell, each second and the directory", async () => {
  using shell = new Shell();
  const directory = shell.path("evidence"), warnings = [];
  const count = () => [...Deno.readDirSync(directory)].length;
  const open = () => listen({ evidence: new Evidence(directory, ({ message }) => warnings.push(message)) });
  const { hear } = open();
  await hear(signed, REAL);
  await hear(exampleSib1({ cells: [FOREIGN] }), REAL);
  assert.equal(count(), 0);
  for (const afterMs of [0, 160, 59_999, 60_000]) await hear(sib1, FAKE, afterMs);
  assert.equal(count(), 2);
  for (let nci = 0; nci < 50; nci++) await hear(exampleSib1({ nci }), FAKE, 70_000 + nci);
  assert.equal(count(), 2 + EVIDENCE_LIMITS.filesPerSecond);

  for (let i = count(); i < EVIDENCE_LIMITS.files - 1; i++) shell.write(`evidence/${i}.evidence`, "");
  const again = open();
  for (let nci = 100; nci < 105; nci++) assert.equal(await again.hear(exampleSib1({ nci }), FAKE), "unsigned bar");
  assert.deepEqual([count(), warnings.length], [EVIDENCE_LIMITS.files, 1]);
});
