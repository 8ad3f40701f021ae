import assert from "node:assert/strict";
import { hasOpenssl35 } from "../../dev/testing/openssl.ts";
import { Shell } from "../../dev/testing/shell.ts";

const ALGORITHMS = { "ecdsa-cert": "EC -pkeyopt ec_paramgen_curve:P-256", "ml-dsa": "ML-DSA-44" };

for (const [scheme, algorithm] of Object.entries(ALGORITHMS)) {
  Deno.test(
    `${scheme}: OpenSSL's keys go in and come out, and it accepts the chain`,
    { ignore: !hasOpenssl35 },
    async () => {
      using shell = new Shell();
      await shell.ok(`
      for level in root amf cell; do openssl genpkey -algorithm ${algorithm} -out $level.key; done
      sibauth keygen root --scheme ${scheme} --for sib1.hex --import root.key --out root
      sibauth keygen amf --parent root --import amf.key --out amf
      sibauth keygen cell --parent amf --for sib1.hex --import cell.key --out cell
      sibauth sign --key cell sib1.hex | sibauth verify --trust root/root.pub
      sibauth export --key root --format x509 -o root.pem
      sibauth export --key cell --format x509 -o chain.pem
      sibauth export --key cell --format pkcs8 -o again.key
      openssl verify -x509_strict -check_ss_sig -CAfile root.pem -untrusted chain.pem chain.pem
      openssl pkey -in cell.key -pubout > cell.pub
      openssl pkey -in again.key -pubout | cmp - cell.pub
      openssl x509 -in chain.pem -noout -pubkey | cmp - cell.pub
      openssl x509 -in root.pem -noout -pubkey | cmp - <(openssl pkey -in root.key -pubout)`);
      assert.equal(Deno.statSync(shell.path("again.key")).mode & 0o777, 0o600);
    },
  );
}

Deno.test("a secret goes to no stream or old file, and a key must suit its place", async () => {
  using shell = await Shell.withKeys("--scheme eddsa-cert");
  await shell.ok("sibauth export --key keys/amf --format pkcs8 -o amf.key");
  for (const target of ["", "-o /dev/stdout", "-o sib1.hex"]) {
    assert.equal((await shell.exits(2, `sibauth export --key keys/amf --format pkcs8 ${target}`, /new file/)).out, "");
  }
  const root = "sibauth keygen root --plmn 001-01 --out r --import";
  await shell.exits(2, `${root} amf.key --scheme ml-dsa`, /is for Ed25519, but ml-dsa uses ML-DSA-44/);
  await shell.exits(2, `${root} amf.key`, /no PKCS #8 form/);
  await shell.exits(2, `${root} sib1.hex --scheme eddsa-cert`, /one unencrypted PKCS #8/);
  await shell.exits(2, "sibauth keygen cell --parent keys/amf --for sib1.hex --import amf.key --out c", /parent's/);
  await shell.exits(2, "mv keys/root away; sibauth export --key keys/cell --format x509", /parents sign/);
});

Deno.test("a Schnorr key gives its derived public key, and no secret", async () => {
  using shell = await Shell.withKeys("--scheme schnorr-hibs");
  await shell.ok("sibauth export --key keys/cell", /^-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEA/);
  await shell.exits(2, "sibauth export --key keys/cell --format pkcs8 -o key.pem", /not Ed25519 private keys/);
});

Deno.test("a device gets the trust anchor in binary, and the ids of the halted keys", async () => {
  using shell = await Shell.withKeys();
  await shell.ok("sibauth export --key keys/root --format anchor -o anchor.bin");
  assert.match(shell.read("anchor.bin"), /^\0\0\0.sibauth\/1\/anchor\0\0\0.borg[^]+001-01$/);
  assert.equal((await shell.ok("sibauth export --key keys/amf --format halted")).out, "");
  await shell.ok("sibauth revoke --key keys/amf --for sib1.hex -o notice");
  const { out } = await shell.ok("sibauth export --key keys/amf --format halted", /^[\da-f]{64}\n$/);
  assert.equal((await shell.ok("sibauth export --key keys/root --format halted --notices notice")).out, out);
});
