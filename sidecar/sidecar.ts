/** The proxy that stands beside a network function: it listens, keeps its certificates current, and drains. */
import { setTimeout as sleep } from "node:timers/promises";
import { type Address, formatAddress, listening } from "../platform/address.ts";
import { type HttpServer, serveHttp } from "../platform/http.ts";
import { closeQuietly } from "../platform/stream.ts";
import { type Logger, type Sample, Telemetry } from "../platform/telemetry.ts";
import type { Session } from "./relay.ts";
import type { ContextOptions } from "./tls/context.ts";
import { Credentials } from "./tls/credentials.ts";

export interface SidecarOptions extends ContextOptions {
  listen: Address;
  /** For health and metrics. */
  http?: Address;
  maxConnections?: number;
  /** A connection on which no byte moves for so long is closed. */
  idleMs?: number;
  /** How long requests get to finish at a stop. */
  drainMs?: number;
  log?: Logger;
}

export const DEFAULTS = { maxConnections: 4096, idleMs: 600_000, drainMs: 30_000, warm: 2 };
const CONNECT_MS = 5000, UPKEEP_MS = 1000, DRAIN_STEP_MS = 50;

/** What differs between the inbound and the outbound side. */
export interface Side {
  serve(connection: Deno.TcpConn): Session;
  /** Called each second, and at once when the certificates have changed. */
  upkeep?(reloaded: boolean): void;
  close?(): void;
}

export async function connectTo(address: Address): Promise<Deno.TcpConn> {
  const late = new AbortController(), timer = setTimeout(() => late.abort(), CONNECT_MS);
  try {
    const connection = await Deno.connect({ ...address, signal: late.signal });
    connection.setNoDelay(true);
    connection.setKeepAlive(true);
    return connection;
  } catch (error) {
    throw new Error(
      `cannot reach ${formatAddress(address)}: ${late.signal.aborted ? "no answer" : (error as Error).message}`,
    );
  } finally {
    clearTimeout(timer);
  }
}

export class Sidecar {
  readonly telemetry: Telemetry;
  readonly credentials: Credentials;
  readonly #listener: Deno.TcpListener;
  readonly #http?: HttpServer;
  readonly #side: Side;
  readonly #sessions = new Set<Session>();
  readonly #upkeep: ReturnType<typeof setInterval>;
  readonly #accepting: Promise<void>;
  #draining = false;

  constructor(private readonly options: SidecarOptions, side: (sidecar: Sidecar) => Side) {
    using undo = new DisposableStack();
    this.telemetry = new Telemetry(options.log);
    this.credentials = undo.adopt(new Credentials(options), closeQuietly);
    this.#listener = undo.use(listening(formatAddress(options.listen), () => Deno.listen(options.listen)));
    this.#side = side(this);
    this.#http = options.http && serveHttp(options.http, this);
    undo.move();
    if (!this.health().healthy) this.telemetry.log("warn", "expired", { reason: "its own certificate has expired" });
    this.#side.upkeep?.(false);
    this.#upkeep = setInterval(() => (this.#closeIdle(), this.reload()), UPKEEP_MS);
    this.#accepting = this.#accept();
  }

  get addresses(): { proxy: Address; http?: Address } {
    return { proxy: this.#listener.addr, http: this.#http?.address };
  }

  /** Takes up changed certificates. Files that do not load leave the old ones in use. */
  reload(force = false): void {
    let reloaded = false;
    this.telemetry.watching("reload", () => reloaded = this.credentials.reload(force));
    if (reloaded) this.telemetry.log("info", "reloaded");
    this.#side.upkeep?.(reloaded);
  }

  health(): { healthy: boolean; draining: boolean; connections: number; key: string } {
    const { expiresMs, keyType: key } = this.credentials.context, draining = this.#draining;
    return { healthy: !draining && Date.now() < expiresMs, draining, connections: this.#sessions.size, key };
  }

  gauges(): Sample[] {
    return [
      ["connections", {}, this.#sessions.size],
      ["certificate_expiry_seconds", {}, Math.round(this.credentials.context.expiresMs / 1000)],
    ];
  }

  /** Stops listening, asks each client to close, and waits for the requests that are under way. */
  async [Symbol.asyncDispose](): Promise<void> {
    const deadlineMs = performance.now() + (this.options.drainMs ?? DEFAULTS.drainMs);
    this.#draining = true;
    clearInterval(this.#upkeep);
    this.#listener.close();
    await this.#accepting;
    for (; this.#sessions.size > 0 && performance.now() < deadlineMs; await sleep(DRAIN_STEP_MS)) {
      for (const session of this.#sessions) session.drain();
    }
    if (this.#sessions.size > 0) this.telemetry.log("warn", "cut", { connections: this.#sessions.size });
    for (const session of this.#sessions) session.close();
    this.#side.close?.();
    await this.#http?.close();
    this.credentials.close();
  }

  #closeIdle(): void {
    const { idleMs = DEFAULTS.idleMs } = this.options;
    for (const session of this.#sessions) if (performance.now() - session.activeMs > idleMs) session.close();
  }

  async #accept(): Promise<void> {
    const { telemetry } = this, { maxConnections = DEFAULTS.maxConnections } = this.options;
    while (!this.#draining) {
      let connection;
      try {
        connection = await this.#listener.accept();
        const from = connection.remoteAddr.hostname;
        if (this.#sessions.size >= maxConnections) throw new Error(`${maxConnections} connections are open`);
        connection.setNoDelay(true);
        connection.setKeepAlive(true);
        const session = this.#side.serve(connection);
        this.#sessions.add(session);
        telemetry.count("connections_total");
        session.done.catch(({ message }) => telemetry.refused({ from, reason: message }))
          .finally(() => this.#sessions.delete(session));
      } catch (error) {
        if (connection) closeQuietly(connection);
        if (this.#draining) return;
        telemetry.refused({ reason: (error as Error).message });
        // Out of file descriptors, most likely.
        if (!connection) await sleep(100);
      }
    }
  }
}
