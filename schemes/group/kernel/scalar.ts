// Integers modulo L, in eight 32-bit words, by Montgomery's reduction. Nothing here branches on a value.
import { ORDER, ORDER_FACTOR, RADIX, RADIX_SQUARED } from "./constants.ts";

const SCRATCH = memory.data(224, 16);
const WIDE = SCRATCH, WORK = SCRATCH + 64, LOW = SCRATCH + 128, HIGH = SCRATCH + 160, LESS = SCRATCH + 192;

function word(at: usize): u64 {
  return u64(load<u32>(at));
}

/** Adds factor*b to eight words, and returns the ninth. */
function addRow(sum: usize, b: usize, factor: u64): u64 {
  let carry: u64 = 0;
  for (let i: usize = 0; i < 32; i += 4) {
    carry += word(sum + i) + word(b + i) * factor;
    store<u32>(sum + i, u32(carry));
    carry >>= 32;
  }
  return carry;
}

/** From below 2L to below L. */
function trim(out: usize, value: usize): void {
  let borrow: i64 = 0;
  for (let i: usize = 0; i < 32; i += 4) {
    borrow += i64(word(value + i) - word(ORDER + i));
    store<u32>(LESS + i, u32(borrow));
    borrow >>= 32;
  }
  for (let i: usize = 0; i < 32; i += 4) {
    const less = load<u32>(LESS + i);
    store<u32>(out + i, less ^ ((less ^ load<u32>(value + i)) & u32(borrow)));
  }
}

/** a*b/2^256 modulo L, for any a and for b below L. Each round leaves less than 2L, which fits eight words. */
function montgomery(out: usize, a: usize, b: usize): void {
  memory.fill(WORK, 0, 32);
  for (let i: usize = 0; i < 32; i += 4) {
    const top = addRow(WORK + i, b, word(a + i));
    const multiple: u32 = load<u32>(WORK + i) * ORDER_FACTOR;
    store<u32>(WORK + i, u32(top + addRow(WORK + i, ORDER, u64(multiple))), 32);
  }
  trim(out, WORK + 32);
}

/** 64 bytes modulo L. */
export function scalarReduce(out: usize, wide: usize): void {
  montgomery(LOW, wide, RADIX);
  montgomery(HIGH, wide + 32, RADIX_SQUARED);
  addRow(LOW, HIGH, 1);
  trim(out, LOW);
  memory.fill(SCRATCH, 0, 224);
}

/** a*b + c modulo L. */
export function scalarMulAdd(out: usize, a: usize, b: usize, c: usize): void {
  memory.copy(WIDE, c, 32);
  for (let i: usize = 0; i < 32; i += 4) store<u32>(WIDE + i, u32(addRow(WIDE + i, b, word(a + i))), 32);
  scalarReduce(out, WIDE);
}
