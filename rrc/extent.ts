/** How much of some bytes is a message. Input uses it to tell where one stops, never to look for where one starts. */

import { SibauthError } from "../errors.ts";
import { lengthWithoutZeros } from "./bits.ts";
import { isPadding, readBareLayout, readLayout, TruncatedMessage } from "./layout.ts";

export type Extent =
  | { state: "invalid" }
  /** The start of a message of at least `leastLength` octets. */
  | { state: "truncated"; leastLength: number }
  /** A message whose tail is not understood, so that its end is unknown. */
  | { state: "open" }
  /** A message of `length` octets; `clean` if only zero bits follow it. */
  | { state: "ended"; length: number; clean: boolean };

export function measure(input: Uint8Array, bare: boolean): Extent {
  try {
    const { bytes, layout: { endBit } } = bare ? readBareLayout(input) : { bytes: input, layout: readLayout(input) };
    if (endBit === null) return { state: "open" };
    const length = Math.ceil((bare ? endBit - 2 : endBit) / 8);
    return { state: "ended", length, clean: isPadding(bytes, endBit, lengthWithoutZeros(bytes)) };
  } catch (error) {
    if (!(error instanceof SibauthError)) throw error;
    if (!(error instanceof TruncatedMessage)) return { state: "invalid" };
    return { state: "truncated", leastLength: (error.leastBits - (bare ? 2 : 0)) >> 3 };
  }
}

export function isWhole(extent: Extent): boolean {
  return extent.state === "ended" && extent.clean;
}
