import * as v from "valibot";
import type { TrustAnchor } from "../../broadcast/trust.ts";
import { authorityKeys, isCertified, lineage } from "../../phone/certificates.ts";
import type { Address } from "../../platform/address.ts";
import { LinkError } from "./channel.ts";
import { Client } from "./client.ts";
import type { Self } from "./handshake.ts";
import { AUTHORITY_METHODS, type AuthorityMethods } from "./protocol.ts";
import type { Reply, Request } from "./rpc.ts";

const TIMEOUT_MS = 3000;

/** A station's line to its AMF. Of several addresses it keeps to one, and moves on when that is silent. */
export class AuthorityLink {
  readonly #clients: Client<AuthorityMethods>[];
  #current = 0;

  constructor(addresses: readonly Address[], self: Self, anchor: TrustAnchor, now: () => number) {
    async function recognise(credential: Uint8Array) {
      const amf = v.parse(lineage, JSON.parse(new TextDecoder().decode(credential)));
      const { identity } = amf.path.at(-1) ?? {};
      if (identity?.role !== "amf" || identity.expiresMs < now() || !await isCertified(anchor, amf)) return undefined;
      return { peer: amf, key: authorityKeys(anchor, amf)[0] };
    }
    this.#clients = addresses.map((address) => new Client(address, AUTHORITY_METHODS, self, recognise));
  }

  /** The process that it is talking to. */
  get run(): string | undefined {
    return this.#clients[this.#current].run;
  }

  async call<Name extends keyof AuthorityMethods>(
    method: Name,
    request: Request<AuthorityMethods, Name>,
    timeoutMs = TIMEOUT_MS,
  ): Promise<Reply<AuthorityMethods, Name>> {
    const index = this.#current, client = this.#clients[index];
    try {
      return await client.call(method, request, timeoutMs);
    } catch (error) {
      // One that cannot sync has lost its store, and is of no more use than a silent one.
      if (error instanceof LinkError || method === "sync") {
        client.reset();
        this.#current = (index + 1) % this.#clients.length;
      }
      throw error;
    }
  }

  close(): void {
    for (const client of this.#clients) client.close();
  }
}
