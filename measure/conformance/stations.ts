/** Stations in memory that give a scheme no more than running ones do. */
import { decodeFields, headerBytes } from "../../broadcast/header.ts";
import type { TrustAnchor } from "../../broadcast/trust.ts";
import { slotLimitOf } from "../../network/slots/batch.ts";
import type { Fields, PublicKey, Scheme, ShareRequest, Sharing, Slot, Stations } from "../../plugins/contract.ts";
import { type EphemeralCell, ephemeralNetwork } from "../../plugins/ephemeral.ts";
import { UNSHARED } from "../../plugins/issuing.ts";
import { systemRandom } from "../../plugins/random.ts";
import type { Draft, SigningKey, Transmission } from "../../plugins/signer.ts";
import { broadcast, CELLS, expect, NOW_MS } from "./subject.ts";

const SHARINGS: readonly Sharing[] = [{ threshold: 2, stations: 3 }, { threshold: 3, stations: 4 }, UNSHARED];

/** One signed SIB1, and all that went into it. */
export interface Signing {
  run: Transmission[];
  slot: Slot;
  /** Every station's commitment for the slot, whether or not it signed. */
  commitments: Slot["commitments"];
  fields: Fields;
  message: Uint8Array;
  /** As a phone decodes it. */
  signature: unknown;
  /** What each signer was asked, and what it answered. */
  answers: { request: ShareRequest; share: Uint8Array }[];
}

/** Returns what a station sends in place of its share, or undefined where it sends nothing. */
export type Tampering = (share: Uint8Array, request: ShareRequest) => Uint8Array | undefined;

/** A cell's key, dealt to stations of which any set can be made to sign. */
export class DealtKey {
  /** Slots count down from the key's last, so that a scheme that drops high bits fails. */
  #nextSlot: number;
  /** The stations have a copy, so that nothing that `sign` caches on the key reaches them. */
  readonly #stationsKey: PublicKey;

  constructor(readonly cell: EphemeralCell, readonly anchor: TrustAnchor) {
    this.#stationsKey = structuredClone(cell.publicKey);
    this.#nextSlot = slotLimitOf(cell.scheme) - 1;
  }

  /** Deals 2 of 3 where the scheme can split a key. */
  static async deal(scheme: Scheme, sharing?: Sharing): Promise<DealtKey> {
    const { cell, anchor } = await ephemeralNetwork(scheme, CELLS, { nowMs: NOW_MS, sharing });
    return new DealtKey(cell, anchor);
  }

  /** Deals a key for each of a few sharings. */
  static dealSeveral(scheme: Scheme): Promise<DealtKey[]> {
    return Promise.all((scheme.facts.threshold ? SHARINGS : [UNSHARED]).map((each) => DealtKey.deal(scheme, each)));
  }

  /** Every set of at least t stations, each by rising number. The first set is stations 1 to t. */
  get signerSets(): number[][] {
    let sets: number[][] = [[]];
    for (const station of this.cell.secrets.keys()) sets = [...sets, ...sets.map((set) => [...set, station])];
    return sets.filter(({ length }) => length >= this.cell.publicKey.sharing.threshold);
  }

  /** Names a set of signers in a fault. */
  describe(signers: readonly number[]): string {
    const { threshold, stations } = this.cell.publicKey.sharing;
    return `station ${signers.join(" and ")} of a ${threshold}-of-${stations} key`;
  }

  /** Has one station fill slots. */
  commit(station: number, count = 1): { nonces: Uint8Array; commitment: Uint8Array }[] {
    return this.cell.scheme.threshold!.commit(this.cell.secrets.get(station)!.slice(), count, systemRandom);
  }

  /** A station wipes the nonces that it has used, so a share must not be a view of them. */
  share(request: ShareRequest): Uint8Array {
    const own = structuredClone(request), share = this.cell.scheme.threshold!.share(this.#stationsKey, own);
    own.nonces.fill(0);
    return share;
  }

  /** Has these stations sign one SIB1. */
  async sign(signers: readonly number[], tamper: Tampering = (share) => share): Promise<Signing> {
    const { scheme } = this.cell, signings = new Map<Draft, Partial<Signing>>();
    let sib1: Partial<Signing> | undefined;
    const key: SigningKey = {
      ...this.cell,
      stationsFor: (draft) => this.#stations(draft, signers, tamper, signings.set(draft, {}).get(draft)!),
      record(draft, _, extension) {
        const fields = decodeFields(extension, scheme.fields);
        const signature = scheme.decode(extension.subarray(headerBytes(scheme.fields)), fields);
        if (draft.message.kind === "sib1") {
          sib1 = { ...signings.get(draft), fields, signature, message: draft.messageFor(fields) };
        }
        return Promise.resolve();
      },
    };
    const run = await broadcast(key, { timeMs: NOW_MS });
    expect(sib1?.answers !== undefined, "`sign` did not ask the stations for shares");
    return { ...sib1 as Signing, run };
  }

  /** The stations for one signature. They note in `signing` what they did. */
  #stations(draft: Draft, signers: readonly number[], tamper: Tampering, signing: Partial<Signing>): Stations {
    const { scheme, secrets } = this.cell;
    const rounds = new Map(Array.from(secrets.keys(), (station) => [station, this.commit(station)[0]]));
    const commitments = new Map(Array.from(rounds, ([station, { commitment }]) => [station, commitment]));
    const slot = { number: this.#nextSlot--, commitments: only(signers, commitments) };
    return {
      reserve: () => Promise.resolve(structuredClone(slot)),
      shares: (_, chosen) =>
        Promise.try(() => {
          expect(!signing.answers, "`sign` asked twice for the shares of one slot");
          // Each station builds the signed bytes itself, as `Station.shareFor` does.
          const fields = scheme.threshold!.fields?.(this.#stationsKey) ?? chosen;
          const message = draft.messageFor({ ...fields, slot: slot.number });
          const answers = signers.map((station) => {
            const { nonces } = rounds.get(station)!;
            const request = { station, secret: secrets.get(station)!, nonces, slot, message };
            return { request, share: this.share(request) };
          });
          Object.assign(signing, { slot, commitments, answers });
          return new Map(answers.flatMap(({ request, share }) => {
            const sent = tamper(share.slice(), request);
            return sent ? [[request.station, sent] as const] : [];
          }));
        }),
    };
  }
}

/** The entries of these stations. */
export function only<T>(stations: readonly number[], all: ReadonlyMap<number, T>): Map<number, T> {
  return new Map(stations.map((station) => [station, all.get(station)!]));
}
