import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { hasOpenssl, openssl } from "../../dev/testing/openssl.ts";
import { sign } from "../schnorr.ts";
import { secp224k1 as suite } from "./secp224k1.ts";

const VECTOR = new URL("../../../shared/vectors/borg-authors.json", import.meta.url);

function compress(hex) {
  const bytes = Uint8Array.fromHex(hex);
  return Uint8Array.of(2 + (bytes[56] & 1), ...bytes.subarray(1, 29));
}

Deno.test("with the authors' hash inputs, their signature verifies", { ignore: !existsSync(VECTOR) }, () => {
  const { amfId, cellId, message, rootKey, amfPoint, cellPoint, R, z } = JSON.parse(readFileSync(VECTOR, "utf8"));
  const hash = (...parts) => suite.hashToScalar(new TextEncoder().encode(parts.join("")));
  const times = (a, b) => suite.mulAdd(a, b, suite.scalar(0));
  const h1 = hash(amfId, rootKey, amfPoint), h2 = hash(cellId, amfPoint, cellPoint);
  const key = suite.combine([[suite.scalar(1), compress(cellPoint)], [h2, compress(amfPoint)], [
    times(h1, h2),
    compress(rootKey),
  ]]);
  const commitment = (text) =>
    suite.combine([[times(suite.scalar(-1), hash(R, cellPoint, text)), key]], Uint8Array.fromHex(z.padStart(58, "0")));
  assert.deepEqual(commitment(message), compress(R));
  assert.notDeepEqual(commitment(`${message}!`), compress(R));
});

Deno.test("a public key is the one that OpenSSL derives", { ignore: !hasOpenssl }, () => {
  const secret = suite.hashToScalar(Uint8Array.of(1));
  const key = Uint8Array.fromHex(`302b020101041d${secret.toHex()}a00706052b81040020`);
  const { stdout } = openssl(["ec", "-inform", "DER", "-pubout", "-outform", "DER", "-conv_form", "compressed"], key);
  assert.deepEqual(stdout.slice(-29), suite.multiplyBase([secret])[0]);
});

Deno.test("bytes that are no point, and a sum of zero, are refused", () => {
  const [base] = suite.multiplyBase([suite.scalar(1)]);
  assert.equal(suite.combine([[suite.scalar(-1), base]], suite.scalar(1)), null);
  for (const bytes of [new Uint8Array(29), base.subarray(1), new Uint8Array(29).fill(255).fill(2, 0, 1)]) {
    assert.equal(suite.isPoint(bytes), false);
  }
});

Deno.test("a signature holds for its message alone, and in one encoding", () => {
  const secret = suite.scalar(7), [publicKey] = suite.multiplyBase([secret]), message = Uint8Array.of(1);
  const signature = sign(suite, { secret, publicKey }, message, (length) => new Uint8Array(length));
  const verifies = suite.verifier(publicKey), padded = Uint8Array.from([...signature].toSpliced(29, 0, 0));
  assert.ok(verifies(message, signature));
  assert.ok(!verifies(Uint8Array.of(2), signature));
  assert.ok(!verifies(message, padded));
});
