import assert from "node:assert/strict";
import { hasProgram, Shell } from "../../dev/testing/shell.ts";

const RENEW = "sibauth keygen cell --parent keys/amf --like keys/cell --out";

Deno.test("a passphrase locks the root's and the AMF's secrets, and can be changed and removed", async () => {
  using shell = new Shell();
  await shell.ok(`
    umask 077; printf 'corréct horse\\r\\n' > first; echo second > second
    sibauth keygen --for sib1.hex --out keys --passphrase-file first
    sibauth sign --key keys/cell sib1.hex | sibauth verify --trust keys/root.pub`);
  await shell.exits(1, "grep -r authoritySeed keys/root keys/amf");
  await shell.ok("sibauth inspect keys/root/secret.json", /locked with a passphrase/);
  await shell.exits(2, `${RENEW} a`, /needs its passphrase\nhint: .*SIBAUTH_PASSPHRASE/);
  const { err } = await shell.exits(2, `SIBAUTH_PASSPHRASE=mistaken ${RENEW} a`, /does not open/);
  assert.doesNotMatch(err, /mistaken/);
  await shell.ok(`
    SIBAUTH_PASSPHRASE='corréct horse' sibauth passphrase --key keys/amf --passphrase-file second
    SIBAUTH_PASSPHRASE_FILE=second sibauth passphrase --key keys/amf --remove
    ${RENEW} a; test $(stat -c %a keys/amf/secret.json) = 600`);
  await shell.exits(2, "sibauth passphrase --key keys/cell --passphrase-file second", /sign unattended/);
  await shell.exits(2, "sibauth passphrase --key keys/amf", /no terminal/);
});

Deno.test("a passphrase typed on a terminal is not shown, and age opens the file", {
  ignore: !["script", "age"].every(hasProgram),
}, async () => {
  using shell = new Shell();
  const { out } = await shell.ok(`
    answer() { until grep -qs "$1" screen; do sleep 0.05; done; sleep 0.2; printf "$2"; }
    { answer New 'hunter3\\1772\\r'; answer Again 'hunter2\\r'; } |
      script -qefc 'sibauth keygen root --plmn 001-01 --out root --passphrase' screen
    answer Enter 'hunter2\\n' | script -qefc 'age --decrypt -o plain root/secret.json' screen`);
  assert.doesNotMatch(out, /hunter/);
  assert.equal(JSON.parse(shell.read("plain")).format, "sibauth-secret");
});

Deno.test("a secret that others can read gets a warning", async () => {
  using shell = await Shell.withKeys("--scheme schnorr-hibs");
  const sign = "sibauth sign --key keys/cell sib1.hex";
  assert.equal((await shell.ok(sign)).err, "");
  await shell.ok(`chmod g+r keys/cell/station-1/secret.json; ${sign}`, /^warning: others can read .*secret.json/m);
});
