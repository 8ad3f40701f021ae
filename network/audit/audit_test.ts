import assert from "node:assert/strict";
import * as v from "valibot";
import { Shell } from "../../dev/testing/shell.ts";
import { toJson } from "../../documents.ts";
import { Verifier } from "../../phone/verifier.ts";
import { systemRandom } from "../../plugins/random.ts";
import { SchemeRegistry } from "../../plugins/registry.ts";
import { sign } from "../../plugins/signer.ts";
import { exampleSib1 } from "../../rrc/example.ts";
import { Parent } from "../issuer/parent.ts";
import { Cell } from "../lab/cell.ts";
import { forgeryDrill } from "../lab/drill.ts";
import { createLab } from "../lab/keygen.ts";
import { exportArchive, verifyArchive } from "./archive.ts";
import { attestationStatement, countersignatureStatement, hashOf, headOf, quorumOf, termsOf } from "./checkpoint.ts";
import { COUNTERSIGNER_SCHEMAS, ParentCountersigner } from "./countersigner.ts";
import { checkOf, leafOf, recordHash } from "./entry.ts";
import { isLogged, lookUp } from "./lookup.ts";
import { PARTICIPANT_SCHEMAS, StationParticipant } from "./participant.ts";
import { checkInclusion, proveInclusion } from "./proof.ts";
import { seal } from "./seal.ts";
import { buildSegment } from "./segment.ts";

const T = Date.UTC(2030, 0, 15);

/** A service as it would be over a link: only JSON passes, and its schemas read it. */
function overWire(service, schemas) {
  const carry = (schema, value) => {
    const text = toJson(value);
    assert.ok(text.length < 6e6, `${text.length} bytes`);
    return v.parse(schema, JSON.parse(text));
  };
  const methods = Object.entries(schemas).map(([name, { request, reply }]) => [
    name,
    async (data) => carry(reply, await service[name](carry(request, data))),
  ]);
  return { station: service.station, ...Object.fromEntries(methods) };
}

function test(name, work, audit = { name: "ml-dsa" }) {
  Deno.test(name, async () => {
    using shell = new Shell();
    await createLab(exampleSib1(), { out: shell.path("keys"), nowMs: T, audit });
    using cell = await Cell.open(shell.path("keys/cell"));
    await using amf = await Parent.open(shell.path("keys/amf"), new SchemeRegistry());
    const log = cell.key, anchors = [log.anchor], archive = shell.path("archive");
    const participants = [...cell.stations.values()].map(({ key, store }) =>
      overWire(new StationParticipant(key, store, { now: () => T + 60_000 }), PARTICIPANT_SCHEMAS)
    );
    const parent = overWire(new ParentCountersigner(amf), COUNTERSIGNER_SCHEMAS);
    const heard = async ({ bytes }) => {
      const [{ path, slot, content }] = await new Verifier({ anchors }).receive({ bytes, arrivalMs: "signed" });
      return { path, slot, message: content.signed, extension: content.extension };
    };
    const lab = {
      shell,
      cell,
      amf,
      log,
      anchors,
      archive,
      participants,
      parent,
      store: (station) => cell.stations.get(station).store,
      async sign(afterMs, count = 1) {
        return Promise.all(
          (await Array.fromAsync(sign(cell, exampleSib1(), { timeMs: T + afterMs, count }))).map(heard),
        );
      },
      forge: (afterMs) =>
        forgeryDrill(log.directory, exampleSib1(), { drill: "leaked", timeMs: T + afterMs }).then(heard),
      seal: (afterMs, stations = [1, 2, 3], options = {}) =>
        seal(log, stations.map((n) => participants[n - 1]), parent, { nowMs: T + afterMs, graceMs: 0, ...options }),
      async export() {
        shell.write("archive", (await Array.fromAsync(exportArchive(amf.registry, [log.lineage.path]))).join(""));
        return shell.read("archive").trimEnd().split("\n");
      },
      async verdicts(...sought) {
        await lab.export();
        return (await lookUp(archive, anchors, sought)).map(({ verdict }) => verdict);
      },
      verify(lines, ...known) {
        shell.write("archive", lines.join("\n") + "\n");
        return verifyArchive(archive, anchors, known.map((checkpoint) => ({ lineage: log.lineage, checkpoint })));
      },
      /** The next checkpoint, made by hand with these stations' keys. `alter` may change it before it is signed. */
      async make(last, afterMs, stations, alter = (segment) => segment, signers = [1, 2]) {
        const asked = stations.map((n) => participants[n - 1].attest({ last, untilMs: T + afterMs }));
        const { draft, entries } = alter(await buildSegment(headOf(log, last), await Promise.all(asked), T + afterMs));
        const quorum = await quorumOf(log), { publicKey } = termsOf(log).audit, message = hashOf(log, draft);
        const members = signers.map((station) => ({
          publicKey,
          station,
          secret: cell.stations.get(station).key.auditSecret,
        }));
        const begun = await Promise.all(members.map((member) => quorum.round1(member, signers, systemRandom)));
        const first = new Map(signers.map((n, i) => [n, begun[i].sent]));
        const shares = await Promise.all(
          members.map((member, i) => quorum.round2(member, begun[i].state, first, message)),
        );
        const signature = await quorum.combine(
          publicKey,
          first,
          new Map(signers.map((n, i) => [n, shares[i]])),
          message,
        );
        const signed = { ...draft, signature };
        const countersignature = await amf.key.authority.sign(countersignatureStatement(log, signed));
        const checkpoint = { ...signed, countersignature };
        const lines = [toJson({ checkpoint }), ...entries.split("\n").slice(0, -1)];
        return { checkpoint, lines, request: { lineage: log.lineage, signed, entries } };
      },
    };
    await work(lab);
  });
}

