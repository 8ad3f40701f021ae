import assert from "node:assert/strict";
import { Shell } from "../../dev/testing/shell.ts";
import { SchemeRegistry } from "../../plugins/registry.ts";
import { sign } from "../../plugins/signer.ts";
import { exampleSib1 } from "../../rrc/example.ts";
import { parseMessage } from "../../rrc/message.ts";
import { Parent } from "../issuer/parent.ts";
import { revoke } from "../issuer/revocation.ts";
import { Cell } from "./cell.ts";
import { createLab } from "./keygen.ts";

const nowMs = Date.UTC(2030, 0, 15);

async function lab(work) {
  using shell = new Shell();
  await createLab(exampleSib1(), { out: shell.path("keys"), nowMs });
  using cell = await Cell.open(shell.path("keys/cell"));
  await using amf = await Parent.open(shell.path("keys/amf"), new SchemeRegistry());
  await work({ cell, amf, shell, stations: [...cell.stations.values()] });
}

async function offer(stations, first, count) {
  const range = { first, count, roster: stations.map((station) => station.number) };
  const commitments = await Promise.all(stations.map((station) => station.commit(first, count)));
  const endorsed = await Promise.all(stations.map((station) => station.endorse(range, commitments)));
  return { range, commitments, batch: endorsed[0].batch, signatures: endorsed.map(({ signature }) => signature) };
}

const signOnce = async (cell) => (await Array.fromAsync(sign(cell, exampleSib1(), { timeMs: nowMs })))[0];

Deno.test("the parent registers a batch once, and only one that a quorum of its own key signed", () =>
  lab(async ({ cell, amf, shell, stations }) => {
    const { lineage } = cell.key, { batch, signatures } = await offer(stations, 100, 4);
    await assert.rejects(amf.register(lineage, batch, signatures.slice(0, 2)), /station 3 did not sign/);
    await assert.rejects(amf.register(lineage, { ...batch, count: 5 }, signatures), /station 1 did not sign/);
    await assert.rejects(amf.register(lineage, { ...batch, count: 5000 }, signatures), /1 to 4096 slots/);
    await assert.rejects(amf.register(lineage, { ...batch, threshold: 1 }, signatures), /threshold is 2/);
    await assert.rejects(amf.register(lineage, { ...batch, first: 2 ** 24 - 1 }, signatures), /has 16777216 slots/);
    await assert.rejects(amf.register(lineage, { ...batch, roster: [1] }, signatures), /fewer than 2/);
    await assert.rejects(amf.register(lineage, { ...batch, roster: [1, 1] }, signatures), /rising list/);
    const lowered = {
      ...lineage,
      certificates: lineage.certificates.with(1, { ...lineage.certificates[1], threshold: 1 }),
    };
    await assert.rejects(amf.register(lowered, batch, signatures), /did not issue/);
    await using root = await Parent.open(shell.path("keys/root"), new SchemeRegistry());
    await assert.rejects(root.register(lineage, batch, signatures), /did not issue/);
    await amf.register(lineage, batch, signatures);
    const overlapping = await offer(stations, 104, 1).then(() => offer(stations, 99, 1));
    await amf.register(lineage, overlapping.batch, overlapping.signatures);
    await assert.rejects(amf.register(lineage, batch, signatures), /overlap/);
  }));

Deno.test("a station signs once, in a registered slot, with the registered commitments", () =>
  lab(async ({ cell, amf, stations }) => {
    const [station] = stations, request = { slot: 100, timeMs: nowMs, signers: [1, 2], message: Uint8Array.of(1) };
    const { range, commitments, batch, signatures } = await offer(stations, 100, 2);
    await assert.rejects(station.endorse(range, commitments.toReversed()), /does not hold the commitments/);
    await assert.rejects(station.share(request), /not registered/);
    const receipt = await amf.register(cell.key.lineage, batch, signatures);
    await assert.rejects(station.accept({ receipt, commitments: commitments.toReversed() }), /not the registered ones/);
    await assert.rejects(station.accept({ receipt: { ...receipt, threshold: 1 }, commitments }), /did not sign/);
    await assert.rejects(station.accept({ receipt: { ...receipt, roster: [1, 2] }, commitments }), /did not sign/);
    await station.accept({ receipt, commitments });
    await assert.rejects(station.share({ ...request, signers: [1] }), /needs 2 of/);
    await assert.rejects(station.share({ ...request, signers: [2, 3] }), /not among the signers/);
    const attempts = await Promise.allSettled(
      [1, 2].map((n) => station.share({ ...request, message: Uint8Array.of(n) })),
    );
    assert.deepEqual(attempts.map(({ status }) => status), ["fulfilled", "rejected"]);
    await assert.rejects(station.share(request), /spent/);
  }));

Deno.test("a bad share names its station", () =>
  lab(async ({ cell, stations }) => {
    const share = stations[1].share.bind(stations[1]);
    stations[1].share = async (request) => (await share(request)).map((byte, i) => i ? byte : byte ^ 1);
    await assert.rejects(signOnce(cell), { code: "bad-share", message: /station 2/ });
  }));

Deno.test("each signer records the signature before it is given out", () =>
  lab(async ({ cell, stations }) => {
    const { extension } = parseMessage((await signOnce(cell)).bytes);
    const recorded = stations.map(({ store }) =>
      store.database.all("SELECT extension FROM shares").map((row) => row.extension)
    );
    assert.deepEqual(recorded, [[extension], [extension], []]);
  }));

Deno.test("a commit is flushed through to the drive", () =>
  lab(({ stations: [{ store }] }) => {
    const settings = store.database.get("SELECT * FROM pragma_synchronous, pragma_fullfsync, pragma_secure_delete");
    assert.deepEqual({ ...settings }, { synchronous: 2, fullfsync: 1, secure_delete: 1 });
  }));

Deno.test("a cell that is held open stops signing once it is revoked", () =>
  lab(async ({ cell, amf }) => {
    await signOnce(cell);
    await revoke(amf, () => true, nowMs);
    await assert.rejects(signOnce(cell), { code: "halted" });
  }));
