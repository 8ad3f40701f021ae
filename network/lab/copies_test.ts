import assert from "node:assert/strict";
import { PROJECT, Shell } from "../../dev/testing/shell.ts";
import { Verifier } from "../../phone/verifier.ts";
import { sign } from "../../plugins/signer.ts";
import { exampleSib1 } from "../../rrc/example.ts";
import { Cell } from "./cell.ts";
import { createLab } from "./keygen.ts";

const nowMs = Date.UTC(2030, 0, 15, 13);

async function lab() {
  const shell = new Shell();
  await createLab(exampleSib1(), { out: shell.path("keys"), nowMs });
  return shell;
}

async function slotOf(cell) {
  const [{ bytes }] = await Array.fromAsync(sign(cell, exampleSib1(), { timeMs: nowMs }));
  const [{ verdict, slot }] = await new Verifier({ anchors: [cell.key.anchor] }).receive({ bytes, arrivalMs: nowMs });
  assert.equal(verdict, "valid");
  return slot;
}

async function signIn(shell, directory, options) {
  using cell = await Cell.open(shell.path(directory), options);
  return await slotOf(cell);
}

Deno.test("a copy signs in new slots, and its original and a moved key lose none", async () => {
  using shell = await lab();
  await shell.ok("cp -a keys copy; cp -a keys/cell alone; mv keys moved");
  assert.equal(await signIn(shell, "moved/cell"), 0);
  const slot = await signIn(shell, "copy/cell");
  assert.ok(slot >= 64);
  assert.equal(await signIn(shell, "copy/cell"), slot + 1);
  await assert.rejects(signIn(shell, "alone"), /alone was copied or restored.*parent is not at hand/);
  await assert.rejects(signIn(shell, "alone"), /parent is not at hand/);
  assert.ok(await signIn(shell, "alone", { parent: shell.path("moved/amf") }) >= 64);
  assert.equal(await signIn(shell, "moved/cell"), 1);
});

Deno.test("an older copy is noticed, however it is put back", async () => {
  using shell = await lab();
  const used = new Set();
  for (
    const putBack of [
      "rm -r keys; cp -a old keys",
      "cp -a old/. keys",
      "rm keys/cell/*/spent-*; cp -a old/. keys",
      "for file in $(cd old; find cell -name state.sqlite); do cat old/$file > keys/$file; done",
    ]
  ) {
    await shell.ok("rm -rf old; cp -a keys old");
    used.add(await signIn(shell, "keys/cell"));
    await shell.ok(putBack);
    const slot = await signIn(shell, "keys/cell");
    assert.ok(!used.has(slot), putBack);
    used.add(slot);
  }
});

Deno.test("a station that is a copy costs the others no slot, and an open key refuses once it is replaced", async () => {
  using shell = await lab();
  await shell.ok("cd keys/cell; mv station-1 ../away; cp -a ../away station-1");
  using cell = await Cell.open(shell.path("keys/cell"));
  assert.equal(await slotOf(cell), 0);
  assert.equal(cell.stations.get(1).store.database.get("SELECT 1 FROM nonces"), undefined);
  await shell.ok("touch keys/cell/station-2/spent-9");
  await assert.rejects(slotOf(cell), /replaced while it was in use/);
});

Deno.test("a key of release 1 takes new slots if its parent is at hand, and otherwise keeps its own", async () => {
  using shell = new Shell();
  await shell.ok(`cp -r "${PROJECT}fixtures/frozen/1/schemes/borg" keys; cp -r keys/cell alone`);
  assert.ok(await signIn(shell, "alone") < 64);
  assert.ok(await signIn(shell, "keys/cell") >= 64);
});
