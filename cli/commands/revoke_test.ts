import assert from "node:assert/strict";
import { makeKeys } from "../../dev/testing/ceremony.ts";
import { Shell } from "../../dev/testing/shell.ts";
import { Authority } from "../../network/authority/service.ts";
import { Lab } from "../../network/lab/processes.ts";
import { exampleSib1 } from "../../rrc/example.ts";

const VERIFY = "sibauth verify --trust keys/root.pub", local = { hostname: "127.0.0.1", port: 0 };

Deno.test("a renewed AMF key and the root halt a cell's older key, and a recovery key signs", async () => {
  using shell = await Shell.withKeys("--audit ml-dsa");
  await shell.ok(`
    sibauth sign --key keys/cell sib1.hex > old.hex
    sibauth keygen amf --parent keys/root --like keys/amf --out next
    sibauth revoke --key next --for sib1.hex -o amf.notice
    sibauth revoke --key keys/root --nci 0x123401 -o root.notice
    sibauth keygen cell --parent next --like keys/cell --out new`);
  for (const by of ["amf", "root"]) await shell.exits(1, `${VERIFY} --notices ${by}.notice old.hex`, /^revoked/);
  await shell.exits(2, "sibauth export --key keys/root --format halted", /does not know its keys/);
  await shell.ok("sibauth export --key keys/amf --format halted", /^[\da-f]{64}\nwarning/);
  await shell.ok("sibauth revoke --key keys/amf --for sib1.hex -o old.notice", /warning: this AMF has another key/);
  await shell.ok(`
    sibauth revoke --key keys/root --like keys/amf --only -o only.notice
    cat *.notice > all; sibauth sign --key new sib1.hex | ${VERIFY} --notices all`);
});

Deno.test("an authority does not renew a cell that the root halted, and add-cell recovers it", async () => {
  using shell = new Shell();
  await using lab = await Lab.create({ sib1s: [exampleSib1()], audit: { name: "ml-dsa" } });
  await makeKeys(lab);
  const amf = `--key ${lab.path("amf")}`, list = `sibauth authority list ${amf}`;
  shell.write("sib1.hex", exampleSib1().toHex());
  await shell.ok(`sibauth revoke --key ${lab.path("root")} --for sib1.hex -o notice; ${list}`, /the root halted cell/);
  const { promise, resolve } = Promise.withResolvers(), log = (_, event) => resolve(event);
  {
    await using _ = await Authority.start(lab.path("amf"), { listen: local, now: () => Date.now() + 8e7, log });
    assert.equal(await promise, "renewal-failed");
  }
  await shell.ok(`sibauth authority add-cell ${amf} --for sib1.hex --stations north,south,west`);
  await makeKeys(lab);
  assert.doesNotMatch((await shell.ok(list, /key until/)).out, /halted/);
});

Deno.test("a stale copy of an AMF has nothing halted", async () => {
  using shell = await Shell.withKeys("--audit ml-dsa");
  await shell.ok(`
    cp -a keys/amf stale
    sibauth keygen cell --parent keys/amf --like keys/cell --out new
    sibauth sign --key new sib1.hex | sibauth forgery prove --key stale -o key.proof
    sibauth sign --key keys/cell --count 70 sib1.hex | tail -1 | sibauth forgery prove --key stale -o slot.proof`);
  await using authority = await Authority.start(shell.path("keys/amf"), { listen: local, http: local });
  for (const proof of ["key.proof", "slot.proof"]) {
    await shell.exits(1, `sibauth halt --key keys/amf ${proof}`, /nothing is halted.*show that it was/);
    const url = `http://127.0.0.1:${authority.addresses.http.port}/proofs`;
    const response = await fetch(url, { method: "POST", body: shell.read(proof) });
    assert.match(`${response.status} ${await response.text()}`, /^422 .*show that it was/);
  }
  assert.deepEqual((await authority.parent.notices()).all, []);
  await shell.ok("mkdir keys/root/notices; sibauth revoke --key keys/amf --for sib1.hex -o keys/root/notices/n");
  await shell.exits(1, "sibauth halt --key keys/root key.proof", /nothing is halted/);
});

Deno.test("--notices takes a file of several notices, a directory of such files and a URL", async () => {
  using shell = await Shell.withKeys("--scheme schnorr-hibs");
  await shell.ok(`
    sibauth sign --key keys/cell sib1.hex > signed.hex; cp -a keys/cell away
    sibauth revoke --key keys/root --nci 0x1 -o a; sibauth revoke --key keys/amf --for sib1.hex -o b`);
  const lines = ["a", "b"].map((name) => JSON.stringify(JSON.parse(shell.read(name))) + "\n").join("");
  const answer = ({ url }) => new Response(lines, { status: url.endsWith("/notices") ? 200 : 503 });
  await using server = Deno.serve({ ...local, onListen() {} }, answer);
  const url = `http://127.0.0.1:${server.addr.port}/notices`;
  Deno.mkdirSync(shell.path("folder"));
  shell.write("folder/lines", lines);
  for (const place of ["folder/lines", "folder", url]) {
    await shell.exits(1, `${VERIFY} --notices ${place} signed.hex`, /^revoked/);
  }
  await shell.exits(1, "sibauth monitor --trust keys/root.pub --notices folder/lines signed.hex", /revoked/);
  await shell.exits(2, `sibauth sign --key away --notices ${url} sib1.hex`, /may not sign/);
  await shell.exits(2, `${VERIFY} --notices ${url}/down signed.hex`, /status 503/);
  shell.write("cut", lines.slice(0, -100));
  await shell.exits(2, `${VERIFY} --notices cut signed.hex`, /line 2 of cut is damaged/);
});
