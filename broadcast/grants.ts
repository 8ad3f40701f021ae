/** Which PDSCH grants carry a broadcast, by TS 38.214. */
import { MAX_MESSAGE_BYTES } from "../rrc/message.ts";

/** What a cell can give its SIB1. */
export interface Budget {
  /** The widest run of resource blocks. */
  prbs: number;
  /** The length of the PDSCH, DM-RS included. */
  symbols: number;
  /** The highest MCS. */
  mcs: number;
}

export interface Grant {
  mcs: number;
  prbs: number;
  /** The size of its transport block. */
  tbsBytes: number;
}

/** Table 5.1.3.1-1, in 1024ths. These are the rows with QPSK, which is all that the SI-RNTI may use (5.1.3.1). */
const CODE_RATES = [120, 157, 193, 251, 308, 379, 449, 526, 602, 679];
const BITS_PER_ELEMENT = 2, SUBCARRIERS = 12;

export const MAX_MCS: number = CODE_RATES.length - 1;
export const MAX_PRBS = 275, MIN_SYMBOLS = 2, MAX_SYMBOLS = 14, USUAL_SYMBOLS = 12;
/** SIB1 stays within CORESET 0, which has 24, 48 or 96 resource blocks (TS 38.213, 13). */
export const WIDEST_CORESET_PRBS = 96;

/** Table 5.1.3.2-1 in bytes, up to the largest block of the SI-RNTI. */
// deno-fmt-ignore
const BLOCK_BYTES = [
  3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 26, 28, 30, 32, 34, 36, 38, 40, 42,
  44, 46, 48, 51, 54, 57, 60, 63, 66, 69, 72, 76, 80, 84, 88, 92, 96, 101, 106, 111, 116, 123, 129, 133, 141, 145, 149,
  153, 157, 161, 165, 169, 177, 185, 193, 201, 209, 217, 225, 233, 241, 253, 261, 269, 277, 285, 301, 309, 317, 325,
  333, 341, 349, 357, MAX_MESSAGE_BYTES,
];

/** The elements of one resource block that carry data. DM-RS takes whole symbols, but half of one in a PDSCH of two. */
function dataElements(symbols: number): number {
  const dmrsSymbols = symbols >= 8 ? 3 : symbols >= 6 ? 2 : symbols > MIN_SYMBOLS ? 1 : 0.5;
  return SUBCARRIERS * (symbols - dmrsSymbols);
}

/** Clause 5.1.3.2. Undefined where the block would be larger than a phone must take for the SI-RNTI. */
export function blockBytes({ prbs, symbols, mcs }: Budget): number | undefined {
  const bits = prbs * dataElements(symbols) * BITS_PER_ELEMENT * CODE_RATES[mcs] / 1024;
  const step = 2 ** Math.max(3, Math.floor(Math.log2(bits)) - 6), quantized = step * Math.floor(bits / step);
  return BLOCK_BYTES.find((bytes) => 8 * bytes >= quantized);
}

/** By rising MCS, then by rising width. */
function allGrants({ prbs: widest, symbols, mcs: highest }: Budget): Grant[][] {
  return Array.from(
    { length: highest + 1 },
    (_, mcs) =>
      Array.from({ length: widest }, (_, i) => i + 1).flatMap((prbs) => {
        const tbsBytes = blockBytes({ prbs, symbols, mcs });
        return tbsBytes === undefined ? [] : [{ mcs, prbs, tbsBytes }];
      }),
  );
}

/** For each MCS that can carry the message, the narrowest grant that does. */
export function grantsFor(messageBytes: number, budget: Budget): Grant[] {
  return allGrants(budget).flatMap((grants) => grants.find(({ tbsBytes }) => tbsBytes >= messageBytes) ?? []);
}

/** The longest message that some grant carries. */
export function largestMessage(budget: Budget): number {
  return Math.max(...allGrants(budget).flat().map(({ tbsBytes }) => tbsBytes));
}
