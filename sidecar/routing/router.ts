/** The outbound side with several peers: it reads each request, and sends it to the peer that it names. */
import type { Duplex } from "node:stream";
import { formatAddress } from "../../platform/address.ts";
import type { Stream } from "../../platform/stream.ts";
import type { Telemetry } from "../../platform/telemetry.ts";
import { Relay, type Session } from "../relay.ts";
import type { Side } from "../sidecar.ts";
import { socketPair } from "./duplex.ts";
import type { Routing } from "./exchange.ts";
import { http1Server } from "./http1.ts";
import { serveHttp2 } from "./http2.ts";
import { LIMITS } from "./limits.ts";
import { Link, type Protocol } from "./link.ts";
import { type Peer, type Route, Routes } from "./routes.ts";

export { parseRoute, type Peer, type Route } from "./routes.ts";

export interface RouterOptions {
  routes: readonly Route[];
  fallback?: Peer;
  /** Gives a checked TLS connection. `protocol` is for ALPN. */
  dial(peer: Peer, protocol: Protocol): Promise<Stream>;
  telemetry: Telemetry;
  /** How long a peer may be silent before its answer begins. */
  answerMs?: number;
}

/** The first bytes of HTTP/2. No HTTP/1.1 request starts with them. */
const PREFACE = "PRI ";

export class Router implements Side {
  /** Routes to the same address and name share one. */
  readonly #links = new Map<string, Link>();
  readonly #routing: Routing;
  readonly #serveHttp1: (socket: Duplex) => void;

  constructor({ routes, fallback, dial, telemetry, answerMs = LIMITS.answerMs }: RouterOptions) {
    const linkTo = (peer: Peer) => {
      const key = `${formatAddress(peer.address)},${peer.name}`;
      if (!this.#links.has(key)) this.#links.set(key, new Link((protocol) => dial(peer, protocol), answerMs));
      return this.#links.get(key)!;
    };
    this.#routing = { routes: new Routes(routes, fallback, linkTo), telemetry, answerMs };
    this.#serveHttp1 = http1Server(this.#routing);
  }

  /** A relay to a server in memory, so that a routed connection drains and idles as any other does. */
  serve(connection: Deno.TcpConn): Session {
    return new Relay(Promise.resolve(connection), () => {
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
