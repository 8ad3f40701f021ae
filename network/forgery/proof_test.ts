import assert from "node:assert/strict";
import { Shell } from "../../dev/testing/shell.ts";
import { formatDocument } from "../../documents.ts";
import { noticeStatement } from "../../phone/notices.ts";
import { SchemeRegistry } from "../../plugins/registry.ts";
import { sign } from "../../plugins/signer.ts";
import { exampleSib1 } from "../../rrc/example.ts";
import { inclusionProof } from "../../schemes/merkle.ts";
import { createAmf } from "../issuer/keygen.ts";
import { Parent } from "../issuer/parent.ts";
import { Notices } from "../keys/notices.ts";
import { Cell } from "../lab/cell.ts";
import { forgeryDrill } from "../lab/drill.ts";
import { createLab } from "../lab/keygen.ts";
import { batchLeaves, batchRoot, batchStatement, commitmentsAt } from "../slots/batch.ts";
import { halt } from "./halt.ts";
import { checkProof, denialStatement, PROOF, signersOf, unissuedStatement, unregisteredStatement } from "./proof.ts";
import { denySignature, proveForgery } from "./prove.ts";
import { examine } from "./suspect.ts";

const timeMs = Date.UTC(2030, 0, 15), schemes = new SchemeRegistry();

async function lab(sharing, work) {
  using shell = new Shell();
  await createLab(exampleSib1(), { out: shell.path("keys"), nowMs: timeMs, sharing, audit: { name: "ml-dsa" } });
  const directory = shell.path("keys/cell");
  using cell = await Cell.open(directory);
  async function genuine(signers) {
    using chosen = await Cell.open(directory, { signers });
    return { broadcast: (await Array.fromAsync(sign(chosen, exampleSib1(), { timeMs })))[0].bytes };
  }
  const forge = async (drill) => ({
    broadcast: (await forgeryDrill(directory, exampleSib1(), { timeMs, drill })).bytes,
  });
  await work({ shell, directory, cell, genuine, forge, anchor: cell.key.anchor, witness: cell.key.lineage });
}

function opening({ receipt, commitments }, slot) {
  const merklePath = inclusionProof(batchLeaves(receipt, commitments), slot - receipt.first);
  return { kind: "registered-slot", receipt, commitments: commitmentsAt(receipt, commitments, slot), merklePath };
}

Deno.test("no genuine signature can be proved forged, whichever stations signed it", () =>
  lab({ threshold: 2, stations: 4 }, async ({ directory, cell, genuine, anchor, witness }) => {
    const sets = Array.from({ length: 16 }, (_, bits) => [1, 2, 3, 4].filter((n) => bits >> n - 1 & 1));
    for (const [slot, signers] of sets.filter((set) => set.length >= 2).entries()) {
      const suspect = await genuine(signers), { store } = cell.stations.get(1);
      assert.equal((await proveForgery(`${directory}/station-1`, suspect)).finding, "genuine");
      assert.equal(store.isRetired(slot), false);
      const evidence = opening(store.batchOf(slot), slot);
      assert.equal(
        await checkProof(anchor, { suspect, witness, evidence }),
        `the signature has the R of stations ${signers.join(", ")}`,
      );
    }
  }));

