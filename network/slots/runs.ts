/** Sets of slot numbers, as rising runs that do not touch. */

export type Run = readonly [first: number, end: number];
export type Slots = readonly Run[];

/** The slots that at least `count` of the sets hold. With a count of 1, the runs may come in any state. */
export function heldBy(sets: readonly Slots[], count: number): Slots {
  const edges = sets.flat().flatMap(([first, end]) => first < end ? [[first, 1], [end, -1]] : []);
  edges.sort((a, b) => a[0] - b[0] || b[1] - a[1]);
  const runs: Run[] = [];
  let depth = 0, first = 0;
  for (const [at, step] of edges) {
    depth += step;
    if (step > 0 && depth === count) first = at;
    if (step < 0 && depth === count - 1 && at > first) runs.push([first, at]);
  }
  return runs;
}

export function withRun(slots: Slots, run: Run): Slots {
  return heldBy([slots, [run]], 1);
}

export function withoutRun(slots: Slots, [from, to]: Run): Slots {
  return slots.flatMap(([first, end]): Run[] => [[first, Math.min(end, from)], [Math.max(first, to), end]])
    .filter(([first, end]) => first < end);
}

export function holds(slots: Slots, slot: number): boolean {
  return slots.some(([first, end]) => slot >= first && slot < end);
}

export function sizeOf(slots: Slots): number {
  return slots.reduce((sum, [first, end]) => sum + end - first, 0);
}

/** The lowest slot from `cursor` on, or else the lowest of all. */
export function nextFrom(slots: Slots, cursor: number): number | undefined {
  const run = slots.find(([, end]) => end > cursor);
  return run ? Math.max(run[0], cursor) : slots[0]?.[0];
}
