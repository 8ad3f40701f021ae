import assert from "node:assert/strict";
import { Clock, SETTLE_MS } from "./clock.ts";

Deno.test("a step forward is believed only once it has lasted, and a step back at once", () => {
  const { now } = performance;
  let elapsedMs = 0, skewMs = 0;
  performance.now = () => elapsedMs;
  try {
    const clock = new Clock(() => 1e12 + elapsedMs + skewMs);
    const after = (ms, skew) => (elapsedMs += ms, skewMs = skew, clock.settled() - 1e12 - elapsedMs);
    assert.deepEqual([after(1000, 3.6e6), after(SETTLE_MS - 2000, 3.6e6), after(500, 0)], [0, 0, 0]);
    assert.deepEqual([after(1000, 3.6e6), after(SETTLE_MS, 3.6e6)], [0, 3.6e6]);
    assert.deepEqual([after(1000, -5000), after(1000, 0), after(SETTLE_MS, 0)], [-5000, -5000, 0]);
  } finally {
    performance.now = now;
  }
});
