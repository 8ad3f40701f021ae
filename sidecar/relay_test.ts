import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { setTimeout as sleep } from "node:timers/promises";
import { SidecarLab } from "../dev/testing/sidecar-pair.ts";
import { DATA, GOAWAY } from "../dev/testing/stubborn-http2.ts";
import { until } from "../platform/waiting.ts";

const { test } = SidecarLab;
const goaways = ({ frames }) =>
  frames.filter(({ type }) => type === GOAWAY).map(({ payload }) => payload.readUInt32BE());

for (const side of ["inbound", "outbound", "routed"]) {
  test(`the ${side} side stops without waiting for clients that ping, stay silent or ignore GOAWAY`, async (lab) => {
    const inbound = lab.inbound(), outbound = side === "routed" ? lab.routed(inbound) : lab.outbound(inbound);
    const stopping = side === "inbound" ? inbound : outbound;
    const [idle, busy, slow] = [await lab.client(outbound), await lab.client(outbound), await lab.client(outbound)];
    await lab.silent(stopping);
    const held = await new Promise((hold) => (lab.server.onRequest = hold, slow.ask()));
    lab.server.onRequest = (answer) => answer();
    const asked = [], stopped = lab.stop(stopping);
    for (; !busy.hasEnded; await sleep(150)) asked.push(busy.ask());
    await until("the idle client is let go", () => idle.hasEnded);
    assert.deepEqual(goaways(idle), [2 ** 31 - 1, 1]);
    for (const id of asked) assert.equal(busy.hasAnswer(id), id <= goaways(busy).at(-1));
    assert.equal(slow.hasEnded, false);
    held();
    await stopped;
    assert.ok(slow.hasAnswer(3));
    assert.ok(!lab.events.includes("cut"));
    await until("nothing stays open", () => inbound.health().connections + outbound.health().connections === 0);
  });
}

test("a client that reads slowly and pings gets the end of its answer across a stop", async (lab) => {
  const outbound = lab.outbound(lab.inbound(), { drainMs: 30_000 }), client = await lab.client(outbound);
  client.socket.pause();
  await new Promise((sent) => (lab.server.onRequest = (answer) => sent(answer(Buffer.alloc(2e6))), client.ask()));
  lab.stop(outbound);
  await sleep(2500);
  client.socket.resume();
  await until("it has all come", () => client.hasEnded);
  assert.equal(client.frames.reduce((sum, { type, payload }) => sum + (type === DATA ? payload.length : 0), 0), 2e6);
});

test("pings keep a connection only while it has a stream", async (lab) => {
  const outbound = lab.outbound(lab.inbound(), { idleMs: 1500 });
  const [idle, waiting] = [await lab.client(outbound), await lab.client(outbound)];
  const held = await new Promise((hold) => (lab.server.onRequest = hold, waiting.ask()));
  await until("the idle one is closed", () => idle.hasEnded && outbound.health().connections === 1);
  assert.equal(goaways(idle).at(-1), 1);
  held();
  await until("the other is answered", () => waiting.hasAnswer(3));
});

test("reloads leave no connection behind, though the function ignores GOAWAY", async (lab) => {
  const inbound = lab.inbound(), outbound = lab.routed(inbound), client = await lab.client(outbound);
  for (let i = 0; i < 10; i++) {
    outbound.reload(true);
    const id = client.ask();
    await until("it is answered", () => client.hasAnswer(id));
  }
  assert.equal(lab.server.sockets.length, 11);
  await until("one and a spare are left", () => lab.server.open.size === 1 && inbound.health().connections === 2);
});

test("a connection that the function has closed is given up, though its client stays", async (lab) => {
  const inbound = lab.inbound(), outbound = lab.outbound(inbound), client = await lab.client(outbound);
  client.stopPinging();
  await sleep(200);
  lab.server.sockets[0].end();
  await until("nothing stays open", () => inbound.health().connections + outbound.health().connections === 0);
  assert.ok(client.hasEnded);
});
