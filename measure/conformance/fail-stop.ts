/** The checks for a scheme with `failStop`: what a forgery proof and the drill rely on. */
import type { Slot } from "../../plugins/contract.ts";
import { variantOf } from "../../plugins/variant.ts";
import { DealtKey, only, type Signing } from "./stations.ts";
import { broadcast, type Checks, expect, NOW_MS } from "./subject.ts";

const FORGED_MS = NOW_MS + 1000;

type Signed = Pick<Signing, "message" | "signature">;

/** Whoever checks a proof has the key's path and the trust anchor, and no more. */
function isFrom({ cell }: DealtKey, commitments: Slot["commitments"], { message, signature }: Signed): boolean {
  const { anchor, path } = cell.publicKey;
  return cell.scheme.failStop!.isFrom({ anchor, path }, commitments, { message, signature });
}

/** A proof tries every set of stations in the slot. Returns those that `isFrom` takes for the signers. */
function claimedBy(key: DealtKey, { commitments }: Signing, signed: Signed): string[] {
  return key.signerSets.filter((set) => isFrom(key, only(set, commitments), signed)).map((set) => key.describe(set));
}

export const FAIL_STOP_CHECKS: Checks = {
  async "a signature is from its signers, and from no other stations"({ scheme }) {
    for (const key of await DealtKey.dealSeveral(scheme)) {
      for (const signers of key.signerSets) {
        const signing = await key.sign(signers), who = key.describe(signers), found = claimedBy(key, signing, signing);
        expect(found.includes(who), `\`isFrom\` is false for the real signers, ${who}`);
        const other = found.find((each) => each !== who);
        expect(other === undefined, `\`isFrom\` is true for ${other}, which did not sign`);
      }
    }
  },

  async "a signature is from no other nonces"({ scheme }) {
    const key = await DealtKey.deal(scheme), [signers] = key.signerSets, signing = await key.sign(signers);
    for (const station of signers) {
      const commitments = new Map(signing.slot.commitments).set(station, key.commit(station)[0].commitment);
      expect(!isFrom(key, commitments, signing), `\`isFrom\` is true with another commitment of station ${station}`);
    }
  },

  async "the drill's forgery verifies, and is from no stations"(subject) {
    const { scheme } = subject, key = await DealtKey.deal(scheme), { cell } = key;
    const [signers] = key.signerSets, genuine = await key.sign(signers), { fields } = genuine;
    for (const secrets of [only(signers, cell.secrets), cell.secrets]) {
      const forger = variantOf(scheme, {
        companions: undefined,
        sign(publicKey, { messageFor }) {
          const message = messageFor(fields);
          const signature = scheme.failStop!.forgeFrom(publicKey, secrets, genuine, message);
          const [blamed] = claimedBy(key, genuine, { message, signature });
          expect(blamed === undefined, `\`isFrom\` takes a forgery for the work of ${blamed}`);
          return { fields, signature };
        },
      });
      const run = await broadcast({ ...cell, scheme: forger }, { timeMs: FORGED_MS });
      await subject.accepts(run, "what `forgeFrom` made", key.anchor);
    }
  },
};
