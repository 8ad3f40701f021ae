/** The proof that a valid signature is not the stations' own, and its check. It holds public values only. */
import * as v from "valibot";
import { isUnder, type KeyPath } from "../../broadcast/identity.ts";
import type { TrustAnchor } from "../../broadcast/trust.ts";
import { bytes, type Format, integer } from "../../documents.ts";
import {
  authorityKeys,
  isCertified,
  isPinned,
  type Lineage,
  lineage,
  signedBy,
  statement,
} from "../../phone/certificates.ts";
import type { Scope } from "../../phone/notices.ts";
import { MAX_STATIONS } from "../../plugins/issuing.ts";
import { SchemeRegistry } from "../../plugins/registry.ts";
import { verifyInclusion } from "../../schemes/merkle.ts";
import { batchFault, isReceipted, type Receipt, receipt, slotLeaf } from "../slots/batch.ts";
import { examine, type Exhibit, type Suspect, suspect } from "./suspect.ts";

/** One station's word that it gave no share for a message, and never will. */
export interface Denial {
  /** The station's number, from 1. */
  station: number;
  /** Made with the station's ML-DSA key. */
  signature: Uint8Array;
}

/** A slot's commitments in the roster's order, and what ties them to the parent's receipt. */
export interface Opening {
  /** The parent's receipt for the batch that holds the slot. */
  receipt: Receipt;
  /** One for each station of the batch's roster. */
  commitments: Uint8Array[];
  /** Leads from the slot's leaf to the receipt's Merkle root. */
  merklePath: Uint8Array[];
}

/** What shows that a valid signature is not the stations' own. */
export type Evidence =
  | { kind: "registered-slot" } & Opening
  | { kind: "unregistered-slot" | "unissued-key"; signature: Uint8Array }
  | { kind: "unlogged"; denials: Denial[] };

/** A forgery proof. Anyone with the trust anchor can check it with {@link checkProof}. */
export interface Proof {
  /** The forged broadcast. */
  suspect: Suspect;
  /** Of whoever gives the evidence: the cell, or the lowest real ancestor. */
  witness: Lineage;
  /** What shows that it is forged. */
  evidence: Evidence;
}

export const denial: v.GenericSchema<unknown, Denial> = v.object({
  station: integer(1, MAX_STATIONS),
  signature: bytes,
});

export const DENIAL: Format<Denial> = {
  name: "sibauth-denial",
  title: "a station's denial",
  version: 1,
  schema: denial,
};

export const MAX_PROOF_BYTES = 1 << 20;

export const PROOF: Format<Proof> = {
  name: "sibauth-proof",
  title: "a forgery proof",
  version: 1,
  schema: v.object({
    suspect,
    witness: lineage,
    evidence: v.variant("kind", [
      v.object({
        kind: v.literal("registered-slot"),
        receipt,
        commitments: v.array(bytes),
        merklePath: v.array(bytes),
      }),
      v.object({ kind: v.literal("unregistered-slot"), signature: bytes }),
      v.object({ kind: v.literal("unissued-key"), signature: bytes }),
      v.object({ kind: v.literal("unlogged"), denials: v.pipe(v.array(denial), v.maxLength(MAX_STATIONS)) }),
    ]),
  }),
};

/** What a proof that holds comes to. */
export interface Conviction {
  /** `unlogged` is the weaker: a lying station can bring it about. */
  finding: "forged" | "unlogged";
  /** The kind of evidence that the proof gave. */
  kind: Evidence["kind"];
  /** The key under which the signature verifies. */
  path: KeyPath;
  /** The slot that the broadcast names. */
  slot: number;
  /** The signing time that the broadcast states. */
  signedAtMs: number;
  /** What the attacker is known to be able to sign for. */
  scope: Scope;
  /** The widest notice that the proof supports. */
  reach: Scope;
}

export function denialStatement({ anchor, path, slot, message }: Exhibit): Uint8Array {
  return statement("denial", anchor, path, [slot, message]);
}

export function unregisteredStatement({ anchor, path, slot }: Exhibit): Uint8Array {
  return statement("unregistered", anchor, path, [slot]);
}

/** About the link below the ancestor at this depth. */
export function unissuedStatement({ anchor, path }: Exhibit, depth: number): Uint8Array {
  return statement("unissued", anchor, path.slice(0, depth + 1), []);
}

/** So many stations leave fewer than t that could have signed. */
export function denialsNeeded({ certificates }: Lineage): number {
  const { authorityKeys, threshold } = certificates.at(-1)!;
  return authorityKeys.length - threshold + 1;
}

