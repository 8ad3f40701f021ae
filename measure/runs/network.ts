/** Usage: network.ts BINARY [MINUTES]. An authority and three stations on loopback, with their default settings but for the heavier quorum. */
import { setTimeout as sleep } from "node:timers/promises";
import { SIB1_PERIOD_MS } from "../../broadcast/freshness.ts";
import { broadcast } from "../../network/feed/client.ts";
import { readTrustAnchor } from "../../network/keys/trust.ts";
import { Lab, STATIONS } from "../../network/lab/processes.ts";
import { Verifier } from "../../phone/verifier.ts";
import { exampleSib1 } from "../../rrc/example.ts";
import { quantile } from "../statistics.ts";

const binary = Deno.realPathSync(Deno.args[0]), minutes = Number(Deno.args[1] ?? 10);

/** Each series of a metric, with its labels. */
async function metric(lab: Lab, node: string, name: string): Promise<[string, number][]> {
  const text = await (await fetch(lab.url(node, "/metrics"))).text();
  return [...text.matchAll(new RegExp(`^sibauth_${name}(\\S*) (\\S+)$`, "gm"))].map(([, labels, n]) => [labels, +n]);
}

/** The median of one small write and its fsync, where the stations keep their records. */
function syncMs(lab: Lab): number {
  using file = Deno.openSync(lab.path("probe"), { write: true, create: true });
  const times = Array.from({ length: 201 }, () => {
    const beganMs = performance.now();
    file.writeSync(new Uint8Array(4096));
    file.syncSync();
    return performance.now() - beganMs;
  });
  return quantile(times, 0.5);
}

async function run(cells: number, minutes: number): Promise<void> {
  const sib1s = Array.from({ length: cells }, (_, i) => exampleSib1({ nci: i + 1 }));
  await using lab = await Lab.create({ sib1s, audit: { name: "ringtail" }, launch: () => [binary] });
  await lab.startAll();
  await lab.stocked(4096);
  const anchors = [readTrustAnchor(lab.trust)], firstMs = Date.now() + 1000, memory: number[][] = [];
  let periods = 0, missed = 0;

  const onAir = sib1s.map(async (sib1, i) => {
    const phone = new Verifier({ anchors }), startMs = firstMs + Math.floor(i * SIB1_PERIOD_MS / cells);
    for await (const { bytes, startMs: arrivalMs } of broadcast(sib1, { sockets: lab.sockets, startMs })) {
      if (arrivalMs >= firstMs + minutes * 60_000) break;
      periods++;
      if (!bytes || (await phone.receive({ bytes, arrivalMs }))[0].verdict !== "valid") missed++;
    }
  });
  for (let minute = 1; minute <= minutes; minute++) {
    await sleep(firstMs + minute * 60_000 - Date.now());
    const sizes = await Promise.all(STATIONS.map((name) => metric(lab, name, "resident_memory_bytes")));
    memory.push(sizes.map(([[, bytes]]) => Math.round(bytes / 2 ** 20)));
  }
  await Promise.all(onAir);

  const buckets = await metric(lab, STATIONS[0], "signing_seconds_bucket"), total = buckets.at(-1)![1];
  const bound = (share: number) => 1000 * Number(/"(.*)"/.exec(buckets.find(([, n]) => n >= share * total)![0])![1]);
  const [[, seals] = ["", 0]] = await metric(lab, STATIONS[0], "checkpoints_total");
  console.log(`${cells} cells, ${minutes} min: ${missed} of ${periods} periods missed, ${seals} checkpoints`);
  console.log(`  a signature: median under ${bound(0.5)} ms, 99th percentile under ${bound(0.99)} ms, of ${total}`);
  console.log(`  one fsync: ${syncMs(lab).toFixed(2)} ms`);
  STATIONS.forEach((name, i) => console.log(`  ${name}, MB by the minute: ${memory.map((row) => row[i]).join(" ")}`));
}

await run(1, Math.min(minutes, 2));
await run(20, minutes);
