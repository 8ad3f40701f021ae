import assert from "node:assert/strict";
import { Shell } from "../../dev/testing/shell.ts";

Deno.test("a lab keeps its secrets private, shows none, and is never overwritten", async () => {
  using shell = await Shell.withKeys();
  assert.equal((await shell.ok("find keys -type f ! -name root.pub ! -perm 0600")).out, "");
  const { secret, authoritySeed } = JSON.parse(shell.read("keys/cell/station-1/secret.json"));
  const { out } = await shell.ok(
    "for p in keys keys/root keys/amf keys/cell keys/cell/station-1{,/secret.json}; do sibauth inspect --json $p; done",
  );
  for (const value of [secret, authoritySeed]) {
    assert.ok(!out.includes(value) && !out.includes(Uint8Array.fromBase64(value).toHex()));
  }
  const anchor = shell.read("keys/root.pub");
  await shell.exits(2, "sibauth keygen --for sib1.hex --out keys", /never overwritten/);
  assert.equal(shell.read("keys/root.pub"), anchor);
});

Deno.test("keys are made one level at a time, and none outlives its parent", async () => {
  using shell = new Shell();
  await shell.ok(`
    sibauth keygen root --plmn 00101 --out root
    sibauth keygen amf --parent root --lifetime 1d --out amf
    sibauth keygen cell --parent amf --for sib1.hex --lifetime 7d --out cell
    sibauth sign --key cell sib1.hex | sibauth verify --trust root/root.pub`);
  const [amf, cell] = (await shell.ok("sibauth inspect --json amf; sibauth inspect --json cell")).json;
  assert.equal(cell.expiresAt, amf.expiresAt);
  await shell.exits(2, "sibauth keygen cell --parent root --for sib1.hex --out x", /must name an AMF's/);
  await shell.exits(2, "sibauth keygen amf --parent root --plmn 999-99 --out x", /not for 999-99/);
  await shell.exits(2, "sibauth keygen --for sib1.hex --threshold 4/3 --out x", /cannot be split/);
  await shell.exits(2, "sibauth keygen --for sib1.hex --lifetime 30m --out x", /1 hour to 7 days/);
  await shell.ok("test ! -e x");
});

Deno.test("a new key's log is signed with ML-DSA, and a renewed one's as before", async () => {
  using shell = await Shell.withKeys();
  await shell.ok(`cp -r "$FIXTURES/frozen/1/schemes/borg" old
    sibauth keygen cell --parent keys/amf --like old/cell --out next`);
  const quorumOf = (key) => JSON.parse(shell.read(`${key}/key.json`)).lineage.certificates[1].audit.name;
  assert.deepEqual(["keys/cell", "next"].map(quorumOf), ["ml-dsa", "ringtail"]);
});
