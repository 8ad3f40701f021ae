/** What a service tells its operator: log events and Prometheus metrics. */
import { Counter, Gauge, Histogram, type HistogramConfiguration, Registry } from "prom-client";
import { Allowance } from "./allowance.ts";

export type Level = "info" | "warn" | "error";
export type Fields = Record<string, unknown>;
export type Logger = (level: Level, event: string, fields?: Fields) => void;

type Labels = Record<string, string>;
export type Sample = [name: string, labels: Labels, value: number];

const SECONDS_BUCKETS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 15, 20, 30, 50, 100, 200, 500].map((ms) => ms / 1000);

export class Telemetry {
  readonly #metrics = new Registry();
  readonly #gauges = new Set<Gauge>();
  readonly #troubles = new Map<string, string>();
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
    if (this.#refusals.spend()) this.log("warn", "refused", refusal);
  };

  /** Runs work that recurs, and logs only when it starts to fail, fails differently, or recovers. */
  async watching(task: string, work: () => unknown, fields: Fields = {}): Promise<boolean> {
    const name = JSON.stringify([task, fields]);
    try {
      await work();
      if (this.#troubles.delete(name)) this.log("info", `${task}-recovered`, fields);
      return true;
    } catch (error) {
      const reason = (error as Error).message;
      if (this.#troubles.get(name) !== reason) this.log("warn", `${task}-failed`, { ...fields, reason });
      this.#troubles.set(name, reason);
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
