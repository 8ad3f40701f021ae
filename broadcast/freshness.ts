import { SibauthError } from "../errors.ts";

const SECOND = 1000, MINUTE = 60 * SECOND, HOUR = 60 * MINUTE;

/** The validity windows that the header's five bits can name. */
export const WINDOWS_MS: readonly number[] = [
  ...[20, 40, 80, 100, 160, 200, 250, 320, 400, 500, 640],
  ...[1, 1.5, 2, 3, 5, 10, 15, 20, 30, 45, 60, 90].map((seconds) => seconds * SECOND),
  ...[2, 3, 5, 10, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 6, 24].map((hours) => hours * HOUR),
];

/** TS 38.331, 5.2.1. */
export const SIB1_PERIOD_MS = 160;
/** The longest period of other system information: 512 frames (TS 38.331, SchedulingInfo). */
export const MAX_SI_PERIOD_MS = 5120;
/** Long enough to carry one message from `sign` to `verify` by hand. */
export const SINGLE_WINDOW_MS = 60 * SECOND;
export const DEFAULT_TOLERANCE_MS = 100;
export const DEFAULT_MAX_WINDOW_MS = 10 * MINUTE;

/** What a live broadcast allows for, beside the periods that a message stays on the air. */
const DELAYS = { transmissionMs: 20, computationMs: 20 };

/** The shortest window for a live message that stays on the air for so many periods. */
export function broadcastWindowMs(periodMs: number, periods: number): number {
  const neededMs = periods * periodMs + DELAYS.transmissionMs + DELAYS.computationMs;
  return WINDOWS_MS.find((windowMs) => windowMs >= neededMs) ?? WINDOWS_MS.at(-1)!;
}

/** The longest window that the header can name and that is no longer than asked for. */
export function windowWithin(wantedMs: number): number {
  const windowMs = WINDOWS_MS.findLast((windowMs) => windowMs <= wantedMs);
  if (windowMs === undefined) {
    throw new SibauthError(
      "out-of-range",
      `a window of ${wantedMs} ms is too short`,
      `the shortest is ${WINDOWS_MS[0]} ms`,
    );
  }
  return windowMs;
}

/** How a receiver decides whether a message is recent enough. */
export interface FreshnessPolicy {
  /** How far the receiver's clock may be wrong, either way. */
  toleranceMs: number;
  /** No message is accepted for longer, whatever its header says. */
  maxWindowMs: number;
}

/** A length of time in the unit that a person would pick. */
export function formatDuration(ms: number): string {
  const [unitMs, unit] = ([[24 * HOUR, "d"], [HOUR, "h"], [MINUTE, "min"], [SECOND, "s"]] as const)
    .find(([unitMs]) => ms >= (unitMs === SECOND ? 1 : 2) * unitMs) ?? [1, "ms"];
  return `${Number((ms / unitMs).toFixed(2))} ${unit}`;
}

/** Why a message that arrived at `arrivalMs` is out of time, or undefined if it is not. */
export function outOfTime(
  times: { signedAtMs: number; windowMs: number; expiresMs: number },
  arrivalMs: number,
  policy: FreshnessPolicy,
): { verdict: "expired" | "stale" | "future"; reason: string } | undefined {
  // Written so that a time that is not a number fails.
  if (!(arrivalMs < times.expiresMs + policy.toleranceMs)) {
    return {
      verdict: "expired",
      reason: `its key expired ${formatDuration(arrivalMs - times.expiresMs)} before it arrived`,
    };
  }
  const ageMs = arrivalMs - times.signedAtMs;
  if (ageMs < -policy.toleranceMs) {
    return { verdict: "future", reason: `it arrived ${formatDuration(-ageMs)} before its signing time` };
  }
  const windowMs = Math.min(times.windowMs, policy.maxWindowMs);
  if (ageMs <= windowMs + policy.toleranceMs) return undefined;
  const limit = windowMs < times.windowMs ? "this verifier allows" : "its window is";
  return {
    verdict: "stale",
    reason: `it arrived ${formatDuration(ageMs)} after it was signed, and ${limit} ${formatDuration(windowMs)}`,
  };
}
