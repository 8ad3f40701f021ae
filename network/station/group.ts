/** What one station believes of the stations that hold a key: who is up, who misbehaved, and which slots each has. */
import { describeCells } from "../../broadcast/identity.ts";
import type { Cosigner } from "./cosigner.ts";
import type { Member } from "../link/peer.ts";
import { heldBy, holds, nextFrom, type Slots } from "../slots/runs.ts";
import type { Telemetry } from "../../platform/telemetry.ts";

/** How long a station is left out at first. It doubles with each fault, until the station gives a good share. */
const PENALTY_MS = 2000, MAX_PENALTY_MS = 300_000;

interface Belief {
  /** Its own claim, which can take only itself out of a slot. */
  slots: Slots;
  /** False until it has been dealt the key, and while it is down. */
  hasKey: boolean;
  leads: boolean;
  faults: number;
  leftOutUntilMs: number;
  reason?: string;
}

export class Group {
  readonly name: string;
  readonly #beliefs: Belief[];
  #cursor = 0;
  #ledAtMs = -Infinity;

  constructor(
    readonly own: Cosigner,
    private readonly memberOf: (stationId: string) => Member | undefined,
    readonly telemetry: Telemetry,
  ) {
    this.name = describeCells(own.identity.cells);
    this.#beliefs = own.membership.members.map(() => ({
      slots: [],
      hasKey: false,
      leads: false,
      faults: 0,
      leftOutUntilMs: 0,
    }));
  }

  get threshold(): number {
    return this.own.key.publicKey.sharing.threshold;
  }

  /** Whether this station has led a signature of late. */
  get leads(): boolean {
    return performance.now() - this.#ledAtMs < 6000;
  }

  /** Whether it falls to this station to keep the stock: it leads, or nobody does and it has the lowest number. */
  get keepsStock(): boolean {
    const up = this.up();
    return this.leads || (Math.min(...up) === this.own.number && !up.some((n) => this.#beliefs[n - 1].leads));
  }

  member(station: number): Member | undefined {
    return this.memberOf(this.own.membership.members[station - 1]);
  }

  nameOf(station: number): string {
    return this.member(station)?.name ?? `station ${station}`;
  }

  all(): number[] {
    return this.#beliefs.map((_, i) => i + 1);
  }

  /** This station first, since its own share needs no network. */
  up(): number[] {
    const others = this.all().filter((station) =>
      this.#beliefs[station - 1].hasKey && station !== this.own.number && this.member(station)?.isUp
    );
    return [this.own.number, ...others];
  }

  /** Those that are up, without those that are left out unless it takes them. */
  trusted(): number[] {
    const up = this.up(), good = up.filter((station) => !this.faultOf(station));
    return good.length >= this.threshold ? good : up;
  }

  /** Why a station is left out, if it is. */
  faultOf(station: number): string | undefined {
    const { leftOutUntilMs, reason } = this.#beliefs[station - 1];
    return performance.now() < leftOutUntilMs ? reason : undefined;
  }

  /** No claim means that it is down, or lacks the key. */
  hear(station: number, claim?: { slots: Slots; leads?: boolean }): void {
    const belief = this.#beliefs[station - 1];
    belief.hasKey = claim !== undefined;
    belief.slots = heldBy([claim?.slots ?? []], 1);
    belief.leads = claim?.leads ?? belief.leads;
  }

  blame(station: number, reason: string): void {
    const belief = this.#beliefs[station - 1], name = this.nameOf(station);
    this.telemetry.count("peer_faults_total", { station: name });
    if (this.faultOf(station) === reason) return;
    belief.reason = reason;
    belief.leftOutUntilMs = performance.now() + Math.min(PENALTY_MS * 2 ** belief.faults++, MAX_PENALTY_MS);
    this.telemetry.log("warn", "left-out", { cell: this.name, station: name, reason });
  }

  forgive(station: number): void {
    Object.assign(this.#beliefs[station - 1], { faults: 0, leftOutUntilMs: 0 });
  }

  /** The slots in which `count` of these stations can sign. */
  stock(stations: readonly number[] = this.up(), count: number = this.threshold): Slots {
    return heldBy(stations.map((station) => this.#slotsOf(station)), count);
  }

  /** Picks a slot and its signers. A station that is left out is taken only as a last resort. */
  reserve(excluded: { has(station: number): boolean }): { slot: number; signers: number[] } | undefined {
    this.#ledAtMs = performance.now();
    for (const stations of [this.trusted(), this.up()]) {
      const willing = stations.filter((station) => !excluded.has(station));
      const slot = nextFrom(this.stock(willing), this.#cursor);
      if (slot === undefined) continue;
      const signers = willing.filter((station) => holds(this.#slotsOf(station), slot)).slice(0, this.threshold);
      this.own.close(slot);
      return { slot, signers: signers.sort((a, b) => a - b) };
    }
    return undefined;
  }

  /** Another leader is at the same slots, so go on from somewhere else. */
  stepAside(): void {
    const stock = this.stock();
    if (stock.length > 0) this.#cursor = Math.floor(stock[0][0] + Math.random() * (stock.at(-1)![1] - stock[0][0]));
  }

  #slotsOf(station: number): Slots {
    const claimed = station === this.own.number ? this.own.unspent : this.#beliefs[station - 1].slots;
    return heldBy([claimed, this.own.openFor(station)], 2);
  }
}
