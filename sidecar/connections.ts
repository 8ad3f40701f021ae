/** The accepted connections: how many there may be, and when each is given up. */
import type { Telemetry } from "../platform/telemetry.ts";
import type { Relay } from "./relay.ts";

export interface ConnectionLimits {
  maxConnections: number;
  /** How long a client has for its first byte. */
  firstByteMs: number;
  idleMs: number;
  drainMs: number;
}

/** At the cap, a newcomer takes the place of a connection that has sent nothing, or had no request, for so long. */
const SILENT_MS = 2000, UNUSED_MS = 10_000;
/** With so many that have sent nothing, the oldest gets no such time: a crowd could renew itself faster. */
const CROWD = 32;
/** How long an idle connection with no request gets to end in good order. */
const IDLE_CLOSE_MS = 3000;

export class Connections {
  /** Oldest first. */
  readonly #relays = new Set<Relay>();

  constructor(private readonly limits: ConnectionLimits, private readonly telemetry: Telemetry) {}

  get size(): number {
    return this.#relays.size;
  }

  /** Throws where there is no room, and none can be made. */
  admit(from: string, serve: () => Relay): void {
    const { maxConnections } = this.limits;
    if (this.size >= maxConnections && !this.makeRoom()) throw new Error(`${maxConnections} connections are open`);
    const relay = serve();
    this.#relays.add(relay);
    this.telemetry.count("connections_total");
    relay.done.catch(({ message }) => this.telemetry.refused({ from, reason: message }))
      .finally(() => this.#relays.delete(relay));
  }

  /** Closes the connection that is least likely to be missed. False if all are in use. */
  makeRoom(): boolean {
    const relays = [...this.#relays], waiting = relays.filter(({ stage }) => stage !== "open");
    const overdue = waiting.length > CROWD ? waiting : waiting.filter(({ unusedMs }) => unusedMs > SILENT_MS);
    // A crowd of strangers goes before the peers' spare connections.
    const strangers = overdue.filter(({ stage }) => stage === "handshake");
    const relay = (strangers.length > CROWD ? strangers : overdue)[0] ??
      relays.find(({ unusedMs }) => unusedMs > UNUSED_MS);
    if (relay) this.#cut(relay, "an unused connection was closed to make room");
    return relay !== undefined;
  }

  upkeep(): void {
    const { firstByteMs, idleMs, drainMs } = this.limits, nowMs = performance.now();
    for (const relay of this.#relays) {
      const quietMs = nowMs - relay.activeMs, isIdle = quietMs > idleMs;
      if (relay.stage === "silent" && nowMs - relay.acceptedMs > firstByteMs) {
        this.#cut(relay, `it sent nothing for ${firstByteMs / 1000} s`);
      } else if (isIdle && (relay.hasRequest || quietMs > idleMs + IDLE_CLOSE_MS)) relay.close();
      else if (relay.hasExpired && nowMs - (relay.drainedMs ?? nowMs) > drainMs) {
        this.#cut(relay, "a connection outlasted its certificate");
      } else {
        if (isIdle || relay.hasExpired) relay.drain();
        relay.upkeep();
      }
    }
  }

  drain(): void {
    for (const relay of this.#relays) relay.drain();
    this.upkeep();
  }

  close(): void {
    for (const relay of this.#relays) relay.close();
  }

  #cut(relay: Relay, reason: string): void {
    relay.close();
    this.#relays.delete(relay);
    this.telemetry.refused({ reason });
  }
}
