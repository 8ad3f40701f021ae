/** Where a station keeps its secret nonces: on disk in a lab, and in memory in a service. */
import type { Database } from "../../platform/sqlite.ts";
import { concat } from "../../schemes/bytes.ts";
import { Place } from "./place.ts";
import { holds, type Slots, withoutRun, withRun } from "./runs.ts";

/** Where secret nonces wait for their slot. */
export interface Vault {
  put(first: number, nonces: readonly Uint8Array[]): Promise<void>;
  /** Removes a slot's nonces and returns them, to one caller only. */
  take(slot: number): Promise<Uint8Array | undefined>;
}

/** For a lab, whose commands come and go. A copy of the file gives out no nonce; see {@link Place}. */
export function diskVault(database: Database): Vault {
  const place = new Place(database);
  return {
    put: (first, nonces) =>
      database.write(() =>
        nonces.forEach((secret, i) => database.run("INSERT INTO nonces VALUES (?, ?)", first + i, secret))
      ),
    take: (slot) =>
      place.spend(() =>
        database.all<{ secret: Uint8Array }>("DELETE FROM nonces WHERE slot = ? RETURNING secret", slot)[0]?.secret
      ),
  };
}

/** The most slots that a station keeps in stock for a key. */
export const MAX_STOCK = 65_536;

interface HeldBatch {
  first: number;
  count: number;
  nonces: Uint8Array;
  /** The station that had it filled. */
  filler: number;
}

/** Nonces that never touch the disk, so that a restart voids them and a backup holds none. */
export class MemoryVault {
  #batches: HeldBatch[] = [];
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

  #drop(batch: HeldBatch): void {
    batch.nonces.fill(0);
    this.#unspent = withoutRun(this.#unspent, [batch.first, batch.first + batch.count]);
    this.#batches = this.#batches.filter((other) => other !== batch);
  }
}
