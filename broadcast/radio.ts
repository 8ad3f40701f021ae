import { SibauthError } from "../errors.ts";
import { MAX_ARFCN, MAX_PCI } from "../rrc/schema/common.ts";

/** A radio as the receiver measured it. It is signed but never sent. */
export interface Radio {
  /** The physical cell identity, 0 to 1007. */
  pci: number;
  /** The NR-ARFCN of the SSB, 0 to 3279165. */
  arfcn: number;
}

/** Refuses values outside the ranges of TS 38.331, which would otherwise wrap round to another radio's. */
export function checkRadio({ pci, arfcn }: Radio): void {
  if (!Number.isInteger(pci) || pci < 0 || pci > MAX_PCI) {
    throw new SibauthError("out-of-range", `${pci} is not a physical cell identity`, `they run from 0 to ${MAX_PCI}`);
  }
  if (!Number.isInteger(arfcn) || arfcn < 0 || arfcn > MAX_ARFCN) {
    throw new SibauthError("out-of-range", `${arfcn} is not an NR-ARFCN`, `give the SSB's, from 0 to ${MAX_ARFCN}`);
  }
}

/** The same text for the same radio. Empty where it is not known. */
export function radioId(radio?: Radio): string {
  return radio ? `${radio.pci}/${radio.arfcn}` : "";
}
