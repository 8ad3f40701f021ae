import type { Command } from "commander";
import { STANDING, type Verdict, type VerdictName } from "../../broadcast/verdict.ts";
import { SibauthError } from "../../errors.ts";
import { readTrust } from "../../network/keys/trust.ts";
import { Verifier } from "../../phone/verifier.ts";
import { conclude, type Context, EXIT } from "../context.ts";
import * as flag from "../flags.ts";
import { placeOf, readCells, readInput } from "../input.ts";
import { Output, report } from "../output.ts";
import { type Heard, verdictJson, verdictText } from "../verdicts.ts";
import { hear, type ListeningFlags, verifyBatch, withListening } from "../verification.ts";

interface Flags extends ListeningFlags {
  trust: string[];
  notices?: string[];
  sib1?: string;
  explain?: boolean;
  reply?: boolean;
}

const RECORDING =
  "to check a recording, add --at signed (freshness is then unchecked) or --at with the time it was heard";
const HINTS: Partial<Record<VerdictName, string>> = {
  "stale": RECORDING,
  "expired": RECORDING,
  "future": "check both clocks; --tolerance sets the error allowed, and --clock-offset corrects a known one",
  "radio-unknown": "name the radio that it was heard from, with --pci and --arfcn or on its line",
};

async function run(file: string | undefined, flags: Flags, context: Context): Promise<void> {
  const { at, clockOffset, explain, reply } = flags;
  if (reply && (flags.inputFormat === "pcap" || flags.inputFormat === "bin" || (explain && !flags.json))) {
    const hint = explain ? "add --json, or leave out --explain" : "leave out --input-format";
    throw new SibauthError("not-applicable", "--reply answers each line of text with one line", hint);
  }
  const listening = { at, clockOffset, radio: flag.radioOf(flags), cells: await readCells(flags.sib1) };
  const anchors = await readTrust(flags.trust);
  for (const { scheme } of anchors) await context.schemes.load(scheme);
  const verifier = new Verifier<Heard>({
    anchors,
    schemes: context.schemes,
    // Loaded only when needed, as it brings ML-DSA with it.
    notices: flags.notices && await (await import("../../network/keys/notices.ts")).readNotices(anchors, flags.notices),
    toleranceMs: flags.tolerance,
    maxWindowMs: flags.maxWindow,
    requireRadio: flags.requireRadio,
  });
  using output = new Output(flags.output);
  const style = { explain, colour: output.isTerminal && !Deno.noColor };
  const seen = new Set<VerdictName>();

  function count({ verdict }: Verdict<Heard>, forgiven = false): void {
    if (STANDING[verdict] === "rejected") conclude(context, EXIT.refused);
    if (STANDING[verdict] === "undecided" && !forgiven) conclude(context, EXIT.undecided);
    seen.add(verdict);
  }

  function print(verdict: Verdict<Heard>, forgiven = false): void {
    output.line(flags.json ? JSON.stringify(verdictJson(verdict, explain)) : verdictText(verdict, style));
    count(verdict, forgiven);
  }

  async function answer(heard: Heard | Verdict<Heard>): Promise<void> {
    const { answer, isFinal, resolved } = "verdict" in heard
      ? { answer: heard, isFinal: true, resolved: [] }
      : await verifier.reply(heard);
    if (flags.json) {
      output.json({ ...verdictJson(answer, explain), resolved: resolved.map((each) => verdictJson(each, explain)) });
    } else {
      const earlier = resolved.map(({ reception, verdict }) => `  (${placeOf(reception.item)} is ${verdict})`);
      output.line(verdictText(answer, style) + earlier.join(""));
    }
    output.flush();
    for (const verdict of isFinal ? [...resolved, answer] : resolved) count(verdict);
  }

  for await (const batch of readInput(file, flags, reply)) {
    if (reply) { for (const item of batch) await answer(hear(item, listening, Date.now())); }
    else await verifyBatch(verifier, batch, listening, print);
    output.flush();
  }
  // With --reply, these messages have already been answered, so their verdicts affect only the exit code.
  for (const verdict of verifier.finish()) (reply ? count : print)(verdict, flags.allowPending);
  output.commit();
  for (const hint of new Set([...seen].flatMap((name) => HINTS[name] ?? []))) report(`hint:  ${hint}`);
}

export function define(command: Command, context: Context): void {
  flag.examples(
    command,
    "sibauth verify --trust keys/root.pub signed.hex",
    "sibauth verify --trust keys/root.pub --at signed --json --explain recording.hex",
    "sibauth verify --trust keys/root.pub --reply --require-radio --json",
  );
  command
    .description("check each message of the input, as a phone would")
    .addOption(flag.trustOption().makeOptionMandatory())
    .addOption(flag.noticesOption())
    .addOption(flag.sib1Option())
    .option("--reply", "answer each line with exactly one line, at once, for a phone that waits on a pipe")
    .option("--explain", "add the key, message and signature that an Ed25519 verifier needs")
    .addOption(flag.jsonOption());
  withListening(command).action((file, flags) => run(file, flags, context));
}
