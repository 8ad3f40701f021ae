/** Keeps a key's slots in stock, so that it signs on while the authority is away. */
import { Allowance } from "../../platform/allowance.ts";
import type { AuthorityLink } from "../link/authority-link.ts";
import { MAX_SKIPPED_BATCHES, MIN_BATCH_SLOTS } from "../link/protocol.ts";
import { slotLimitOf } from "../slots/batch.ts";
import { catchUp } from "../slots/engine.ts";
import { sizeOf } from "../slots/runs.ts";
import type { StoredBatch } from "../slots/store.ts";
import { ratesOf } from "./cosigner.ts";
import type { Group } from "./group.ts";
import { noQuorum } from "./leading.ts";

/** A cell that has run dry gets a small batch first, which takes less than a period. */
const FIRST_SLOTS = MIN_BATCH_SLOTS, BATCH_SLOTS = 512;
/** After a failure, and at most between looks at a stock. */
const REST_MS = 500;
/** Between batches that only make up for a peer's empty vault, since a peer can pretend that for ever. */
const TOP_UP_MS = 2000;

/** How long the first batch of a new key waits for the stations that have yet to get the key. */
const GATHER_MS = 1000;
/** More would time out together. */
const MAX_FILLS = 4;
/** As parts of a key's slots: the largest stock, and how many are registered when a new key is asked for. */
const MAX_STOCK_PART = 1 / 32, RENEWAL_PART = 3 / 4;

/** Cells that are running dry come first, and among them those on the air. The rest wait while signing is crowded. */
export function nextToFill(stocks: readonly Stock[], isCrowded: boolean): Stock[] {
  const filling = stocks.filter((stock) => stock.isFilling).length, room = (isCrowded ? 1 : MAX_FILLS) - filling;
  if (room <= 0) return [];
  const wanting = stocks.filter((stock) => stock.wanted() > 0).sort((a, b) =>
    Number(b.group.leads) - Number(a.group.leads)
  );
  const dry = wanting.filter((stock) => stock.wanted() === FIRST_SLOTS);
  return dry.length > 0 || isCrowded || filling > 0 ? dry.slice(0, room) : wanting.slice(0, 1);
}

export class Stock {
  /** Whether the key has few slots left to register. */
  isRunningOut = false;
  /** Half of what its peers allow, so that they never refuse. */
  readonly #pace: Allowance;
  /** How many batches each peer had when this station last compared. */
  readonly #compared = new Map<number, number>();
  readonly #fetching = new Set<number>();
  readonly #openedAtMs = performance.now();
  #filledAtMs = -Infinity;
  #filling = false;
  /** What it found to be wanted, and when it looks again. */
  #look = { count: 0, untilMs: -Infinity };

  constructor(
    readonly group: Group,
    private readonly authority: AuthorityLink,
    private readonly target: number,
  ) {
    const { scheme } = group.own.key, { fillRate, fillBurst } = ratesOf(scheme);
    this.#pace = new Allowance(fillRate / 2, fillBurst / 2);
    if (scheme.epochPeriods) this.target = Math.min(target, MAX_STOCK_PART * slotLimitOf(scheme));
  }

  /** The size of the batch to fill now, or 0. */
  wanted(): number {
    if (this.#filling) return 0;
    const nowMs = performance.now();
    if (nowMs >= this.#look.untilMs) {
      this.#look = { count: this.#shortfall(), untilMs: nowMs + REST_MS * Math.random() };
    }
    return this.#look.count;
  }

  /** It counts slots that all trusted stations hold, so that any may fail. */
  #shortfall(): number {
    const { group } = this, trusted = group.trusted(), nowMs = performance.now();
    if (trusted.length < group.threshold || !group.keepsStock || group.own.halted) return 0;
    if (nowMs < this.#openedAtMs + GATHER_MS && group.up().length < group.all().length) return 0;
    const common = sizeOf(group.stock(trusted, trusted.length));
    if (common >= this.target) return 0;
    if (sizeOf(group.stock(trusted)) >= 2 * this.target && nowMs < this.#filledAtMs + TOP_UP_MS) return 0;
    return common < FIRST_SLOTS / 2 ? FIRST_SLOTS : BATCH_SLOTS;
  }

  get isFilling(): boolean {
    return this.#filling;
  }

  async fill(): Promise<void> {
    const count = this.wanted(), { group } = this;
    if (count === 0 || !this.#pace.spend(count)) return;
    this.#filling = true;
    const filled = await group.telemetry.watching("filling", async () => {
      let first = await this.remindAuthority();
      // A range is taken where another station got in first, or the authority made one of its slots void.
      for (let tries = 0; tries <= MAX_SKIPPED_BATCHES && !await this.#fillRange(first, count); tries++) first += count;
    }, { cell: group.name });
    if (filled) this.#filledAtMs = performance.now();
    this.#look = { count: 0, untilMs: filled ? -Infinity : performance.now() + REST_MS };
    this.#filling = false;
  }

  /** Hands the authority the receipts that a restore has cost it. Returns the first slot that is free. */
  async remindAuthority(): Promise<number> {
    const { id: key, store, batchStarts } = this.group.own;
    let next = await this.authority.call("nextSlot", { key });
    for (const first of [...batchStarts].filter((first) => first >= next).sort((a, b) => a - b)) {
      const { receipt } = store.batchOf(first)!;
      await this.authority.call("remindBatch", { key, receipt });
      next = first + receipt.count;
    }
    this.isRunningOut = next >= RENEWAL_PART * slotLimitOf(this.group.own.key.scheme);
    return next;
  }

  /** Fetches the batches that a peer has and this station missed, and then any records of its own that it has lost. */
  async catchUp(station: number, batches: number): Promise<void> {
    const { own, telemetry, name: cell } = this.group, member = this.group.member(station);
    const isBehind = (this.#compared.get(station) ?? 0) !== batches, isUnheard = own.history.awaits(station);
    if (!member || this.#fetching.has(station) || !(isBehind || isUnheard)) return;
    this.#fetching.add(station);
    await telemetry.watching("fetching", async () => {
      const accept = async (batch: StoredBatch) => void await own.accept(batch);
      const batchStarts = () => Promise.resolve([...own.batchStarts]);
      if (isBehind) await catchUp({ accept, batchStarts }, this.group.linkTo(station));
      this.#compared.set(station, batches);
      const records = isUnheard && await own.history.hear(station, member, (...slot) => own.station.slot(...slot));
      if (records) telemetry.log("warn", "recovered", { cell, station: member.name, records });
    }, { cell, station: member.name });
    this.#fetching.delete(station);
  }

  /** False if the range is taken. */
  async #fillRange(first: number, count: number): Promise<boolean> {
    const { group } = this, { own } = group, failed = new Map<number, string>();
    const filled = await group.engine.fill(
      { first, count, roster: group.trusted().sort((a, b) => a - b) },
      (batch, endorsements) => this.authority.call("register", { key: own.id, batch, endorsements }),
      (station, { message }) => {
        failed.set(station, "it did not fill");
        group.blame(station, `filling slots: ${message}`);
      },
    );
    if (filled === "too-few") throw noQuorum(group, failed);
    if (filled !== "taken" && !own.batchStarts.has(first)) await own.accept(filled);
    return filled !== "taken";
  }
}
