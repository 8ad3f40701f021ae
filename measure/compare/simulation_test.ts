import assert from "node:assert/strict";
import { fragment, fragmentCount } from "../../broadcast/fragments.ts";
import { cellNames, parseSib1 } from "../../broadcast/trust.ts";
import { ephemeralNetwork } from "../../plugins/ephemeral.ts";
import { SchemeRegistry } from "../../plugins/registry.ts";
import { signExtension } from "../../plugins/signer.ts";
import { exampleSib1 } from "../../rrc/example.ts";
import { withExtension } from "../../rrc/message.ts";
import { repeatedAir, simulate } from "./simulation.ts";

Deno.test("with the BORG paper's parameters, ML-DSA takes 13 packets and 240 to 1920 ms", async () => {
  const count = fragmentCount(2420 + 1312, 290);
  assert.equal(count, 13);
  // The wait depends on the number of packets alone, so any real signature in 13 pieces will do.
  const scheme = await new SchemeRegistry().load("schnorr-hibs"),
    message = parseSib1(exampleSib1()),
    timeMs = Date.UTC(2030, 0);
  const { anchor, cell } = await ephemeralNetwork(scheme, cellNames(message), { nowMs: timeMs });
  const { extension } = await signExtension(cell, {
    message,
    kind: "sib1",
    companion: false,
    timeMs,
    airtimeMs: 0,
    windowMs: 60_000,
  });
  const run = fragment(extension, { count, dataBytes: Math.ceil(extension.length / count) })
    .map((content) => ({ kind: "sib1", timeMs, bytes: withExtension(message, content) }));
  const airAt = await repeatedAir(anchor, scheme, run), lossless = { loss: 0, seed: 1, phones: 100 };
  assert.deepEqual(await simulate(airAt(20), lossless), { bestMs: 240, meanMs: 240, p99Ms: 240 });
  assert.deepEqual(await simulate(airAt(160), lossless), { bestMs: 1920, meanMs: 1920, p99Ms: 1920 });
  const short = await repeatedAir(anchor, scheme, run.slice(1));
  assert.equal((await simulate(short(160), { ...lossless, phones: 1 })).bestMs, null);
});
