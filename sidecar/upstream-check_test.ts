import assert from "node:assert/strict";
import { LOOPBACK, SidecarLab } from "../dev/testing/sidecar-pair.ts";
import { StubbornClient, StubbornServer } from "../dev/testing/stubborn-http2.ts";
import { freePorts, until } from "../platform/waiting.ts";

const { test } = SidecarLab, http = LOOPBACK;
const unused = () => ({ ...LOOPBACK, port: freePorts(1)[0] });

async function becomes(sidecar, reason) {
  await until(`its health is ${reason ?? "good"}`, () => (reason ?? /^$/).test(sidecar.health().reasons.join()));
  assert.equal(sidecar.health().healthy, !reason);
}

test("health follows the function down and up with no traffic, and each change is logged once", async (lab) => {
  const upstream = unused(), inbound = lab.inbound({ upstream, http });
  await becomes(inbound, /upstream 127.0.0.1:\d+ is unreachable/);
  {
    using server = new StubbornServer();
    await server.listen(upstream.port);
    await becomes(inbound);
  }
  await becomes(inbound, /unreachable/);
  const changes = lab.events.filter((event) => /^upstream/.test(event)).map((event) => event.split(":")[0]);
  assert.deepEqual(changes, ["upstream-failed", "upstream-recovered", "upstream-failed"]);
});

test("without an HTTP side, a failed connection starts the probes", async (lab) => {
  const upstream = unused(), inbound = lab.inbound({ upstream });
  using _ = new StubbornClient(lab.outbound(inbound).addresses.proxy);
  await becomes(inbound, /unreachable/);
  using server = new StubbornServer();
  await server.listen(upstream.port);
  await becomes(inbound);
});

test("health follows a peer that stops, refuses its certificate, and comes back", async (lab) => {
  const listen = unused(), first = lab.inbound({ listen }), outbound = lab.outbound(first, { http });
  await lab.stop(first);
  await becomes(outbound, /cannot reach/);
  const strict = lab.inbound({ listen, allow: ["smf"] });
  await becomes(outbound, /alert/);
  await lab.stop(strict);
  lab.inbound({ listen });
  await becomes(outbound);
  assert.deepEqual(lab.server.sockets, []);
});

test("with routes, it is healthy while any peer is there", async (lab) => {
  const inbound = lab.inbound(), dead = unused();
  const routes = [inbound.addresses.proxy, dead].map((address, i) => ({ authority: `nf${i}`, name: "nrf", address }));
  const outbound = lab.routed(inbound, { routes, http });
  await until("one is missed", () => outbound.health().unreachable.length > 0);
  assert.deepEqual([outbound.health().healthy, outbound.health().unreachable], [true, [`127.0.0.1:${dead.port},nrf`]]);
  await lab.stop(inbound);
  await becomes(outbound, /unreachable.*unreachable/);
});

test("health names an expired certificate or issuer until it is renewed, and a drain", async (lab) => {
  const inbound = lab.inbound({ pki: lab.issue("own", { expired: true }) });
  await becomes(inbound, /has expired/);
  lab.issue("own");
  await becomes(inbound);
  lab.issue("own", { issuer: lab.issue("middle", { names: [], expired: true }) });
  await becomes(inbound, /has expired/);
  lab.stop(inbound);
  await becomes(inbound, /draining/);
});
