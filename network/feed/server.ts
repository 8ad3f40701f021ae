/** The signer's side of the gNB feed. docs/reference/feed.md is its specification. */
import { MAX_SI_PERIOD_MS, SIB1_PERIOD_MS } from "../../broadcast/freshness.ts";
import { FRAME_MS } from "../../broadcast/header.ts";
import { cellId, type CellName, describeCells } from "../../broadcast/identity.ts";
import { cellNames, parseSib1 } from "../../broadcast/trust.ts";
import { SibauthError } from "../../errors.ts";
import { listening } from "../../platform/address.ts";
import { attempt, exists } from "../../platform/files.ts";
import { type Loops, pause } from "../../platform/loops.ts";
import { closeQuietly, Outbox } from "../../platform/stream.ts";
import type { Telemetry } from "../../platform/telemetry.ts";
import { refuseExtension } from "../../plugins/signer.ts";
import { statedTimeMs, withStatedTime } from "../../rrc/approval.ts";
import { type Message, parseMessage } from "../../rrc/message.ts";
import { DriftWatch } from "./drift.ts";
import { FEED_GREETING, feedLines } from "./lines.ts";

/** How far ahead a period is signed: time enough for two peers to time out and for the gNB to try another station. */
export const LEAD_MS = 960;
export const MIN_SI_PERIOD_MS = 80;
const MAX_STREAMS = 32, MAX_CONNECTIONS = 1024, MAX_BACKLOG_BYTES = 64 << 10;

export type StopCode = "no-key" | "unapproved" | "halted" | "no-quorum" | "does-not-fit";

/** A period cannot be signed. */
export class Stopped extends Error {
  constructor(readonly code: StopCode, message: string) {
    super(message);
  }
}

export interface Order {
  cells: readonly CellName[];
  cell: string;
  periodMs: number;
  /** As the gNB handed it over. */
  message: Message;
  /** The same for the period that starts at this time, which a SIB9 then states. */
  messageAt(timeMs: number): Message;
}

export interface SignedPeriod {
  bytes: Uint8Array;
  /** How long after the period's start a phone still takes them. */
  windowMs: number;
}

export interface FeedSigner {
  telemetry: Telemetry;
  now(): number;
  /** A message that the gNB must send too, or no phone can verify its SIB1. */
  companion?: { bytes: Uint8Array; periodMs: number };
  /** `order` is the same object for each period of a message. Rejects with `Stopped`. */
  sign(order: Order, timeMs: number): Promise<SignedPeriod>;
}

/** One message that is signed period after period. */
export interface Stream extends Order {
  tag: number;
  startMs: number;
  /** Periods from here on are another's. */
  untilMs: number;
  stopped?: Stopped;
}

export function checkSiPeriod(periodMs: number): void {
  if (periodMs >= MIN_SI_PERIOD_MS && periodMs <= MAX_SI_PERIOD_MS) return;
  throw new SibauthError("out-of-range", `a period has ${MIN_SI_PERIOD_MS} to ${MAX_SI_PERIOD_MS} ms`);
}

const COMMAND = /^(?:(SIB1) (\d{1,10}) (\d{1,15})|(SI) (\d{1,10}) (\d{1,15}) (\d{1,5})) ((?:[\da-fA-F]{2})+)$/;

/**
 * A SIB9 states the end of its SI window (TS 38.331, SIB9), which only the gNB knows. So where the gNB's own time lies
 * in the first period, each later one keeps that distance from its start.
 */
function keptCurrent(message: Message, startMs: number, periodMs: number): Order["messageAt"] {
  const statedMs = statedTimeMs(message);
  if (statedMs === undefined) return () => message;
  const offsetMs = statedMs >= startMs && statedMs <= startMs + periodMs ? statedMs - startMs : 0;
  return (timeMs) => parseMessage(withStatedTime(message, timeMs + offsetMs));
}

/** One gNB's connection. */
class Session {
  readonly streams = new Set<Stream>();
  readonly #outbox: Outbox;
  readonly #drift = new DriftWatch();
  #cells?: readonly CellName[];

  constructor(readonly connection: Deno.Conn, private readonly signer: FeedSigner, private readonly loops: Loops) {
    this.#outbox = new Outbox(connection, MAX_BACKLOG_BYTES);
  }

  async run(): Promise<void> {
    this.#say(FEED_GREETING);
    for await (const line of feedLines(this.connection)) {
      try {
        this.#obey(line);
      } catch (error) {
        if (!(error instanceof SibauthError)) throw error;
        this.#say(`ERROR ${error.message}`);
      }
    }
    for (const stream of this.streams) stream.untilMs = -Infinity;
  }

