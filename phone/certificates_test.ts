import assert from "node:assert/strict";
import { Notices } from "../network/keys/notices.ts";
import { authoritySigner, certify, isCertified } from "./certificates.ts";
import { noticeStatement } from "./notices.ts";

const [root, amf, station, rogue] = await Promise.all(
  [1, 2, 3, 4].map((n) => authoritySigner(new Uint8Array(32).fill(n))),
);
const anchor = { scheme: "borg", plmns: ["001-01"], publicKey: Uint8Array.of(1), authorityKey: root.publicKey };
const AMF = { identity: { role: "amf", plmn: "001-01", amfId: 1, expiresMs: 0 }, publicValue: Uint8Array.of(2) };
const CELL = {
  identity: { role: "cell", cells: [{ plmn: "001-01", nci: 1 }], expiresMs: 0 },
  publicValue: Uint8Array.of(3),
};
const audit = { name: "ml-dsa", threshold: 1, publicKey: Uint8Array.of(4) };

async function child({ path, certificates }, parent, link, holder) {
  const terms = { threshold: 1, authorityKeys: [holder.publicKey], audit };
  const certificate = await certify(parent, anchor, [...path, link], terms);
  return { path: [...path, link], certificates: [...certificates, certificate] };
}

const ROOT = { path: [], certificates: [] }, ofAmf = await child(ROOT, root, AMF, amf);

Deno.test("a certificate fixes its path and all its terms, and only the root and an AMF issue one", async () => {
  const ofCell = await child(ofAmf, amf, CELL, station), [first, second] = ofCell.certificates;
  assert.ok(await isCertified(anchor, ofCell));
  const changes = [{ authorityKeys: [rogue.publicKey] }, { audit: { ...audit, publicKey: Uint8Array.of(5) } }];
  for (
    const bad of [
      ...changes.map((change) => ({ ...ofCell, certificates: [first, { ...second, ...change }] })),
      { ...ofCell, path: [AMF, { ...CELL, publicValue: Uint8Array.of(9) }] },
      { ...ofCell, certificates: [first] },
      await child(ofAmf, amf, AMF, rogue),
      await child(await child(ROOT, root, CELL, station), station, CELL, rogue),
    ]
  ) assert.equal(await isCertified(anchor, bad), false);
});

Deno.test("an AMF that certified itself halts nothing", async () => {
  const issuer = await child(ROOT, rogue, AMF, rogue);
  const terms = { issuer, scope: "amf", paths: [[AMF]], reason: "revoked", issuedMs: 0 };
  const notice = { ...terms, signature: await rogue.sign(noticeStatement(anchor, terms)) };
  await assert.rejects(new Notices([anchor]).add(notice), /not signed by a trusted root/);
});
