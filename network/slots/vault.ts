import { concat } from "../../schemes/bytes.ts";
import { holds, type Slots, withoutRun, withRun } from "./runs.ts";

/** The most slots that a station keeps in stock for a key. */
export const MAX_STOCK = 65_536;

interface Batch {
  first: number;
  count: number;
  nonces: Uint8Array;
  /** The station that had it filled. */
  filler: number;
}

/** Nonces that never touch the disk, so that a restart voids them and a backup holds none. */
export class MemoryVault {
  #batches: Batch[] = [];
  #unspent: Slots = [];

  get unspent(): Slots {
    return this.#unspent;
  }

  /** Takes over the nonces of a batch that has been registered. Each filler can push out only its own. */
  add(first: number, nonces: readonly Uint8Array[], filler: number): void {
    this.#batches.push({ first, count: nonces.length, nonces: concat(nonces), filler });
    for (const each of nonces) each.fill(0);
    this.#unspent = withRun(this.#unspent, [first, first + nonces.length]);
    let room = 2 * MAX_STOCK;
    for (const batch of this.#batches.toReversed()) {
      const end = batch.first + batch.count, live = this.#unspent.some((run) => run[0] < end && run[1] > batch.first);
      if (!live || (batch.filler === filler && (room -= batch.count) < 0)) this.#drop(batch);
    }
  }

  take(slot: number): Uint8Array | undefined {
    if (!holds(this.#unspent, slot)) return undefined;
    this.#unspent = withoutRun(this.#unspent, [slot, slot + 1]);
    const { first, count, nonces } = this.#batches.find(({ first, count }) => slot >= first && slot < first + count)!;
    const length = nonces.length / count, own = nonces.subarray((slot - first) * length, (slot - first + 1) * length);
    const taken = own.slice();
    own.fill(0);
    return taken;
  }

  clear(): void {
    for (const batch of this.#batches) this.#drop(batch);
  }

  #drop(batch: Batch): void {
    batch.nonces.fill(0);
    this.#unspent = withoutRun(this.#unspent, [batch.first, batch.first + batch.count]);
    this.#batches = this.#batches.filter((other) => other !== batch);
  }
}
