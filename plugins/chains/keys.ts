/** Keys of a chain. A link's public value is its public key; a credential is the certificates' signatures, or their sum. */
import { encodePath, type KeyPath } from "../../broadcast/identity.ts";
import { SibauthError } from "../../errors.ts";
import { concat, equal, type Random, transcript } from "../../schemes/bytes.ts";
import type { Primitive, Signer } from "../../schemes/chains/primitive.ts";
import type { Keygen, PublicKey } from "../contract.ts";

/** What a parent signs. It covers the whole path, so a certificate holds under no other root, AMF or scheme. */
export function certified(scheme: string, anchor: Uint8Array, path: KeyPath): Uint8Array {
  return transcript("chain/certificate", [scheme, anchor, encodePath(path)]);
}

export function publicKeyOf({ anchor, path }: PublicKey): Uint8Array {
  return path.at(-1)?.publicValue ?? anchor;
}

export class Keys {
  /** Opening an SLH-DSA key rebuilds a tree. */
  readonly #signers = new WeakMap<Uint8Array, { secret: Uint8Array; signer: Signer }>();

  readonly keygen: Keygen = {
    root: (random, given) => this.#pair(random, given),
    issue: async ({ parent, parentSecret, identity, random, secret: given }) => {
      const issuer = await this.signer(parent, parentSecret);
      const { publicKey: publicValue, secret } = await this.#pair(random, given);
      if ([parent.anchor, issuer.publicKey].some((above) => equal(above, publicValue))) {
        throw new SibauthError(
          "wrong-key",
          "that key is already the root's or the parent's",
          "give each level its own key",
        );
      }
      const path = [...parent.path, { identity, publicValue }];
      const signature = await issuer.sign(certified(this.scheme, parent.anchor, path));
      const { aggregation } = this.primitive, signatures = [parent.credential, signature];
      const credential = aggregation && path.length > 1 ? aggregation.add(signatures) : concat(signatures);
      return { publicValue, credential, secrets: [secret] };
    },
    check: async (key, secret, station) => station === 1 && await this.#match(key, secret) !== null,
  };

  constructor(readonly primitive: Primitive, readonly scheme: string) {}

  async signer(key: PublicKey, secret: Uint8Array): Promise<Signer> {
    const signer = await this.#match(key, secret);
    if (!signer) {
      throw new SibauthError("damaged", "the key is damaged, or the secret is not its own", "issue a new key");
    }
    return signer;
  }

  async #match(key: PublicKey, secret: Uint8Array): Promise<Signer | null> {
    const { aggregation, signatureBytes } = this.primitive;
    const signatures = aggregation ? Math.min(key.path.length, 1) : key.path.length;
    if (key.credential.length !== signatures * signatureBytes) return null;
    const signer = await this.#open(secret);
    return signer && equal(signer.publicKey, publicKeyOf(key)) ? signer : null;
  }

  async #open(secret: Uint8Array): Promise<Signer | null> {
    const known = this.#signers.get(secret);
    if (known && equal(known.secret, secret)) return known.signer;
    const signer = await this.primitive.signer(secret);
    if (signer) this.#signers.set(secret, { secret: secret.slice(), signer });
    return signer;
  }

  async #pair(random: Random, given?: Uint8Array): Promise<{ publicKey: Uint8Array; secret: Uint8Array }> {
    const secret = given ?? await this.primitive.generate(random);
    const signer = await this.#open(secret);
    if (!signer) throw new SibauthError("wrong-key", `that is no secret key for ${this.scheme}`, "make another key");
    return { publicKey: signer.publicKey, secret };
  }
}
