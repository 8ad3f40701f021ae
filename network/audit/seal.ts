/** Leads a seal. The leader holds no secret, and whatever it gets wrong, the stations or their parent refuse. */
import { FRAME_MS } from "../../broadcast/header.ts";
import { SibauthError } from "../../errors.ts";
import { pause } from "../../platform/loops.ts";
import { equal } from "../../schemes/bytes.ts";
import type { Quorum } from "../../schemes/quorum/quorum.ts";
import { type Checkpoint, hashOf, type Head, headOf, type Log, quorumOf, termsOf } from "./checkpoint.ts";
import type { Countersigner } from "./countersigner.ts";
import { lineBytes, recordsDigest } from "./entry.ts";
import { type AttestReply, type BeginRequest, type Participant, roomFor } from "./participant.ts";
import { buildSegment, hashRecords, isAttested, isPossible } from "./segment.ts";

export interface SealOptions {
  /** Signing times before this one's frame are closed. */
  nowMs: number;
  /** How long signatures that are under way get to reach the stations first. */
  graceMs?: number;
  /** A station that takes longer over one call counts as absent. */
  timeoutMs?: number;
  /** By default the one that the key's certificate names. */
  quorum?: Quorum;
}

export interface Sealed {
  last: Checkpoint;
  /** How many this seal added. */
  checkpoints: number;
  entries: number;
  /** Stations that did not attest the last checkpoint, and why. */
  absent: Map<number, string>;
  /** Whether records are left for another seal. */
  more: boolean;
}

const GRACE_MS = 250, TIMEOUT_MS = 60_000;
/** Bounds on what a lying station or a rival leader can cost. */
const MAX_CHECKPOINTS = 4096, MAX_RACES = 16, MAX_SIGNER_SETS = 16;

/** Ordered so that the first sets each leave out another station. */
function* subsets<T>(items: readonly T[], size: number): Generator<T[]> {
  if (size === 0) return yield [];
  for (let last = size - 1; last < items.length; last++) {
    for (const rest of subsets(items.slice(0, last), size - 1)) yield [...rest, items[last]];
  }
}

/** One try at one checkpoint. */
class Attempt {
  readonly absent = new Map<number, string>();
  readonly #failed = new Map<number, string>();

  constructor(readonly log: Log, readonly head: Head, readonly quorum: Quorum, readonly timeoutMs: number) {}

  async attest(participants: readonly Participant[], last: Checkpoint | null, untilMs: number): Promise<AttestReply[]> {
    const replies = await Promise.allSettled(participants.map((participant) =>
      this.#ask(participant, async () => {
        const reply = await participant.attest({ last, untilMs });
        if (!await this.#isSound(participant.station, reply)) throw new Error("its attestation does not check");
        return reply;
      })
    ));
    const sound = replies.flatMap((reply) => reply.status === "fulfilled" ? [reply.value] : []);
    for (let station = 1; station <= this.head.progress.length; station++) {
      if (sound.some(({ attestation }) => attestation.station === station)) continue;
      this.absent.set(station, this.#failed.get(station) ?? "it is not at hand");
    }
    if (sound.length < termsOf(this.log).audit.threshold) throw this.#noQuorum();
    return sound.sort((a, b) => a.attestation.station - b.attestation.station);
  }

