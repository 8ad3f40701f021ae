import assert from "node:assert/strict";
import { Shell } from "../../dev/testing/shell.ts";
import { formatDocument } from "../../documents.ts";
import { openHolder, openKeyDirectory } from "../../network/keys/directory.ts";
import { VOUCHER, voucherStatement } from "../../phone/vouchers.ts";
import { readDocument } from "../../platform/documents.ts";
import { SchemeRegistry } from "../../plugins/registry.ts";
import { exampleSib1 } from "../../rrc/example.ts";

const AT = "--at 2030-01-15T09:30:00Z";
const VOUCH = `sibauth vouch --key home/root ${AT}`;
const ROAM = `sibauth monitor --json --policy strict --trust voucher --trust home/root.pub`;
const rulings = ({ json }) => json.map(({ verdict, action }) => `${verdict} ${action}`);

/** A lab whose SIB1 lists these PLMNs, and that SIB1 signed. */
async function network(shell, name, ...plmns) {
  shell.write(`${name}.hex`, exampleSib1({ cells: plmns.map((plmn) => ({ plmn, nci: 1, tac: 1 })) }).toHex());
  await shell.ok(`sibauth keygen --for ${name}.hex --out ${name} --scheme schnorr-hibs ${AT}
    sibauth sign --key ${name}/cell ${AT} -o ${name}.signed ${name}.hex`);
}

async function roaming(...visitedPlmns) {
  const shell = new Shell();
  await network(shell, "home", "001-01");
  await network(shell, "visited", ...visitedPlmns);
  return shell;
}

Deno.test("a voucher holds until it expires or its home root is halted, and a stream sees it end", async () => {
  using shell = await roaming("999-70");
  await shell.ok(`${VOUCH} --at 2030-01-15T08:30:30Z --lifetime 1h -o voucher visited/root.pub`, /999-70 until/);
  const times = ["09:30:29.999", "09:30:30.000"];
  shell.write("air", times.map((time) => `2030-01-15T${time}Z ${shell.read("visited.signed")}`).join(""));
  assert.deepEqual(rulings(await shell.exits(1, `${ROAM} air`, /voucher .* expired/)), [
    "valid attach",
    "untrusted bar",
  ]);
  await shell.ok("sibauth monitor --trust home/root.pub air", /not-covered/);

  await shell.ok(`sibauth revoke --key visited/amf --for visited.hex ${AT} -o visited.notice`);
  assert.deepEqual(rulings(await shell.exits(1, `${ROAM} --notices visited.notice ${AT} visited.signed`)), [
    "revoked bar",
  ]);

  await shell.ok(`sibauth keygen --for home.hex --out halted ${AT}
    sibauth vouch --key halted/root ${AT} -o voucher visited/root.pub
    sibauth forgery drill --mint --key halted/root ${AT} -o forged home.hex
    sibauth forgery prove --key halted/root -o proof forged
    sibauth halt --key halted/root -o root.notice proof`);
  const underHalted = `sibauth monitor --trust halted/root.pub --trust voucher ${AT} visited.signed`;
  await shell.ok(underHalted, /valid +attach/);
  await shell.exits(1, `${underHalted} --notices root.notice`, /untrusted .* home root is halted/);
  await shell.exits(2, "sibauth vouch --key halted/root visited/root.pub", /may not vouch/);
});

Deno.test("a voucher is not transitive, and no term of it can be changed", async () => {
  using shell = await roaming("999-70");
  await network(shell, "third", "999-71");
  await shell.ok(`${VOUCH} -o voucher visited/root.pub; sibauth vouch --key visited/root -o onward third/root.pub`);
  await shell.exits(2, `${ROAM} --trust onward ${AT} third.signed`, /cannot vouch in turn/);
  await shell.exits(2, "sibauth monitor --trust voucher visited.signed", /no trust anchor has signed/);
  const real = readDocument(VOUCHER, shell.path("voucher")), other = readDocument(VOUCHER, shell.path("onward"));
  const changes = ["plmns", "publicKey", "authorityKey"]
    .map((field) => ({ visited: { ...real.visited, [field]: other.visited[field] } }));
  for (
    const change of [...changes, { visited: { ...real.visited, scheme: "borg" } }, { expiresMs: real.expiresMs + 1 }]
  ) {
    shell.write("voucher", formatDocument(VOUCHER, { ...real, ...change }));
    await shell.exits(2, `${ROAM} ${AT} visited.signed`, /no trust anchor has signed/);
  }
});

Deno.test("a visited root never speaks for the home network", async () => {
  using shell = await roaming("999-70", "001-01");
  await shell.exits(2, `${VOUCH} visited/root.pub`, /001-01 is the home root's own/);
  await shell.exits(2, `${VOUCH} --plmn 999-99 visited/root.pub`, /does not speak for 999-99/);
  await shell.exits(2, `${VOUCH} --plmn 999-70 --lifetime 400d visited/root.pub`, /366 days/);
  await shell.exits(2, `sibauth vouch --key home/cell visited/root.pub`, /not a root's key/);
  await shell.ok(`${VOUCH} --plmn 999-70 -o voucher visited/root.pub`);
  assert.deepEqual(rulings(await shell.ok(`${ROAM} ${AT} visited.signed`, /also lists 001-01/)), ["valid flag"]);

  // Nor where the home root has signed what `vouch` refuses to.
  const home = await openHolder(await openKeyDirectory(shell.path("home/root"), new SchemeRegistry()));
  const real = readDocument(VOUCHER, shell.path("voucher"));
  async function signWith(change) {
    const terms = { ...real, visited: { ...real.visited, ...change } };
    const signature = await home.authority.sign(voucherStatement(home.anchor, terms));
    shell.write("voucher", formatDocument(VOUCHER, { ...terms, signature }));
  }
  await signWith({ plmns: ["999-70", "001-01"] });
  assert.deepEqual(rulings(await shell.ok(`${ROAM} ${AT} visited.signed`)), ["valid flag"]);
  await signWith({ publicKey: home.anchor.publicKey });
  await shell.exits(2, `${ROAM} ${AT} visited.signed`, /another root's public key/);
});
