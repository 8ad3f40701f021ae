/** What a service tells its operator: log events and Prometheus metrics. */
import { Counter, Gauge, Histogram, type HistogramConfiguration, Registry } from "prom-client";
import { Allowance } from "./allowance.ts";

export type Level = "info" | "warn" | "error";
export type Fields = Record<string, unknown>;
export type Logger = (level: Level, event: string, fields?: Fields) => void;

type Labels = Record<string, string>;
export type Sample = [name: string, labels: Labels, value: number];

const SECONDS_BUCKETS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 15, 20, 30, 50, 100, 200, 500].map((ms) => ms / 1000);

/** A line that recurs is logged again after this time. */
const REPEAT_MS = 600_000, MAX_REMEMBERED = 4096;

/** Two lines that differ only in their reasons' numbers say the same. */
function gist({ reason, ...rest }: Fields): string {
  return JSON.stringify([rest, String(reason).replace(/\d[\d.]*(?: ?[a-z]{1,3}\b)?/g, "")]);
}

export class Telemetry {
  readonly #metrics = new Registry();
  readonly #gauges = new Set<Gauge>();
  readonly #troubles = new Map<string, string>();
  readonly #loggedAtMs = new Map<string, number>();
  readonly #refusals = new Allowance(5, 50);

  constructor(readonly log: Logger = () => {}) {}

  count(name: string, labels: Labels = {}): void {
    this.#metric(Counter, name, labels).inc(labels);
  }

  time(name: string, seconds: number): void {
    this.#metric(Histogram, name, {}).observe(seconds);
  }

  /** Every one is counted, but a stranger cannot fill the log. */
  readonly refused = (refusal: Fields): void => {
    this.count("refusals_total");
    if (this.#isNews(gist(refusal)) && this.#refusals.spend()) this.log("warn", "refused", refusal);
  };

  /** Logs a line unless it has been logged of late. Returns a function that makes it news again. */
  logOnce(level: Level, event: string, fields: Fields): () => void {
    const name = event + gist(fields);
    if (this.#isNews(name)) this.log(level, event, fields);
    return () => this.#loggedAtMs.delete(name);
  }

  /** Runs work that recurs, and logs only when it starts to fail, fails differently, or recovers. */
  async watching(task: string, work: () => unknown, fields: Fields = {}): Promise<boolean> {
    const name = JSON.stringify([task, fields]);
    try {
      await work();
      if (this.#troubles.delete(name)) this.log("info", `${task}-recovered`, fields);
      return true;
    } catch (error) {
      const reason = (error as Error).message;
      if (this.#troubles.get(name) !== gist({ reason })) this.log("warn", `${task}-failed`, { ...fields, reason });
      this.#troubles.set(name, gist({ reason }));
      return false;
    }
  }

  /** The text format of Prometheus. A gauge has only the series that are given now. */
  exposition(gauges: readonly Sample[]): Promise<string> {
    for (const metric of this.#gauges) metric.reset();
    for (const [name, labels, value] of gauges) {
      const gauge = this.#metric(Gauge, name, labels);
      this.#gauges.add(gauge);
      gauge.set(labels, value);
    }
    return this.#metrics.metrics();
  }

  #isNews(name: string): boolean {
    const nowMs = performance.now();
    if (nowMs < (this.#loggedAtMs.get(name) ?? -Infinity) + REPEAT_MS) return false;
    if (this.#loggedAtMs.size >= MAX_REMEMBERED) this.#loggedAtMs.clear();
    this.#loggedAtMs.set(name, nowMs);
    return true;
  }

  /** A metric is made at its first use, with the labels of that use. */
  #metric<M>(
    Kind: new (settings: HistogramConfiguration<string> & { collect?: never }) => M,
    name: string,
    labels: Labels,
  ): M {
    const settings = { name: `sibauth_${name}`, help: name.replaceAll("_", " "), labelNames: Object.keys(labels) };
    return this.#metrics.getSingleMetric(settings.name) as M ??
      new Kind({ ...settings, buckets: SECONDS_BUCKETS, registers: [this.#metrics] });
  }
}