  /** A bad share need not name its station, so other sets of signers are tried in turn. */
  async sign(participants: readonly Participant[], request: Omit<BeginRequest, "signers">): Promise<Uint8Array> {
    const present = participants.filter(({ station }) => !this.absent.has(station));
    let tries = 0, cause;
    for (const signers of subsets(present, termsOf(this.log).audit.threshold)) {
      if (signers.some(({ station }) => this.#failed.has(station))) continue;
      if (++tries > MAX_SIGNER_SETS) break;
      try {
        return await this.#signWith(signers, request);
      } catch (error) {
        cause = (error as Error).message;
      }
    }
    throw this.#noQuorum(cause);
  }

  async #signWith(signers: readonly Participant[], request: Omit<BeginRequest, "signers">): Promise<Uint8Array> {
    const numbers = signers.map(({ station }) => station);
    const begun = await this.#askAll(signers, (signer) => signer.begin({ ...request, signers: numbers }));
    const first = new Map(numbers.map((station, i) => [station, begun[i].sent]));
    const shares = await this.#askAll(signers, async (signer, i) => {
      const { session } = begun[i];
      for (const [station, sent] of first) {
        if (station !== signer.station) await signer.deliver({ session, station, sent });
      }
      // A refusal here may be for another signer's first round, so it does not count against this one.
      return await signer.finish({ session }).catch((error: Error) => error);
    });
    const second = new Map(shares.map((reply, i) => {
      if (reply instanceof Error) throw reply;
      return [numbers[i], reply.share];
    }));
    return await this.quorum.combine(termsOf(this.log).audit.publicKey, first, second, hashOf(this.log, request.draft));
  }

  /** One station's bad records must not spoil the checkpoint for the rest. */
  async #isSound(station: number, { attestation, records }: AttestReply): Promise<boolean> {
    const terms = termsOf(this.log);
    return attestation.station === station &&
      records.reduce((sum, record) => sum + lineBytes(record), 0) <= roomFor(this.head.progress.length) &&
      records.every(({ slot, signers }, i) =>
        slot > (records[i - 1]?.slot ?? -1) && isPossible(terms, signers, station)
      ) &&
      await isAttested(this.log, this.head, attestation) &&
      equal(attestation.digest, recordsDigest(await hashRecords(records)));
  }

  async #askAll<T>(
    signers: readonly Participant[],
    call: (signer: Participant, i: number) => Promise<T>,
  ): Promise<T[]> {
    const calls = signers.map((signer, i) => this.#ask(signer, () => call(signer, i)));
    await Promise.allSettled(calls);
    return await Promise.all(calls);
  }

  async #ask<T>({ station }: Participant, call: () => Promise<T>): Promise<T> {
    const late = Promise.withResolvers<never>();
    const timer = setTimeout(() => late.reject(new Error("it did not answer in time")), this.timeoutMs);
    try {
      return await Promise.race([call(), late.promise]);
    } catch (error) {
      this.#failed.set(station, (error as Error).message);
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  #noQuorum(cause?: string): SibauthError {
    const failures = new Map([...this.absent, ...this.#failed]);
    const causes = [...failures].map(([station, why]) => `station ${station}: ${why}`);
    if (cause && ![...failures.values()].includes(cause)) causes.push(cause);
    return new SibauthError(
      "no-quorum",
      `a checkpoint needs ${termsOf(this.log).audit.threshold} stations (${causes.join("; ")})`,
      "bring more stations back, and seal again",
    );
  }
}

/** Seals every record that the stations at hand have, in as many checkpoints as that takes, and one at the least. */
export async function seal(
  log: Log,
  participants: readonly Participant[],
  countersigner: Countersigner,
  { nowMs, graceMs = GRACE_MS, timeoutMs = TIMEOUT_MS, quorum }: SealOptions,
): Promise<Sealed> {
  quorum ??= await quorumOf(log);
  // Signing times are rounded down to a frame, and the frame that is running stays open.
  const untilMs = Math.floor(nowMs / FRAME_MS) * FRAME_MS, { lineage } = log;
  await pause(graceMs);
  for (let checkpoints = 0, added = 0, races = 0; races < MAX_RACES;) {
    const last = await countersigner.last({ lineage }), head = headOf(log, last);
    const attempt = new Attempt(log, head, quorum, timeoutMs);
    const replies = await attempt.attest(participants, last, untilMs);
    const { draft, entries } = await buildSegment(head, replies, nowMs);
    const signature = await attempt.sign(participants, { last, draft, entries });
    const stored = await countersigner.countersign({ lineage, signed: { ...draft, signature }, entries });
    races = stored ? 0 : races + 1;
    if (!stored) continue;
    added += stored.size - head.size;
    const more = replies.some((reply) => reply.more && reply.records.length > 0);
    if (++checkpoints === MAX_CHECKPOINTS || !more) {
      return { last: stored, checkpoints, entries: added, absent: attempt.absent, more };
    }
  }
  throw new SibauthError("storage", "other seals of this key keep getting in first", "seal from one place at a time");
}
