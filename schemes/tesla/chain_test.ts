import assert from "node:assert/strict";
import { createHmac, hash } from "node:crypto";
import * as fc from "fast-check";
import { hasOpenssl, openssl } from "../../dev/testing/openssl.ts";
import { concat } from "../bytes.ts";
import { chainFrom, mac, walk } from "./chain.ts";
import { isSafe } from "./schedule.ts";

Deno.test("the chain step and the MAC agree with OpenSSL", { ignore: !hasOpenssl }, () => {
  const key = Uint8Array.from({ length: 16 }, (_, i) => 17 * i), message = new Uint8Array(150).fill(9);
  const sha256 = (tag, key) => openssl(["dgst", "-sha256", "-binary"], Uint8Array.of(tag, ...key)).stdout;
  const first = sha256(0, key).slice(0, 16), anchor = sha256(0, first).slice(0, 16);
  assert.deepEqual(walk(key, 2), anchor);
  assert.deepEqual(chainFrom(key, 2), concat([anchor, first, key]));
  const hmac = ["dgst", "-sha256", "-binary", "-mac", "HMAC", "-macopt", `hexkey:${sha256(1, key).toHex()}`];
  assert.deepEqual(mac(key, [message]), openssl(hmac, message).stdout.slice(0, 16));
});

Deno.test("the MAC is HMAC for any parts", async () => {
  const parts = fc.array(fc.uint8Array({ maxLength: 200, size: "max" }), { maxLength: 3 });
  await fc.assert(
    fc.property(fc.uint8Array({ minLength: 16, maxLength: 16 }), parts, (key, parts) => {
      const hmac = createHmac("sha256", hash("sha256", Uint8Array.of(1, ...key), "buffer")).update(concat(parts));
      assert.equal(mac(key, parts).toHex(), hmac.digest("hex").slice(0, 32));
    }),
    { seed: 1 },
  );
});

Deno.test("a message is safe until the moment its key could be out", () => {
  const schedule = { intervalMs: 160, delay: 2, length: 8 };
  assert.ok(isSafe(schedule, 10, 1819, 100));
  assert.ok(!isSafe(schedule, 10, 1820, 100));
  assert.ok(!isSafe(schedule, 10, NaN, 100));
});
