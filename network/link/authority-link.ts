import * as v from "valibot";
import type { TrustAnchor } from "../../broadcast/trust.ts";
import { authorityKeys, isCertified, lineage } from "../../phone/certificates.ts";
import { NoticeSet } from "../../phone/notices.ts";
import { SUCCESSION, withSuccessions } from "../../phone/succession.ts";
import type { Address } from "../../platform/address.ts";
import { LinkError } from "./channel.ts";
import { Client } from "./client.ts";
import type { Self } from "./handshake.ts";
import { AUTHORITY_METHODS, type AuthorityMethods } from "./protocol.ts";
import type { Reply, Request } from "./rpc.ts";

const TIMEOUT_MS = 3000;
const CREDENTIAL = v.intersect([lineage, v.object({ succession: v.optional(SUCCESSION.schema) })]);

/** A station's line to its AMF. Of several addresses it keeps to one, and moves on when that is silent. */
export class AuthorityLink {
  readonly #clients: Client<AuthorityMethods>[];
  #current = 0;

  /** Where `trusted` has notices, the succession of a halted root counts for nothing. */
  constructor(addresses: readonly Address[], self: Self, trusted: TrustAnchor | NoticeSet, now: () => number) {
    const notices = trusted instanceof NoticeSet ? trusted : new NoticeSet([trusted]);
    async function recognise(credential: Uint8Array) {
      const { succession, ...amf } = v.parse(CREDENTIAL, JSON.parse(new TextDecoder().decode(credential)));
      const { identity } = amf.path.at(-1) ?? {};
      if (identity?.role !== "amf" || identity.expiresMs < now()) return undefined;
      const roots = await withSuccessions(notices.roots, succession ? [succession] : [], notices).catch(() =>
        notices.roots
      );
      for (const root of roots) {
        if (await isCertified(root, amf)) return { peer: amf, key: authorityKeys(root, amf)[0] };
      }
      return undefined;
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
