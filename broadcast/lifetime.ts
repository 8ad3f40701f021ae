import { SibauthError } from "../errors.ts";
import { DAY_MS, HOUR_MS, nextMidnight } from "./identity.ts";

/** Expiry counts hours from here. */
export const EPOCH_MS: number = Date.UTC(2020, 0, 1);

export const DEFAULT_CELL_LIFETIME_MS = DAY_MS;
export const DEFAULT_AMF_LIFETIME_MS = 365 * DAY_MS;

// These follow from the widths of the header's fields.
export const MAX_CELL_LIFETIME_MS = 7 * DAY_MS;
/** A key cannot sign earlier than this before its expiry. */
export const MAX_TIME_LEFT_MS = 186 * HOUR_MS;
const MAX_AMF_LIFETIME_MS = 4000 * DAY_MS;
const LAST_EXPIRY_MS = EPOCH_MS + (2 ** 20 - 1) * HOUR_MS;

function checkTime(nowMs: number): void {
  if (nowMs >= EPOCH_MS && nowMs + MAX_CELL_LIFETIME_MS < LAST_EXPIRY_MS) return;
  throw new SibauthError("out-of-range", "keys can be issued only from 2020 to 2139", "check the clock, or --at");
}

/** When an AMF's key expires: the first UTC midnight that gives it its lifetime. */
export function amfExpiry(nowMs: number, lifetimeMs: number): number {
  checkTime(nowMs);
  if (!(lifetimeMs >= DAY_MS && lifetimeMs <= MAX_AMF_LIFETIME_MS)) {
    throw new SibauthError("out-of-range", "an AMF's key lives from 1 to 4000 days", "try --lifetime 365d");
  }
  return nextMidnight(nowMs + lifetimeMs);
}

/** When a cell's key expires: the first whole hour that gives it its lifetime, and never after its parent. */
export function cellExpiry(nowMs: number, lifetimeMs: number, parentExpiresMs = Infinity): number {
  checkTime(nowMs);
  if (!(lifetimeMs >= HOUR_MS && lifetimeMs <= MAX_CELL_LIFETIME_MS)) {
    throw new SibauthError("out-of-range", "a cell's key lives from 1 hour to 7 days", "try --lifetime 1d");
  }
  return Math.min(Math.ceil((nowMs + lifetimeMs) / HOUR_MS) * HOUR_MS, parentExpiresMs);
}
