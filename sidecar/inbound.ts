import { isIP } from "node:net";
import { SibauthError } from "../errors.ts";
import { type Address, formatAddress } from "../platform/address.ts";
import { Relay } from "./relay.ts";
import { connectTo, Sidecar, type SidecarOptions } from "./sidecar.ts";
import { TlsConnection } from "./tls/connection.ts";
import { UpstreamCheck } from "./upstream-check.ts";
import { SPARE_AGE_MS } from "./warm.ts";

/** A peer's spare connection is silent until the peer replaces it. */
const FIRST_BYTE_MS = SPARE_AGE_MS + 15_000;

export interface InboundOptions extends SidecarOptions {
  /** The function, in plain text. */
  upstream: Address;
  /** The DNS names of the peers that may call. One with a leading dot admits all below it. By default any of the CA's. */
  allow?: readonly string[];
}

/** Takes TLS from other functions' sidecars, and hands the plain bytes to its own function. */
export function startInbound(options: InboundOptions): Sidecar {
  const { upstream, allow = [], alpn = ["h2", "http/1.1"], firstByteMs = FIRST_BYTE_MS } = options;
  const odd = allow.find((name) => isIP(name) || !/^\.?[\w-]+(\.[\w-]+)*$/.test(name));
  if (odd !== undefined) {
    throw new SibauthError(
      "bad-value",
      `${JSON.stringify(odd)} is not a DNS name`,
      "allow a name, or .domain for all in it",
    );
  }
  const check = new UpstreamCheck(formatAddress(upstream), async () => (await connectTo(upstream)).close());
  return new Sidecar({ ...options, alpn, firstByteMs }, ({ credentials, telemetry }) => ({
    upstream: check,
    serve(connection) {
      const accepted = TlsConnection.accept(credentials.context, connection, allow).then((tls) => {
        telemetry.count("handshakes_total", { group: tls.group, key: tls.keyTypes[0] });
        return tls;
      });
      return new Relay(connection, accepted, () => check.watch(connectTo(upstream)));
    },
  }));
}
