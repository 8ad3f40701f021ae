import assert from "node:assert/strict";
import * as fc from "fast-check";
import { blockBytes, grantsFor, largestMessage } from "./grants.ts";

const at = (mcs, bytes, budget) =>
  grantsFor(bytes, { symbols: 12, mcs: 9, ...budget }).find((grant) => grant.mcs === mcs);

Deno.test("the budget gives the grants and limits that srsenb and srsUE showed", () => {
  assert.deepEqual(at(5, 77, { prbs: 15 }), { mcs: 5, prbs: 8, tbsBytes: 80 });
  assert.equal(at(5, 223, { prbs: 15 }), undefined);
  assert.deepEqual(at(8, 223, { prbs: 15 }), { mcs: 8, prbs: 14, tbsBytes: 225 });
  assert.deepEqual(at(5, 223, { prbs: 48 }), { mcs: 5, prbs: 22, tbsBytes: 225 });
  assert.equal(at(9, 350, { prbs: 15 }), undefined);
  assert.deepEqual(at(5, 350, { prbs: 48 }), { mcs: 5, prbs: 36, tbsBytes: 357 });
  assert.equal(largestMessage({ prbs: 15, symbols: 12, mcs: 9 }), 269);
  assert.equal(largestMessage({ prbs: 24, symbols: 12, mcs: 5 }), 241);
  assert.equal(largestMessage({ prbs: 24, symbols: 7, mcs: 5 }), 133);
  assert.equal(largestMessage({ prbs: 275, symbols: 12, mcs: 9 }), 372);
});

Deno.test("a message has a grant exactly up to the limit, and each grant is the narrowest at its MCS", () => {
  const range = (min, max) => fc.integer({ min, max });
  const budgets = fc.record({ prbs: range(1, 100), symbols: range(2, 14), mcs: range(0, 9) });
  fc.assert(
    fc.property(budgets, range(1, 400), (budget, bytes) => {
      const grants = grantsFor(bytes, budget);
      assert.equal(grants.length > 0, bytes <= largestMessage(budget));
      for (const { mcs, prbs, tbsBytes } of grants) {
        assert.ok(tbsBytes >= bytes && tbsBytes <= 372 && prbs <= budget.prbs && mcs <= budget.mcs);
        assert.ok(prbs === 1 || blockBytes({ ...budget, mcs, prbs: prbs - 1 }) < bytes);
      }
    }),
    { seed: 1 },
  );
});
