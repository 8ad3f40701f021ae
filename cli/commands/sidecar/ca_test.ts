import assert from "node:assert/strict";
import { hasOpenssl35 } from "../../../dev/testing/openssl.ts";
import { Shell } from "../../../dev/testing/shell.ts";

Deno.test("functions share a CA, through an intermediate, and renew", { ignore: !hasOpenssl35 }, async () => {
  using shell = new Shell();
  const { json } = await shell.ok(`
    sibauth sidecar ca --json --authority --algorithm ml-dsa-87 --out root
    sibauth sidecar ca --json --authority --issuer root --algorithm mldsa65 --lifetime 30d --out site
    sibauth sidecar ca --json --issuer site --name amf.example,10.0.0.5 --name fd00::5 --algorithm ML-DSA-44 --out amf
    mv site/do-not-deploy safe
    sibauth sidecar ca --json --issuer safe --like amf --lifetime 1h --out renewed
    for d in amf renewed; do
      openssl verify -x509_strict -CAfile root/ca.pem -untrusted $d/cert.pem -verify_ip fd00::5 $d/cert.pem >&2
    done
    ! cmp -s amf/key.pem renewed/key.pem`);
  const [, site, amf, renewed] = json;
  assert.deepEqual(amf.chain, ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"]);
  assert.deepEqual([renewed.names, renewed.chain], [["amf.example", "10.0.0.5", "fd00::5"], amf.chain]);
  assert.equal(amf.expiresAt, site.expiresAt);
  assert.ok(renewed.expiresAt < amf.expiresAt);
  assert.equal((await shell.ok("ls amf")).out, "ca.pem\ncert.pem\nkey.pem\n");
});

Deno.test("it needs no OpenSSL, keeps keys private, and overwrites nothing", async () => {
  using shell = new Shell();
  await shell.ok("SIBAUTH_LIBSSL=none sibauth sidecar ca --out pki --name localhost", /do-not-deploy holds the CA's/);
  const { out } = await shell.ok("grep -rl PRIVATE pki | sort | xargs ls -l");
  assert.match(out, /^-rw-------.* pki\/do-not-deploy\/ca-key.pem\n-rw-------.* pki\/key.pem\n$/);
  const key = shell.read("pki/key.pem");
  await shell.exits(2, "sibauth sidecar ca --out pki --name localhost", /never overwritten/);
  assert.equal(shell.read("pki/key.pem"), key);
  await shell.exits(2, "sibauth sidecar ca --issuer pki --out x", /needs a name/);
  await shell.exits(2, "sibauth sidecar ca --out x --name a --algorithm rsa", /one of ML-DSA-44/);
  await shell.exits(2, "sibauth sidecar ca --issuer pki --out x --name a --ca-algorithm P-256", /for a new CA/);
  await shell.exits(2, "sibauth sidecar ca --like pki --out x --at 2001-01-01T00:00:00Z", /valid only from/);
  await shell.ok("test ! -e x");
});