Deno.test("stations cannot disown a signature by lying about the opening, the threshold or the roster", () =>
  lab(undefined, async ({ cell, genuine, anchor, witness }) => {
    const suspect = await genuine([1, 3]), station = cell.stations.get(1), batch = station.store.batchOf(0);
    const honest = opening(batch, 0), { receipt } = batch;
    const fault = (evidence, who = witness) => checkProof(anchor, { suspect, witness: who, evidence });
    const others = batch.commitments.toReversed();
    const without3 = { roster: [1, 2], commitments: batch.commitments.slice(0, 2) };

    assert.match(await fault(opening(batch, 1)), /does not open/);
    assert.match(await fault({ ...honest, commitments: honest.commitments.toReversed() }), /does not open/);
    assert.match(await fault({ ...honest, commitments: honest.commitments.slice(0, 2) }), /does not open/);
    for (
      const lie of [
        { receipt: { ...receipt, root: batchRoot(receipt, others) }, commitments: others },
        { receipt: { ...receipt, threshold: 3 }, commitments: batch.commitments },
        { receipt: { ...receipt, roster: [3, 2, 1] }, commitments: batch.commitments },
        { ...without3, receipt: { ...receipt, roster: [1, 2], root: batchRoot(receipt, without3.commitments) } },
      ]
    ) assert.match(await fault(opening(lie, 0)), /did not sign its receipt/);
    const raised = witness.certificates.with(1, { ...witness.certificates[1], threshold: 3 });
    assert.match(await fault(honest, { ...witness, certificates: raised }), /not certified/);

    await cell.preprocess(2);
    assert.match(await fault(opening(station.store.batchOf(64), 64)), /does not open/);

    const exhibit = await examine(anchor, suspect, schemes), signs = (bytes) => station.key.authority.sign(bytes);
    const amf = { path: witness.path.slice(0, 1), certificates: witness.certificates.slice(0, 1) };
    for (
      const evidence of [
        { kind: "unregistered-slot", signature: await signs(unregisteredStatement(exhibit)) },
        { kind: "unissued-key", signature: await signs(unissuedStatement(exhibit, 1)) },
      ]
    ) {
      assert.match(await fault(evidence), /cannot speak for/);
      assert.match(await fault(evidence, amf), /did not sign the statement/);
    }
    const signature = await signs(denialStatement(exhibit));
    const denials = [1, 1, 2].map((number) => ({ station: number, signature }));
    assert.match(await fault({ kind: "unlogged", denials }), /takes 2 stations .* and 1 did/);
  }));

Deno.test("a proof holds no nonce or share, fits one broadcast only, and retires the slot that it opens", () =>
  lab(undefined, async ({ directory, cell, genuine, forge, anchor }) => {
    const stations = [...cell.stations.values()];
    const { proof } = await proveForgery(`${directory}/station-2`, await forge("fresh-r"));
    const { slot } = await checkProof(anchor, proof);
    const stored = [...formatDocument(PROOF, proof).matchAll(/"([\w+/=]{40,})"/g)]
      .map(([, text]) => Uint8Array.fromBase64(text).toHex()).join(" ");
    assert.ok(stored.includes(proof.evidence.commitments[0].toHex()));
    for (const { key, store } of stations) {
      const { secret } = store.database.get("SELECT secret FROM nonces WHERE slot = ?", slot);
      for (const part of [key.secret, secret.subarray(0, 32), secret.subarray(32)]) {
        assert.ok(!stored.includes(part.toHex()));
      }
    }
    assert.match(await checkProof(anchor, { ...proof, suspect: await genuine([1, 2]) }), /does not open/);
    await Array.fromAsync(sign(cell, exampleSib1(), { timeMs, count: 70 }));
    assert.deepEqual([slot - 1, slot, slot + 1].map((n) => !!stations[0].store.shareIn(n)), [true, false, true]);
  }));

Deno.test("a forgery with leaked commitments is unlogged, though the hacked station records it as signed", () =>
  lab(undefined, async ({ directory, cell, forge, anchor }) => {
    const suspect = await forge("leaked"), { slot, message } = await examine(anchor, suspect, schemes);
    await cell.stations.get(1).store.recordShare({ slot, timeMs, signers: [1, 2], message });
    const { finding, proof } = await proveForgery(`${directory}/station-1`, suspect);
    assert.equal(finding, "unlogged");
    assert.deepEqual(proof.evidence.denials.map(({ station }) => station), [2, 3]);
    assert.equal((await checkProof(anchor, proof)).reach, "key");
  }));

Deno.test("the AMF never registers a slot that it has called unregistered, and the cell signs on past it", () =>
  lab(undefined, async ({ shell, cell, witness }) => {
    await using amf = await Parent.open(shell.path("keys/amf"), schemes);
    assert.ok(await amf.registry.voidSlot(witness.path, 70));
    assert.equal((await Array.fromAsync(sign(cell, exampleSib1(), { timeMs, count: 80 }))).length, 80);
    assert.equal(await amf.registry.slotState(witness.path, 70), "void");
  }));

Deno.test("a notice counts only from the root or an AMF, unaltered, and for keys below its issuer", () =>
  lab(undefined, async ({ shell, directory, cell, forge, anchor, witness }) => {
    await using amf = await Parent.open(shell.path("keys/amf"), schemes);
    const { proof } = await proveForgery(directory, await forge("fresh-r"));
    const notice = await halt(amf, await checkProof(anchor, proof), { nowMs: timeMs });
    const notices = new Notices([anchor]);
    const signed = async ({ authority, lineage }, paths) => {
      const terms = { ...notice, issuer: lineage, paths };
      return { ...terms, signature: await authority.sign(noticeStatement(anchor, terms)) };
    };
    for (
      const bad of [
        { ...notice, paths: [amf.key.lineage.path] },
        await signed(amf.key, [[]]),
        await signed(cell.stations.get(1).key, [witness.path]),
      ]
    ) await assert.rejects(notices.add(bad), /not signed by a trusted root/);
    assert.equal(notices.reasonFor(anchor, witness.path), undefined);
    await notices.add(notice);
    assert.match(notices.reasonFor(anchor, witness.path), /a forgery was proved/);
    assert.equal(notices.reasonFor(anchor, amf.key.lineage.path), undefined);
    await assert.rejects(cell.preprocess(1), { code: "halted" });
  }));

