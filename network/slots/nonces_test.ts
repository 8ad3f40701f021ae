import assert from "node:assert/strict";
import { systemRandom } from "../../plugins/random.ts";
import { SchemeRegistry } from "../../plugins/registry.ts";
import { batchRoot } from "./batch.ts";
import { drawNonces, rootOf } from "./nonces.ts";

Deno.test("threads draw distinct nonces that go with their commitments, and agree on the root", async () => {
  const scheme = await new SchemeRegistry().load("borg"), { secret } = await scheme.keygen.root(systemRandom);
  const range = { first: 7, count: 1100, roster: [1] };
  const { nonces, commitments } = await drawNonces(scheme, secret, range.count);
  assert.equal(new Set(nonces.map((pair) => pair.subarray(0, 32).toHex())).size, range.count);
  nonces.forEach((pair, i) => assert.deepEqual(pair.subarray(64, 128), commitments.subarray(64 * i, 64 * i + 64)));
  assert.deepEqual(await rootOf(range, [commitments]), batchRoot(range, [commitments]));
  const small = { ...range, count: 100 }, part = [commitments.subarray(0, 6400)];
  assert.deepEqual(await rootOf(small, part), batchRoot(small, part));
  await assert.rejects(drawNonces(scheme, new Uint8Array(3), range.count), /secret is damaged/);
});
