// Integers modulo p = 2^255 - 19, as ten signed 32-bit limbs that stand for 26 and 25 bits in turn.
// Products are carried; sums and differences are not. Nothing here branches on a value.
import { mul, square } from "./field_product.ts";

export const FIELD: usize = 40;

const SCRATCH = memory.data(200, 16);
const A = SCRATCH, B = SCRATCH + 40, C = SCRATCH + 80, E = SCRATCH + 120, BYTES = SCRATCH + 160;

export function wipeField(): void {
  memory.fill(SCRATCH, 0, 200);
}

export function copy(h: usize, f: usize): void {
  v128.store(h, v128.load(f));
  v128.store(h, v128.load(f, 16), 16);
  store<u64>(h, load<u64>(f, 32), 32);
}

export function add(h: usize, f: usize, g: usize): void {
  v128.store(h, i32x4.add(v128.load(f), v128.load(g)));
  v128.store(h, i32x4.add(v128.load(f, 16), v128.load(g, 16)), 16);
  v128.store_lane<i64>(h, i32x4.add(v128.load64_zero(f, 32), v128.load64_zero(g, 32)), 0, 32);
}

export function sub(h: usize, f: usize, g: usize): void {
  v128.store(h, i32x4.sub(v128.load(f), v128.load(g)));
  v128.store(h, i32x4.sub(v128.load(f, 16), v128.load(g, 16)), 16);
  v128.store_lane<i64>(h, i32x4.sub(v128.load64_zero(f, 32), v128.load64_zero(g, 32)), 0, 32);
}

function width(offset: usize): i32 {
  return 26 - (i32(offset >> 2) & 1);
}

/** Adds a small number, brings each limb within its width, and returns what passed 2^255. */
function carry(h: usize, rest: i32): i32 {
  for (let i: usize = 0; i < FIELD; i += 4) {
    rest += load<i32>(h + i);
    store<i32>(h + i, rest & ((1 << width(i)) - 1));
    rest >>= width(i);
  }
  return rest;
}

/** Writes the 32 canonical bytes. */
export function toBytes(out: usize, f: usize): void {
  copy(A, f);
  // After two wraps the value is from 0 to 2^255 - 1. It is p or more if adding 19 overflows.
  carry(A, 19 * carry(A, 19 * carry(A, 0)));
  copy(B, A);
  carry(A, 19 * carry(B, 19));
  let pending: u64 = 0, bits = 0;
  for (let i: usize = 0; i < FIELD; i += 4) {
    pending |= u64(load<u32>(A + i)) << u64(bits);
    for (bits += width(i); bits >= 8; bits -= 8) {
      store<u8>(out++, u8(pending));
      pending >>= 8;
    }
  }
  store<u8>(out, u8(pending));
}

/** Reads the low 255 bits. */
export function fromBytes(h: usize, bytes: usize): void {
  let pending: u64 = 0, bits = 0;
  for (let i: usize = 0; i < FIELD; i += 4) {
    for (; bits < width(i); bits += 8) pending |= u64(load<u8>(bytes++)) << u64(bits);
    store<i32>(h + i, i32(pending) & ((1 << width(i)) - 1));
    pending >>= u64(width(i));
    bits -= width(i);
  }
}

export function isZero(f: usize): bool {
  toBytes(BYTES, f);
  return (load<u64>(BYTES) | load<u64>(BYTES, 8) | load<u64>(BYTES, 16) | load<u64>(BYTES, 24)) == 0;
}

export function parity(f: usize): u32 {
  toBytes(BYTES, f);
  return load<u32>(BYTES) & 1;
}

/** h = f^(2^n) * g, where h is not g. */
function shiftIn(h: usize, f: usize, n: i32, g: usize): void {
  square(h, f);
  while (--n) square(h, h);
  mul(h, h, g);
}

/** h = f^((p - 5)/8), where h is not f. The exponent is 250 ones, a zero and a one; the comments count the ones. */
export function rootPower(h: usize, f: usize): void {
  shiftIn(A, f, 1, f); // 2
  shiftIn(B, A, 2, A); // 4
  shiftIn(A, B, 1, f); // 5
  shiftIn(B, A, 5, A); // 10
  shiftIn(A, B, 10, B); // 20
  shiftIn(C, A, 20, A); // 40
  shiftIn(A, C, 10, B); // 50
  shiftIn(B, A, 50, A); // 100
  shiftIn(C, B, 100, B); // 200
  shiftIn(C, C, 50, A); // 250
  shiftIn(h, C, 2, f);
}

/** h = f^(p - 2), and p - 2 = 8*(p - 5)/8 + 3. */
export function invert(h: usize, f: usize): void {
  rootPower(E, f);
  shiftIn(E, E, 2, f);
  square(E, E);
  mul(h, E, f);
}
