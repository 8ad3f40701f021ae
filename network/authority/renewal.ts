/** When the authority deals a cell its next key. No single reading of a clock makes it deal one, or forget one. */
import { formatDuration } from "../../broadcast/freshness.ts";
import { cellOf, describeCells } from "../../broadcast/identity.ts";
import { SibauthError } from "../../errors.ts";
import { Allowance } from "../../platform/allowance.ts";
import { type Clock, MEMORY_MS, SETTLE_MS } from "../../platform/clock.ts";
import type { Telemetry } from "../../platform/telemetry.ts";
import { formatTime } from "../../rrc/time.ts";
import type { Parent } from "../issuer/parent.ts";
import { RETENTION_MS } from "../keys/directory.ts";
import type { Notices } from "../keys/notices.ts";
import { type Card, CLOCK_SLACK_MS, isDatedAhead } from "../link/cards.ts";
import type { AuthorityMethods } from "../link/protocol.ts";
import type { Request } from "../link/rpc.ts";
import { deal, forget, isDue, type Term } from "./dealing.ts";
import { type CellPlan, cellPlans } from "./plans.ts";

type Report = Request<AuthorityMethods, "sync">;

/** A station's report counts for this long. */
const REPORT_MS = 5000;
/** A new process waits this long for the stations to say what time it is. */
const LISTEN_MS = 2000;
/** So that a hacked station cannot have keys dealt without end. */
const REPLACEMENTS_PER_SECOND = 1 / 600, REPLACEMENT_BURST = 5;

export interface Known {
  cards: ReadonlyMap<string, Card>;
  terms: ReadonlyMap<string, Term>;
  notices: Notices;
}

export class Renewals {
  readonly #reports = new Map<string, Pick<Report, "stuck"> & { atMs: number; aheadMs: number }>();
  /** By plan. */
  readonly #replacements = new Map<string, Allowance>();

  constructor(private readonly parent: Parent, private readonly clock: Clock, private readonly telemetry: Telemetry) {}

  /** What is wrong, if every station that it hears from has another time. */
  get clockTrouble(): string | undefined {
    const gaps = this.#recent([...this.#reports.keys()]).map(({ aheadMs }) => Math.abs(aheadMs));
    if (gaps.length === 0 || gaps.some((gapMs) => gapMs <= CLOCK_SLACK_MS)) return undefined;
    return `its clock is ${formatDuration(gaps[0])} from its stations'`;
  }

  hear(station: string, { timeMs = this.clock.now(), stuck }: Report): void {
    this.#reports.set(station, { stuck, atMs: performance.now(), aheadMs: timeMs - this.clock.now() });
  }

  async run(known: Known): Promise<void> {
    const { parent, clock } = this,
      current = new Set<Term>(),
      bySerial = Map.groupBy(known.terms.values(), (term) => term.serial);
    for (const plan of await cellPlans(parent.registry)) {
      const terms = bySerial.get(plan.serial)?.sort((a, b) => b.number - a.number);
      if (!terms) continue;
      current.add(terms[0]);
      await this.telemetry.watching("renewal", () => this.#renew(plan, terms, known), {
        cell: describeCells(plan.cells),
      });
    }
    const certainMs = clock.settled(MEMORY_MS);
    if (clock.uptimeMs < MEMORY_MS || this.clockTrouble) return;
    for (const term of known.terms.values()) {
      if (certainMs > cellOf(term.path).expiresMs + RETENTION_MS && !current.has(term)) {
        await forget(parent.registry, term);
      }
    }
  }

  #recent(stations: readonly string[]) {
    return stations.flatMap((station) => this.#reports.get(station) ?? [])
      .filter(({ atMs }) => performance.now() - atMs < REPORT_MS);
  }

  /** `terms` are newest first. A halted cell waits for the operator, who knows which station to leave out. */
  async #renew(plan: CellPlan, terms: readonly Term[], { cards, notices }: Known): Promise<void> {
    const { parent, clock, telemetry } = this, nowMs = clock.now();
    const last = terms.find((term) => !isDatedAhead(term, nowMs)), reports = this.#recent(plan.members);
    const isStuck = reports.some(({ stuck = [] }) =>
      stuck.some(({ key, sealedUntilMs }) => key === last?.keyId && sealedUntilMs > nowMs)
    );
    // Where every key is dated ahead, either this clock has gone back or the cell was added by one that was ahead.
    if (last ? !isStuck && !isDue(parent, plan, last, nowMs) : reports.length === 0 || clock.uptimeMs < SETTLE_MS) {
      return;
    }
    for (const { path } of [last ?? terms[0], terms[0]]) {
      notices.refuseHalted({ anchor: parent.key.anchor, lineage: { path } }, "be renewed");
    }
    if (this.clockTrouble) throw new SibauthError("out-of-time", this.clockTrouble);
    if (isStuck ? !this.#mayReplace(plan) : !this.#believesClock(plan)) return;
    const term = await deal(parent, plan, cards, { number: terms[0].number + 1, nowMs });
    if (!term) return;
    const until = formatTime(cellOf(term.path).expiresMs), reason = isStuck ? "a station is locked out" : undefined;
    telemetry.count("renewals_total");
    telemetry.log("info", "renewed", { cell: describeCells(plan.cells), key: term.keyId, until, reason });
  }

  /** A fresh jump is followed only as far as a key lives, so that a wrong clock at most doubles a key's life. */
  #believesClock({ lifetimeMs }: CellPlan): boolean {
    const { clock } = this;
    return (this.#reports.size > 0 || clock.uptimeMs >= LISTEN_MS) && clock.now() - clock.settled() <= lifetimeMs;
  }

  #mayReplace({ serial }: CellPlan): boolean {
    const allowance = this.#replacements.get(serial) ?? new Allowance(REPLACEMENTS_PER_SECOND, REPLACEMENT_BURST);
    this.#replacements.set(serial, allowance);
    return allowance.spend();
  }
}
