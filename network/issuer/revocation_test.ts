import assert from "node:assert/strict";
import { DAY_MS, HOUR_MS } from "../../broadcast/identity.ts";
import { Shell } from "../../dev/testing/shell.ts";
import { NoticeSet, noticeStatement } from "../../phone/notices.ts";
import { withSuccessions } from "../../phone/succession.ts";
import { SchemeRegistry } from "../../plugins/registry.ts";
import { halt } from "../forgery/halt.ts";
import { readKeyRecord } from "../keys/directory.ts";
import { saveNotice } from "../keys/notices.ts";
import { readSuccessions } from "../keys/successions.ts";
import { createCell } from "../lab/keygen.ts";
import { createAmf, createRoot } from "./keygen.ts";
import { Parent } from "./parent.ts";
import { issueNotice, revoke, revokeKey } from "./revocation.ts";

const nowMs = Date.UTC(2030, 0, 15, 12, 30), cells = [{ plmn: "001-01", nci: 1 }], schemes = new SchemeRegistry();

/** Starts with `root`, `amf` and `cell`. */
function test(name, work) {
  Deno.test(name, async () => {
    await using stack = new AsyncDisposableStack();
    const shell = stack.use(new Shell()), at = (name) => shell.path(name), notices = [];
    const lab = {
      at,
      record: (name) => readKeyRecord(at(name)),
      root: (out, more) => createRoot({ out: at(out), nowMs, scheme: "schnorr-hibs", plmns: ["001-01"], ...more }),
      amf: (out, parent, more) => createAmf({ out: at(out), parent: at(parent), nowMs, ...more }),
      cell: (out, parent, more) => createCell({ out: at(out), parent: at(parent), nowMs, cells, ...more }),
      open: async (name) => stack.use(await Parent.open(at(name), schemes)),
      keep: (notice) => (notices.push(notice), notice),
      revoke: async (name) => lab.keep(await revoke(await lab.open(name), () => false, nowMs, cells)),
      /** Those of the keys that a verifier takes for halted. */
      async halted(...names) {
        const set = new NoticeSet([lab.record("root").anchor]);
        for (const succession of readSuccessions(at("root2"))) await set.addSuccession(succession);
        for (const notice of notices) await set.add(notice);
        return names.filter((name) => set.reasonFor(lab.record(name).anchor, lab.record(name).lineage.path));
      },
    };
    await lab.root("root");
    await lab.amf("amf", "root");
    await lab.cell("cell", "amf", { lifetimeMs: 7 * DAY_MS });
    await work(lab);
  });
}