/** The set of t or more of the roster whose commitments give the signature's nonce, if there is one. */
export function signersOf(exhibit: Exhibit, { receipt, commitments }: Opening): number[] | undefined {
  const { roster, threshold } = receipt, key = { anchor: exhibit.anchor.publicKey, path: exhibit.path };
  for (let members = 1; members < 1 << roster.length; members++) {
    const set = new Map(roster.flatMap((station, i) => members >> i & 1 ? [[station, commitments[i]] as const] : []));
    if (set.size >= threshold && exhibit.failStop.isFrom(key, set, exhibit)) return [...set.keys()];
  }
  return undefined;
}

async function openingFault(exhibit: Exhibit, witness: Lineage, opening: Opening): Promise<string | undefined> {
  const { receipt, commitments, merklePath } = opening, { anchor, slot } = exhibit;
  if (batchFault(witness, receipt) || !await isReceipted({ anchor, lineage: witness }, receipt)) {
    return "the key's parent did not sign its receipt";
  }
  const index = slot - receipt.first;
  if (
    commitments.length !== receipt.roster.length ||
    !verifyInclusion(slotLeaf(slot, commitments), index, receipt.count, merklePath, receipt.root)
  ) return `it does not open the commitments that were registered for slot ${slot}`;
  const signers = signersOf(exhibit, opening);
  return signers && `the signature has the R of stations ${signers.join(", ")}`;
}

/** Those of the denials that are about this exhibit and signed by their stations, one for each. */
export async function validDenials(exhibit: Exhibit, cell: Lineage, denials: readonly Denial[]): Promise<Denial[]> {
  const keys = authorityKeys(exhibit.anchor, cell), valid = new Map<number, Denial>();
  for (const each of denials) {
    if (await signedBy(keys[each.station - 1], denialStatement(exhibit), each.signature)) valid.set(each.station, each);
  }
  return [...valid.values()];
}

async function evidenceFault(exhibit: Exhibit, { witness, evidence }: Proof): Promise<string | undefined> {
  const { anchor, path } = exhibit, depth = witness.path.length;
  const levelsAbove = path.length - depth;
  const entitled = evidence.kind === "unissued-key"
    ? levelsAbove > 0
    : levelsAbove === (evidence.kind === "unregistered-slot" ? 1 : 0);
  if (!entitled || !isUnder(path, witness.path)) return "its witness cannot speak for the key that signed";
  if (!await isCertified(anchor, witness)) return "its witness is not certified by the trust anchor";
  if (evidence.kind === "registered-slot") return await openingFault(exhibit, witness, evidence);
  if (evidence.kind === "unlogged") {
    if (!isPinned(anchor, witness)) return "its denials are under a key that names a station that is not pinned";
    const { length } = await validDenials(exhibit, witness, evidence.denials), needed = denialsNeeded(witness);
    return length >= needed ? undefined : `it takes ${needed} stations to deny a signature, and ${length} did`;
  }
  const stated = evidence.kind === "unissued-key" ? unissuedStatement(exhibit, depth) : unregisteredStatement(exhibit);
  const signed = await signedBy(authorityKeys(anchor, witness)[0], stated, evidence.signature);
  return signed ? undefined : "its witness did not sign the statement";
}

/** Checks a proof from the trust anchor alone. Returns why it does not hold, if so. */
export async function checkProof(
  anchor: TrustAnchor,
  proof: Proof,
  schemes: SchemeRegistry = new SchemeRegistry(),
): Promise<Conviction | string> {
  const exhibit = await examine(anchor, proof.suspect, schemes);
  if (typeof exhibit === "string") return `its broadcast does not verify under this trust anchor (${exhibit})`;
  return await weighEvidence(exhibit, proof);
}

/** The same, for a caller that has verified the proof's broadcast. */
export async function weighEvidence(exhibit: Exhibit, proof: Proof): Promise<Conviction | string> {
  const fault = await evidenceFault(exhibit, proof);
  if (fault) return fault;
  const { kind } = proof.evidence, { path, slot, signedAtMs } = exhibit, common = { kind, path, slot, signedAtMs };
  if (kind === "unlogged") return { ...common, finding: "unlogged", scope: "key", reach: "key" };
  if (kind !== "unissued-key") return { ...common, finding: "forged", scope: "key", reach: "cell" };
  // Minting a key takes its parent's secret.
  const scope = proof.witness.path.length === 0 ? "root" : "amf";
  return { ...common, finding: "forged", scope, reach: scope };
}
