import assert from "node:assert/strict";
import { SidecarLab } from "../dev/testing/sidecar-pair.ts";
import { until } from "../platform/waiting.ts";

const { test } = SidecarLab;

for (const side of ["inbound", "outbound"]) {
  test(`a silent crowd at the ${side} side gives way to callers, and displaces none`, async (lab) => {
    const limit = (name) => name === side ? { maxConnections: 50 } : {};
    const inbound = lab.inbound(limit("inbound")), outbound = lab.outbound(inbound, limit("outbound"));
    const crowded = side === "inbound" ? inbound : outbound, early = await lab.client(outbound);
    for (let i = 0; i < 200; i++) await lab.silent(crowded);
    await lab.client(outbound);
    assert.equal(crowded.health().connections, 50);
    const id = early.ask();
    await until("the early caller is still served", () => early.hasAnswer(id));
  });
}

test("a client that never sends is closed, with or without a handshake", async (lab) => {
  const inbound = lab.inbound({ firstByteMs: 300 });
  lab.outbound(inbound, { warm: 1 });
  await until("the spare is closed", () => lab.events.includes("refused: it sent nothing for 0.3 s"));
  const silent = await lab.silent(lab.outbound(lab.inbound(), { firstByteMs: 300 }));
  assert.equal(await silent.read(new Uint8Array(1)), null);
});

test("at the cap, a connection that never finishes a request gives way, and one with a request does not", async (lab) => {
  const outbound = lab.outbound(lab.inbound(), { maxConnections: 2 }), waiting = await lab.client(outbound);
  const held = await new Promise((hold) => (lab.server.onRequest = hold, waiting.ask()));
  const slow = await lab.silent(outbound);
  await until("the slow one is closed", async () => {
    await slow.write(Uint8Array.of(71)).catch(() => {});
    (await lab.silent(outbound)).close();
    return lab.events.some((event) => /make room/.test(event));
  });
  held();
  await until("the other is answered", () => waiting.hasAnswer(3));
});
