/** Builds a scheme from any signature algorithm: the root certifies an AMF's key, and the AMF a cell's. */
import { AMF_FIELDS, amfFields } from "../../broadcast/identity.ts";
import type { Primitive } from "../../schemes/chains/primitive.ts";
import type { Facts, Scheme } from "../contract.ts";
import { bodyCodec, carriesChain, type Signature } from "./body.ts";
import { Keys, publicKeyOf } from "./keys.ts";
import { ChainReceiver } from "./receiver.ts";

interface Description extends Pick<Scheme, "name" | "id" | "summary"> {
  /** With `keyKnown`, the chain goes out once, in a SIB9 at the start of a run. */
  facts: Omit<Facts, "threshold" | "failStop">;
}

export function chainScheme(primitive: Primitive, description: Description): Scheme<Signature> {
  const { name, facts } = description, { algorithm, aggregation } = primitive, keyKnown = facts.keyKnown ?? false;
  const keys = new Keys(primitive, name);
  return {
    ...description,
    facts: { ...facts, threshold: false, failStop: false },
    levels: 2,
    fields: AMF_FIELDS,
    keygen: keys.keygen,
    ...bodyCodec(primitive, keyKnown),
    async sign(key, request) {
      const { path, credential } = key, fields = amfFields(path);
      const signer = await keys.signer(key, request.secret);
      const own = await signer.sign(request.messageFor(fields));
      if (!carriesChain(keyKnown, request)) return { fields, signature: { signature: own } };
      const certificates = aggregation ? new Uint8Array() : credential;
      const chain = { amfKey: path[0].publicValue, cellKey: path[1].publicValue, certificates };
      return { fields, signature: { chain, signature: aggregation?.add([credential, own]) ?? own } };
    },
    verify: (anchor) => new ChainReceiver(primitive, name, anchor),
    companions: keyKnown ? (_, { firstMs }) => [firstMs] : undefined,
    signsCompanionContent: true,
    standardKeys: algorithm && { algorithm, publicKey: publicKeyOf, signer: primitive.signer },
  };
}
