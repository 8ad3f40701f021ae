/** BORG's keys and FROST, with a short challenge and one signature for each epoch (docs/design/epochs.md). */
import { AMF_FIELDS, amfFields, amfOf, type KeyPath } from "../../broadcast/identity.ts";
import { aggregate } from "../../schemes/borg/aggregate.ts";
import { hasNonceOf, signWithNonceOf } from "../../schemes/borg/forgery.ts";
import { commit } from "../../schemes/borg/round1.ts";
import { signShare } from "../../schemes/borg/round2.ts";
import { CHALLENGE_BYTES, ShortForm } from "../../schemes/borg/short-challenge.ts";
import { concat, equal } from "../../schemes/bytes.ts";
import { ed25519 as suite } from "../../schemes/group/ed25519.ts";
import { TOKEN_BYTES } from "../../schemes/hash-chain.ts";
import { deriveKey } from "../../schemes/hierarchy.ts";
import type { PublicKey, Scheme } from "../contract.ts";
import { epochKeys, withoutLength } from "../epoch/length.ts";
import { epochReceiver } from "../epoch/receiver.ts";
import { commitmentsOf, stationsOf } from "./family.ts";
import { asSecret, damagedKey, Keys, stepsOf } from "./keys.ts";

/** The body of the extension: the AMF's and the cell's `Q`, the short signature, and the period's token. */
export type EpochBody = Record<"q1" | "q2" | "e" | "z" | "token", Uint8Array>;

const NAME = "borg-epoch";
const E_AT = 2 * suite.pointLength, Z_AT = E_AT + CHALLENGE_BYTES, TOKEN_AT = Z_AT + suite.scalarLength;
const BODY_BYTES = TOKEN_AT + TOKEN_BYTES;
const keys = new Keys(suite, NAME, true);

const open = (key: PublicKey) => keys.open(withoutLength(key));
const fieldsOf = ({ path }: PublicKey) => ({ ...amfFields(path), index: 0 });

function formOf({ anchor, path }: { anchor: Uint8Array; path: KeyPath }): ShortForm {
  return new ShortForm({ suite, scheme: NAME, anchor }, stepsOf(path));
}

const scheme: Scheme<EpochBody> = {
  name: NAME,
  id: 20,
  summary: "borg with one signature for an epoch, and a hash chain's token in each period",
  facts: { securityBits: 128, postQuantum: false, threshold: true, failStop: true },
  levels: 2,
  fields: { ...AMF_FIELDS, slot: 16, index: 8 },
  ...epochKeys(keys.keygen),

  bodyBytes: () => BODY_BYTES,
  encode: ({ q1, q2, e, z, token }) => ({ q1, q2, e, z, token }),
  decode: (body) =>
    body.length !== BODY_BYTES ? null : {
      q1: body.subarray(0, suite.pointLength),
      q2: body.subarray(suite.pointLength, E_AT),
      e: body.subarray(E_AT, Z_AT),
      z: body.subarray(Z_AT, TOKEN_AT),
      token: body.subarray(TOKEN_AT),
    },

  async sign(key, request) {
    // Before the slot is taken, so that a damaged key wastes none.
    const stations = stationsOf(NAME, request), own = fieldsOf(key), opened = open(key), form = formOf(key);
    const slot = await stations.reserve(), commitments = commitmentsOf(key, slot);
    const fields = { ...own, slot: slot.number }, message = request.messageFor(fields);
    const shares = await stations.shares(slot, fields);
    const whole = aggregate(form.suite, opened, commitments, message, shares, (...signed) => form.verifies(...signed));
    const [q1, q2] = key.path.map(({ publicValue }) => publicValue);
    return { fields, signature: { q1, q2, ...form.shorten(message, whole), token: new Uint8Array(TOKEN_BYTES) } };
  },

  verify: (anchor) =>
    epochReceiver<EpochBody>({
      nameOf: ({ q1, q2, e, z }) => q1.toHex() + q2.toHex() + e.toHex() + z.toHex(),
      open({ cell, fields, signature }) {
        // Copies, since the receiver's memory outlives the caller's buffer.
        const path = [
          { identity: amfOf(cell, fields), publicValue: new Uint8Array(signature.q1) },
          { identity: cell, publicValue: new Uint8Array(signature.q2) },
        ];
        const form = formOf({ anchor, path }), nonce = form.nonceOf(signature);
        return nonce && { path, verifies: (signed) => equal(form.challenge(nonce, signed), signature.e) };
      },
    }),

  threshold: {
    fields: fieldsOf,
    commit: (secret, count, random) => commit(suite, asSecret(suite, secret), count, random),
    share(key, { station, secret, nonces, slot, message }) {
      const signer = { station, share: asSecret(suite, secret), nonces };
      // `message` holds the tip and the length, so the binding factors move R with either.
      return signShare(formOf(key).suite, open(key), signer, commitmentsOf(key, slot), message);
    },
  },

  failStop: {
    isFrom(key, commitments, { message, signature }) {
      const publicKey = deriveKey({ suite, scheme: NAME, anchor: key.anchor }, stepsOf(key.path));
      if (!publicKey) throw damagedKey("the public part of the key");
      const nonce = formOf(key).nonceOf(signature);
      return nonce !== null && hasNonceOf(suite, publicKey, commitments, { message, signature: nonce });
    },
    forgeFrom(key, secrets, { message: signed, signature }, message) {
      const form = formOf(key),
        genuine = { message: signed, signature: concat([form.nonceOf(signature)!, signature.z]) };
      const forged = signWithNonceOf(form.suite, open(key).publicKey, secrets, genuine, message);
      return { ...signature, ...form.shorten(message, forged) };
    },
  },
};

export default scheme;