/** Lines 0 and 1 are the header and the key; checkpoint 1 is at 2, with entries 0 to 3; checkpoint 2 is at 7. */
async function twoCheckpoints(lab) {
  await lab.sign(0, 4);
  const first = (await lab.seal(1000)).last;
  await lab.sign(1000, 3);
  const second = (await lab.seal(2000)).last;
  return { first, second, lines: await lab.export() };
}

test("Ringtail seals a log over a link, and each entry has its proof", async (lab) => {
  const { second, lines } = await twoCheckpoints(lab);
  const [target] = await lab.verify(lines, second);
  assert.equal(target.checkpoint.size, 7);
  for (let index = 0; index < 7; index++) {
    const proof = await proveInclusion(lab.archive, lab.anchors, target, index);
    await checkInclusion(lab.anchors, proof);
    for (const change of [{ slot: 99 }, { index: (index + 1) % 7 }, { holders: [1, 2, 3] }]) {
      const entry = { ...proof.entry, ...change };
      entry.check = checkOf(leafOf(recordHash(entry), entry.holders));
      await assert.rejects(checkInclusion(lab.anchors, { ...proof, entry }), { fault: "changed" });
    }
  }
  const proof = await proveInclusion(lab.archive, lab.anchors, target, 0);
  const unsigned = { ...proof, checkpoint: { ...proof.checkpoint, timeMs: T } };
  await assert.rejects(checkInclusion(lab.anchors, unsigned), { fault: "no-quorum" });
  const later = lines[7].replace(`"timeMs":${T + 2000}`, `"timeMs":${T + 2001}`);
  await assert.rejects(lab.verify(lines.with(7, later)), { fault: "no-quorum" });
}, { name: "ringtail" });

