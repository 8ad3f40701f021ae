/** The peers that a station's own operator vouches for. Without pins, it believes the cards that the authority hands out. */
import { join } from "node:path";
import { formatDocument } from "../../documents.ts";
import { readDocument } from "../../platform/documents.ts";
import { attempt, exists, filesIn, makeDirectory, replaceFile } from "../../platform/files.ts";
import { CARD, type Card, stationId } from "../link/cards.ts";

export class Pins {
  readonly #folder: string;

  constructor(stationDirectory: string) {
    this.#folder = join(stationDirectory, "pins");
  }

  /** By station id. */
  read(): Map<string, Card> {
    const cards = filesIn(this.#folder).map((file) => readDocument(CARD, file));
    return new Map(cards.map((card) => [stationId(card.linkKey), card]));
  }

  /** Replaces an earlier pin of the same name. */
  add(card: Card): void {
    makeDirectory(this.#folder);
    replaceFile(join(this.#folder, `${card.name}.pub`), formatDocument(CARD, card));
  }

  /** False if it was not pinned. */
  remove({ name }: Card): boolean {
    const file = join(this.#folder, `${name}.pub`), wasPinned = exists(file);
    if (wasPinned) attempt(`remove ${file}`, () => Deno.removeSync(file));
    return wasPinned;
  }
}

/** The cards that the pins allow. A pin fixes a station's keys, and the authority may still change its address. */
export function pinnedAmong(cards: readonly Card[], pins: ReadonlyMap<string, Card>): Card[] {
  return cards.flatMap((card) => {
    const pin = pins.size === 0 ? card : pins.get(stationId(card.linkKey));
    return pin ? [{ ...pin, address: card.address }] : [];
  });
}
