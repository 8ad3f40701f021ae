/** The outbound side with several peers: it reads each request, and sends it to the peer that it names. */
import type { Duplex } from "node:stream";
import type { Telemetry } from "../../platform/telemetry.ts";
import { Relay } from "../relay.ts";
import { DEFAULTS, type Side } from "../sidecar.ts";
import type { PeerStream } from "../stream.ts";
import { socketPair } from "../../platform/duplex.ts";
import type { Routing } from "./exchange.ts";
import { http1Server } from "./http1.ts";
import { serveHttp2 } from "./http2.ts";
import { LIMITS } from "./limits.ts";
import { Link, type Protocol } from "./link.ts";
import { formatPeer, type Peer, type Route, Routes } from "./routes.ts";

export { parseRoute, type Peer, type Route } from "./routes.ts";

export interface RouterOptions {
  routes: readonly Route[];
  fallback?: Peer;
  /** Gives a checked TLS connection. `protocol` is for ALPN. */
  dial(peer: Peer, protocol: Protocol): Promise<PeerStream>;
  telemetry: Telemetry;
  /** How long a peer may be silent before its answer begins. */
  answerMs?: number;
  /** How long requests get to finish after a certificate has expired. */
  drainMs?: number;
  /** The DNS name by which its own answers identify it. */
  ownName?(): string | undefined;
}

/** The first bytes of HTTP/2. No HTTP/1.1 request starts with them. */
const PREFACE = "PRI ";

export class Router implements Side {
  /** Routes to the same address and name share one. */
  readonly #links = new Map<string, Link>();
  readonly #routing: Routing;
  readonly #serveHttp1: (socket: Duplex) => void;

  constructor({ routes, fallback, dial, telemetry, ...options }: RouterOptions) {
    const { answerMs = LIMITS.answerMs, drainMs = DEFAULTS.drainMs, ownName } = options;
    const linkTo = (peer: Peer) => {
      const key = formatPeer(peer);
      if (!this.#links.has(key)) this.#links.set(key, new Link((protocol) => dial(peer, protocol), answerMs, drainMs));
      return this.#links.get(key)!;
    };
    this.#routing = { routes: new Routes(routes, fallback, linkTo), telemetry, answerMs, ownName };
    this.#serveHttp1 = http1Server(this.#routing);
  }

  /** A relay to a server in memory, so that a routed connection drains and idles as any other does. */
  serve(connection: Deno.TcpConn): Relay {
    return new Relay(connection, Promise.resolve(connection), () => {
      const { stream, socket } = socketPair();
      const sniff = () => {
        const start = socket.read(PREFACE.length);
        if (start === null) return;
        socket.off("readable", sniff).off("end", leave);
        socket.unshift(start);
        if (start.toString("latin1") === PREFACE) serveHttp2(socket, this.#routing);
        else this.#serveHttp1(socket);
      };
      const leave = () => socket.destroy();
      socket.on("readable", sniff).on("end", leave);
      return Promise.resolve(stream);
    });
  }

  upkeep(reloaded: boolean): void {
    for (const link of this.#links.values()) link.upkeep(reloaded);
  }

  close(): void {
    for (const link of this.#links.values()) link.close();
  }
}
