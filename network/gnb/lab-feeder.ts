/** Feeds a gNB from a lab key of any scheme, in one process. */
import { fragment, type FragmentPlan } from "../../broadcast/fragments.ts";
import {
  broadcastWindowMs,
  formatDuration,
  MAX_SI_PERIOD_MS,
  SIB1_PERIOD_MS,
  WINDOWS_MS,
  windowWithin,
} from "../../broadcast/freshness.ts";
import { FRAME_MS } from "../../broadcast/header.ts";
import { cellOf, describeCells, sameCells } from "../../broadcast/identity.ts";
import type { Radio } from "../../broadcast/radio.ts";
import { type ErrorCode, SibauthError } from "../../errors.ts";
import type { Address } from "../../platform/address.ts";
import { type Health, type HttpServer, serveHttp } from "../../platform/http.ts";
import { Loops } from "../../platform/loops.ts";
import { type Logger, type Sample, Telemetry } from "../../platform/telemetry.ts";
import { type Job, type SignedExtension, signExtension, type SigningKey, sizeOf } from "../../plugins/signer.ts";
import { buildSib9, MAX_MESSAGE_BYTES, type Message, parseMessage, withExtension } from "../../rrc/message.ts";
import { equal } from "../../schemes/bytes.ts";
import { continueEpoch, hasEpoch, holdEpoch, periodsFor } from "../feed/epochs.ts";
import { Feed } from "../feed/server.ts";
import {
  type FeedSigner,
  LEAD_MS,
  MIN_SI_PERIOD_MS,
  type Order,
  type SignedPeriod,
  type StopCode,
  Stopped,
} from "../feed/signer.ts";

export interface LabFeederOptions {
  socket: string;
  /** How long each SIB1 stays fresh. By default what one period needs. */
  windowMs?: number;
  radio?: Radio;
  /** The longest message that the cell carries. */
  limitBytes?: number;
  /** How many times a fragmented signature goes round before the next. */
  rounds?: number;
  /** For health and metrics. */
  http?: Address;
  log?: Logger;
  now?: () => number;
}

/** One signature, in the messages that carry it. Each takes a period. */
interface Run {
  /** The period that it was asked for. No earlier one is, unless the clock goes back. */
  askedMs: number;
  startMs: number;
  endMs: number;
  messages: Promise<Uint8Array[]>;
}

const EMPTY_SIB9 = buildSib9();
/** A signature is allowed this many times as long as the last one took. */
const SAFETY_FACTOR = 2;
const STOP_CODES: Partial<Record<ErrorCode, StopCode>> = { expired: "no-key", key: "no-key", halted: "halted" };

export class LabFeeder implements FeedSigner {
  readonly telemetry: Telemetry;
  readonly now: () => number;
  readonly companion: FeedSigner["companion"];
  readonly #loops: Loops;
  readonly #windowMs: number;
  readonly #runs = new WeakMap<Order, { current: Run; next?: Run }>();
  /** How long the last signature took. One of SLH-DSA takes seconds. */
  #signingMs = 0;
  #feed?: Feed;
  #http?: HttpServer;