test("an entry that is changed, dropped, reordered or added is named", async (lab) => {
  const { lines } = await twoCheckpoints(lab);
  const refuses = (altered, fault, detail) => assert.rejects(lab.verify(altered), { fault, detail });
  const entry = JSON.parse(lines[4]), edit = (change) => lines.with(4, JSON.stringify({ ...entry, ...change }));
  const changes = { slot: 9, timeMs: T, signers: [1, 3], holders: [1], message: "AAAA", extension: null, index: 8 };
  for (const [name, value] of Object.entries(changes)) await refuses(edit({ [name]: value }), "changed", /entry 1\b/);
  await refuses(edit({ note: "x" }), "changed", /entry 1, in checkpoint 1, cannot be read/);
  const bytes = { message: Uint8Array.fromBase64(entry.message), extension: null };
  const check = checkOf(leafOf(recordHash({ ...entry, ...bytes }), entry.holders));
  await refuses(edit({ extension: null, check }), "changed", /entries 0 to 3 do not give its Merkle root/);

  await refuses(lines.toSpliced(4, 1), "dropped", /entry 1 is missing from checkpoint 1/);
  await refuses(lines.toSpliced(10, 1), "dropped", /entry 6 is missing from checkpoint 2/);
  await refuses(lines.toSpliced(2, 5), "dropped", /checkpoint 2 stands where checkpoint 1 should/);
  await refuses(lines.with(4, lines[5]).with(5, lines[4]), "reordered", /entry 1, in checkpoint 1/);
  await refuses(lines.toSpliced(4, 0, lines[4]), "inserted", /extra entry at 2/);
  await refuses([...lines, lines[4]], "inserted", /after the end/);
  await refuses(lines.slice(0, 9), "cut-short", /stops at line 9/);
});

test("a fork, and a log cut short of a known checkpoint, are named", async (lab) => {
  const { first, second, lines } = await twoCheckpoints(lab), end = lines.at(-1);
  const short = [...lines.slice(0, 7), end];
  await lab.verify(short, first);
  await assert.rejects(lab.verify(short, second), { fault: "cut-short", detail: /has 1 of the 2/ });
  await assert.rejects(lab.verify([lines[0], end], first), { fault: "cut-short" });
  await assert.rejects(lab.verify(lines, { ...second, number: 3 }), { code: "key", message: /known checkpoint/ });

  const rival = await lab.make(first, 3000, [2, 3]), forked = short.toSpliced(7, 0, ...rival.lines);
  assert.equal(await lab.parent.countersign(rival.request), null);
  await lab.verify(forked);
  await assert.rejects(lab.verify(forked, second), { fault: "fork", detail: /checkpoint 2 is not the known/ });
  await assert.rejects(lab.verify(lines.toSpliced(-1, 0, ...rival.lines)), { fault: "fork", detail: /number 2/ });
  const child = await lab.make(rival.checkpoint, 4000, [2, 3]);
  await assert.rejects(lab.parent.countersign(child.request), { fault: "fork" });
  await assert.rejects(lab.verify(lines.toSpliced(-1, 0, ...child.lines)), {
    fault: "fork",
    detail: /another history/,
  });

  const unblessed = toJson({ checkpoint: { ...rival.checkpoint, countersignature: second.countersignature } });
  await assert.rejects(lab.verify(forked.with(7, unblessed)), { fault: "not-countersigned" });
});

test("a checkpoint from fewer than t' stations is refused, even where t would do to sign", async (lab) => {
  await lab.sign(0);
  await assert.rejects(lab.seal(1000, [1, 2]), { code: "no-quorum", message: /needs 3 stations.*station 3/ });
  const two = await lab.make(null, 1000, [1, 2], undefined, [1, 2, 3]);
  await assert.rejects(lab.parent.countersign(two.request), { fault: "no-quorum" });
  const { last } = await lab.seal(1000), lines = await lab.export();
  await assert.rejects(lab.verify(lines.toSpliced(2, 2, ...two.lines)), { fault: "no-quorum", detail: /2 of the 3/ });
  const signature = Uint8Array.of(1, 2, 1, 2, ...last.signature.subarray(5, 5 + 2 * 3309));
  await assert.rejects(lab.verify(lines.with(2, toJson({ checkpoint: { ...last, signature } }))), {
    fault: "no-quorum",
  });
}, { name: "ml-dsa", threshold: 3 });

