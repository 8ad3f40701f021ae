/** Small random changes to bytes and to JSON. */
import { concat } from "../../schemes/bytes.ts";

/** From 0 up to 1. */
export type Uniform = () => number;

export function pick<T>(items: readonly T[], uniform: Uniform): T {
  return items[Math.floor(uniform() * items.length)];
}

const EDGE_BYTES = [0, 1, 0x0a, 0x20, 0x7f, 0x80, 0xc0, 0xff];

export function mutateBytes(original: Uint8Array, uniform: Uniform): Uint8Array {
  const below = (limit: number) => Math.floor(uniform() * limit);
  let bytes = original;
  for (let changes = 1 + below(3); changes > 0; changes--) {
    const at = below(bytes.length), length = 1 + below(pick([2, 4, 32], uniform));
    const [head, part, tail] = [bytes.subarray(0, at), bytes.subarray(at, at + length), bytes.subarray(at + length)];
    const flipped = () => [head, part.map((byte, i) => i === 0 ? byte ^ 1 << below(8) : byte), tail];
    bytes = concat(
      pick([
        flipped,
        flipped,
        flipped,
        () => [head, part.map(() => below(256)), tail],
        () => [head, part.slice().fill(pick(EDGE_BYTES, uniform)), tail],
        () => [head, tail],
        () => [head],
        () => [head, ...Array(pick([2, 3, 500], uniform)).fill(part), tail],
        () => [head, bytes.subarray(below(bytes.length))],
      ], uniform)(),
    );
  }
  return bytes;
}

const ODD_VALUES = [
  null,
  true,
  "",
  "AA==",
  "é\n",
  "__proto__",
  [],
  [[]],
  {},
  0,
  1,
  2,
  11,
  -1,
  0.5,
  2 ** 24,
  2 ** 53,
  1e300,
];

/** Changes one value, at any depth. Text that looks like base64 is changed as the bytes that it stands for. */
export function mutateJson(value: unknown, uniform: Uniform): unknown {
  const roll = uniform();
  if (value !== null && typeof value === "object" && Object.keys(value).length > 0 && roll > 0.04) {
    const entries = Object.entries(value), at = Math.floor(uniform() * entries.length), [key, item] = entries[at];
    const changed = roll < 0.1
      ? entries.toSpliced(at, 1)
      : roll < 0.2 && Array.isArray(value)
      ? pick([entries.toReversed(), [...entries, entries[at]]], uniform)
      : entries.with(at, [key, mutateJson(item, uniform)]);
    return Array.isArray(value) ? changed.map(([, each]) => each) : Object.fromEntries(changed);
  }
  if (roll > 0.3 && typeof value === "number") return value + pick([-1, 1, 2, 64, 4096, 3_600_000], uniform);
  if (roll > 0.2 && typeof value === "string" && /^([A-Za-z\d+/]{4})*[A-Za-z\d+/]{2}[A-Za-z\d+/=]{2}$/.test(value)) {
    return mutateBytes(Uint8Array.fromBase64(value), uniform).toBase64();
  }
  return pick(ODD_VALUES, uniform);
}