  private constructor(private readonly key: SigningKey, private readonly options: LabFeederOptions) {
    this.telemetry = new Telemetry(options.log);
    this.now = options.now ?? Date.now;
    this.#loops = new Loops(({ message }) => this.telemetry.log("error", "fault", { reason: message }));
    this.#windowMs = windowWithin(options.windowMs ?? broadcastWindowMs(SIB1_PERIOD_MS, 1));
    if (this.#windowMs < SIB1_PERIOD_MS) {
      throw new SibauthError(
        "out-of-range",
        `the window must cover a period of ${SIB1_PERIOD_MS} ms`,
        "widen --window",
      );
    }
    this.companion = key.scheme.companions && { bytes: EMPTY_SIB9, periodMs: this.#companionPeriodMs() };
  }

  /** Stop it with `await using`. The key stays the caller's to close. */
  static async start(key: SigningKey, options: LabFeederOptions): Promise<LabFeeder> {
    const feeder = new LabFeeder(key, options);
    // One signature that is never sent shows how far ahead a slow scheme must work.
    if (key.scheme.facts.postQuantum) {
      const timeMs = feeder.now() - feeder.now() % FRAME_MS, message = parseMessage(EMPTY_SIB9);
      await feeder.#signTimed({ message, kind: "si", companion: false, timeMs, airtimeMs: 0, windowMs: WINDOWS_MS[0] });
    }
    feeder.#http = options.http && serveHttp(options.http, feeder);
    feeder.#feed = await Feed.open(options.socket, feeder, feeder.#loops).catch(async (error) => {
      await feeder[Symbol.asyncDispose]();
      throw error;
    });
    return feeder;
  }

  get addresses(): { feed: string; http?: Address } {
    return { feed: this.#feed!.path, http: this.#http?.address };
  }

  health(): Health {
    const reasons = (this.#feed?.streams ?? []).flatMap(({ stopped }) => stopped?.message ?? []);
    if (this.now() >= cellOf(this.key.publicKey.path).expiresMs) reasons.push("the key has expired");
    return { healthy: reasons.length === 0, reasons };
  }

  gauges(): Sample[] {
    return [["feeds_stopped", {}, this.#feed?.streams.filter(({ stopped }) => stopped).length ?? 0]];
  }

  async sign(order: Order, timeMs: number): Promise<SignedPeriod> {
    const { cells } = cellOf(this.key.publicKey.path);
    if (!sameCells(cells, order.cells)) throw new Stopped("no-key", `the key is for cell ${describeCells(cells)}`);
    try {
      const run = this.#runFor(order, timeMs);
      if (timeMs < run.startMs) {
        throw new Stopped("no-quorum", `one signature takes ${formatDuration(this.#signingMs)}, and is under way`);
      }
      const messages = await run.messages;
      const index = Math.round((timeMs - run.startMs) / order.periodMs) % messages.length;
      return { bytes: messages[index], windowMs: this.#windowMs };
    } catch (error) {
      if (!(error instanceof SibauthError)) throw error;
      this.#runs.delete(order);
      throw new Stopped(error.reason === "sealed" ? "clock" : STOP_CODES[error.code] ?? "no-quorum", error.message);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const stopped = this.#loops.stop();
    this.#feed?.close();
    await Promise.all([stopped, this.#http?.close()]);
  }

  /** The next run of fragments is signed while this one is on the air. */
  #runFor(order: Order, timeMs: number): Run {
    const { periodMs } = order, held = this.#runs.get(order);
    const lateMs = Math.max(0, SAFETY_FACTOR * this.#signingMs - LEAD_MS);
    const current = [held?.current, held?.next].find((run) => run && timeMs >= run.askedMs && timeMs < run.endMs) ??
      this.#startRun(order, timeMs, timeMs + Math.floor(lateMs / periodMs) * periodMs);
    let next = current === held?.current ? held.next : undefined;
    if (timeMs >= current.startMs && current.endMs - current.startMs > periodMs + FRAME_MS) {
      next ??= this.#startRun(order, timeMs, current.endMs);
    }
    this.#runs.set(order, { current, next });
    return current;
  }

  #startRun(order: Order, askedMs: number, wantedMs: number): Run {
    const { periodMs } = order, toFrame = (ms: number) => ms - ms % FRAME_MS, startMs = toFrame(wantedMs);
    const message = order.messageAt(startMs), companion = this.#isCompanion(message);
    const plan = this.#planFor(message, companion);
    // The fragments go round until the next signature can be ready.
    const rounds = (count: number) =>
      Math.max(this.options.rounds ?? 1, Math.ceil(SAFETY_FACTOR * this.#signingMs / (count * periodMs)));
    const periods = plan ? plan.count * rounds(plan.count) : 1, airtimeMs = (periods - 1) * periodMs;
    // The last fragment, and other system information, get the same slack after their period as a whole SIB1 does.
    const neededMs = airtimeMs + periodMs + this.#windowMs - SIB1_PERIOD_MS;
    const windowMs = WINDOWS_MS.find((each) => each >= neededMs) ?? WINDOWS_MS.at(-1)!;
    const job = { message, kind: message.kind, companion, timeMs: startMs, airtimeMs, windowMs };
    const messages = plan
      ? this.#signTimed(job).then(({ extension }) =>
        fragment(extension, plan).map((part) => withExtension(message, part))
      )
      : this.#signWhole(order, job).then((bytes) => [bytes]);
    // The gNB hears of a failure when the run is due.
    this.#loops.run(messages.catch(() => {}));
    return { askedMs, startMs, endMs: toFrame(startMs + periods * periodMs), messages };
  }

  /** From the order's epoch, where it has one that serves the period. */
  async #signWhole(order: Order, job: Job): Promise<Uint8Array> {
    const { key } = this, terms = { key, windowMs: job.windowMs, radio: this.options.radio };
    // A halted key's chain stops.
    if (hasEpoch(order)) await key.beforeSigning?.();
    const continued = continueEpoch(order, terms, job.timeMs);
    if (continued) return continued;
    const periods = periodsFor(key, order, job.timeMs), signed = await this.#signTimed({ ...job, periods });
    holdEpoch(order, terms, periods, signed);
    return withExtension(job.message, signed.extension);
  }

  async #signTimed(job: Job): Promise<SignedExtension> {
    const beganMs = performance.now();
    const signed = await signExtension(this.key, job, { radio: this.options.radio });
    if (this.key.scheme.facts.postQuantum) this.#signingMs = performance.now() - beganMs;
    return signed;
  }

  /** Undefined where the message goes out whole. */
  #planFor(message: Message, companion: boolean): FragmentPlan | undefined {
    const { limitBytes = MAX_MESSAGE_BYTES } = this.options;
    const { fits, plan, totalBytes } = sizeOf(this.key, message, limitBytes, companion);
    if (fits || plan) return plan;
    throw new Stopped(
      "does-not-fit",
      `it would take ${totalBytes} bytes, and a limit of ${limitBytes} leaves no room for fragments either`,
    );
  }

  #isCompanion(message: Message): boolean {
    const { companions, signsCompanionContent } = this.key.scheme;
    if (!companions || message.kind !== "si" || !message.sibs.includes("sib9")) return false;
    return signsCompanionContent || equal(message.bytes, EMPTY_SIB9);
  }

  /** As often as the scheme would send it in a long broadcast, or as fast as can be where it comes in fragments. */
  #companionPeriodMs(): number {
    const { key } = this, firstMs = this.now() - this.now() % FRAME_MS;
    if (!sizeOf(key, parseMessage(EMPTY_SIB9), this.options.limitBytes ?? MAX_MESSAGE_BYTES, true).fits) {
      return MIN_SI_PERIOD_MS;
    }
    const times = key.scheme.companions!(key.publicKey, { firstMs, lastMs: firstMs + 4 * MAX_SI_PERIOD_MS });
    const longestGapMs = Math.max(0, ...times.slice(1).map((timeMs, i) => timeMs - times[i])) || MAX_SI_PERIOD_MS;
    return Math.min(Math.max(longestGapMs, MIN_SI_PERIOD_MS), MAX_SI_PERIOD_MS);
  }
}
