import assert from "node:assert/strict";
import * as fc from "fast-check";
import { hasOpenssl35, openssl } from "../dev/testing/openssl.ts";
import { fromPem } from "../schemes/x509/pem.ts";
import { readCertificate } from "../schemes/x509/read-certificate.ts";
import { CA_ALGORITHMS, createPki } from "./ca.ts";
import { formatName, parseName } from "./names.ts";

const nowMs = Date.UTC(2049, 5, 1);

function scratch() {
  const home = Deno.makeTempDirSync();
  return {
    path: (name) => `${home}/${name}`,
    make: (name, request) => createPki({ out: `${home}/${name}`, nowMs, names: ["localhost"], ...request }),
    [Symbol.dispose]: () => Deno.removeSync(home, { recursive: true }),
  };
}

for (const algorithm of CA_ALGORITHMS) {
  Deno.test(`${algorithm}: OpenSSL accepts the chain, for its names and time`, { ignore: !hasOpenssl35 }, async () => {
    using home = scratch();
    const { chain, expiresMs } = await home.make("first", { algorithm, intermediates: 2 });
    assert.deepEqual(chain, Array(4).fill(algorithm));
    await home.make("second", { issuer: home.path("first") });
    await home.make("third", { issuer: home.path("first/do-not-deploy/parent/parent") });
    for (const name of ["first", "second", "third"]) {
      const certificate = home.path(`${name}/cert.pem`);
      const accepts = (atMs, ...flags) =>
        openssl([
          ...["verify", "-x509_strict", "-check_ss_sig", "-CAfile", home.path("first/ca.pem")],
          ...["-untrusted", certificate, "-attime", `${atMs / 1000}`, ...flags, certificate],
        ]).success;
      assert.ok(accepts(nowMs, "-purpose", "sslserver", "-verify_hostname", "localhost", "-verify_ip", "127.0.0.1"));
      assert.ok(accepts(expiresMs - 1000, "-purpose", "sslclient", "-verify_ip", "::1"));
      assert.ok(!accepts(nowMs, "-verify_hostname", "other.example") && !accepts(expiresMs + 1000));
      const publicKey = openssl(["pkey", "-pubout", "-in", home.path(`${name}/key.pem`)]).text;
      assert.match(publicKey, /PUBLIC KEY/);
      assert.equal(openssl(["x509", "-noout", "-pubkey", "-in", certificate]).text, publicKey);
    }
  });
}

Deno.test("a mixed chain, a function as issuer, an expired CA and a damaged one are refused", async () => {
  using home = scratch();
  const issuer = home.path("ca");
  await home.make("ca", { caLifetimeMs: 60_000 });
  await home.make("amf", { issuer });
  await assert.rejects(home.make("x", { caAlgorithm: "P-256", algorithm: "ML-DSA-65" }), /would mix/);
  await assert.rejects(home.make("x", { issuer, algorithm: "Ed25519" }), /would mix/);
  await assert.rejects(home.make("x", { issuer, lifetimeMs: 0 }), /1s or more/);
  await assert.rejects(home.make("x", { issuer: home.path("amf") }), /holds no CA's key/);
  await assert.rejects(home.make("x", { issuer, nowMs: nowMs + 60_000 }), /valid only/);
  Deno.copyFileSync(home.path("amf/key.pem"), `${issuer}/do-not-deploy/ca-key.pem`);
  await assert.rejects(home.make("x", { issuer }), /not that of its certificate/);
  Deno.truncateSync(`${issuer}/do-not-deploy/ca-chain.pem`, 500);
  await assert.rejects(home.make("x", { issuer }), /damaged/);
  assert.throws(() => Deno.statSync(home.path("x")), Deno.errors.NotFound);
});

Deno.test("a damaged certificate is read or refused, with no exception", async () => {
  using home = scratch();
  await home.make("pki", { algorithm: "Ed25519" });
  const [whole] = fromPem("CERTIFICATE", Deno.readTextFileSync(home.path("pki/cert.pem")));
  await fc.assert(
    fc.property(fc.nat(whole.length - 1), fc.nat(255), (at, byte) => {
      assert.equal(readCertificate(whole.subarray(0, at)), undefined);
      readCertificate(whole.with(at, byte))?.altNames.forEach(formatName);
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("names are DNS names or IP addresses, in one spelling", async () => {
  const spellings = { "AMF.Example.": "amf.example", "*.5gc.org": "*.5gc.org", "[FD00:0::]": "fd00::", "::": "::" };
  for (const [text, name] of Object.entries(spellings)) assert.equal(formatName(parseName(text)), name);
  for (const text of ["", "a b", "a..b", "-a", "amf:80", "1.2.3.256", "*", "a.*.b", "ü.example", "fe80::1%eth0"]) {
    assert.throws(() => parseName(text), /neither/, text);
  }
  await fc.assert(
    fc.property(fc.array(fc.constantFrom(0, 0, 0, 1, 255), { minLength: 16, maxLength: 16 }), (bytes) => {
      const name = { ip: Uint8Array.from(bytes) };
      assert.deepEqual(parseName(formatName(name)), name);
    }),
    { seed: 1 },
  );
});
