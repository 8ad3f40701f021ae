/** Finds out whether an upstream is there, for the sidecar's health. */
import type { Telemetry } from "../platform/telemetry.ts";

const PERIOD_MS = 3000;

export class UpstreamCheck {
  /** Why the last probe failed, if it did. */
  failure?: string;
  #probedMs = -Infinity;
  #isProbing = false;
  #isSuspect = false;

  /** `probe` rejects where the upstream is dead. */
  constructor(readonly name: string, private readonly probe: () => Promise<unknown>) {}

  /** Has the next `upkeep` probe, if this attempt to connect fails. */
  watch<T>(connecting: Promise<T>): Promise<T> {
    connecting.catch(() => this.#isSuspect = true);
    return connecting;
  }

  /** Unless `isPeriodic`, it probes only from a failed connection until the upstream is back. */
  async upkeep(telemetry: Telemetry, isPeriodic: boolean): Promise<void> {
    const isDue = isPeriodic && performance.now() - this.#probedMs > PERIOD_MS;
    if (this.#isProbing || !(isDue || this.#isSuspect || this.failure)) return;
    this.#isProbing = true;
    this.#isSuspect = false;
    this.#probedMs = performance.now();
    await telemetry.watching("upstream", async () => {
      try {
        await this.probe();
        this.failure = undefined;
      } catch (error) {
        this.failure = (error as Error).message;
        throw error;
      }
    }, { upstream: this.name });
    this.#isProbing = false;
  }
}
