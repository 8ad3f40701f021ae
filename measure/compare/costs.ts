/** The processor time that a scheme takes, from bytes to bytes. */
import { SIB1_PERIOD_MS } from "../../broadcast/freshness.ts";
import { SibauthError } from "../../errors.ts";
import { Verifier } from "../../phone/verifier.ts";
import type { EphemeralNetwork } from "../../plugins/ephemeral.ts";
import { SchemeRegistry } from "../../plugins/registry.ts";
import { sign, type SignOptions, type Transmission } from "../../plugins/signer.ts";
import { quantile } from "../statistics.ts";

export interface Costs {
  /** One signature, with slots ready. */
  signMs: number;
  /** A new phone's work up to its first valid SIB1. */
  firstVerifyMs: number;
  /** Its work for each SIB1 after that, bootstraps included. */
  laterVerifyMs: number;
}

/** Each figure is the median of as many runs as fit in this time. */
const BUDGET_MS = 300;
const MAX_RUN = 64;

async function repeat<T>(work: () => Promise<T>): Promise<T[]> {
  const results = [];
  for (const endMs = performance.now() + BUDGET_MS; performance.now() < endMs;) results.push(await work());
  return results;
}

export async function measureCosts(
  { anchor, cell }: EphemeralNetwork,
  sib1: Uint8Array,
  options: SignOptions,
): Promise<Costs> {
  let run: Transmission[] = [], count = 2, { timeMs } = options;
  const signing = await repeat(async () => {
    cell.preprocess(count);
    const startMs = performance.now();
    run = await Array.fromAsync(sign(cell, sib1, { ...options, timeMs, count }));
    const eachMs = (performance.now() - startMs) / count;
    timeMs = run.at(-1)!.timeMs + SIB1_PERIOD_MS;
    count = Math.max(2, Math.min(MAX_RUN, Math.floor(BUDGET_MS / 6 / eachMs)));
    return eachMs;
  });

  const schemes = new SchemeRegistry([cell.scheme]);
  const verifying = await repeat(async () => {
    const phone = new Verifier({ anchors: [anchor], schemes }), startMs = performance.now();
    let firstMs: number | undefined, later = 0;
    for (const { bytes, timeMs } of run) {
      const verdicts = await phone.receive({ bytes, arrivalMs: timeMs });
      const valid = verdicts.filter(({ verdict, message }) => verdict === "valid" && message === "sib1").length;
      if (firstMs !== undefined) later += valid;
      else if (valid > 0) firstMs = performance.now() - startMs;
    }
    if (firstMs === undefined) throw new SibauthError("plugin", `${cell.scheme.name} does not verify what it signs`);
    return { firstMs, laterMs: later > 0 ? (performance.now() - startMs - firstMs) / later : firstMs };
  });
  return {
    signMs: quantile(signing, 0.5),
    firstVerifyMs: quantile(verifying.map(({ firstMs }) => firstMs), 0.5),
    laterVerifyMs: quantile(verifying.map(({ laterMs }) => laterMs), 0.5),
  };
}