test("the root halts a cell under every AMF key, and each recovery key in turn", async (lab) => {
  await lab.amf("other", "root", { amfId: 7 });
  await lab.cell("second", "other");
  await lab.cell("neighbour", "amf", { cells: [{ plmn: "001-01", nci: 2 }] });
  await lab.revoke("root");
  await lab.cell("recovered", "amf");
  assert.deepEqual(await lab.halted("cell", "second", "neighbour", "recovered", "amf"), ["cell", "second"]);
  await lab.revoke("root");
  await lab.cell("again", "amf");
  assert.deepEqual(await lab.halted("recovered", "again"), ["recovered"]);
  await lab.amf("short", "root", { lifetimeMs: DAY_MS });
  await assert.rejects(lab.cell("none", "short"), /which the AMF's key does not/);
  await assert.rejects(lab.cell("none", "amf", { nowMs: nowMs - DAY_MS }), /too far ahead/);
});

test("an AMF's key reaches back to the keys that it replaced, and to no other", async (lab) => {
  await lab.amf("next", "root", { lifetimeMs: 30 * DAY_MS });
  await lab.amf("third", "root");
  await lab.amf("other", "root", { amfId: 7 });
  for (const amf of ["third", "other"]) await lab.cell(`${amf}-cell`, amf);
  const notice = await lab.revoke("next");
  await lab.cell("recovered", "next");
  lab.keep(
    await issueNotice(await lab.open("amf"), { scope: "cell", paths: [], cells, reason: "revoked", issuedMs: 0 }),
  );
  assert.deepEqual(await lab.halted("cell", "third-cell", "other-cell", "recovered"), ["cell"]);
  saveNotice(lab.at("amf"), notice);
  await assert.rejects(lab.cell("none", "amf"), /gets no key/);

  const { key } = await lab.open("next"), third = lab.record("third");
  for (const change of [{ renewal: third.renewal }, { paths: [lab.record("third-cell").lineage.path] }]) {
    const terms = { ...notice, ...change }, signature = await key.authority.sign(noticeStatement(key.anchor, terms));
    await assert.rejects(new NoticeSet([key.anchor]).add({ ...terms, signature }), /not signed/);
  }
  await assert.rejects(new NoticeSet([key.anchor]).add({ ...notice, cells: [{ ...cells[0], nci: 2 }] }), /not signed/);
});

test("one AMF key is halted without the key that replaced it", async (lab) => {
  await lab.amf("next", "root");
  const root = await lab.open("root"), { path } = lab.record("cell").lineage;
  lab.keep(await revokeKey(root, lab.record("amf"), nowMs));
  lab.keep(await halt(root, { finding: "forged", kind: "unissued-key", path, scope: "amf", reach: "amf" }, { nowMs }));
  assert.deepEqual(await lab.halted("amf", "cell", "next"), ["amf", "cell"]);
  await assert.rejects(revokeKey(await lab.open("amf"), lab.record("next"), nowMs), /cannot halt/);
});

for (const parent of ["root", "next"]) {
  test(`a proof halts a whole cell at the ${parent} key`, async (lab) => {
    await lab.cell("second", "amf");
    await lab.amf("next", "root");
    const proved = { finding: "forged", kind: "registered-slot", path: lab.record("cell").lineage.path, reach: "cell" };
    for (const [scope, halted] of [["key", ["cell"]], ["cell", ["cell", "second"]]]) {
      lab.keep(await halt(await lab.open(parent), { ...proved, scope }, { nowMs }));
      assert.deepEqual(await lab.halted("cell", "second"), halted);
    }
  });
}

test("a cell that the old root halted stays halted under the new one, until it is recovered", async (lab) => {
  await lab.root("root2", { predecessor: lab.at("root") });
  await lab.amf("amf2", "root2");
  await lab.cell("moved", "amf2");
  saveNotice(lab.at("amf2"), await lab.revoke("root"));
  await lab.cell("recovered", "amf2");
  assert.deepEqual(await lab.halted("cell", "moved", "recovered"), ["cell", "moved"]);

  const forGood = { scope: "cell", paths: [], cells, cutOffMs: 1e6 * HOUR_MS, reason: "revoked", issuedMs: nowMs };
  lab.keep(await issueNotice(await lab.open("root"), forGood));
  await lab.cell("later", "amf2", { nowMs: nowMs + 15 * DAY_MS });
  assert.deepEqual(await lab.halted("later"), []);
});

for (const parent of ["root2", "amf2"]) {
  test(`${parent} halts a cell's keys under the old root`, async (lab) => {
    await lab.root("root2", { predecessor: lab.at("root") });
    await lab.amf("amf2", "root2");
    await lab.revoke(parent);
    assert.deepEqual(await lab.halted("cell"), ["cell"]);
  });
}

test("successions chain in any order, and none is taken that does not hold", async (lab) => {
  const old = await lab.revoke("root");
  Deno.mkdirSync(lab.at("twin"));
  for (const { name, isFile } of Deno.readDirSync(lab.at("root"))) {
    if (isFile) Deno.copyFileSync(lab.at(`root/${name}`), lab.at(`twin/${name}`));
  }
  await assert.rejects(lab.root("wide", { predecessor: lab.at("root"), plmns: ["001-02"] }), /speaks for 001-02/);
  await lab.root("root2", { predecessor: lab.at("root") });
  await assert.rejects(lab.root("rival", { predecessor: lab.at("root") }), /named a successor already/);
  await lab.root("rival", { predecessor: lab.at("twin") });
  await lab.root("root3", { predecessor: lab.at("root2"), scheme: "borg" });
  await lab.amf("amf3", "root3");
  assert.deepEqual((await (await lab.open("amf3")).notices()).all, [old]);

  const anchors = [lab.record("root").anchor], chain = readSuccessions(lab.at("amf3")), [first] = chain;
  const roots = await withSuccessions(anchors, [...chain.toReversed(), first]);
  assert.deepEqual(roots.map(({ scheme }) => scheme), ["schnorr-hibs", "schnorr-hibs", "borg"]);
  await assert.rejects(withSuccessions(anchors, chain.slice(1)), /not trusted/);
  await assert.rejects(withSuccessions(anchors, [{ ...first, movesAtMs: 0 }]), /did not sign/);
  await assert.rejects(withSuccessions(anchors, [first, ...readSuccessions(lab.at("rival"))]), /two different/);

  const notices = new NoticeSet(anchors);
  await notices.add(await revokeKey(await lab.open("root"), lab.record("root"), nowMs));
  assert.deepEqual(await withSuccessions(anchors, chain, notices), anchors);
  assert.equal((await withSuccessions([...anchors, first.successor], chain, notices)).length, 3);
});
