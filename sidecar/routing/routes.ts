/** Decides which configured peer a request is for. A request only ever picks among them; it never gives an address. */
import { isIP } from "node:net";
import { SibauthError } from "../../errors.ts";
import { type Address, formatAddress, parseAddress } from "../../platform/address.ts";
import { Problem } from "./problem.ts";

/** Another function's inbound sidecar. */
export interface Peer {
  address: Address;
  /** The name that its certificate must have. */
  name: string;
}

/** As in `--route`: HOST:PORT,NAME. */
export function formatPeer({ address, name }: Peer): string {
  return `${formatAddress(address)},${name}`;
}

export interface Route extends Peer {
  /** What a request names: a host, or a host and port. */
  authority: string;
}

/** The parts of a request that bear on its route. */
export interface Target {
  method: string;
  authority: string;
  path: string;
  /** Each value of `API_ROOT`. */
  apiRoots: readonly string[];
}

export const API_ROOT = "3gpp-sbi-target-apiroot";
const HINT = "write AUTHORITY=HOST:PORT[,NAME], as in nrf.core:8000=10.0.0.10:8443,nrf.core";
const DNS_NAME = /^[\w-]+(\.[\w-]+)*$/;

function parseAuthority(text: string): { host: string; port?: number } | null {
  const [, bracketed, plain, digits] = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d{1,5}))?$/i.exec(text) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  if (port === 0 || port! > 65535) return null;
  // An IPv6 address has many spellings.
  const host = bracketed ? URL.parse(`http://[${bracketed}]`)?.hostname : plain?.toLowerCase().replace(/\.$/, "");
  return host && (bracketed || DNS_NAME.test(host)) ? { host, port } : null;
}

function keyOf(authority: string): string {
  const parts = parseAuthority(authority);
  if (!parts) {
    throw new SibauthError("bad-value", `${JSON.stringify(authority)} is not a host, or a host and port`, HINT);
  }
  return parts.port ? `${parts.host}:${parts.port}` : parts.host;
}

/** Reads a `--route`: AUTHORITY=HOST:PORT[,NAME]. */
export function parseRoute(text: string): Route {
  const [, named, where, given] = /^([^=,]+)=([^=,]+:\d+)(?:,([^=,]*))?$/.exec(text) ?? [];
  if (!named) throw new SibauthError("bad-value", `${JSON.stringify(text)} is not AUTHORITY=HOST:PORT[,NAME]`, HINT);
  const authority = keyOf(named), address = parseAddress(where);
  const name = given ?? parseAuthority(authority)!.host.replace(/[[\]]/g, "");
  if (address.port === 0) {
    throw new SibauthError("bad-value", `${JSON.stringify(where)} has no port to connect to`, HINT);
  }
  if (!isIP(name) && !DNS_NAME.test(name)) {
    throw new SibauthError("bad-value", `${JSON.stringify(name)} is not a name that a certificate can have`, HINT);
  }
  return { authority, address, name };
}

/** The authority, the path and query, and the default port of an http or https URI. The path is not normalised. */
export function splitUri(uri: string): { authority: string; path: string; port: number } | null {
  const [, secure, authority, path] = /^http(s?):\/\/([^/?#]+)([/?][!-~]*)?$/i.exec(uri) ?? [];
  return authority ? { authority, path: path ?? "", port: secure ? 443 : 80 } : null;
}

export interface Choice<Link> {
  link: Link;
  /** For metrics: the route's authority as configured, or "*" for the fallback. */
  label: string;
  authority: string;
  path: string;
  /** The request has been readdressed by `API_ROOT`, which must not go further. */
  isLastHop: boolean;
}

export class Routes<Link> {
  readonly #links = new Map<string, Link>();

  constructor(routes: readonly Route[], fallback: Peer | undefined, linkTo: (peer: Peer) => Link) {
    for (const { authority, address, name } of routes) {
      const key = keyOf(authority);
      if (this.#links.has(key)) throw new SibauthError("taken", `there are two routes for ${key}`, "keep one of them");
      this.#links.set(key, linkTo({ address, name }));
    }
    if (fallback) this.#links.set("*", linkTo(fallback));
  }

  /** Throws a Problem where there is no route. */
  choose({ method, authority, path, apiRoots }: Target): Choice<Link> {
    if (method === "CONNECT") throw Problem.tunnel();
    if (apiRoots.length === 0) return this.#choice(this.#match(authority, 80), authority, path, false);
    const root = apiRoots.length === 1 ? splitUri(apiRoots[0]) : null;
    if (!root || !parseAuthority(root.authority) || /[?#]/.test(root.path) || !path.startsWith("/")) {
      throw new Problem(400, "3gpp-Sbi-Target-apiRoot must be one URI, with no query", "MANDATORY_IE_INCORRECT");
    }
    const label = this.#match(root.authority, root.port);
    // The fallback may be an SCP, which needs the header.
    if (label === "*") return this.#choice(label, authority, path, false);
    // TS 29.500, 6.10.2.4.
    return this.#choice(label, root.authority, root.path.replace(/\/$/, "") + path, true);
  }

  #match(authority: string, defaultPort: number): string {
    const parts = parseAuthority(authority);
    if (!parts) throw new Problem(400, "the request names no valid host", "INVALID_MSG_FORMAT");
    const full = `${parts.host}:${parts.port ?? defaultPort}`;
    const label = [full, parts.host, "*"].find((key) => this.#links.has(key));
    if (!label) throw new Problem(403, `no route for ${full}; give the outbound sidecar a --route for it`);
    return label;
  }

  #choice(label: string, authority: string, path: string, isLastHop: boolean): Choice<Link> {
    return { link: this.#links.get(label)!, label, authority, path, isLastHop };
  }
}
