/**
 * Decides what is signed when not everything can be. Few signatures are under way at once, so that each is quick. The
 * rest wait in a fixed order, so that the same cells stay whole, and are dropped once they would come too late.
 */
import { isWarning } from "../../rrc/approval.ts";
import { type Order, Stopped } from "../feed/signer.ts";

/** Enough to keep the processor busy while others wait for a disk or a peer. */
const MAX_UNDER_WAY = 16;

interface Waiting {
  /** The lowest goes first. Every station ranks alike, so a gNB gains nothing by asking another. */
  rank: string;
  /** On the monotonic clock. */
  deadlineMs: number;
  turn: PromiseWithResolvers<void>;
}

export class Admission {
  #underWay = 0;
  #waiting: Waiting[] = [];

  /** Rejects with `Stopped` where the work could not begin within `withinMs`. */
  async run<T>({ cell, message }: Order, withinMs: number, work: () => Promise<T>): Promise<T> {
    if (this.#underWay < MAX_UNDER_WAY) this.#underWay++;
    else {
      const rank = `${isWarning(message) ? 0 : 1} ${cell}`, turn = Promise.withResolvers<void>();
      const place = this.#waiting.findLastIndex((other) => other.rank <= rank) + 1;
      this.#waiting.splice(place, 0, { rank, deadlineMs: performance.now() + withinMs, turn });
      await turn.promise;
    }
    try {
      return await work();
    } finally {
      this.#handOn();
    }
  }

  #handOn(): void {
    const nowMs = performance.now();
    const { late = [], timely = [] } = Object.groupBy(
      this.#waiting,
      (each) => each.deadlineMs < nowMs ? "late" : "timely",
    );
    for (const { turn } of late) turn.reject(new Stopped("overloaded", "the station has more to sign than it can"));
    const next = (this.#waiting = timely).shift();
    if (next) next.turn.resolve();
    else this.#underWay--;
  }
}
