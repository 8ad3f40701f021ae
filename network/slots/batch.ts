/** Batches of slots, and the receipts with which a parent fixes them before any is used. */
import * as v from "valibot";
import type { TrustAnchor } from "../../broadcast/trust.ts";
import { bytes, integer } from "../../documents.ts";
import { authorityKeys, type Lineage, signedBy, statement } from "../../phone/certificates.ts";
import { MAX_STATIONS } from "../../plugins/issuing.ts";
import { transcript } from "../../schemes/bytes.ts";
import { leafHash, merkleRoot } from "../../schemes/merkle.ts";

/** The header has 24 bits for the slot. */
export const SLOT_LIMIT = 2 ** 24;

/** How many slots a key of this scheme has. Its header may name fewer than the stores can. */
export function slotLimitOf({ fields }: { fields: Readonly<Record<string, number>> }): number {
  return Math.min(SLOT_LIMIT, 2 ** fields.slot);
}
export const MAX_BATCH_SLOTS = 4096;

/** A range of slots, and who committed to them. */
export interface BatchRange {
  /** The number of the first slot. */
  first: number;
  /** How many slots follow in a row, the first included. */
  count: number;
  /** Station numbers, rising. */
  roster: number[];
}

/** A range of slots as it is registered with the parent. */
export interface Batch extends BatchRange {
  /** How many stations of the roster it takes to sign. */
  threshold: number;
  /** Of the Merkle tree over the slots' commitments. */
  root: Uint8Array;
}

/** A batch with the parent's signature. */
export interface Receipt extends Batch {
  /** Made with the parent's ML-DSA key. */
  signature: Uint8Array;
}

const rangeFields = {
  first: integer(0, SLOT_LIMIT - 1),
  count: integer(1, MAX_BATCH_SLOTS),
  roster: v.pipe(v.array(integer(1, MAX_STATIONS)), v.maxLength(MAX_STATIONS)),
};
const batchFields = { ...rangeFields, threshold: integer(1, MAX_STATIONS), root: bytes };

export const batchRange: v.GenericSchema<unknown, BatchRange> = v.object(rangeFields);
export const batch: v.GenericSchema<unknown, Batch> = v.object(batchFields);
export const receipt: v.GenericSchema<unknown, Receipt> = v.object({ ...batchFields, signature: bytes });

/** For each station of the roster, its commitments to the batch's slots, end to end. */
export type Commitments = readonly Uint8Array[];

/** The commitments in one slot, in the roster's order. */
export function commitmentsAt(range: BatchRange, commitments: Commitments, slot: number): Uint8Array[] {
  return commitments.map((all) => {
    const length = all.length / range.count;
    return all.subarray((slot - range.first) * length, (slot - range.first + 1) * length);
  });
}

export function slotLeaf(slot: number, commitments: readonly Uint8Array[]): Uint8Array {
  return leafHash(transcript("slot", [slot, ...commitments]));
}

export function batchLeaves(range: BatchRange, commitments: Commitments): Uint8Array[] {
  return Array.from(
    { length: range.count },
    (_, i) => slotLeaf(range.first + i, commitmentsAt(range, commitments, range.first + i)),
  );
}

export function batchRoot(range: BatchRange, commitments: Commitments): Uint8Array {
  return merkleRoot(batchLeaves(range, commitments));
}

/** What a station (`endorsement`) or the parent (`receipt`) signs. */
export function batchStatement(
  kind: "endorsement" | "receipt",
  key: { anchor: TrustAnchor; lineage: Lineage },
  batch: Batch,
): Uint8Array {
  const { threshold, roster, first, count, root } = batch;
  return statement(kind, key.anchor, key.lineage.path, [threshold, Uint8Array.from(roster), first, count, root]);
}

/** Why a batch is not one that this key may have, if it is not. */
export function batchFault(lineage: Lineage, batch: Batch): string | undefined {
  const { threshold, authorityKeys } = lineage.certificates.at(-1)!;
  const { first, count, roster } = batch;
  if (!(count >= 1 && count <= MAX_BATCH_SLOTS)) return `a batch has 1 to ${MAX_BATCH_SLOTS} slots`;
  if (!(first >= 0 && first + count <= SLOT_LIMIT)) return `a key has ${SLOT_LIMIT} slots`;
  if (batch.threshold !== threshold) return `the key's threshold is ${threshold}`;
  if (roster.length < threshold) return `its roster has fewer than ${threshold} stations`;
  if (!roster.every((station, i) => station > (roster[i - 1] ?? 0) && station <= authorityKeys.length)) {
    return "its roster is not a rising list of the key's stations";
  }
  return undefined;
}

/** Whether the key's parent signed this receipt. */
export function isReceipted(key: { anchor: TrustAnchor; lineage: Lineage }, receipt: Receipt): Promise<boolean> {
  const [parent] = authorityKeys(key.anchor, key.lineage, key.lineage.path.length - 1);
  return signedBy(parent, batchStatement("receipt", key, receipt), receipt.signature);
}
