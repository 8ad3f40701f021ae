/** Keeps a key's slots in stock, so that it signs on while the authority is away. */
import { SibauthError } from "../../errors.ts";
import { systemRandom } from "../../plugins/random.ts";
import { batchStatement, SLOT_LIMIT } from "../slots/batch.ts";
import { authorityKeys, signedBy } from "../../phone/certificates.ts";
import { rootOf } from "../slots/nonces.ts";
import { Allowance } from "../../platform/allowance.ts";
import type { AuthorityLink } from "../link/authority-link.ts";
import { FILL_BURST, FILL_RATE } from "./cosigner.ts";
import type { Group } from "./group.ts";
import { noQuorum } from "./leading.ts";
import { MAX_SKIPPED_BATCHES, MIN_BATCH_SLOTS } from "../link/protocol.ts";
import { sizeOf } from "../slots/runs.ts";

/** A cell that has run dry gets a small batch first, which takes less than a period. */
const FIRST_SLOTS = MIN_BATCH_SLOTS, BATCH_SLOTS = 512;
const STEP_TIMEOUT_MS = 3000, RETRY_MS = 500;
/** Between batches that only make up for a peer's empty vault, since a peer can pretend that for ever. */
const TOP_UP_MS = 2000;

export class Stock {
  /** Half of what its peers allow, so that they never refuse. */
  readonly #pace = new Allowance(FILL_RATE / 2, FILL_BURST / 2);
  /** How many batches each peer had when this station last compared. */
  readonly #compared = new Map<number, number>();
  readonly #fetching = new Set<number>();
  #filledAtMs = -Infinity;
  #failedAtMs = -Infinity;
  #filling = false;

  constructor(
    private readonly group: Group,
    private readonly authority: AuthorityLink,
    private readonly target: number,
  ) {}

  /** The size of the batch to fill now, or 0. It counts slots that all trusted stations hold, so that any may fail. */
  wanted(): number {
    const { group } = this, trusted = group.trusted(), nowMs = performance.now();
    if (this.#filling || nowMs < this.#failedAtMs + RETRY_MS) return 0;
    if (trusted.length < group.threshold || !group.keepsStock) return 0;
    const common = sizeOf(group.stock(trusted, trusted.length));
    if (common >= this.target) return 0;
    if (sizeOf(group.stock(trusted)) >= 2 * this.target && nowMs < this.#filledAtMs + TOP_UP_MS) return 0;
    return common < FIRST_SLOTS / 2 ? FIRST_SLOTS : BATCH_SLOTS;
  }

  isUrgent(): boolean {
    return this.wanted() === FIRST_SLOTS;
  }

  async fill(): Promise<void> {
    const count = this.wanted(), { group } = this;
    if (count === 0 || !this.#pace.spend(count)) return;
    this.#filling = true;
    const filled = await group.telemetry.watching("filling", async () => {
      let first = await this.authority.call("nextSlot", { key: group.own.id });
      // A range is taken where another station got in first, or the authority made one of its slots void.
      for (let tries = 0; tries <= MAX_SKIPPED_BATCHES && !await this.#fillRange(first, count); tries++) first += count;
    }, { cell: group.name });
    if (filled) this.#filledAtMs = performance.now();
    else this.#failedAtMs = performance.now();
    this.#filling = false;
  }

  /** Fetches the batches that a peer has and this station missed. */
  async catchUp(station: number, batches: number): Promise<void> {
    const { own, telemetry, name: cell } = this.group, member = this.group.member(station);
    if (!member || this.#fetching.has(station) || (this.#compared.get(station) ?? 0) === batches) return;
    this.#fetching.add(station);
    await telemetry.watching("fetching", async () => {
      const starts = new Set(await member.call("batches", { key: own.id }));
      for (const first of [...starts.difference(own.batchStarts)].reverse()) {
        await own.accept(await member.call("batch", { key: own.id, first }));
        if (!own.batchStarts.has(first)) throw new Error("it gave another batch than it was asked for");
      }
      this.#compared.set(station, batches);
    }, { cell, station: member.name });
    this.#fetching.delete(station);
  }

  /** Those of the stations whose step worked, with their results. The rest are blamed. */
  async #each<T>(stations: number[], step: (station: number) => Promise<T>): Promise<Map<number, T>> {
    const results = await Promise.allSettled(stations.map(step)), good = new Map<number, T>();
    for (const [i, result] of results.entries()) {
      if (result.status === "fulfilled") good.set(stations[i], result.value);
      else this.group.blame(stations[i], `filling slots: ${result.reason.message}`);
    }
    return good;
  }

  async #fillRange(first: number, count: number): Promise<boolean> {
    const { group } = this, { own } = group, key = own.id, { anchor, lineage, scheme, secret } = own.key;
    if (first + count > SLOT_LIMIT) throw new SibauthError("key", "the key has used up its slots");
    const length = count * scheme.threshold!.commit(secret, 1, systemRandom)[0].commitment.length;
    const offers = await this.#each(group.trusted().sort((a, b) => a - b), async (station) => {
      const offer = await group.member(station)!.call("commit", { key, first, count }, STEP_TIMEOUT_MS);
      if (offer.length !== length) throw new Error("its commitments have the wrong length");
      return offer;
    });

    // Each pass drops a station that does not endorse, until all that are left do.
    while (offers.size >= group.threshold) {
      const range = { first, count, roster: [...offers.keys()] }, commitments = [...offers.values()];
      const batch = { ...range, threshold: group.threshold, root: await rootOf(range, commitments) };
      const statement = batchStatement("endorsement", own.key, batch);
      const endorsements = await this.#each(range.roster, async (station) => {
        const signature = await group.member(station)!.call("endorse", { key, range, commitments }, STEP_TIMEOUT_MS);
        if (await signedBy(authorityKeys(anchor, lineage)[station - 1], statement, signature)) return signature;
        throw new Error("it signed another batch");
      });
      if (endorsements.size < offers.size) {
        for (const station of range.roster) if (!endorsements.has(station)) offers.delete(station);
        continue;
      }
      const receipt = await this.authority.call("register", { key, batch, endorsements: [...endorsements.values()] });
      if (!receipt) return false;
      await this.#each(range.roster, async (station) => {
        const request = { key, batch: { receipt, commitments } };
        group.hear(station, { slots: await group.member(station)!.call("accept", request, STEP_TIMEOUT_MS) });
      });
      if (!own.batchStarts.has(first)) await own.accept({ receipt, commitments });
      return true;
    }
    throw noQuorum(group, new Map(group.up().flatMap((n) => offers.has(n) ? [] : [[n, "it did not fill"]])));
  }
}
