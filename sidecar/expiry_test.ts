import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { LOOPBACK, SidecarLab } from "../dev/testing/sidecar-pair.ts";
import { until } from "../platform/waiting.ts";
import { connectTo } from "./sidecar.ts";
import { TlsConnection } from "./tls/connection.ts";
import { TlsContext } from "./tls/context.ts";

const { test } = SidecarLab;
const soon = () => Math.ceil(Date.now() / 1000) * 1000 + 4000;
const reach = (timeMs) => sleep(timeMs - Date.now() + 20);

for (const whose of ["its own", "the peer's", "the peer's issuer's"]) {
  test(`no request takes a pooled link after ${whose} certificate has expired`, async (lab) => {
    const http1 = createServer((_, response) => response.end("served"));
    await once(http1.listen(0, LOOPBACK.hostname), "listening");
    using _ = { [Symbol.dispose]: () => http1.close() };
    const expiresMs = soon(), issuer = lab.issue("middle", { names: [], expiresMs });
    const pki = lab.issue("short", whose.includes("issuer") ? { issuer } : { expiresMs });
    const [own, peers] = whose === "its own" ? [{ pki }, {}] : [{}, { pki }];
    const two = lab.routed(lab.inbound(peers), own), client = await lab.client(two);
    const one = lab.routed(lab.inbound({ ...peers, upstream: { ...LOOPBACK, port: http1.address().port } }), own);
    const get = async () => {
      const connection = await Deno.connect(one.addresses.proxy);
      await connection.write(new TextEncoder().encode("GET / HTTP/1.0\r\nHost: nrf\r\n\r\n"));
      return await new Response(connection.readable).text();
    };
    assert.match(await get(), /served$/);
    await reach(expiresMs);
    let served = 0;
    lab.server.onRequest = (answer) => (served++, answer());
    const id = client.ask();
    assert.match(await get(), /^HTTP\/1.1 504.*Server: SCP-nrf\r.*expired/s);
    await until("it is answered", () => client.hasAnswer(id));
    assert.equal(served, 0);
    await until("the link is closed", () => lab.server.open.size === 0);
  });
}

test("a relayed connection drains when its certificate expires, and the renewed one takes over", async (lab) => {
  const inbound = lab.inbound({ pki: lab.issue("short", { expiresMs: soon() }) }), outbound = lab.outbound(inbound);
  const [idle, waiting] = [await lab.client(outbound), await lab.client(outbound)];
  const held = await new Promise((hold) => (lab.server.onRequest = hold, waiting.ask()));
  lab.server.onRequest = (answer) => answer();
  lab.issue("short");
  await until("the idle one is closed", () => idle.hasEnded);
  held();
  await until("the other is answered first", () => waiting.hasAnswer(3) && waiting.hasEnded);
  assert.ok((await lab.client(outbound)).hasAnswer(1));
});

test("a peer that will not leave is cut off once its certificate has expired", async (lab) => {
  const inbound = lab.inbound({ drainMs: 100 }), expiresMs = soon();
  const context = new TlsContext({ pki: lab.issue("short", { expiresMs }) });
  const tls = await TlsConnection.connect(context, await connectTo(inbound.addresses.proxy), "nrf");
  await tls.write(new TextEncoder().encode("GET / HTTP/1.1\r\n\r\n"));
  await until("it is cut", () => lab.events.includes("refused: a connection outlasted its certificate"));
  assert.ok(Date.now() >= expiresMs);
  assert.equal(tls.expiresMs, expiresMs);
  for (const each of [tls, context]) each.close();
});
