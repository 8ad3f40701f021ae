/** The checks for a scheme with `threshold`: what running stations rely on. */
import { decodeFields } from "../../broadcast/header.ts";
import { BadShareError } from "../../errors.ts";
import { concat, equal } from "../../schemes/bytes.ts";
import { DealtKey, type Tampering } from "./stations.ts";
import { type Checks, expect, messageOf } from "./subject.ts";

/** Each station fills batches of these sizes. */
const BATCH_SLOTS = [1, 1, 16];

/** Has each signer in turn send `wrong` in place of its share. `sign` must throw, and blame no other. */
async function expectRefusal(key: DealtKey, what: string, wrong: Tampering): Promise<void> {
  const { threshold } = key.cell.publicKey.sharing;
  // The last set's stations are not numbered from 1, so a scheme that names them by position fails.
  const signers = key.signerSets.findLast(({ length }) => length === threshold)!;
  for (const culprit of signers) {
    const tamper: Tampering = (share, request) => request.station === culprit ? wrong(share, request) : share;
    const outcome = await key.sign(signers, tamper).then(() => undefined, (error) => ({ error }));
    expect(outcome !== undefined, `\`sign\` returned a signature although station ${culprit} sent ${what}`);
    if (!(outcome?.error instanceof BadShareError)) continue;
    const named = outcome.error.stations.join(", ");
    expect(named === `${culprit}`, `station ${culprit} sent ${what}, but the BadShareError names [${named}]`);
  }
}

export const THRESHOLD_CHECKS: Checks = {
  async "commitments have one length, and never repeat"({ scheme }) {
    const key = await DealtKey.deal(scheme), commitments: string[] = [];
    for (const station of key.cell.secrets.keys()) {
      for (const count of BATCH_SLOTS) {
        const round = key.commit(station, count);
        expect(round.length === count, `\`commit\` filled ${round.length} slots, where ${count} were asked for`);
        commitments.push(...round.map(({ commitment }) => commitment.toHex()));
      }
    }
    expect(new Set(commitments.map(({ length }) => length)).size === 1, "commitments differ in length");
    expect(new Set(commitments).size === commitments.length, "a commitment came twice");
  },

  "the stations fill in the header as `sign` does"({ scheme, extension, network }) {
    const { slot: _, ...signed } = decodeFields(extension, scheme.fields);
    const filled = scheme.threshold!.fields?.(network.cell.publicKey) ?? signed;
    for (const [name, value] of Object.entries(signed)) {
      expect(filled[name] === value, `\`sign\` gives ${name} as ${value}, and \`threshold.fields\` as ${filled[name]}`);
    }
  },

  async "every set of t or more stations signs"(subject) {
    for (const key of await DealtKey.dealSeveral(subject.scheme)) {
      for (const signers of key.signerSets) {
        const who = key.describe(signers);
        const { run, fields, slot } = await key.sign(signers).catch((error) => {
          throw new Error(`${who} could not sign: ${messageOf(error)}`);
        });
        expect(fields.slot === slot.number, `the header names slot ${fields.slot}, where ${slot.number} was reserved`);
        await subject.accepts(run, `a SIB1 signed by ${who}`, key.anchor);
      }
    }
  },

  async "a share follows from the station's request alone"({ scheme }) {
    const key = await DealtKey.deal(scheme), { answers } = await key.sign(key.signerSets[0]);
    // Another signature replaces whatever `sign` or `commit` left in memory for `share` to find.
    await key.sign(key.signerSets.at(-1)!);
    for (const { request, share } of answers) {
      expect(equal(key.share(request), share), `station ${request.station} gave another share for the same request`);
    }
  },

  async "a missing share stops the signature"({ scheme }) {
    await expectRefusal(await DealtKey.deal(scheme), "no share", () => undefined);
  },

  async "a bad share stops the signature, and no other station is blamed"({ scheme }) {
    const key = await DealtKey.deal(scheme);
    await expectRefusal(key, "an empty share", () => new Uint8Array());
    await expectRefusal(key, "made-up bytes", (share) => share.map((byte) => ~byte));
    await expectRefusal(
      key,
      "its share of another message",
      (_, request) => key.share({ ...request, message: concat([request.message, Uint8Array.of(0)]) }),
    );
  },
};