test("no leader can leave out, lend or stretch what a station attests", async (lab) => {
  await lab.sign(0, 2);
  const replies = await Promise.all(lab.participants.map((each) => each.attest({ last: null, untilMs: T + 1000 })));
  const stretched = { ...replies[2].attestation, coversUntilMs: T + 9000 };
  const lies = [
    [replies.with(0, { ...replies[0], records: replies[0].records.slice(1) }), /records that station 1 attested/],
    [replies.with(2, { ...replies[2], records: replies[0].records }), /cannot have signed or attested/],
    [replies.with(2, { ...replies[2], attestation: stretched }), /station 3 attested otherwise/],
  ];
  const segments = await Promise.all(lies.map(([lie]) => buildSegment(headOf(lab.log), lie, T)));
  const honest = await buildSegment(headOf(lab.log), replies, T);
  const progress = honest.draft.progress.with(2, { seq: 0, coversUntilMs: T + 9000 });
  segments.push({ ...honest, draft: { ...honest.draft, progress } });
  for (const [i, segment] of segments.entries()) {
    const fault = { fault: "changed", detail: lies[i]?.[1] ?? /progress/ };
    await assert.rejects(lab.participants[1].begin({ last: null, ...segment, signers: [1, 2] }), fault);
    await assert.rejects(lab.parent.countersign((await lab.make(null, 1000, [1, 2, 3], () => segment)).request), fault);
  }
  const { attestation } = await lab.participants[0].attest({ last: null, untilMs: T + 1e9 });
  assert.equal(attestation.coversUntilMs, T + 60_000);
});

test("a forgery from leaked commitments is unlogged, and one newer than the last checkpoint undecided", async (lab) => {
  const [genuine] = await lab.sign(0), forged = await lab.forge(990);
  assert.deepEqual(await lab.verdicts(genuine, forged), ["undecided", "undecided"]);
  await lab.seal(1005);
  const [newer] = await lab.sign(1005), newerForged = await lab.forge(1005);
  assert.deepEqual(await lab.verdicts(genuine, forged, newer, newerForged), [
    "logged",
    "unlogged",
    "undecided",
    "undecided",
  ]);
  await assert.rejects(lab.sign(990), /sealed up to 2030-01-15T00:00:01/);
  await lab.seal(2000);
  assert.deepEqual(await lab.verdicts(newer, newerForged), ["logged", "unlogged"]);
});

test("a hacked station cannot log a forgery as signed with an absent peer, or alone", async (lab) => {
  const plant = async (forged, timeMs, signers) => {
    await lab.store(1).recordShare({ ...forged, timeMs, signers });
    await lab.store(1).recordSignature(forged.slot, forged.extension);
  };
  const forged = await lab.forge(0);
  await plant(forged, T, [1, 3]);
  assert.equal((await lab.seal(1000, [1, 2])).entries, 1);
  assert.deepEqual(await lab.verdicts(forged), ["undecided"]);
  assert.equal(await isLogged(lab.archive, lab.log.anchor, forged.path, forged), false);
  await lab.seal(2000);
  assert.deepEqual(await lab.verdicts(forged), ["unlogged"]);

  const alone = await lab.forge(2000);
  await plant(alone, T + 2000, [1]);
  assert.match((await lab.seal(3000)).absent.get(1), /does not check/);
  assert.deepEqual(await lab.verdicts(alone), ["unlogged"]);
});

