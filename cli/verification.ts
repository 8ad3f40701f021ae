/** From lines of input to lines of verdicts. */
import type { Command } from "commander";
import { DEFAULT_MAX_WINDOW_MS, DEFAULT_TOLERANCE_MS } from "../broadcast/freshness.ts";
import type { CellName } from "../broadcast/identity.ts";
import type { Radio } from "../broadcast/radio.ts";
import type { Verdict } from "../broadcast/verdict.ts";
import type { Verifier } from "../phone/verifier.ts";
import type { InputItem } from "../rrc/input.ts";
import * as flag from "./flags.ts";
import type { Heard } from "./verdicts.ts";

export interface ListeningFlags extends Omit<flag.CommonFlags, "at">, flag.InputFlags, Partial<Radio> {
  at?: number | "signed";
  clockOffset?: number;
  tolerance?: number;
  maxWindow?: number;
  requireRadio?: boolean;
  allowPending?: boolean;
}

/** The input, and the flags that say when and where it was heard. */
export function withListening(command: Command): Command {
  command
    .option(
      "--at <time>",
      "the arrival time (RFC 3339), or `signed` to leave freshness unchecked",
      (text) => text.toLowerCase() === "signed" ? "signed" : flag.time(text),
    )
    .option("--clock-offset <duration>", "added to each arrival time, as in -2s", flag.signedDuration)
    .option("--tolerance <duration>", `the clock error allowed (default: ${DEFAULT_TOLERANCE_MS}ms)`, flag.duration)
    .option(
      "--max-window <duration>",
      `the longest window honoured (default: ${DEFAULT_MAX_WINDOW_MS / 60_000}m)`,
      flag.duration,
    )
    .option("--require-radio", "a signature that is bound to no radio is untrusted")
    .option("--allow-pending", "do not count what is still undecided when the input ends");
  return flag.withInput(flag.withRadio(command, "that the input was heard from"));
}

export interface Listening {
  /** The arrival time of every message, in place of its own or the clock's. */
  at?: number | "signed";
  clockOffset?: number;
  /** The radio of every message, in place of the one that a capture names. */
  radio?: Radio;
  /** The cell of other system information. */
  cells?: readonly CellName[];
}

/** What a verifier takes for an item, or the verdict on one that could not be read. */
export function hear(
  item: InputItem,
  { at, clockOffset = 0, radio, cells }: Listening,
  nowMs: number,
): Heard | Verdict<Heard> {
  const arrivalMs = at === "signed" ? at : (at ?? ("timeMs" in item ? item.timeMs : undefined) ?? nowMs) + clockOffset;
  if (!("error" in item)) return { item, bytes: item.bytes, arrivalMs, radio: radio ?? item.radio, cells };
  const { message, hint } = item.error, reception = { item, arrivalMs, bytes: new Uint8Array() };
  return { verdict: "malformed", reason: hint ? `${message}; ${hint}` : message, reception };
}

/** Hands on each verdict that a batch of input allows. */
export async function verifyBatch(
  verifier: Verifier<Heard>,
  batch: readonly InputItem[],
  listening: Listening,
  emit: (verdict: Verdict<Heard>) => void,
): Promise<void> {
  const nowMs = Date.now();
  for (const item of batch) {
    const heard = hear(item, listening, nowMs);
    for (const verdict of "verdict" in heard ? [heard] : await verifier.receive(heard)) emit(verdict);
  }
}
