/** A cell whose stations all have their directories on this machine. */
import { SibauthError } from "../../errors.ts";
import type { Fields, PublicKey, Scheme, Stations } from "../../plugins/contract.ts";
import { SchemeRegistry } from "../../plugins/registry.ts";
import type { Draft, SigningKey } from "../../plugins/signer.ts";
import { MAX_BATCH_SLOTS, SLOT_LIMIT } from "../slots/batch.ts";
import { CELL_LAYOUT, CellStore, type SignerChoice } from "./cell-store.ts";
import { BACKGROUND_SLOTS } from "../slots/nonces.ts";
import { exists, inside, locked } from "../../platform/files.ts";
import {
  KEY_FILE,
  type KeyDirectory,
  openHolder,
  openKeyDirectory,
  roleOf,
  SECRET_FILE,
  STATE_FILE,
  stationDirectory,
} from "../keys/directory.ts";
import { noticesAtHand } from "../../phone/notices.ts";
import { OverlapError, Parent, type Registrar } from "../issuer/parent.ts";
import { Database } from "../../platform/sqlite.ts";
import { Station } from "../slots/station.ts";
import { diskVault, STATION_LAYOUT, StationStore } from "../slots/store.ts";

export interface CellOptions {
  /** The stations that sign. By default the first t that are at hand. */
  signers?: readonly number[];
  /** The parent's directory, where it is not where it was at issue. */
  parent?: string;
  /** A new address for the parent's PostgreSQL store. */
  store?: string;
  /** Files or directories of notices, beside those in the key's own and its ancestors' directories. */
  notices?: readonly string[];
  /** Opens a halted key too, for work other than signing. */
  evenIfHalted?: boolean;
  schemes?: SchemeRegistry;
}

/** Batches that are filled unasked start at this size and double. */
export const FIRST_BATCH_SLOTS = 64;

/** Signatures between two looks at the stock. */
const LOOK_AHEAD_EVERY = 16;

export function openStation(key: KeyDirectory, directory: string): Promise<Station> {
  return openHolder(key, directory).then((holder) => {
    const database = Database.open(inside(directory, STATE_FILE), STATION_LAYOUT);
    return new Station(holder, new StationStore(database), diskVault(database));
  });
}

async function openStations(key: KeyDirectory, signers?: readonly number[]): Promise<Map<number, Station>> {
  const { threshold, stations: count } = key.publicKey.sharing;
  const stranger = signers?.find((signer, i) => !(signer >= 1 && signer <= count) || signers.indexOf(signer) !== i);
  if (stranger !== undefined) {
    throw new SibauthError(
      "usage",
      `station ${stranger} is named twice or does not exist`,
      `the key has stations 1 to ${count}`,
    );
  }
  if (signers && signers.length < threshold) {
    throw new SibauthError(
      "no-quorum",
      `the key needs ${threshold} of its ${count} stations to sign, not ${signers.length}`,
      "name more in --signers",
    );
  }
  const stations = new Map<number, Station>();
  if (!key.scheme.threshold) return stations;
  for (let number = 1; number <= count; number++) {
    const directory = stationDirectory(key.directory, number);
    if (!exists(directory) && !signers?.includes(number)) continue;
    try {
      const station = await openStation(key, directory);
      if (station.number !== number) {
        throw new SibauthError("key", `${directory} holds the share of station ${station.number}`);
      }
      stations.set(number, station);
    } catch (error) {
      if (!(error instanceof SibauthError)) throw error;
      if (signers && !signers.includes(number)) continue;
      const hint = count > threshold ? `--signers can leave station ${number} out` : undefined;
      throw new SibauthError(error.code, error.message, [error.hint, hint].filter(Boolean).join("; "));
    }
  }
  if (stations.size >= threshold) return stations;
  throw new SibauthError(
    "no-quorum",
    `the key needs ${threshold} of its ${count} stations to sign, and ${key.directory} holds ${stations.size}`,
    "bring the other stations' directories back",
  );
}

export class Cell implements SigningKey {
  readonly scheme: Scheme;
  readonly publicKey: PublicKey;
  #nextBatchSlots = FIRST_BATCH_SLOTS;
  #refilling?: Promise<void>;
  #taken = 0;

  private constructor(
    readonly key: KeyDirectory,
    readonly secret: Uint8Array,
    readonly store: CellStore,
    readonly stations: ReadonlyMap<number, Station>,
    private readonly options: CellOptions,
  ) {
    this.scheme = key.scheme;
    this.publicKey = key.publicKey;
  }

  /** Opens a cell's key directory for signing. Close it with `using`. */
  static async open(directory: string, options: CellOptions = {}): Promise<Cell> {
    const key = await openKeyDirectory(directory, options.schemes ?? new SchemeRegistry());
    if (roleOf(key) !== "cell" || exists(inside(directory, SECRET_FILE))) {
      const owner = { root: "the root's", amf: "an AMF's", cell: "one station's" }[roleOf(key)];
      throw new SibauthError(
        "key",
        `${directory} is ${owner} key, which does not sign alone`,
        "name the cell's directory, such as keys/cell",
      );
    }
    if (!options.evenIfHalted) (await noticesAtHand(key, options.notices)).refuseHalted(key, "sign");
    const stations = await openStations(key, options.signers);
    const secret = key.scheme.threshold
      ? new Uint8Array()
      : (await openHolder(key, stationDirectory(directory, 1))).secret;
    const cell = new Cell(
      key,
      secret,
      new CellStore(Database.open(inside(directory, STATE_FILE), CELL_LAYOUT)),
      stations,
      options,
    );
    await cell.#catchUp();
    return cell;
  }

