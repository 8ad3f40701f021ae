import assert from "node:assert/strict";
import { hasOpenssl35 } from "../../../dev/testing/openssl.ts";
import { Shell } from "../../../dev/testing/shell.ts";
import { BASELINE, summarize } from "../../report/sidecar.ts";

const ignore = !hasOpenssl35;

Deno.test("the figures and verdicts follow from the samples", () => {
  const row = (deployment, connections, latenciesMs) => (
    { deployment, connections, latenciesMs, rates: [30, 10, 20], judged: deployment !== BASELINE }
  );
  const results = summarize([
    row(BASELINE, "warm", [9, 2, 4, 4, 4, 5, 5, 7]),
    row("near", "warm", [4.3]),
    row("far", "warm", [4.5]),
    row(BASELINE, "new", [1]),
    row("near", "new", [6]),
    row("far", "new", [6.1]),
  ]);
  const [{ medianMs, iqrMs, coefficientOfVariation, requestsPerSecond }] = results;
  assert.deepEqual([medianMs, iqrMs, coefficientOfVariation, requestsPerSecond], [4, 1, 0.4, 20]);
  assert.deepEqual(results.map(({ met }) => met), [null, true, false, null, true, false]);
});

Deno.test("it measures each deployment and CA level, plots them, and leaves nothing behind", { ignore }, async () => {
  using shell = new Shell();
  const { json } = await shell.ok("mkdir t; TMPDIR=$PWD/t sibauth sidecar bench --time 20ms --json --html page.html");
  const fresh = json.filter(({ connections }) => connections === "new");
  assert.deepEqual(fresh.map(({ deployment, caAlgorithm }) => `${deployment}, ${caAlgorithm}`), [
    "native TLS, P-256",
    "classical sidecar, P-256",
    "post-quantum sidecar, ML-DSA-44",
    "post-quantum sidecar, ML-DSA-65",
    "post-quantum sidecar, ML-DSA-87",
    "post-quantum sidecar with spares, ML-DSA-65",
  ]);
  assert.equal(json.length, 2 * fresh.length);
  for (const row of json) assert.ok(row.q1Ms > 0 && row.q1Ms <= row.medianMs && row.requestsPerSecond > 0);
  for (const row of fresh) assert.ok(row.handshakes > row.samples);
  assert.equal(shell.read("page.html").match(/<svg/g).length, 4);
  assert.doesNotMatch((await shell.ok("find t")).out, /key\.pem/);
});

Deno.test("it says what it lacks before it starts", { ignore }, async () => {
  using shell = new Shell();
  await shell.exits(2, "sibauth sidecar bench --nginx ./none", /not an nginx/);
  await shell.exits(2, "SIBAUTH_LIBSSL=$PWD/none sibauth sidecar bench", /needs OpenSSL 3\.5/);
});
