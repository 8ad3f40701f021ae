/** What a service tells its operator: log events and Prometheus metrics. */
import { Allowance } from "./allowance.ts";

export type Level = "info" | "warn" | "error";
export type Fields = Record<string, unknown>;
export type Logger = (level: Level, event: string, fields?: Fields) => void;

type Labels = Record<string, string>;
export type Sample = [name: string, labels: Labels, value: number];

const SECONDS_BUCKETS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 15, 20, 30, 50, 100, 200, 500].map((ms) => ms / 1000);

function series(name: string, labels: Labels): string {
  const pairs = Object.entries(labels).map(([key, value]) =>
    `${key}="${value.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n")}"`
  );
  return pairs.length > 0 ? `sibauth_${name}{${pairs.join(",")}}` : `sibauth_${name}`;
}

export class Telemetry {
  /** By metric, then by series. */
  readonly #counters = new Map<string, Map<string, number>>();
  readonly #timings = new Map<string, { buckets: number[]; sum: number; count: number }>();
  readonly #troubles = new Map<string, string>();
  readonly #refusals = new Allowance(5, 50);

  constructor(readonly log: Logger = () => {}) {}

  count(name: string, labels: Labels = {}): void {
    const all = this.#counters.get(name) ?? new Map<string, number>(), key = series(name, labels);
    this.#counters.set(name, all.set(key, (all.get(key) ?? 0) + 1));
  }

  time(name: string, seconds: number): void {
    const timing = this.#timings.get(name) ?? { buckets: SECONDS_BUCKETS.map(() => 0), sum: 0, count: 0 };
    this.#timings.set(name, timing);
    SECONDS_BUCKETS.forEach((bound, i) => timing.buckets[i] += Number(seconds <= bound));
    timing.sum += seconds;
    timing.count++;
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

  /** The text format of Prometheus. */
  exposition(gauges: readonly Sample[]): string {
    const lines = [];
    for (const [name, samples] of Map.groupBy(gauges, ([name]) => name)) {
      lines.push(`# TYPE sibauth_${name} gauge`, ...samples.map(([, labels, n]) => `${series(name, labels)} ${n}`));
    }
    for (const [name, all] of this.#counters) {
      lines.push(`# TYPE sibauth_${name} counter`, ...[...all].map((pair) => pair.join(" ")));
    }
    for (const [name, { buckets, sum, count }] of this.#timings) {
      lines.push(
        `# TYPE sibauth_${name} histogram`,
        ...[...buckets, count].map((n, i) =>
          `${series(`${name}_bucket`, { le: `${SECONDS_BUCKETS[i] ?? "+Inf"}` })} ${n}`
        ),
        `sibauth_${name}_sum ${sum}`,
        `sibauth_${name}_count ${count}`,
      );
    }
    return lines.join("\n") + "\n";
  }
}