  #say(line: string): void {
    // A reason may quote a peer.
    this.#outbox.send(new TextEncoder().encode(line.slice(0, 2000).replace(/[^ -~]/g, "?") + "\n"));
  }

  #obey(line: string): void {
    if (/^END \d{1,10}$/.test(line)) {
      for (const stream of this.streams) if (stream.tag === Number(line.slice(4))) stream.untilMs = -Infinity;
      return;
    }
    if (/^CLOCK \d{1,15}$/.test(line)) return this.#compareClocks(Number(line.slice(6)));
    const found = COMMAND.exec(line)?.slice(1).filter((field) => field !== undefined);
    if (!found) {
      throw new SibauthError(
        "bad-value",
        "expected SIB1 TAG START HEX, SI TAG START PERIOD HEX, END TAG or CLOCK TIME",
      );
    }
    const isSib1 = found[0] === "SIB1", bytes = Uint8Array.fromHex(found.at(-1)!);
    const [tag, startMs, periodMs = SIB1_PERIOD_MS] = found.slice(1, -1).map(Number);
    const message = isSib1 ? parseSib1(bytes) : parseMessage(bytes);
    refuseExtension(message);
    if (message.kind === "sib1" && !isSib1) throw new SibauthError("bad-value", "this is a SIB1; send it as one");
    const cells = message.kind === "sib1" ? cellNames(message) : this.#cells;
    if (!cells) throw new SibauthError("missing-argument", "other system information needs the cell's SIB1 first");
    checkSiPeriod(periodMs);
    const live = [...this.streams].filter(({ untilMs }) => untilMs > this.signer.now());
    if (live.length >= MAX_STREAMS) {
      throw new SibauthError("out-of-range", `at most ${MAX_STREAMS} messages are signed at once`);
    }

    for (const earlier of isSib1 ? this.streams : []) {
      if (earlier.message.kind === "sib1") earlier.untilMs = Math.min(earlier.untilMs, startMs);
    }
    const { companion } = this.signer, messageAt = keptCurrent(message, startMs, periodMs);
    if (companion && !this.#cells) this.#say(`WANTED ${companion.periodMs} ${companion.bytes.toHex()}`);
    this.#cells = cells;
    const stream = { tag, startMs, periodMs, message, messageAt, cells, cell: cellId(cells), untilMs: Infinity };
    this.streams.add(stream);
    this.loops.run(this.#serve(stream).finally(() => this.streams.delete(stream)));
  }

  #compareClocks(radioMs: number): void {
    const { now, telemetry } = this.signer, offsetMs = radioMs - now(), earlier = this.#drift.reason;
    const reason = this.#drift.observe(offsetMs), cell = this.#cells && describeCells(this.#cells);
    if (reason) this.#say(`DRIFT ${offsetMs} ${reason}`);
    if (reason && !earlier) telemetry.log("warn", "drift", { cell, offsetMs, reason });
    if (earlier && !reason) telemetry.log("info", "drift-ended", { cell });
  }

  async #serve(stream: Stream): Promise<void> {
    const { now, telemetry } = this.signer, { tag, startMs, periodMs } = stream, { signal } = this.loops;
    for (let index = 0; !signal.aborted;) {
      // A period that is over is never signed.
      index = Math.max(index, Math.floor((now() - startMs) / periodMs));
      const beginsMs = startMs + index * periodMs, waitMs = beginsMs - LEAD_MS - now();
      if (beginsMs >= stream.untilMs) return;
      if (waitMs > 0) {
        await pause(Math.min(waitMs, LEAD_MS), signal);
        continue;
      }
      const about = { cell: describeCells(stream.cells), message: stream.message.kind };
      try {
        const { bytes, windowMs } = await this.signer.sign(stream, Math.floor(beginsMs / FRAME_MS) * FRAME_MS);
        if (stream.message.kind === "sib1") this.#drift.windowMs = windowMs;
        index++;
        if (beginsMs >= stream.untilMs || now() >= beginsMs + periodMs) continue;
        this.#say(`SIGNED ${tag} ${beginsMs} ${bytes.toHex()}`);
        if (stream.stopped) telemetry.log("info", "resumed", about);
        stream.stopped = undefined;
      } catch (error) {
        const stop = error instanceof Stopped ? error : new Stopped("no-quorum", (error as Error).message);
        if (stream.stopped?.code !== stop.code) {
          this.#say(`STOPPED ${tag} ${stop.code} ${stop.message}`);
          telemetry.log("error", "stopped", { ...about, code: stop.code, reason: stop.message });
        }
        stream.stopped = stop;
        await pause(SIB1_PERIOD_MS, signal);
      }
    }
  }
}

export class Feed {
  readonly #listener: Deno.Listener;
  readonly #sessions = new Set<Session>();

  private constructor(readonly path: string, signer: FeedSigner, loops: Loops) {
    const listener = this.#listener = listening(path, () => Deno.listen({ transport: "unix", path }));
    // Whoever can connect can have approved messages and warnings signed.
    attempt(`protect ${path}`, () => Deno.chmodSync(path, 0o660));
    loops.run((async () => {
      for await (const connection of listener) {
        const session = new Session(connection, signer, loops);
        const work = this.#sessions.add(session).size > MAX_CONNECTIONS ? Promise.resolve() : session.run();
        loops.run(work.finally(() => (this.#sessions.delete(session), closeQuietly(connection))));
      }
    })());
  }

  /** Takes over a socket that a killed station left behind, and no other file. */
  static async open(path: string, signer: FeedSigner, loops: Loops): Promise<Feed> {
    if (exists(path) && Deno.lstatSync(path).isSocket) {
      await Deno.connect({ transport: "unix", path }).then(closeQuietly, () => Deno.removeSync(path));
    }
    return new Feed(path, signer, loops);
  }

  get streams(): Stream[] {
    return [...this.#sessions].flatMap(({ streams }) => [...streams]);
  }

  close(): void {
    closeQuietly(this.#listener);
    for (const { connection } of this.#sessions) closeQuietly(connection);
    if (exists(this.path)) Deno.removeSync(this.path);
  }
}
