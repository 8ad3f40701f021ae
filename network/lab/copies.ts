/** What a lab cell does about stations that are copies: it drops their nonces, and goes on in new slots. */
import { join } from "node:path";
import { LOCKED_FORMAT } from "../../documents.ts";
import { formatOfFile } from "../../platform/documents.ts";
import { exists, locked } from "../../platform/files.ts";
import { operator } from "../../platform/secrets.ts";
import { type KeyDirectory, parentDirectory, SECRET_FILE, STATE_FILE } from "../keys/directory.ts";
import { slotLimitOf } from "../slots/batch.ts";
import { Place } from "../slots/place.ts";
import type { Station } from "../slots/station.ts";
import type { CellStore } from "./cell-store.ts";

export const REFILL_LOCK = "refill.lock";

/** A parent that was copied with the cell has not seen the original's later slots, so the copy skips some at random. */
function slotsToSkip({ scheme }: KeyDirectory): number {
  const most = Math.min(2 ** 18, slotLimitOf(scheme) / 8), least = most / 64;
  return least + Math.floor(Math.random() * (most - least));
}

/** Whether the parent registers slots without a passphrase or a server. */
function registersUnaided(parent: string): boolean {
  const secret = join(parent, SECRET_FILE);
  return exists(join(parent, STATE_FILE)) && exists(secret) && formatOfFile(secret) !== LOCKED_FORMAT;
}

/** Makes each station an original. Returns whether one was a copy. */
export async function settleStations(
  key: KeyDirectory,
  stations: readonly Station[],
  store: CellStore,
  parent: string = parentDirectory(key),
): Promise<boolean> {
  const unsettled = () =>
    stations.map(({ number, store }) => ({ number, place: new Place(store.database) }))
      .filter(({ place }) => place.state !== "original");
  if (unsettled().length === 0) return false;
  return await locked(join(key.directory, REFILL_LOCK), async () => {
    const all = unsettled(), copies = all.filter(({ place }) => place.state === "copy");
    // Nothing tells whether an unmarked station is a copy. It is taken for one wherever new slots cost nothing.
    const doubted = all.filter((each) => copies.includes(each) || (each.place.hasNonces && registersUnaided(parent)));
    if (doubted.length > 0) {
      await store.strike(doubted.map(({ number }) => number));
      await store.claimRange(slotsToSkip(key));
    }
    for (const each of all) await each.place.settle(doubted.includes(each) ? "drop" : "keep");
    if (copies.length > 0) {
      operator.warn(
        `${key.directory} was copied or restored, so it drops the nonces of station ` +
          `${copies.map(({ number }) => number).join(", ")} and signs in new slots`,
      );
    }
    return copies.length > 0;
  });
}
