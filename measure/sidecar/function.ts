import type { Address } from "../../platform/address.ts";
import type { Stream } from "../../platform/stream.ts";
import { TlsConnection } from "../../sidecar/tls/connection.ts";
import { TlsContext } from "../../sidecar/tls/context.ts";
import { answerDiscoveries } from "./nrf.ts";

export interface StandIn extends AsyncDisposable {
  addresses: { plain: Address; tls: Address };
}

/** The stand-in NRF on two loopback ports: plain for the sidecars, and with classical mutual TLS of its own. */
export function startFunction(pki: string): StandIn {
  const context = new TlsContext({ pki, classical: true });
  function listen(wrap: (connection: Stream) => Promise<Stream>) {
    const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    const done = (async () => {
      for await (const connection of listener) {
        connection.setNoDelay(true);
        // A failure needs no report here, because the client's request fails too.
        wrap(connection).then(answerDiscoveries).catch(() => {});
      }
    })();
    return { address: listener.addr, close: () => (listener.close(), done) };
  }
  const plain = listen((connection) => Promise.resolve(connection));
  const tls = listen((connection) => TlsConnection.accept(context, connection));
  return {
    addresses: { plain: plain.address, tls: tls.address },
    async [Symbol.asyncDispose]() {
      await Promise.all([plain.close(), tls.close()]);
      context.close();
    },
  };
}