test("a signer that was absent attests later, and one that lies cannot accuse alone", async (lab) => {
  const [genuine, denied] = await lab.sign(0, 2);
  await lab.seal(1000, [1, 3]);
  assert.deepEqual(await lab.verdicts(genuine), ["undecided"]);
  const { database } = lab.store(2);
  await database.write(() => database.run("UPDATE shares SET message = x'01' WHERE slot = ?", denied.slot));
  assert.equal((await lab.seal(2000, [1, 2])).last.size, 4);
  assert.deepEqual(await lab.verdicts(genuine), ["logged"]);
  assert.equal(await isLogged(lab.archive, lab.log.anchor, genuine.path, genuine), true);

  const [next] = await lab.sign(2000);
  await database.write(() => database.run("UPDATE shares SET message = x'01' WHERE slot = ?", next.slot));
  await lab.seal(3000, [1, 2]);
  assert.deepEqual(await lab.verdicts(next), ["undecided"]);
});

test("a signature in flight during a seal is undecided, and logged by the next", async (lab) => {
  const record = lab.cell.record.bind(lab.cell);
  lab.cell.record = async (...finished) => {
    await lab.seal(1000);
    await record(...finished);
  };
  const [signature] = await lab.sign(0);
  assert.deepEqual(await lab.verdicts(signature), ["undecided"]);
  assert.equal(JSON.parse((await lab.export())[3]).extension, null);
  await lab.seal(2000);
  assert.deepEqual(await lab.verdicts(signature), ["logged"]);
});

test("a long backlog takes several checkpoints, none of which covers what it leaves out", async (lab) => {
  const filler = (i) => ({ slot: 1000 + i, timeMs: T + 5e6, signers: [1, 2], message: new Uint8Array(60_000) });
  for (const n of [1, 2]) await Promise.all(Array.from({ length: 40 }, (_, i) => lab.store(n).recordShare(filler(i))));
  const [signature] = await lab.sign(0);
  assert.ok(await lab.parent.countersign((await lab.make(null, 1000, [1, 2, 3])).request));
  assert.deepEqual(await lab.verdicts(signature), ["undecided"]);
  const { checkpoints, last, more } = await lab.seal(1000);
  assert.deepEqual([checkpoints, last.size, more], [2, 41, false]);
  assert.deepEqual(await lab.verdicts(signature), ["logged"]);
});

test("a seal outlasts a station that fails at any step, a lost answer and a rival", async (lab) => {
  const [sound] = lab.participants, signatures = [];
  const faults = [
    ...["attest", "begin", "deliver", "finish"].map((step) => ({ [step]: () => Promise.reject(new Error("down")) })),
    { finish: () => Promise.resolve({ share: new Uint8Array(3309) }) },
    { begin: () => Promise.resolve({ session: "0".repeat(32), sent: Uint8Array.of(9) }) },
    { attest: () => new Promise(() => {}) },
  ];
  for (const [i, fault] of faults.entries()) {
    signatures.push(...await lab.sign(i * 1000));
    lab.participants[0] = { ...sound, ...fault };
    assert.equal(
      (await lab.seal(i * 1000 + 500, [1, 2, 3], fault === faults.at(-1) ? { timeoutMs: 2000 } : {})).last.number,
      i + 1,
    );
  }
  lab.participants[0] = sound;

  const { countersign } = lab.parent;
  for (const crash of [() => Promise.resolve(), countersign]) {
    lab.parent.countersign = (request) => crash(request).then(() => Promise.reject(new Error("crash")));
    await assert.rejects(lab.seal(9000), /crash/);
  }
  lab.parent.countersign = countersign;
  const rivals = await Promise.all([lab.seal(9000), lab.seal(9000)]);
  assert.deepEqual(new Set(rivals.map(({ last }) => last.number)), new Set([9, 10]));
  assert.deepEqual(await lab.verdicts(...signatures), signatures.map(() => "logged"));
});

