import { SibauthError } from "../../errors.ts";
import { seededUniform } from "../../plugins/random.ts";
import { PROJECT } from "../testing/shell.ts";
import type { Uniform } from "./mutate.ts";

/** Sets a parser up, and returns one try at it. A try may throw a `SibauthError`; anything else is a fault. */
export type Target = (stack: AsyncDisposableStack) => Try | Promise<Try>;
type Try = (uniform: Uniform) => unknown;

export const FROZEN = `${PROJECT}fixtures/frozen/1`;

export interface Outcome {
  tries: number;
  refused: number;
  slowestMs: number;
  /** By message. Running the target from a fault's seed repeats it. */
  faults: Map<string, { seed: number; error: Error }>;
}

/** Each try has its own seed, counted up from `firstSeed`. */
export async function fuzz(target: Target, firstSeed: number, goOn: (tries: number) => boolean): Promise<Outcome> {
  await using stack = new AsyncDisposableStack();
  const attempt = await target(stack), outcome: Outcome = { tries: 0, refused: 0, slowestMs: 0, faults: new Map() };
  for (; goOn(outcome.tries); outcome.tries++) {
    const seed = firstSeed + outcome.tries, beganMs = performance.now();
    try {
      await attempt(seededUniform(seed));
    } catch (error) {
      if (error instanceof SibauthError) outcome.refused++;
      else {outcome.faults.set((error as Error).message.replace(/\d+/g, "N").slice(0, 80), {
          seed,
          error: error as Error,
        });}
    }
    outcome.slowestMs = Math.max(outcome.slowestMs, performance.now() - beganMs);
  }
  return outcome;
}
