import { broadcastWindowMs, DEFAULT_TOLERANCE_MS, formatDuration, SIB1_PERIOD_MS } from "../../broadcast/freshness.ts";

const MAX_AHEAD_MS = DEFAULT_TOLERANCE_MS / 2;
const LEAST_MARGIN_MS = 70;
/** Whatever the window, the C client holds too few periods to be more than about 1.45 s behind. */
const MAX_BEHIND_MS = 1400;

/** Tells when a gNB's time is so far from the signer's that phones will soon refuse its SIB1s. */
export class DriftWatch {
  /** The window of the SIB1s that the gNB is given. */
  windowMs: number = broadcastWindowMs(SIB1_PERIOD_MS, 1);
  /** What is wrong, for as long as it is. */
  reason?: string;
  #wasBehind = false;

  /** `offsetMs` is the gNB's time less the signer's. Returns {@link reason}. */
  observe(offsetMs: number): string | undefined {
    const lostAtMs = Math.min(this.windowMs + DEFAULT_TOLERANCE_MS - SIB1_PERIOD_MS, MAX_BEHIND_MS);
    const isBehind = -offsetMs > lostAtMs - Math.max(LEAST_MARGIN_MS, lostAtMs / 4);
    const side = (where: string) => `the radio's clock is ${formatDuration(Math.abs(offsetMs))} ${where} the signer's`;
    if (offsetMs > MAX_AHEAD_MS) {
      this.reason = `${side("ahead of")}, and phones refuse a SIB1 that is ${DEFAULT_TOLERANCE_MS} ms early`;
    } else if (isBehind && (this.#wasBehind || -offsetMs > lostAtMs)) {
      // A report that was only read late looks behind too, so a small lag must show twice.
      this.reason = `${side("behind")}, and periods are lost from ${formatDuration(lostAtMs)} on`;
    } else this.reason = undefined;
    this.#wasBehind = isBehind;
    return this.reason;
  }
}
