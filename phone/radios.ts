/** Which cell each radio belongs to. Other system information names no cell, so it is checked under its radio's. */
import { type CellName, sameCells } from "../broadcast/identity.ts";
import { Recent } from "../broadcast/recent.ts";

const MAX_RADIOS = 1024;

/** A SIB1's cell, and the SIB1's place in the order of arrival. */
export interface Sighting {
  cells: readonly CellName[];
  order: number;
}

/** Anyone can make a claim, so claims are kept apart, where they can neither replace nor evict a verified cell. */
export class Radios {
  readonly #verified = new Recent<string, Sighting>(MAX_RADIOS);
  readonly #claimed = new Recent<string, Sighting>(MAX_RADIOS);

  /** Takes a SIB1 that is not decided yet. */
  claim(radio: string, sighting: Sighting): void {
    this.#claimed.set(radio, sighting);
  }

  /** Takes a valid SIB1. A verdict that had to wait does not overrule that on a later message. */
  verify(radio: string, sighting: Sighting): void {
    if (sighting.order > (this.#verified.get(radio)?.order ?? -1)) this.#verified.set(radio, sighting);
  }

  /** The verified cell, or the claimed one while there is none. */
  cellOf(radio: string): readonly CellName[] | undefined {
    return (this.#verified.get(radio) ?? this.#claimed.get(radio))?.cells;
  }

  /** Another cell than the verified one, which a later SIB1 has claimed. */
  rivalOf(radio: string): readonly CellName[] | undefined {
    const verified = this.#verified.get(radio), claimed = this.#claimed.get(radio);
    const isRival = verified && claimed && claimed.order > verified.order && !sameCells(claimed.cells, verified.cells);
    return isRival ? claimed.cells : undefined;
  }
}
