/**
 * Usage: sidecar.ts BINARY [NGINX]. Runs `sidecar bench`, then watches a post-quantum pair's memory under load,
 * and its requests beside peers that stall and die.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { parseAddress } from "../../platform/address.ts";
import { closeQuietly } from "../../platform/stream.ts";
import { connectTo } from "../../sidecar/sidecar.ts";
import { Caller, load } from "../sidecar/measure.ts";
import { metric, POST_QUANTUM, Rig } from "../sidecar/rig.ts";
import { quantile } from "../statistics.ts";

const binary = Deno.realPathSync(Deno.args[0]), nginx = Deno.args[1];
const ROUNDS = 6, REQUESTS = 100_000, CONNECTIONS = 10_000, SILENT_PEERS = 200;

async function memory(): Promise<void> {
  await using rig = new Rig([binary]);
  const pair = await rig.pair(POST_QUANTUM), sides = ["inbound", "outbound"] as const;
  const read = (name: string) => Promise.all(sides.map((side) => metric(pair[side], name)));
  const sizes = [await read("resident_memory_bytes")];
  for (let round = 0; round < ROUNDS; round++) {
    await load(pair, "warm", (begun) => begun < REQUESTS);
    await load(pair, "new", (begun) => begun < CONNECTIONS);
    sizes.push(await read("resident_memory_bytes"));
  }
  const [handshakes, open, refused] = await Promise.all(
    ["handshakes_total", "connections", "refusals_total"].map(read),
  );
  console.log(`\nMB at the start, and after each round of ${REQUESTS} warm requests and ${CONNECTIONS} connections:`);
  sides.forEach((side, i) => {
    const megabytes = sizes.map((row) => Math.round(row[i] / 2 ** 20)).join(" ");
    console.log(`  ${side}: ${megabytes} (${handshakes[i]} handshakes, ${open[i]} left open, ${refused[i]} refused)`);
  });
}

/** A request that fails throws. Each state is timed by turns with a pair that has no bad peer. */
async function badPeers(): Promise<void> {
  await using rig = new Rig([binary]);
  const [pair, control] = [await rig.pair(POST_QUANTUM), await rig.pair(POST_QUANTUM)];
  await using first = await Caller.create(pair, "warm"), second = await Caller.create(control, "warm");
  async function ratios(state: string): Promise<void> {
    const fresh = [await Caller.create(pair, "new"), await Caller.create(control, "new")], found = [];
    for (const [callers, turns] of [[[first, second], 5000], [fresh, 200]] as const) {
      const times: number[][] = [[], []];
      for (let turn = 0; turn < turns; turn++) for (const i of [0, 1]) times[i].push(await callers[i].call());
      found.push((quantile(times[0], 0.5) / quantile(times[1], 0.5)).toFixed(2));
    }
    const open = await metric(pair.inbound, "connections");
    console.log(`  ${state}: ${found[0]} warm, ${found[1]} new; ${open} connections open`);
  }

  const { proxy } = pair.inbound.addresses;
  const peer = await rig.sidecar("outbound", POST_QUANTUM, proxy, "--name", "localhost", "--warm", "0");
  const through = { connect: () => connectTo(parseAddress(peer.addresses.proxy)) };
  const busy = Promise.allSettled((["warm", "new"] as const).map((mode) => load(through, mode, () => true)));
  // The other pair gets as much work, so that the JIT compiler has optimised both equally.
  const endMs = performance.now() + 2000;
  await Promise.all((["warm", "new"] as const).map((mode) => load(control, mode, () => performance.now() < endMs)));
  peer.process.kill("SIGSTOP");
  const silent = [];
  while (silent.length < SILENT_PEERS) silent.push(await connectTo(parseAddress(proxy)));
  await sleep(100);

  console.log("\nMedian latency beside bad peers, as a ratio to a pair that has none:");
  await ratios(`one stopped in mid-request, and ${SILENT_PEERS} that never say hello`);
  peer.process.kill("SIGKILL");
  silent.forEach(closeQuietly);
  await busy;
  await ratios("once they are killed");
}

const args = ["sidecar", "bench", ...nginx ? ["--nginx", nginx] : []];
if (!(await new Deno.Command(binary, { args }).spawn().status).success) Deno.exit(1);
await memory();
await badPeers();
