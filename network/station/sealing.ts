/** Seals a key's audit log over the links. Each station sees to it that its own records get sealed. */
import { backgroundQuorum } from "../audit/background-quorum.ts";
import { type Checkpoint, termsOf } from "../audit/checkpoint.ts";
import type { Countersigner, CountersignRequest } from "../audit/countersigner.ts";
import type { Participant } from "../audit/participant.ts";
import { seal } from "../audit/seal.ts";
import type { AuthorityLink } from "../link/authority-link.ts";
import { BEHIND_MS } from "./cosigner.ts";
import type { Group } from "./group.ts";
import { keepSegment, keptSegment } from "./segments.ts";

const TIMEOUT_MS = 30_000, RETRY_MS = 30_000;
/** How long the other stations get to hand the authority a checkpoint that it has lost. */
const LOST_MS = 4000;

function participantOf(group: Group, station: number): Participant {
  const member = group.member(station)!, key = group.own.id;
  return {
    station,
    attest: (request) => member.call("attest", { key, request }, TIMEOUT_MS),
    begin: (request) => member.call("begin", { key, request }, TIMEOUT_MS),
    deliver: (request) => member.call("deliver", { key, request }, TIMEOUT_MS),
    finish: (request) => member.call("finish", { key, request }, TIMEOUT_MS),
  };
}

export class Sealer {
  readonly #countersigner: Countersigner;
  /** When to look again, on the monotonic clock. */
  #nextMs: number;
  /** Since when the authority has lacked a checkpoint that this station has seen. */
  #lostSinceMs?: number;
  /** The number of its last record in the log, and since when it has had later ones. */
  #unsealed?: { afterSeq: number; sinceMs: number };

  constructor(
    private readonly group: Group,
    authority: AuthorityLink,
    private readonly everyMs: number,
    private readonly settledNow: () => number,
  ) {
    this.#countersigner = {
      last: (request) => authority.call("last", request),
      countersign: async (request) => {
        const checkpoint = await authority.call("countersign", request, TIMEOUT_MS);
        if (checkpoint) await this.#announce(checkpoint, request);
        return checkpoint;
      },
    };
    this.#nextMs = performance.now() + Math.min(this.#dueAfter(0) - settledNow(), everyMs);
  }

  /** Whether the authority has lost a part of the log that no station can give back. */
  get isLogLost(): boolean {
    return performance.now() - (this.#lostSinceMs ?? Infinity) > LOST_MS;
  }

  /** Hands the authority the checkpoints that a restore has cost it. Returns its last, or undefined while it lacks one. */
  async remindAuthority(): Promise<Checkpoint | null | undefined> {
    const { key, store, history } = this.group.own, seen = store.marks.checkpoint;
    let last = await this.#countersigner.last({ lineage: key.lineage });
    for (let kept; (last?.number ?? 0) < seen && (kept = keptSegment(key.directory, (last?.number ?? 0) + 1));) {
      last = await this.#countersigner.countersign(kept) ?? await this.#countersigner.last({ lineage: key.lineage });
    }
    if (last) await history.note(last);
    const isWhole = (last?.number ?? 0) >= seen;
    this.#lostSinceMs = isWhole ? undefined : this.#lostSinceMs ?? performance.now();
    if (!isWhole) this.#nextMs = performance.now() + (this.isLogLost ? RETRY_MS : 0);
    return isWhole ? last : undefined;
  }

  async sealIfDue(): Promise<void> {
    if (performance.now() < this.#nextMs) return;
    this.#nextMs = performance.now() + Math.min(this.everyMs, RETRY_MS);
    await this.group.telemetry.watching("sealing", () => this.#seal(), { cell: this.group.name });
  }

  async #announce(checkpoint: Checkpoint, request: CountersignRequest): Promise<void> {
    const { group } = this, { id: key, key: { directory } } = group.own;
    await group.telemetry.watching("keeping", () => keepSegment(directory, request), { cell: group.name });
    await Promise.allSettled(group.up().map((station) => group.member(station)!.call("sealed", { key, checkpoint })));
  }

  /** Records are sealed in the end whatever the wall clock says, or said at the last seal. */
  #isOverdue(afterSeq: number): boolean {
    const { store, number } = this.group.own, nowMs = performance.now();
    if (store.lastSeq() <= afterSeq) return false;
    if (this.#unsealed?.afterSeq !== afterSeq) this.#unsealed = { afterSeq, sinceMs: nowMs };
    return nowMs - this.#unsealed.sinceMs >= this.everyMs * (number + 2) / 2;
  }

  async #seal(): Promise<void> {
    const { group } = this, { key, number } = group.own;
    const last = await this.remindAuthority(), nowMs = this.settledNow();
    if (last === undefined) throw new Error("the authority has lost a part of the log");
    const { coversUntilMs, seq } = last?.progress[number - 1] ?? { coversUntilMs: 0, seq: 0 };
    const waitMs = this.#dueAfter(coversUntilMs) - nowMs;
    if (!this.#isOverdue(seq) && waitMs > 0) {
      return void (this.#nextMs = performance.now() + Math.min(waitMs, this.everyMs / 2));
    }
    const participants = group.up().sort((a, b) => a - b).map((station) => participantOf(group, station));
    const quorum = backgroundQuorum(termsOf(key).audit.name);
    const sealed = await seal(key, participants, this.#countersigner, { nowMs, quorum, timeoutMs: TIMEOUT_MS });
    group.telemetry.count("checkpoints_total");
    const absent = [...sealed.absent.keys()].map((station) => group.nameOf(station));
    group.telemetry.log("info", "sealed", { cell: group.name, checkpoint: sealed.last.number, absent });
  }

  /**
   * Each key has its own moment in the interval, since many seals in a row would starve the signing. Station 1 is due
   * first, and the others step in only if it does not.
   */
  #dueAfter(coversUntilMs: number): number {
    const everyMs = Math.max(this.everyMs, 1), { id, number, identity, membership } = this.group.own;
    if (coversUntilMs >= identity.expiresMs) return Infinity;
    const phaseMs = parseInt(id.slice(0, 8), 16) / 2 ** 32 * everyMs;
    const earliestMs = Math.max(coversUntilMs + BEHIND_MS, membership.dealtMs) + everyMs / 4;
    return phaseMs + everyMs * (Math.ceil((earliestMs - phaseMs) / everyMs) + (number - 1) / 2);
  }
}
