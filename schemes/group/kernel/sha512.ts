// SHA-512 (FIPS 180-4). Only the input's length steers it.
import { SHA512_ROUNDS, SHA512_START } from "./constants.ts";

const SCRATCH = memory.data(704, 16);
const STATE = SCRATCH, SCHEDULE = SCRATCH + 64;

function swapBytes(x: u64): u64 {
  x = ((x >> 8) & 0x00ff00ff00ff00ff) | ((x & 0x00ff00ff00ff00ff) << 8);
  x = ((x >> 16) & 0x0000ffff0000ffff) | ((x & 0x0000ffff0000ffff) << 16);
  return rotr<u64>(x, 32);
}

function accumulate(offset: usize, value: u64): void {
  store<u64>(STATE + offset, load<u64>(STATE + offset) + value);
}

function compress(block: usize): void {
  for (let i: usize = 0; i < 128; i += 8) store<u64>(SCHEDULE + i, swapBytes(load<u64>(block + i)));
  for (let at = SCHEDULE; at < SCHEDULE + 512; at += 8) {
    const x = load<u64>(at, 8), y = load<u64>(at, 112);
    const s0 = rotr<u64>(x, 1) ^ rotr<u64>(x, 8) ^ (x >> 7), s1 = rotr<u64>(y, 19) ^ rotr<u64>(y, 61) ^ (y >> 6);
    store<u64>(at, load<u64>(at) + s0 + load<u64>(at, 72) + s1, 128);
  }
  let a = load<u64>(STATE), b = load<u64>(STATE, 8), c = load<u64>(STATE, 16), d = load<u64>(STATE, 24);
  let e = load<u64>(STATE, 32), f = load<u64>(STATE, 40), g = load<u64>(STATE, 48), h = load<u64>(STATE, 56);
  for (let i: usize = 0; i < 640; i += 8) {
    const t1 = h + load<u64>(SHA512_ROUNDS + i) + load<u64>(SCHEDULE + i) + (g ^ (e & (f ^ g))) +
      (rotr<u64>(e, 14) ^ rotr<u64>(e, 18) ^ rotr<u64>(e, 41));
    const t2 = (rotr<u64>(a, 28) ^ rotr<u64>(a, 34) ^ rotr<u64>(a, 39)) + ((a & b) | (c & (a | b)));
    h = g;
    g = f;
    f = e;
    e = d + t1;
    d = c;
    c = b;
    b = a;
    a = t1 + t2;
  }
  accumulate(0, a);
  accumulate(8, b);
  accumulate(16, c);
  accumulate(24, d);
  accumulate(32, e);
  accumulate(40, f);
  accumulate(48, g);
  accumulate(56, h);
}

export function hashStart(): void {
  memory.copy(STATE, SHA512_START, 64);
}

/** Takes whole blocks of 128 bytes, and wipes them. */
export function hashBlocks(input: usize, length: usize): void {
  for (let i: usize = 0; i < length; i += 128) compress(input + i);
  memory.fill(input, 0, length);
}

/** Takes the last bytes of `total`, and wipes them. The padding needs up to 144 bytes after them. */
export function hashFinish(out: usize, input: usize, length: usize, total: f64): void {
  const padded = (length + 144) & ~127;
  memory.fill(input + length, 0, padded - length);
  store<u8>(input + length, 0x80);
  store<u64>(input + padded - 8, swapBytes(u64(total) << 3));
  hashBlocks(input, padded);
  for (let i: usize = 0; i < 64; i += 8) store<u64>(out + i, swapBytes(load<u64>(STATE + i)));
  memory.fill(SCRATCH, 0, 704);
}
