import assert from "node:assert/strict";
import * as fc from "fast-check";
import { heldBy, holds, nextFrom, sizeOf, withoutRun } from "./runs.ts";
import { MAX_STOCK, MemoryVault } from "./vault.ts";

const run = fc.tuple(fc.nat(30), fc.nat(30)), all = Array.from({ length: 31 }, (_, slot) => slot);
const members = (slots) => all.filter((slot) => holds(slots, slot));

Deno.test("runs of slots behave as sets, whatever overlapping or backward runs a peer claims", () =>
  fc.assert(
    fc.property(
      fc.array(fc.array(run), { maxLength: 4 }),
      fc.integer({ min: 1, max: 4 }),
      run,
      (claims, count, cut) => {
        const held = heldBy(claims.map((claim) => heldBy([claim], 1)), count);
        const expected = all.filter((slot) => claims.filter((claim) => holds(claim, slot)).length >= count);
        assert.deepEqual(members(held), expected);
        assert.equal(sizeOf(held), expected.length);
        assert.equal(nextFrom(held, cut[0]), expected.find((slot) => slot >= cut[0]) ?? expected[0]);
        const [from, to] = cut.toSorted((a, b) => a - b);
        assert.deepEqual(members(withoutRun(held, [from, to])), expected.filter((slot) => slot < from || slot >= to));
      },
    ),
    { seed: 6 },
  ));

Deno.test("the vault gives a nonce once, and one filler cannot push out another's", () => {
  const vault = new MemoryVault(), batch = (count) => Array.from({ length: count }, (_, i) => Uint8Array.of(i + 1));
  vault.add(0, batch(4), 1);
  assert.deepEqual([vault.take(2), vault.take(2), vault.take(4)], [Uint8Array.of(3), undefined, undefined]);
  for (let i = 1; i <= 40; i++) vault.add(i * 4096, batch(4096), 2);
  assert.equal(sizeOf(vault.unspent), 3 + 2 * MAX_STOCK);
  assert.deepEqual([vault.take(0), vault.take(4096)], [Uint8Array.of(1), undefined]);
});
