/** Usage: bench-faults.ts BINARY. Real services under a clock jump, slow disks and overload. */
import { setTimeout as sleep } from "node:timers/promises";
import { SIB1_PERIOD_MS } from "../../broadcast/freshness.ts";
import { broadcast } from "../../network/feed/client.ts";
import { Lab, STATIONS } from "../../network/lab/processes.ts";
import { exampleSib1 } from "../../rrc/example.ts";
import { Faults } from "../testing/faults.ts";

const binary = Deno.realPathSync(Deno.args[0]), NODES = ["authority", ...STATIONS];
const WARM_MS = 4000, MEASURED_MS = 12_000;
using faults = new Faults();

async function create(cells: number): Promise<{ lab: Lab; sib1s: Uint8Array[] }> {
  const sib1s = Array.from({ length: cells }, (_, i) => exampleSib1({ nci: i + 1 }));
  const lab = await Lab.create({
    sib1s,
    audit: { name: "ml-dsa" },
    launch: (node) => [...faults.prefix(node), binary],
  });
  return { lab, sib1s };
}

async function start(lab: Lab, ...flags: string[]): Promise<void> {
  await lab.startAll("--stock", "128", ...flags);
  await lab.stocked(128);
}

/** Signed periods a second, and the share of periods that were lost. */
async function load(lab: Lab, sib1s: Uint8Array[]): Promise<{ rate: number; lost: number }> {
  const firstMs = Date.now() + 1000, fromMs = firstMs + WARM_MS;
  let signed = 0, periods = 0;
  await Promise.all(sib1s.map(async (sib1, i) => {
    const startMs = firstMs + Math.floor(i * SIB1_PERIOD_MS / sib1s.length);
    for await (const period of broadcast(sib1, { sockets: lab.sockets, startMs })) {
      if (period.startMs >= fromMs + MEASURED_MS) break;
      if (period.startMs >= fromMs) periods++, signed += Number(period.bytes !== undefined);
    }
  }));
  return { rate: signed / MEASURED_MS * 1000, lost: 1 - signed / periods };
}

async function clockJump(): Promise<void> {
  const { lab, sib1s } = await create(1);
  await using _ = lab;
  await start(lab, "--seal-every", "2s");
  faults.set(NODES, { skewSeconds: 3600 });
  let backMs = Infinity;
  sleep(6000).then(() => (faults.set(NODES), backMs = Date.now()));
  for await (const { bytes, startMs } of broadcast(sib1s[0], { sockets: lab.sockets, startMs: Date.now() })) {
    if (bytes && startMs > backMs) {
      return console.log(`clocks an hour ahead for 6 s: signed ${startMs - backMs} ms after`);
    }
    if (startMs > backMs + 60_000) return console.log("clocks an hour ahead for 6 s: still unsigned a minute after");
  }
}

async function slowDisks(): Promise<void> {
  const { lab, sib1s } = await create(12);
  await using _ = lab;
  await start(lab);
  faults.set(NODES, { fsyncMs: 10 });
  console.log(`12 cells at 10 ms an fsync: ${(100 * (await load(lab, sib1s)).lost).toFixed(2)}% of periods lost`);
  faults.set(NODES);
}

/** Raises the load until it is twice the best rate so far. */
async function overload(): Promise<void> {
  const { lab, sib1s } = await create(112);
  await using _ = lab;
  await start(lab);
  for (let cells = 16, best = 0; cells <= sib1s.length; cells += 16) {
    const { rate } = await load(lab, sib1s.slice(0, cells)), asked = cells * 1000 / SIB1_PERIOD_MS;
    best = Math.max(best, rate);
    console.log(
      `${cells} cells ask ${asked} a second and get ${rate.toFixed(0)}: ${(rate / best).toFixed(2)} of the best`,
    );
    if (asked >= 2 * best) return;
  }
}

await clockJump();
await slowDisks();
await overload();
