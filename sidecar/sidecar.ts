/** The proxy that stands beside a network function: it listens, keeps its certificates current, and drains. */
import { setTimeout as sleep } from "node:timers/promises";
import { type Address, formatAddress, listening } from "../platform/address.ts";
import { type HttpServer, serveHttp } from "../platform/http.ts";
import { closeQuietly } from "../platform/stream.ts";
import { type Logger, type Sample, Telemetry } from "../platform/telemetry.ts";
import { type ConnectionLimits, Connections } from "./connections.ts";
import { roomForConnections } from "./open-files.ts";
import type { Relay } from "./relay.ts";
import { hasExpired } from "./stream.ts";
import type { ContextOptions } from "./tls/context.ts";
import { Credentials } from "./tls/credentials.ts";
import type { UpstreamCheck } from "./upstream-check.ts";

export interface SidecarOptions extends ContextOptions {
  listen: Address;
  /** For health and metrics. */
  http?: Address;
  /** It is lowered to what the limit of open files has room for. */
  maxConnections?: number;
  /** A connection that has sent nothing for so long after its start is closed. */
  firstByteMs?: number;
  /** A connection on which nothing but pings moves for so long is closed. */
  idleMs?: number;
  /** How long requests get to finish at a stop. */
  drainMs?: number;
  log?: Logger;
}

export const DEFAULTS = { maxConnections: 4096, firstByteMs: 10_000, idleMs: 600_000, drainMs: 30_000, warm: 2 };
const CONNECT_MS = 5000, UPKEEP_MS = 1000, DRAIN_STEP_MS = 50, ACCEPT_RETRY_MS = 100;
const EXPIRED = "its own certificate has expired";

/** What differs between the inbound and the outbound side. */
export interface Side {
  serve(connection: Deno.TcpConn): Relay;
  /** Its `--upstream`, without which it is not healthy. */
  upstream?: UpstreamCheck;
  /** The peers of its routes. It is healthy while it can serve any of them. */
  peers?: readonly UpstreamCheck[];
  /** Called each second, and at once when the certificates have changed. */
  upkeep?(reloaded: boolean): void;
  close?(): void;
}

export interface SidecarHealth {
  healthy: boolean;
  /** Why it is not healthy. */
  reasons: string[];
  /** The upstream and the peers that failed their last probe. */
  unreachable: string[];
  draining: boolean;
  connections: number;
  key: string;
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
  readonly #connections: Connections;
  readonly #upkeep: ReturnType<typeof setInterval>;
  readonly #accepting: Promise<void>;
  #draining = false;

  constructor(private readonly options: SidecarOptions, side: (sidecar: Sidecar) => Side) {
    using undo = new DisposableStack();
    this.telemetry = new Telemetry(options.log);
    this.credentials = undo.adopt(new Credentials(options), closeQuietly);
    this.#listener = undo.use(listening(formatAddress(options.listen), () => Deno.listen(options.listen)));
    this.#connections = new Connections(this.#limits(), this.telemetry);
    this.#side = side(this);
    this.#http = options.http && serveHttp(options.http, this);
    undo.move();
    if (hasExpired(this.credentials.context)) this.telemetry.log("warn", "expired", { reason: EXPIRED });
    this.#side.upkeep?.(false);
    this.#probe();
    this.#upkeep = setInterval(() => (this.#connections.upkeep(), this.reload(), this.#probe()), UPKEEP_MS);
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

  health(): SidecarHealth {
    const { context } = this.credentials, { upstream } = this.#side, draining = this.#draining;
    const dead = this.#checks().filter(({ failure }) => failure), isAllDead = dead.length === this.#checks().length;
    const reasons = [
      ...draining ? ["it is draining"] : [],
      ...hasExpired(context) ? [EXPIRED] : [],
      ...Date.now() < context.startsMs ? ["its own certificate is not valid yet"] : [],
      ...dead.filter((each) => each === upstream || isAllDead)
        .map(({ name, failure }) => `its upstream ${name} is unreachable: ${failure}`),
    ];
    const unreachable = dead.map(({ name }) => name), connections = this.#connections.size;
    return { healthy: reasons.length === 0, reasons, unreachable, draining, connections, key: context.keyType };
  }

  gauges(): Sample[] {
    return [
      ["connections", {}, this.#connections.size],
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
    for (; this.#connections.size > 0 && performance.now() < deadlineMs; await sleep(DRAIN_STEP_MS)) {
      this.#connections.drain();
    }
    if (this.#connections.size > 0) this.telemetry.log("warn", "cut", { connections: this.#connections.size });
    this.#connections.close();
    this.#side.close?.();
    await this.#http?.close();
    this.credentials.close();
  }

  #limits(): ConnectionLimits {
    const { options } = this, wanted = options.maxConnections ?? DEFAULTS.maxConnections;
    const maxConnections = Math.min(wanted, roomForConnections());
    if (maxConnections < wanted) {
      const reason = `the limit of open files has no room for ${wanted} connections; raise it with \`ulimit -n\``;
      this.telemetry.log("warn", "limited", { maxConnections, reason });
    }
    const { firstByteMs = DEFAULTS.firstByteMs, idleMs = DEFAULTS.idleMs, drainMs = DEFAULTS.drainMs } = options;
    return { maxConnections, firstByteMs, idleMs, drainMs };
  }

  #checks(): UpstreamCheck[] {
    const { upstream, peers = [] } = this.#side;
    return [...new Set(upstream ? [upstream, ...peers] : peers)];
  }

  /** Without an HTTP side nobody can ask for its health, so an upstream that works is left in peace. */
  #probe(): void {
    for (const check of this.#checks()) check.upkeep(this.telemetry, this.#http !== undefined);
  }

  async #accept(): Promise<void> {
    while (!this.#draining) {
      let connection;
      try {
        const accepted = connection = await this.#listener.accept();
        accepted.setNoDelay(true);
        accepted.setKeepAlive(true);
        this.#connections.admit(accepted.remoteAddr.hostname, () => this.#side.serve(accepted));
      } catch (error) {
        if (connection) closeQuietly(connection);
        if (this.#draining) return;
        this.telemetry.refused({ reason: (error as Error).message });
        // Out of files, most likely. Closing a connection frees one.
        if (!connection && !this.#connections.makeRoom()) await sleep(ACCEPT_RETRY_MS);
      }
    }
  }
}
