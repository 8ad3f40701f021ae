/** The gNB's side of the feed. */
import { SIB1_PERIOD_MS } from "../../broadcast/freshness.ts";
import { watchJumps } from "../../platform/clock.ts";
import { pause } from "../../platform/loops.ts";
import { closeQuietly, Outbox } from "../../platform/stream.ts";
import { feedLines } from "./lines.ts";

/** One period of one message. */
export interface Period {
  /** When it begins. */
  startMs: number;
  /** Absent where no station signed it in time. */
  bytes?: Uint8Array;
  /** What a station last said was wrong. */
  trouble?: string;
  /** Present for other system information, and absent for the SIB1. */
  kind?: "si";
}

/** Where the signers are, and what else the gNB sends. */
export interface FeedClientOptions {
  /** The stations' feeds. It keeps to one, and moves on when that stops or falls silent. */
  sockets: readonly string[];
  /** When the first period begins. */
  startMs: number;
  /** Other system information and warnings, each with its period. */
  si?: readonly { bytes: Uint8Array; periodMs: number }[];
  /** Ends the broadcast. */
  signal?: AbortSignal;
  /** Stands in for the clock. */
  now?: () => number;
}

/** A message that is handed over. Its tag is its place in the list, from 1. */
interface Channel {
  bytes: Uint8Array;
  periodMs: number;
  /** The next period to go on the air, and the first that no station has signed. */
  dueMs: number;
  wantedMs: number;
  inHand: Map<number, Uint8Array>;
  trouble?: string;
}

const SILENCE_MS = 500, RETRY_MS = 100, JUMP_MS = 500;
/** No signer whose clock is right is further ahead. */
const MAX_AHEAD_MS = 5000;

class FeedClient {
  /** The SIB1's comes first. */
  readonly channels: Channel[] = [];
  readonly now: () => number;
  #hangUp = () => {};

  constructor(sib1: Uint8Array, private readonly options: FeedClientOptions, private readonly signal: AbortSignal) {
    this.now = options.now ?? Date.now;
    for (const message of [{ bytes: sib1, periodMs: SIB1_PERIOD_MS }, ...options.si ?? []]) {
      this.#add(message, options.startMs);
    }
  }

  async listen(): Promise<void> {
    const [sib1] = this.channels;
    while (!this.signal.aborted) {
      for (const path of this.options.sockets) {
        // What a station says is worth more than that another's socket is gone.
        await this.#listenTo(path).catch((error) => sib1.trouble ??= error.message);
      }
      await pause(RETRY_MS, this.signal);
    }
  }

  /** Follows a jump of the clock, and hands the messages over again. */
  shift(jumpMs: number): void {
    for (const channel of this.channels) {
      channel.wantedMs = channel.dueMs += Math.round(jumpMs / channel.periodMs) * channel.periodMs;
      channel.inHand.clear();
    }
    this.#hangUp();
  }

  #add(message: { bytes: Uint8Array; periodMs: number }, startMs: number): void {
    this.channels.push({ ...message, dueMs: startMs, wantedMs: startMs, inHand: new Map() });
  }

  async #listenTo(path: string): Promise<void> {
    const { channels, signal, now } = this, [sib1] = channels;
    const connection = await Deno.connect({ transport: "unix", path }),
      hangUp = this.#hangUp = () => closeQuietly(connection);
    const outbox = new Outbox(connection, Infinity);
    const handOver = ({ bytes, periodMs, wantedMs }: Channel, index: number) => {
      const head = index === 0 ? `SIB1 1 ${wantedMs}` : `SI ${index + 1} ${wantedMs} ${periodMs}`;
      outbox.send(new TextEncoder().encode(`${head} ${bytes.toHex()}\n`));
    };
    // An only signer is kept, whatever it says: it goes on trying, and there is nowhere else to go.
    const mayLeave = this.options.sockets.length > 1;
    // Nothing is due until shortly before the first period.
    const watch = () =>
      setTimeout(() => mayLeave && hangUp(), Math.max(Math.min(this.options.startMs, sib1.dueMs) - now(), SILENCE_MS));
    let timer = watch();
    signal.addEventListener("abort", hangUp);
    try {
      if (signal.aborted) return;
      channels.forEach(handOver);
      for await (const line of feedLines(connection)) {
        const [word, ...fields] = line.split(" "), channel = channels[Number(fields[0]) - 1];
        if (word === "SIGNED" && channel) {
          const isOfUse = this.#keep(channel, Number(fields[1]), Uint8Array.fromHex(fields[2]));
          if (channel === sib1 && isOfUse) clearTimeout(timer), timer = watch();
        } else if (word === "WANTED" && !channels.some(({ bytes }) => bytes.toHex() === fields[1])) {
          this.#add({ bytes: Uint8Array.fromHex(fields[1]), periodMs: Number(fields[0]) }, sib1.dueMs);
          handOver(channels.at(-1)!, channels.length - 1);
        } else if (word === "STOPPED" && channel) {
          channel.trouble = fields.slice(1).join(" ");
          if (channel === sib1 && mayLeave) return;
        } else if (word === "ERROR") return void (sib1.trouble = line);
      }
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", hangUp);
      hangUp();
    }
  }

  /** False for a period that only a signer with another clock would send. */
  #keep(channel: Channel, startMs: number, bytes: Uint8Array): boolean {
    const isOfUse = Math.abs(startMs - this.now()) <= MAX_AHEAD_MS + channel.periodMs;
    channel.trouble = isOfUse ? undefined : "clock the signer's clock is not this one's";
    if (!isOfUse) return false;
    if (startMs >= channel.dueMs) channel.inHand.set(startMs, bytes);
    channel.wantedMs = startMs + channel.periodMs;
    return true;
  }
}

/** Plays a gNB: hands a SIB1 to the stations, and yields each period as it begins. */
export async function* broadcast(sib1: Uint8Array, options: FeedClientOptions): AsyncGenerator<Period> {
  const done = new AbortController(),
    signal = AbortSignal.any([done.signal, ...options.signal ? [options.signal] : []]);
  const client = new FeedClient(sib1, options, signal), listening = client.listen(), { channels } = client;
  const soonest = () => channels.reduce((first, channel) => channel.dueMs < first.dueMs ? channel : first);
  const jumped = watchJumps(client.now, JUMP_MS);
  try {
    for (;;) {
      const waitMs = soonest().dueMs - client.now();
      await pause(Math.min(waitMs, JUMP_MS), signal);
      if (signal.aborted) return;
      const jumpMs = jumped();
      if (jumpMs !== 0) client.shift(jumpMs);
      if (jumpMs !== 0 || waitMs > JUMP_MS) continue;
      const channel = soonest(), { dueMs: startMs, inHand } = channel, bytes = inHand.get(startMs);
      inHand.delete(startMs);
      channel.dueMs += channel.periodMs;
      const content = bytes ? { bytes } : { trouble: channel.trouble ?? channels[0].trouble ?? "it came too late" };
      yield { startMs, ...content, ...channel !== channels[0] && { kind: "si" } };
    }
  } finally {
    done.abort();
    await listening;
  }
}
