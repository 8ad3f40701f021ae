import { type Command, Option } from "commander";
import { SibauthError } from "../../../errors.ts";
import { NoticeWatch } from "../../../network/keys/notice-watch.ts";
import { Notices } from "../../../network/keys/notices.ts";
import { readTrust } from "../../../network/keys/trust.ts";
import { Monitor, type MonitorEvent, POLICIES, type Policy, standingOf } from "../../../phone/monitor.ts";
import { conclude, type Context, EXIT } from "../../context.ts";
import * as flag from "../../flags.ts";
import { readInput } from "../../input.ts";
import { Output, report } from "../../output.ts";
import { type Heard, verdictJson } from "../../verdicts.ts";
import { type ListeningFlags, verifyBatch, withListening } from "../../verification.ts";
import { Evidence } from "./evidence.ts";
import { cellTable, LiveTable } from "./table.ts";

interface Flags extends ListeningFlags {
  trust?: string[];
  notices?: string[];
  policy: Policy;
  evidence?: string;
}

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

function eventJson({ checked, ...event }: MonitorEvent<Heard>): Record<string, unknown> {
  const { radio } = checked.reception;
  return { ...verdictJson(checked), pci: radio?.pci, arfcn: radio?.arfcn, ...event };
}

/** Handles each item until the input ends or a signal comes, and says whether one did. None is left half handled. */
async function untilSignal<T>(input: AsyncIterable<T>, handle: (item: T) => Promise<void>): Promise<boolean> {
  const signal = Promise.withResolvers<void>();
  let stopped = false, handling = Promise.resolve();
  const stop = () => {
    stopped = true;
    signal.resolve();
  };
  async function read(): Promise<void> {
    for await (const item of input) {
      if (stopped) return;
      await (handling = handle(item));
    }
  }
  for (const name of SIGNALS) Deno.addSignalListener(name, stop);
  try {
    await Promise.race([read(), signal.promise]);
    await handling;
    return stopped;
  } finally {
    for (const name of SIGNALS) Deno.removeSignalListener(name, stop);
  }
}

async function run(file: string | undefined, flags: Flags, context: Context): Promise<void> {
  const listening = { at: flags.at, clockOffset: flags.clockOffset, radio: flag.radioOf(flags) };
  const anchors = await readTrust(flags.trust ?? []);
  if (flags.notices && anchors.length === 0) {
    throw new SibauthError(
      "missing-argument",
      "notices cannot be checked without a trust anchor",
      "add --trust keys/root.pub",
    );
  }
  for (const { scheme } of anchors) await context.schemes.load(scheme);
  using output = new Output(flags.output);
  let live: LiveTable | undefined;

  function warn({ message, hint }: SibauthError): void {
    live?.erase();
    report(`warning: ${message}${hint ? `\nhint:  ${hint}` : ""}`);
  }

  function print(event: MonitorEvent<Heard>, forgiven = false): void {
    if (flags.json) output.json(eventJson(event));
    const standing = standingOf(event.verdict);
    if (standing === "rejected") conclude(context, EXIT.refused);
    if (standing === "undecided" && !forgiven) conclude(context, EXIT.undecided);
  }

  const notices = new Notices(anchors);
  using _watch = await NoticeWatch.start(notices, flags.notices ?? [], warn);
  const monitor = new Monitor<Heard>({
    anchors,
    notices,
    schemes: context.schemes,
    toleranceMs: flags.tolerance,
    maxWindowMs: flags.maxWindow,
    requireRadio: flags.requireRadio,
    policy: flags.policy,
    evidence: flags.evidence === undefined ? undefined : new Evidence(flags.evidence, warn),
  });
  if (!flags.json && output.isTerminal) live = new LiveTable(output, monitor);
  try {
    const stopped = await untilSignal(readInput(file, flags), async (batch) => {
      await verifyBatch(monitor.verifier, batch, listening, (verdict) => print(monitor.judge(verdict)));
      output.flush();
    });
    // A live TESLA or fragmented broadcast always has something under way when it is cut off.
    for (const event of monitor.finish()) print(event, stopped || flags.allowPending);
  } finally {
    live?.[Symbol.dispose]();
  }
  if (!flags.json) output.line(cellTable(monitor).join("\n"));
  output.commit();
}

export function define(command: Command, context: Context): void {
  flag.examples(
    command,
    "sibauth monitor capture.pcap",
    "sibauth monitor --trust keys/root.pub --policy strict --evidence evidence --json capture.pcap",
  );
  command
    .description("watch the cells of a capture or a live stream, and say which to attach to")
    .option("--trust <file>", "a trust anchor, or a succession or voucher from one; may repeat", flag.repeated(String))
    .option(
      "--notices <path|url>",
      "a halting notice, a directory of them or an authority's URL, read again every second; may repeat",
      flag.repeated(String),
    )
    .addOption(
      new Option("--policy <policy>", "strict bars a cell that fails; permissive flags it").choices(POLICIES)
        .default("permissive"),
    )
    .option("--evidence <dir>", "save rejected messages there")
    .addOption(flag.jsonOption());
  withListening(command).action((file, flags) => run(file, flags, context));
}
