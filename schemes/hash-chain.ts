/**
 * A salted hash chain of 16-byte tokens: `x(i-1) = H(salt, i, x(i))`. The tip is `x(-1)`.
 *
 * @module
 */
import { transcript } from "./bytes.ts";
import { heap, kernel } from "./group/ed25519_kernel.ts";

export const TOKEN_BYTES = 16;

/** The input of one step. It is filled in place and hashed in the kernel's memory, so that no step allocates. */
const step = transcript("epoch/step", [new Uint8Array(TOKEN_BYTES), 0, new Uint8Array(TOKEN_BYTES)]);
const TOKEN_AT = step.length - TOKEN_BYTES, INDEX_AT = TOKEN_AT - 5, SALT_AT = TOKEN_AT - 16 - TOKEN_BYTES;
const OUTPUT: number = kernel.BUFFER.value, INPUT = OUTPUT + 128;

/** Given `x(from)`, returns `x(to)`. The indexes are below 256, and `to` is at most `from`. */
export function walkBack(salt: Uint8Array, token: Uint8Array, from: number, to: number): Uint8Array {
  step.set(salt, SALT_AT);
  step.set(token, TOKEN_AT);
  for (let index = from; index > to; index--) {
    step[INDEX_AT] = index;
    heap.set(step, INPUT);
    kernel.hashStart();
    kernel.hashFinish(OUTPUT, INPUT, step.length, step.length);
    for (let i = 0; i < TOKEN_BYTES; i++) step[TOKEN_AT + i] = heap[OUTPUT + i];
  }
  const reached = step.slice(TOKEN_AT);
  // A token is secret until its period.
  step.fill(0, TOKEN_AT);
  heap.fill(0, OUTPUT, INPUT);
  return reached;
}
