/**
 * A threshold fail-stop plugin that is unlike BORG, to show that the contract fits more than one scheme. For tests only.
 *
 * No secret is shared. The AMF issues each station a key of its own, and any t of them make a two-round Schnorr
 * multisignature under the sum of their keys. The header field `signers` says which stations those were, so its value
 * is known only to `sign`. All errors are plain ones, which name no station.
 */
import type { Identity, KeyPath, PluginLibrary, PublicKey, Scheme, Slot, Term } from "../../mod.ts";

interface Signature {
  /** The AMF's public value. */
  amf: Uint8Array;
  /** The cell's: t in one byte, then a point for each station. */
  cell: Uint8Array;
  /** `R || z`. */
  schnorr: Uint8Array;
  /** From the header: bit i is set where station i + 1 signed. */
  signers: number;
}

/** The length of a point, and of a scalar. */
const SIZE = 32;
const SIGNER_BITS = 10;

function stationsIn(signers: number): number[] {
  return Array.from({ length: SIGNER_BITS }, (_, i) => i + 1).filter((station) => signers >> station - 1 & 1);
}

export default (library: PluginLibrary): Scheme<Signature> => {
  const { AMF_FIELDS, amfFields, amfOf, concat, ed25519: group, encodeIdentity, equal, stateless, transcript } =
    library;
  const ONE = group.scalar(1), MINUS_ONE = group.scalar(-1);
  const hash = (tag: string, ...parts: (Uint8Array | number)[]) =>
    group.hashToScalar(transcript(`multisig ${tag}`, parts));
  const sum = (scalars: Uint8Array[]) => scalars.reduce((total, each) => group.mulAdd(ONE, each, total));

  /** A holder's key is its point plus its parent's key times this weight. */
  const weight = (parent: Uint8Array, identity: Identity, publicValue: Uint8Array, holder: number) =>
    hash("key", parent, encodeIdentity(identity), publicValue, holder);

  /** The sum of the keys of some holders at the end of a path. Null where the path has no such keys. */
  function keyOf(anchor: Uint8Array, path: KeyPath, holders: number[] = [1]): Uint8Array | null {
    if (path.length === 0) return anchor;
    const parent = keyOf(anchor, path.slice(0, -1)), { identity, publicValue } = path.at(-1)!;
    const points = holders.map((holder) => publicValue.subarray(1 + (holder - 1) * SIZE, 1 + holder * SIZE));
    if (!parent || holders.length < Math.max(publicValue[0], 1) || !points.every(group.isPoint)) return null;
    const weights = holders.map((holder) => weight(parent, identity, publicValue, holder));
    return group.combine([...points.map((point): Term => [ONE, point]), [sum(weights), parent]]);
  }

  /** The signers' joint key, and the nonce `R` that their commitments give this message. */
  function sessionOf(key: Pick<PublicKey, "anchor" | "path">, commitments: Slot["commitments"], message: Uint8Array) {
    const jointKey = keyOf(key.anchor, key.path, [...commitments.keys()]);
    if (!jointKey) throw new Error("these stations have no joint key");
    const binding = hash("binding", jointKey, message, ...commitments.values());
    const nonce = group.combine(
      [...commitments.values()].flatMap((pair): Term[] => [[ONE, pair.slice(0, SIZE)], [binding, pair.slice(SIZE)]]),
    );
    if (!nonce) throw new Error("the commitments give no nonce");
    return { jointKey, binding, nonce };
  }

  return {
    name: "multisig",
    id: 49,
    summary: "a Schnorr multisignature by any t stations, each with a key of its own",
    facts: { securityBits: 128, postQuantum: false, threshold: true, failStop: true },
    levels: 2,
    fields: { signers: SIGNER_BITS, slot: 24, ...AMF_FIELDS },

    keygen: {
      root(random) {
        const secret = hash("secret", random(SIZE));
        return { secret, publicKey: group.multiplyBase([secret])[0] };
      },
      issue({ parent, parentSecret, identity, sharing, random }) {
        const blinds = Array.from({ length: sharing.stations }, () => hash("secret", random(SIZE)));
        const publicValue = concat([Uint8Array.of(sharing.threshold), ...group.multiplyBase(blinds)]);
        const parentKey = keyOf(parent.anchor, parent.path)!;
        const secrets = blinds.map((blind, i) =>
          group.mulAdd(weight(parentKey, identity, publicValue, i + 1), parentSecret, blind)
        );
        return { publicValue, credential: new Uint8Array(), secrets };
      },
    },

    async sign(key, { stations, messageFor }) {
      const slot = await stations!.reserve();
      const signers = [...slot.commitments.keys()].reduce((bits, station) => bits | 1 << station - 1, 0);
      const fields = { signers, slot: slot.number, ...amfFields(key.path) }, message = messageFor(fields);
      const shares = [...(await stations!.shares(slot, fields)).values()];
      if (shares.length < slot.commitments.size || !shares.every(group.isScalar)) throw new Error("a share is lacking");
      const { jointKey, nonce } = sessionOf(key, slot.commitments, message), schnorr = concat([nonce, sum(shares)]);
      if (!group.verifier(jointKey)(message, schnorr)) throw new Error("the shares make no signature");
      return { fields, signature: { amf: key.path[0].publicValue, cell: key.path[1].publicValue, schnorr, signers } };
    },

    threshold: {
      commit: (secret, count, random) =>
        Array.from({ length: count }, () => {
          const pair = [hash("nonce", secret, random(SIZE)), hash("nonce", secret, random(SIZE))];
          return { nonces: concat(pair), commitment: concat(group.multiplyBase(pair)) };
        }),
      share(key, { secret, nonces, slot, message }) {
        const { jointKey, binding, nonce } = sessionOf(key, slot.commitments, message);
        const ownNonce = group.mulAdd(binding, nonces.slice(SIZE), nonces.slice(0, SIZE));
        return group.mulAdd(group.challenge(nonce, jointKey, message), secret, ownNonce);
      },
    },

    failStop: {
      isFrom: (key, commitments, { message, signature }) =>
        equal(sessionOf(key, commitments, message).nonce, signature.schnorr.slice(0, SIZE)),
      forgeFrom({ anchor, path }, secrets, { message: signed, signature }, message) {
        const signers = stationsIn(signature.signers), jointKey = keyOf(anchor, path, signers)!;
        const nonce = signature.schnorr.slice(0, SIZE),
          challenge = (of: Uint8Array) => group.challenge(nonce, jointKey, of);
        const change = group.mulAdd(MINUS_ONE, challenge(signed), challenge(message));
        const jointSecret = sum(signers.map((station) => secrets.get(station)!));
        return {
          ...signature,
          schnorr: concat([nonce, group.mulAdd(change, jointSecret, signature.schnorr.slice(SIZE))]),
        };
      },
    },

    verify: (anchor) =>
      stateless(({ cell, fields, message, signature }) => {
        const path = [
          { identity: amfOf(cell, fields), publicValue: signature.amf },
          { identity: cell, publicValue: signature.cell },
        ];
        const jointKey = keyOf(anchor, path, stationsIn(signature.signers));
        return jointKey && group.verifier(jointKey)(message, signature.schnorr)
          ? { verdict: "valid", path }
          : { verdict: "bad-signature", reason: "the multisignature does not verify" };
      }),

    bodyBytes: ({ path }) => path[0].publicValue.length + 2 * SIZE + path[1].publicValue.length,
    encode: ({ amf, schnorr, cell }) => ({ amf, schnorr, cell }),
    decode(body, { signers }) {
      const schnorrAt = 1 + SIZE, cellAt = schnorrAt + 2 * SIZE, cell = body.slice(cellAt);
      if (cell.length <= SIZE || cell.length % SIZE !== 1) return null;
      return { amf: body.slice(0, schnorrAt), schnorr: body.slice(schnorrAt, cellAt), cell, signers };
    },
  };
};
