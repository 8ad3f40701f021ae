/** How long a step forward of the wall clock must last before it is believed. */
export const SETTLE_MS = 60_000;
/** The longest history that is kept. */
export const MEMORY_MS = 3_600_000;
const JITTER_MS = 20;

/** The wall clock, watched against the monotonic one. A step that cannot be undone goes by {@link settled}. */
export class Clock {
  readonly #startedAtMs = performance.now();
  /** The wall clock less the monotonic one, rising, each with when it was last seen. */
  #offsets: { offsetMs: number; seenAtMs: number }[] = [];

  constructor(readonly now: () => number = () => Date.now()) {
    this.settled();
  }

  get uptimeMs(): number {
    return performance.now() - this.#startedAtMs;
  }

  /** The earliest time that any reading of the last `spanMs` implies. Each call is a reading, so call it often. */
  settled(spanMs: number = SETTLE_MS): number {
    const nowMs = this.now(), atMs = performance.now(), offsetMs = nowMs - atMs;
    this.#offsets = this.#offsets.filter((each) => each.offsetMs < offsetMs && each.seenAtMs > atMs - MEMORY_MS);
    const last = this.#offsets.at(-1);
    if (last && offsetMs - last.offsetMs < JITTER_MS) last.seenAtMs = atMs;
    else this.#offsets.push({ offsetMs, seenAtMs: atMs });
    const lowest = this.#offsets.find(({ seenAtMs }) => seenAtMs > atMs - spanMs)!;
    return offsetMs - lowest.offsetMs < JITTER_MS ? nowMs : Math.floor(atMs + lowest.offsetMs);
  }
}

/** Returns a function that tells by how much the wall clock has jumped since its last call, or 0 under `leastMs`. */
export function watchJumps(now: () => number, leastMs: number): () => number {
  let offsetMs = now() - performance.now();
  return () => {
    const jumpMs = -offsetMs + (offsetMs = now() - performance.now());
    return Math.abs(jumpMs) < leastMs ? 0 : Math.round(jumpMs);
  };
}
