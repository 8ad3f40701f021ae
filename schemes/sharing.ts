/** A forgery proof tries every set of signers, so the number of stations must stay small. */
export const MAX_STATIONS = 10;

/** Whether a key can be split so that any `threshold` of `stations` sign. */
export function isSharing({ threshold, stations }: { threshold: number; stations: number }): boolean {
  return [threshold, stations].every(Number.isInteger) &&
    threshold >= 1 && threshold <= stations && stations <= MAX_STATIONS;
}
