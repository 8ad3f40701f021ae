/** What a frame's protocols say of the broadcast in it. */

import { MAX_ARFCN, MAX_PCI } from "../schema/common.ts";

/** A broadcast that was found in a frame of a capture. */
export interface Broadcast {
  /** A BCCH-DL-SCH-Message, perhaps with padding. */
  bytes: Uint8Array;
  /** `bytes` is a SIB1 without its wrapper. */
  bare?: boolean;
  /** The physical cell identity and the channel number, where the frame gives both. */
  radio?: { pci: number; arfcn: number };
  /** By the device that heard it, which may be long before the frame was written. */
  timeMs?: number;
}

/** A frame that says it holds a broadcast, which cannot be found in it. */
export class DamagedFrame extends Error {}

/** Undefined unless both are known, and within the ranges of TS 38.331. */
export function radioFrom(pci?: number, arfcn?: number): Broadcast["radio"] {
  return pci !== undefined && arfcn !== undefined && pci <= MAX_PCI && arfcn <= MAX_ARFCN ? { pci, arfcn } : undefined;
}
