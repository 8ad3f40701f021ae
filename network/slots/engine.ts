/** What whoever leads a key's stations does. A lab calls its stations and a service has links, but the steps are these. */
import { SibauthError } from "../../errors.ts";
import { authorityKeys, signedBy } from "../../phone/certificates.ts";
import type { Awaitable, Stations } from "../../plugins/contract.ts";
import { systemRandom } from "../../plugins/random.ts";
import type { Draft } from "../../plugins/signer.ts";
import { type Batch, type BatchRange, batchStatement, type Commitments, type Receipt, slotLimitOf } from "./batch.ts";
import { rootOf } from "./nonces.ts";
import type { ShareRequest, Station } from "./station.ts";
import type { StoredBatch } from "./store.ts";

/** A station as its leader reaches it. */
export interface StationLink {
  commit(first: number, count: number): Promise<Uint8Array>;
  /** Returns its signature on the batch. */
  endorse(range: BatchRange, commitments: Commitments): Promise<Uint8Array>;
  accept(batch: StoredBatch): Promise<void>;
  /** The first slot of each batch that it has. */
  batchStarts(): Promise<number[]>;
  batch(first: number): Promise<StoredBatch>;
  share(request: ShareRequest): Promise<Uint8Array>;
}

/** A slot, and the stations that are to sign in it, by rising number. */
export interface Reservation {
  slot: number;
  signers: number[];
}

/** Null where the range is taken. */
export type Register = (batch: Batch, endorsements: readonly Uint8Array[]) => Promise<Receipt | null>;

/** Hears that a station failed. If it returns, the work goes on without that station. */
export type OnFault = (station: number, error: Error) => void;

/** The link to a station in this process. */
export function directLink(station: Station): StationLink {
  return {
    commit: (first, count) => station.commit(first, count),
    endorse: async (range, commitments) => (await station.endorse(range, commitments)).signature,
    accept: (batch) => station.accept(batch),
    batchStarts: () => Promise.resolve(station.store.batchStarts()),
    batch: (first) => Promise.resolve(station.store.batchOf(first)!),
    share: (request) => station.shareFor(request),
  };
}

/** The first `count` of the preferred stations that can sign, by rising number. Undefined where too few can. */
export function chooseSigners(
  preferred: readonly number[],
  canSign: (station: number) => boolean,
  count: number,
): number[] | undefined {
  const signers = preferred.filter(canSign).slice(0, count);
  return signers.length < count ? undefined : signers.sort((a, b) => a - b);
}

/** Hands a station the batches that it missed and another has, newest first. */
export async function catchUp(behind: Pick<StationLink, "accept" | "batchStarts">, source: StationLink): Promise<void> {
  const missed = new Set(await source.batchStarts()).difference(new Set(await behind.batchStarts()));
  for (const first of [...missed].reverse()) {
    const batch = await source.batch(first);
    if (batch.receipt.first !== first) throw new Error("it gave another batch than it was asked for");
    await behind.accept(batch);
  }
}

/** The results of the stations whose step worked. */
async function askEach<T>(
  stations: readonly number[],
  step: (station: number) => Promise<T>,
  onFault: OnFault,
): Promise<Map<number, T>> {
  const results = await Promise.allSettled(stations.map(step)), good = new Map<number, T>();
  for (const [i, result] of results.entries()) {
    if (result.status === "fulfilled") good.set(stations[i], result.value);
    else onFault(stations[i], result.reason);
  }
  return good;
}

export class Engine {
  /** `own` is the leader's station, whose store says what is registered. */
  constructor(private readonly own: Station, private readonly linkTo: (station: number) => StationLink) {}

  /**
   * Has the stations fill a range of slots, and the parent register it. A crash at any step leaves numbers that are never
   * used, and nothing worse. `stations` are by rising number.
   */
  async fill(
    { first, count, roster: stations }: BatchRange,
    register: Register,
    onFault: OnFault,
  ): Promise<StoredBatch | "taken" | "too-few"> {
    const { key } = this.own, { threshold } = key.publicKey.sharing, { linkTo } = this;
    if (first + count > slotLimitOf(key.scheme)) {
      throw new SibauthError("no-slots", "the key has used up its slots", "issue a new key");
    }
    const length = count * key.scheme.threshold!.commit(key.secret, 1, systemRandom)[0].commitment.length;
    const offers = await askEach(stations, async (station) => {
      const offer = await linkTo(station).commit(first, count);
      if (offer.length !== length) throw new Error("its commitments have the wrong length");
      return offer;
    }, onFault);

    // Each pass drops the stations that do not endorse, until all that are left do.
    while (offers.size >= threshold) {
      const range = { first, count, roster: [...offers.keys()] }, commitments = [...offers.values()];
      const batch = { ...range, threshold, root: await rootOf(range, commitments) };
      const statement = batchStatement("endorsement", key, batch);
      const endorsements = await askEach(range.roster, async (station) => {
        const signature = await linkTo(station).endorse(range, commitments);
        if (await signedBy(authorityKeys(key.anchor, key.lineage)[station - 1], statement, signature)) return signature;
        throw new Error("it signed another batch");
      }, onFault);
      for (const station of range.roster) if (!endorsements.has(station)) offers.delete(station);
      if (offers.size < range.roster.length) continue;
      const receipt = await register(batch, [...endorsements.values()]);
      if (!receipt) return "taken";
      await askEach(range.roster, (station) => linkTo(station).accept({ receipt, commitments }), onFault);
      return { receipt, commitments };
    }
    return "too-few";
  }

  /** The stations as a scheme sees them, for one signature. */
  stationsFor(draft: Draft, reserve: () => Awaitable<Reservation>, onFault: OnFault): Stations {
    const { header: { signedAtMs: timeMs, windowMs }, radio, message: { bytes: message } } = draft;
    return {
      reserve: async () => {
        const { slot, signers } = await reserve();
        return this.own.slot(slot, signers);
      },
      shares: ({ number: slot, commitments }, fields) => {
        const signers = [...commitments.keys()], epoch = draft.epochFor?.(fields);
        const request = { slot, signers, timeMs, windowMs, radio, fields, message, epoch };
        return askEach(signers, (station) => this.linkTo(station).share(request), onFault);
      },
    };
  }
}
