/** The arithmetic of filling a batch. A large one is shared among background threads. */
import type { Scheme } from "../../plugins/contract.ts";
import { systemRandom } from "../../plugins/random.ts";
import { isBuiltIn } from "../../plugins/registry.ts";
import { concat } from "../../schemes/bytes.ts";
import { type BatchRange, batchRoot, type Commitments } from "./batch.ts";

/** Below this, starting a thread takes longer than the work. It is also the size of each thread's part. */
export const BACKGROUND_SLOTS = 256;

// Imported late, so that the bundle gives the threads' entry point a file of its own.
const workers = () => import("./workers.ts");

/** Round one for `count` slots: the nonces of each, and the commitments end to end. */
export async function drawNonces(
  scheme: Scheme,
  secret: Uint8Array,
  count: number,
): Promise<{ nonces: Uint8Array[]; commitments: Uint8Array }> {
  if (count < BACKGROUND_SLOTS || !isBuiltIn(scheme)) {
    const round = scheme.threshold!.commit(secret, count, systemRandom);
    return { nonces: round.map((slot) => slot.nonces), commitments: concat(round.map((slot) => slot.commitment)) };
  }
  const { inBackground } = await workers();
  const parts = await Promise.all(
    Array.from(
      { length: Math.ceil(count / BACKGROUND_SLOTS) },
      (_, i) => inBackground("commit", scheme.name, secret, Math.min(BACKGROUND_SLOTS, count - i * BACKGROUND_SLOTS)),
    ),
  );
  const all = concat(parts.map(({ nonces }) => nonces)), length = all.length / count;
  for (const { nonces } of parts) nonces.fill(0);
  return {
    nonces: Array.from({ length: count }, (_, i) => all.subarray(i * length, (i + 1) * length)),
    commitments: concat(parts.map(({ commitments }) => commitments)),
  };
}

export async function rootOf({ first, count, roster }: BatchRange, commitments: Commitments): Promise<Uint8Array> {
  const range = { first, count, roster };
  return count < BACKGROUND_SLOTS
    ? batchRoot(range, commitments)
    : (await workers()).inBackground("batchRoot", range, commitments);
}
