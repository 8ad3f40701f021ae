import { SibauthError } from "../errors.ts";
import type { Address } from "../platform/address.ts";
import { Relay } from "./relay.ts";
import { type Peer, type Route, Router } from "./routing/router.ts";
import { formatPeer } from "./routing/routes.ts";
import { connectTo, DEFAULTS, Sidecar, type SidecarOptions } from "./sidecar.ts";
import { readSome } from "./stream.ts";
import { TlsConnection } from "./tls/connection.ts";
import { UpstreamCheck } from "./upstream-check.ts";
import { WarmPool } from "./warm.ts";

const ALERT_WAIT_MS = 1000;

export interface OutboundOptions extends Omit<SidecarOptions, "alpn"> {
  /** The one peer's inbound sidecar. With `routes`, where requests go that match none. */
  upstream?: Address;
  /** The name that its certificate must have. By default its host. */
  name?: string;
  /** With any, each request goes to the peer that it names. */
  routes?: readonly Route[];
  /** How many spare connections to `upstream` are kept. */
  warm?: number;
  /** The protocol to announce to `upstream`, which a server with TLS of its own may ask for. */
  alpn?: string;
}

/** Takes plain connections from its function, and carries them over TLS to configured peers only. */
export function startOutbound({ alpn, ...options }: OutboundOptions): Sidecar {
  const { upstream, routes = [], warm = DEFAULTS.warm } = options;
  const fallback = upstream && { address: upstream, name: options.name ?? upstream.hostname };
  if (!fallback && routes.length === 0) {
    throw new SibauthError(
      "missing-argument",
      "outbound needs a peer",
      "name one in --upstream, or several in --route",
    );
  }
  return new Sidecar(options, ({ credentials, telemetry }) => {
    async function connect({ address, name }: Peer, protocol?: string): Promise<TlsConnection> {
      const socket = await connectTo(address);
      return await TlsConnection.connect(credentials.context, socket, name, protocol);
    }
    const checks = new Map<string, UpstreamCheck>();
    function checkOf(peer: Peer): UpstreamCheck {
      const key = formatPeer(peer);
      if (!checks.has(key)) checks.set(key, new UpstreamCheck(key, async () => await probe(await connect(peer))));
      return checks.get(key)!;
    }
    async function dial(peer: Peer, protocol?: string): Promise<TlsConnection> {
      const tls = await checkOf(peer).watch(connect(peer, protocol));
      telemetry.count("handshakes_total", { group: tls.group, key: tls.keyTypes[0] });
      return tls;
    }
    const watched = { upstream: fallback && checkOf(fallback), peers: routes.map(checkOf) };
    if (routes.length > 0) {
      const ownName = () => credentials.context.dnsName;
      return Object.assign(
        new Router({ routes, fallback, dial, telemetry, ownName, drainMs: options.drainMs }),
        watched,
      );
    }
    const pool = new WarmPool(() => dial(fallback!, alpn), warm);
    return {
      ...watched,
      serve: (connection) => new Relay(connection, Promise.resolve(connection), () => pool.take()),
      upkeep(reloaded) {
        if (reloaded) pool.flush();
        pool.fill();
      },
      close: () => pool.close(),
    };
  });
}

/** In TLS 1.3 a client finishes first, so only a read shows whether the peer took its certificate. */
async function probe(tls: TlsConnection): Promise<void> {
  const timer = setTimeout(() => tls.close(), ALERT_WAIT_MS);
  try {
    await tls.closeWrite().catch(() => {});
    await readSome(tls);
  } catch (error) {
    // A server with TLS of its own may just hang up.
    if (/alert/.test((error as Error).message)) throw error;
  } finally {
    clearTimeout(timer);
    tls.close();
  }
}