Deno.test("a forgery in a registered batch that reached no station is unlogged", () =>
  lab(undefined, async ({ shell, directory, cell, forge, anchor }) => {
    const suspect = await forge("fresh-r"), station = `${directory}/station-1`;
    for (const { store } of cell.stations.values()) store.database.run("DELETE FROM batches");
    for (const asked of [shell.path("keys/amf"), station]) {
      assert.equal((await proveForgery(asked, suspect)).finding, "undecided");
    }
    const denials = [await denySignature(`${directory}/station-2`, suspect)];
    const { proof } = await proveForgery(station, suspect, { denials });
    assert.equal((await checkProof(anchor, proof)).finding, "unlogged");
  }));

Deno.test("evidence about one message, slot or key says nothing of another", () =>
  lab(undefined, async ({ shell, directory, cell, genuine, forge, anchor, witness }) => {
    const suspect = await genuine([1, 2]), exhibit = await examine(anchor, suspect, schemes);
    const other = denialStatement({ ...exhibit, message: Uint8Array.of(1) });
    const denials = await Promise.all(
      [...cell.stations].map(async ([station, { key }]) => ({ station, signature: await key.authority.sign(other) })),
    );
    assert.match(await checkProof(anchor, { suspect, witness, evidence: { kind: "unlogged", denials } }), /and 0 did/);

    const { proof } = await proveForgery(shell.path("keys/amf"), await forge("unregistered"));
    await using amf = await Parent.open(shell.path("keys/amf"), schemes);
    assert.equal(await amf.registry.slotState(witness.path, (await checkProof(anchor, proof)).slot), "void");
    assert.match(await checkProof(anchor, { ...proof, suspect }), /did not sign the statement/);
    const broken = { broadcast: suspect.broadcast.with(100, ~suspect.broadcast[100]) };
    assert.match(await checkProof(anchor, { ...proof, suspect: broken }), /does not verify/);

    await createAmf({ out: shell.path("rival"), parent: shell.path("keys/root"), nowMs: timeMs });
    assert.equal((await proveForgery(shell.path("rival"), suspect)).finding, "undecided");
    await using rival = await Parent.open(shell.path("rival"), schemes);
    const evidence = { kind: "unissued-key", signature: await rival.key.authority.sign(unissuedStatement(exhibit, 1)) };
    assert.match(await checkProof(anchor, { suspect, witness: rival.key.lineage, evidence }), /cannot speak for/);

    const byOne = { ...exhibit, failStop: { isFrom: (_, set) => set.size === 1 } };
    assert.equal(signersOf(byOne, opening(cell.stations.get(1).store.batchOf(0), 0)), undefined);

    // A station denies whatever it did not sign, even in a slot that it used, and then never signs there.
    const forged = await forge("reused-r"), { slot } = await examine(anchor, forged, schemes);
    for (const number of [1, 3]) {
      assert.equal((await denySignature(`${directory}/station-${number}`, forged)).station, number);
      assert.ok(cell.stations.get(number).store.isRetired(slot));
    }
  }));

Deno.test("a receipt that breaks the key's terms proves nothing, though the AMF signed it", () =>
  lab(undefined, async ({ shell, cell, genuine, anchor, witness }) => {
    await using amf = await Parent.open(shell.path("keys/amf"), schemes);
    const suspect = await genuine([1, 2]), batch = cell.stations.get(1).store.batchOf(0);
    for (const [change, fault] of [[{ threshold: 3 }, /its receipt/], [{ roster: [2, 3] }, /does not open/]]) {
      const receipt = { ...batch.receipt, ...change };
      receipt.signature = await amf.key.authority.sign(batchStatement("receipt", cell.key, receipt));
      assert.match(await checkProof(anchor, { suspect, witness, evidence: { ...opening(batch, 0), receipt } }), fault);
    }
  }));