test("a station gives its second round once, and attests nothing after a rollback", async (lab) => {
  await lab.sign(0);
  const [one, two] = lab.participants;
  const replies = await Promise.all([one, two].map((each) => each.attest({ last: null, untilMs: T })));
  const request = { last: null, ...await buildSegment(headOf(lab.log), replies, T), signers: [1, 2] };
  const { session } = await one.begin(request);
  await one.deliver({ session, station: 2, sent: (await two.begin(request)).sent });
  const outcomes = await Promise.allSettled([one.finish({ session }), one.finish({ session })]);
  assert.deepEqual(outcomes.map(({ status }) => status), ["fulfilled", "rejected"]);
  assert.match(outcomes[1].reason.message, /is over/);

  await lab.seal(1000);
  const { database } = lab.store(1);
  await database.write(() => database.run("DELETE FROM shares"));
  assert.match((await lab.seal(2000)).absent.get(1), /lost records/);
});

test("a log counts only under its certified key and its own PLMN, and only once", async (lab) => {
  const { lines } = await twoCheckpoints(lab), { lineage, anchor } = lab.log;
  const certificates = lineage.certificates.with(1, { ...lineage.certificates[1], threshold: 1 });
  const lowered = { lineage: { ...lineage, certificates } };
  await assert.rejects(lab.verify(lines.with(1, toJson(lowered))), { fault: "untrusted" });
  await assert.rejects(lab.parent.last(lowered), /did not issue/);
  await assert.rejects(lab.verify(lines.toSpliced(-1, 0, ...lines.slice(1, 7))), { fault: "fork" });
  await assert.rejects(verifyArchive(lab.archive, [{ ...anchor, plmns: ["001-02"] }]), { fault: "untrusted" });
});

test("a station builds only on a countersigned head, with attestations and peaks that fit it", async (lab) => {
  const [one] = lab.participants, untilMs = T + 1000;
  const attest = (last) => Promise.all(lab.participants.map((each) => each.attest({ last, untilMs })));
  const early = await attest(null), { last } = await lab.seal(1000), head = headOf(lab.log, last);
  await assert.rejects(one.attest({ last: { ...last, size: 1 }, untilMs }), { fault: "not-countersigned" });

  await lab.sign(1000);
  const replies = await attest(last), honest = await buildSegment(head, replies, T);
  const begin = (segment) => one.begin({ last, ...segment, signers: [1, 2] });
  const skipping = { ...replies[2].attestation, fromSeq: 5, toSeq: 5 };
  skipping.signature = await lab.cell.stations.get(3).key.authority.sign(attestationStatement(lab.log, head, skipping));
  for (const lie of [early, replies.with(2, { records: [], attestation: skipping }), [...replies, replies[2]]]) {
    await assert.rejects(begin(await buildSegment(head, lie, T)), /attested otherwise|out of order/);
  }
  for (const change of [{ peaks: [new Uint8Array(32)] }, { root: new Uint8Array(32) }]) {
    await assert.rejects(begin({ ...honest, draft: { ...honest.draft, ...change } }), /Merkle root/);
  }

  const { session, sent } = await begin(honest);
  for (const station of [1, 3]) await assert.rejects(one.deliver({ session, station, sent }), /expects nothing/);
  for (let i = 0; i < 4; i++) await begin(honest);
  await assert.rejects(one.deliver({ session, station: 2, sent }), /is over/);
});

test("another signature on a logged message is not logged", async (lab) => {
  const [genuine] = await lab.sign(0), { extension } = genuine;
  await lab.seal(1000);
  assert.deepEqual(await lab.verdicts({ ...genuine, extension: extension.with(-1, ~extension.at(-1)) }), ["unlogged"]);
});

test("a station whose records or attestation are false is left out of a seal, and does not spoil it", async (lab) => {
  const [sound] = lab.participants;
  await lab.sign(0);
  for (const lie of [(reply) => reply.records.pop(), (reply) => reply.attestation.coversUntilMs++]) {
    const attest = (request) => sound.attest(request).then((reply) => (lie(reply), reply));
    lab.participants[0] = { ...sound, attest };
    assert.match((await lab.seal(1000)).absent.get(1), /does not check/);
  }
});