  /** How many slots are ready for the stations at hand. */
  stock(): number {
    return this.store.stock(this.#choose);
  }

  /** Fills slots and has the parent register them. */
  async preprocess(count: number, registrar?: Registrar): Promise<void> {
    if (!this.scheme.threshold) {
      throw new SibauthError(
        "usage",
        `${this.scheme.name} signs without slots`,
        "`sibauth sign` needs no preprocessing for it",
      );
    }
    await using parent = registrar ? undefined : await this.openParent();
    for (let left = count; left > 0; left -= MAX_BATCH_SLOTS) {
      while (!await this.#fillBatch(Math.min(left, MAX_BATCH_SLOTS), registrar ?? parent!));
    }
  }

  stationsFor(draft: Draft): Stations {
    return {
      reserve: async () => {
        for (;;) {
          const taken = await this.store.takeSlot(this.#choose);
          if (!taken) await this.#refill(0);
          else if (!taken.signers.some((signer) => this.stations.get(signer)!.store.isRetired(taken.slot))) {
            this.#fillAhead();
            return this.stations.get(taken.signers[0])!.slot(taken.slot, taken.signers);
          }
        }
      },
      shares: async (slot, fields) => {
        const signers = [...slot.commitments.keys()];
        const request = {
          slot: slot.number,
          timeMs: draft.header.signedAtMs,
          signers,
          message: draft.messageFor(fields),
        };
        const shares = await Promise.all(signers.map((signer) => this.stations.get(signer)!.share(request)));
        return new Map(signers.map((signer, i) => [signer, shares[i]]));
      },
    };
  }

  async record(draft: Draft, fields: Fields, extension: Uint8Array): Promise<void> {
    if (!this.scheme.threshold) {
      return this.store.recordSignature(draft.header.signedAtMs, draft.messageFor(fields), extension);
    }
    await Promise.all(
      [...this.stations.values()].map((station) => station.store.recordSignature(fields.slot, extension)),
    );
  }

  [Symbol.dispose](): void {
    for (const { store } of [this, ...this.stations.values()]) store.database.close();
  }

  readonly #choose: SignerChoice = (roster) => {
    const { threshold } = this.publicKey.sharing;
    const named = this.options.signers;
    const signers = roster.filter((station) => named ? named.includes(station) : this.stations.has(station));
    if (signers.length < (named?.length ?? threshold)) return undefined;
    return named ? signers : signers.slice(0, threshold);
  };

  async openParent(): Promise<Parent> {
    const directory = this.options.parent ?? inside(this.key.directory, this.key.parent ?? "../amf");
    if (this.options.parent === undefined && !exists(inside(directory, KEY_FILE))) {
      throw new SibauthError(
        "no-quorum",
        `${this.key.directory} needs new slots, and its parent is not at hand to register them`,
        "run `sibauth preprocess --key DIR --parent DIR` where both directories are",
      );
    }
    return await Parent.open(directory, this.options.schemes ?? new SchemeRegistry(), this.options.store);
  }

  /** A process that keeps signing refills before it runs out. A failure shows later, when the slots are needed. */
  #fillAhead(): void {
    if (++this.#taken % LOOK_AHEAD_EVERY !== 0 || this.#refilling) return;
    this.#nextBatchSlots = Math.max(this.#nextBatchSlots, BACKGROUND_SLOTS);
    const reserve = this.#nextBatchSlots / 2;
    if (this.stock() <= reserve) this.#refill(reserve).catch(() => {});
  }

  /** Processes that run low together take turns, and all but the first find the stock filled. */
  #refill(reserve: number): Promise<void> {
    return this.#refilling ??= locked(inside(this.key.directory, "refill.lock"), async () => {
      if (this.stock() > reserve) return;
      await this.preprocess(this.#nextBatchSlots);
      this.#nextBatchSlots = Math.min(2 * this.#nextBatchSlots, MAX_BATCH_SLOTS);
    }).finally(() => this.#refilling = undefined);
  }

  /** A crash at any step leaves a range of numbers that is never used, and nothing worse. False if the range is taken. */
  async #fillBatch(count: number, registrar: Registrar): Promise<boolean> {
    const stations = [...this.stations.values()];
    const first = await this.store.claimRange(count);
    if (first + count > SLOT_LIMIT) throw new SibauthError("key", "the key has used up its slots", "issue a new key");
    const range = { first, count, roster: [...this.stations.keys()] };
    const commitments = await Promise.all(stations.map((station) => station.commit(first, count)));
    const endorsements = await Promise.all(stations.map((station) => station.endorse(range, commitments)));
    try {
      const signatures = endorsements.map((each) => each.signature);
      const receipt = await registrar.register(this.key.lineage, endorsements[0].batch, signatures);
      await Promise.all(stations.map((station) => station.accept({ receipt, commitments })));
    } catch (error) {
      if (error instanceof OverlapError) return false;
      throw error;
    }
    await this.store.addStock(range);
    return true;
  }

  /** A station that was away fetches the batches that it missed. */
  async #catchUp(): Promise<void> {
    const held = [...this.stations.values()].map((station) => ({
      station,
      starts: new Set(station.store.batchStarts()),
    }));
    for (const source of held) {
      for (const { station, starts } of held) {
        for (const first of source.starts.difference(starts)) {
          await station.accept(source.station.store.batchOf(first)!);
          starts.add(first);
        }
      }
    }
  }
}
