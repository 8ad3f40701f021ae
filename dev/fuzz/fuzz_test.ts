import assert from "node:assert/strict";
import { fuzz } from "./target.ts";
import { TARGETS } from "./targets.ts";

const TRIES = { uper: 3000, text: 3000, captures: 3000, http: 3000, pkcs8: 1000, extensions: 100, keys: 100 };

for (const [name, target] of Object.entries(TARGETS)) {
  Deno.test(`fuzzing ${name} finds no fault`, async () => {
    const { faults } = await fuzz(target, 1, (tries) => tries < (TRIES[name] ?? 200));
    assert.deepEqual([...faults.values()].map(({ seed, error }) => `seed ${seed}: ${error.stack}`), []);
  });
}

Deno.test("an error that is no refusal counts as a fault, and its seed repeats it", async () => {
  const target = () => (uniform) => uniform() < 0.1 && null.crash;
  const [{ seed }] = (await fuzz(target, 1, (tries) => tries < 100)).faults.values();
  assert.equal((await fuzz(target, seed, (tries) => tries < 1)).faults.size, 1);
});
