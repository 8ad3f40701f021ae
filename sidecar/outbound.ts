import { SibauthError } from "../errors.ts";
import type { Address } from "../platform/address.ts";
import { Relay } from "./relay.ts";
import { type Route, Router } from "./routing/router.ts";
import { connectTo, DEFAULTS, Sidecar, type SidecarOptions } from "./sidecar.ts";
import { TlsConnection } from "./tls/connection.ts";
import { WarmPool } from "./warm.ts";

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
    async function dial(peer: { address: Address; name: string }, protocol?: string): Promise<TlsConnection> {
      const socket = await connectTo(peer.address);
      const tls = await TlsConnection.connect(credentials.context, socket, peer.name, protocol);
      telemetry.count("handshakes_total", { group: tls.group, key: tls.keyTypes[0] });
      return tls;
    }
    if (routes.length > 0) return new Router({ routes, fallback, dial, telemetry });
    const pool = new WarmPool(() => dial(fallback!, alpn), warm);
    return {
      serve: (connection) => new Relay(Promise.resolve(connection), () => pool.take()),
      upkeep(reloaded) {
        if (reloaded) pool.flush();
        pool.fill();
      },
      close: () => pool.close(),
    };
  });
}
