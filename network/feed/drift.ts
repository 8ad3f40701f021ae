import { broadcastWindowMs, DEFAULT_TOLERANCE_MS, formatDuration, SIB1_PERIOD_MS } from "../../broadcast/freshness.ts";

const MAX_AHEAD_MS = DEFAULT_TOLERANCE_MS / 2;
const LEAST_MARGIN_MS = 70;

/** Tells when a gNB's time is so far from the signer's that phones will soon refuse its SIB1s. */
export class DriftWatch {
  /** The window of the SIB1s that the gNB is given. */
  windowMs: number = broadcastWindowMs(SIB1_PERIOD_MS, 1);
  /** What is wrong, for as long as it is. */
  reason?: string;
  #wasBehind = false;

  /** `offsetMs` is the gNB's time less the signer's. Returns {@link reason}. */
  observe(offsetMs: number): string | undefined {
    const staleAtMs = this.windowMs + DEFAULT_TOLERANCE_MS - SIB1_PERIOD_MS;
    const isBehind = -offsetMs > staleAtMs - Math.max(LEAST_MARGIN_MS, staleAtMs / 4);
    const side = (where: string) => `the radio's clock is ${formatDuration(Math.abs(offsetMs))} ${where} the signer's`;
    if (offsetMs > MAX_AHEAD_MS) {
      this.reason = `${side("ahead of")}, and phones refuse a SIB1 that is ${DEFAULT_TOLERANCE_MS} ms early`;
    } else if (isBehind && (this.#wasBehind || -offsetMs > staleAtMs)) {
      // A report that was only read late looks behind too, so a small lag must show twice.
      this.reason = `${side("behind")}, and its SIB1s go stale at ${formatDuration(staleAtMs)}`;
    } else this.reason = undefined;
    this.#wasBehind = isBehind;
    return this.reason;
  }
}
