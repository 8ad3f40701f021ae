import assert from "node:assert/strict";
import { Telemetry } from "../../platform/telemetry.ts";
import { until } from "../../platform/waiting.ts";
import { DriftWatch } from "./drift.ts";
import { hasEpoch, holdEpoch } from "./epochs.ts";
import { Periods } from "./periods.ts";

Deno.test("after its clock jumps, a feeder says so and releases no more of the epoch that it held", async () => {
  let skewMs = 0;
  const now = () => Date.now() + skewMs, lines = [], held = [], stop = new AbortController();
  const series = { tag: 1, cells: [], message: { kind: "sib1" }, periodMs: 160, startMs: now(), untilMs: Infinity };
  function sign(order) {
    if (skewMs > 0) held.push(hasEpoch(order));
    holdEpoch(order, {}, 64, {});
    return Promise.resolve({ bytes: Uint8Array.of(1), windowMs: 200 });
  }
  const signer = { telemetry: new Telemetry(), now, sign };
  const running = new Periods(series, signer, (line) => lines.push(line), new DriftWatch()).run(stop.signal);
  await until("a period is signed", () => lines.length > 0);
  skewMs = 5000;
  await until("two more are", () => held.length > 1);
  stop.abort();
  await running;
  assert.deepEqual(held.slice(0, 2), [false, true]);
  assert.ok(lines.some((line) => /^STOPPED 1 clock .* jumped ahead/.test(line)));
});
