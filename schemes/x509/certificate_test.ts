import assert from "node:assert/strict";
import * as fc from "fast-check";
import { hasOpenssl35, openssl } from "../../dev/testing/openssl.ts";
import { SibauthError } from "../../errors.ts";
import { ecdsa } from "../chains/ecdsa.ts";
import { eddsa } from "../chains/eddsa.ts";
import { mlDsa, slhDsa } from "../chains/webcrypto.ts";
import { issueCertificate, NO_EXPIRY_MS } from "./certificate.ts";
import { decodePkcs8, encodePkcs8, encodeSpki } from "./keys.ts";
import { fromPem, toPem } from "./pem.ts";

const random = (length) => crypto.getRandomValues(new Uint8Array(length));

for (const primitive of [ecdsa, eddsa, mlDsa(44), mlDsa(65), mlDsa(87), slhDsa]) {
  const { algorithm } = primitive;
  Deno.test(
    `${algorithm}: OpenSSL agrees on the key, and accepts a certificate`,
    { ignore: !hasOpenssl35 },
    async () => {
      const kind = algorithm === "P-256" ? ["EC", "-pkeyopt", "ec_paramgen_curve:P-256"] : [algorithm];
      const key = decodePkcs8(fromPem("PRIVATE KEY", openssl(["genpkey", "-algorithm", ...kind]).text)[0]);
      const self = { ...await primitive.signer(key.secret), algorithm, name: [["CN", "Prüfung"]] };
      assert.equal(
        openssl(["pkey", "-pubout"], toPem("PRIVATE KEY", encodePkcs8(key))).text,
        toPem("PUBLIC KEY", encodeSpki(self)),
      );

      const certificate = await issueCertificate(self, self, {
        notBeforeMs: 0,
        notAfterMs: NO_EXPIRY_MS,
        ca: {},
        keyUsage: ["digitalSignature", "keyCertSign"],
        extendedKeyUsage: ["serverAuth"],
        altNames: [{ dns: "a.example" }, { ip: Uint8Array.of(127, 0, 0, 1) }],
      }, random);
      const file = Deno.makeTempFileSync();
      const accepts = (der, ...flags) => {
        Deno.writeTextFileSync(file, toPem("CERTIFICATE", der));
        return openssl(["verify", "-x509_strict", "-check_ss_sig", "-CAfile", file, ...flags, file]).success;
      };
      try {
        assert(
          accepts(certificate, "-purpose", "sslserver", "-verify_hostname", "a.example", "-verify_ip", "127.0.0.1"),
        );
        assert(!accepts(certificate, "-purpose", "sslclient"));
        assert(!accepts(certificate.with(-1, certificate.at(-1) ^ 1)));
      } finally {
        Deno.removeSync(file);
      }
    },
  );
}

Deno.test("a damaged PKCS #8 key is read or refused, with no other exception", async () => {
  const whole = encodePkcs8({ algorithm: "P-256", secret: new Uint8Array(32).fill(7) });
  await fc.assert(
    fc.property(fc.nat(whole.length - 1), fc.nat(255), (at, byte) => {
      assert.throws(() => decodePkcs8(whole.subarray(0, at)), SibauthError);
      try {
        return decodePkcs8(whole.with(at, byte)).secret.length === 32;
      } catch (error) {
        return error instanceof SibauthError;
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
