/**
 * Small types that several parts of TS 38.331 (Release 18) share. Throughout the schema, a name is the
 * specification's in camel case and without its release suffix.
 */

import { choice, enumerated, integer, nullType, optional, sequence, type Type } from "../asn1.ts";

/** ENUMERATED {true} OPTIONAL */
export const flag = optional(enumerated("true"));

export const subcarrierSpacing = enumerated("kHz15 kHz30 kHz60 kHz120 kHz240 kHz480 kHz960 spare1");
export const rsrpRange = integer(0, 127);

export const bwp = sequence({
  locationAndBandwidth: integer(0, 37949),
  subcarrierSpacing,
  cyclicPrefix: optional(enumerated("extended")),
});

export function setupRelease<T>(setup: Type<T>): Type<{ release?: null; setup?: T }> {
  return choice({ release: nullType, setup }) as Type<{ release?: null; setup?: T }>;
}

/** The largest PhysCellId and ARFCN-ValueNR. */
export const MAX_PCI = 1007, MAX_ARFCN = 3279165;
