/** The arithmetic of filling a batch. A large one is shared among background threads. */
import { pause } from "../../platform/loops.ts";
import type { Scheme } from "../../plugins/contract.ts";
import { systemRandom } from "../../plugins/random.ts";
import { isBuiltIn } from "../../plugins/registry.ts";
import { concat } from "../../schemes/bytes.ts";
import { Frontier } from "../../schemes/merkle.ts";
import { type BatchRange, type Commitments, commitmentsAt, slotLeaf } from "./batch.ts";

/** Below this, starting threads takes longer than the work. */
export const BACKGROUND_SLOTS = 1024;
/** Each thread's part, and what the calling thread does before it pauses to let signing go on. */
const THREAD_SLOTS = 256, TURN_SLOTS = 16;

// Imported late, so that the bundle gives the threads' entry point a file of its own.
const workers = () => import("./workers.ts");

/** Round one for `count` slots: the nonces of each, and the commitments end to end. */
export async function drawNonces(
  scheme: Scheme,
  secret: Uint8Array,
  count: number,
): Promise<{ nonces: Uint8Array[]; commitments: Uint8Array }> {
  if (count < BACKGROUND_SLOTS || !isBuiltIn(scheme)) {
    const round = [];
    for (let left = count; left > 0; left -= TURN_SLOTS) {
      if (left < count) await pause(1);
      round.push(...scheme.threshold!.commit(secret, Math.min(left, TURN_SLOTS), systemRandom));
    }
    return { nonces: round.map((slot) => slot.nonces), commitments: concat(round.map((slot) => slot.commitment)) };
  }
  const { inBackground } = await workers();
  const parts = await Promise.all(
    Array.from(
      { length: Math.ceil(count / THREAD_SLOTS) },
      (_, i) => inBackground("commit", scheme.name, secret, Math.min(THREAD_SLOTS, count - i * THREAD_SLOTS)),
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
  if (count >= BACKGROUND_SLOTS) return await (await workers()).inBackground("batchRoot", range, commitments);
  const tree = new Frontier();
  for (let slot = first; slot < first + count; slot++) {
    tree.add(slotLeaf(slot, commitmentsAt(range, commitments, slot)));
    if (tree.size % (2 * TURN_SLOTS) === 0) await pause(1);
  }
  return tree.root();
}
