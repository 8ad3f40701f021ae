/** Times requests through several deployments by turns, so that a busy machine slows them all alike. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Stream } from "../../platform/stream.ts";
import { Consumer } from "./nrf.ts";

/** New: from before the TCP connection to the end of the answer. Warm: one more request on an open connection. */
export type Mode = "new" | "warm";

export interface Target {
  connect(mode: Mode): Promise<Stream>;
  /** How long it goes on working after a new connection, as to replace a spare. */
  settleMs?: number;
}

export interface Samples {
  latenciesMs: number[];
  /** Requests a second, in each slice. */
  rates: number[];
}

/** How many connections are busy at once while throughput is measured. */
export const CLIENTS = 8;
const SLICES = 5, TURNS_AT_LEAST = 5;

function shuffled<T>(items: readonly T[]): T[] {
  return items.map((item) => ({ item, rank: Math.random() })).sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

/** Makes requests one after another, and gives the time of each. */
export class Caller {
  private constructor(private readonly target: Target, private readonly open?: Consumer) {}

  static async create(target: Target, mode: Mode): Promise<Caller> {
    const open = mode === "warm" ? new Consumer(await target.connect(mode)) : undefined;
    await open?.discover();
    return new Caller(target, open);
  }

  async call(): Promise<number> {
    const beganMs = performance.now();
    await using fresh = this.open ? undefined : new Consumer(await this.target.connect("new"));
    await (this.open ?? fresh!).discover();
    return performance.now() - beganMs;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.open?.[Symbol.asyncDispose]();
  }
}

/** Keeps `CLIENTS` connections busy for as long as `more` says, and gives the requests a second. */
export async function load(target: Target, mode: Mode, more: (begun: number) => boolean): Promise<number> {
  await using stack = new AsyncDisposableStack();
  const callers = [];
  while (callers.length < CLIENTS) callers.push(stack.use(await Caller.create(target, mode)));
  const beganMs = performance.now();
  let begun = 0;
  const outcomes = await Promise.allSettled(callers.map(async (caller) => {
    while (more(begun)) begun++, await caller.call();
  }));
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  return 1000 * begun / (performance.now() - beganMs);
}

function lasting(ms: number): (begun: number) => boolean {
  let endMs: number | undefined;
  return (begun) => performance.now() < (endMs ??= performance.now() + ms) || begun < CLIENTS;
}

/**
 * Spends about `timeMs` on each target: half on throughput, of which the first slice only warms the compiler, and then
 * half on single requests, in turns whose order is drawn afresh.
 */
export async function measure(targets: readonly Target[], mode: Mode, timeMs: number): Promise<Samples[]> {
  const all = targets.map((target) => ({ target, latenciesMs: [] as number[], rates: [] as number[] }));
  const settle = ({ settleMs }: Target) => mode === "new" && settleMs ? sleep(settleMs) : undefined;
  for (let slice = 0; slice <= SLICES; slice++) {
    for (const { target, rates } of shuffled(all)) {
      const rate = await load(target, mode, lasting(timeMs / 2 / (SLICES + 1)));
      if (slice > 0) rates.push(rate);
      await settle(target);
    }
  }

  await using stack = new AsyncDisposableStack();
  const callers = [];
  for (const each of all) callers.push({ ...each, caller: stack.use(await Caller.create(each.target, mode)) });
  const endMs = performance.now() + targets.length * timeMs / 2;
  for (let turn = 0; turn < TURNS_AT_LEAST || performance.now() < endMs; turn++) {
    for (const { target, caller, latenciesMs } of shuffled(callers)) {
      latenciesMs.push(await caller.call());
      await settle(target);
    }
  }
  return all.map(({ latenciesMs, rates }) => ({ latenciesMs, rates }));
}
