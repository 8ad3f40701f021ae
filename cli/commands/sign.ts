import type { Command } from "commander";
import { DEFAULT_MAX_WINDOW_MS, formatDuration, SIB1_PERIOD_MS, windowWithin } from "../../broadcast/freshness.ts";
import { grantsFor } from "../../broadcast/grants.ts";
import { type CellName, cellOf, describeCells, sameCells } from "../../broadcast/identity.ts";
import { type Radio, radioId } from "../../broadcast/radio.ts";
import { Recent } from "../../broadcast/recent.ts";
import { SibauthError } from "../../errors.ts";
import { Cell } from "../../network/lab/cell.ts";
import { MAX_STATIONS } from "../../plugins/issuing.ts";
import { sign, sizeOf, type Transmission } from "../../plugins/signer.ts";
import { type Message, parseMessage } from "../../rrc/message.ts";
import { type BudgetFlags, budgetOf, describeGrant, limitOf, whatWouldFit, withBudget } from "../budget.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";
import { forEachMessage, readCells, readInput } from "../input.ts";
import { checkFormat, formatOf, formatOption, type MessageFormat, writeMessage } from "../messages.ts";
import { Output, report } from "../output.ts";
import { refuseExpired } from "../renewal.ts";

interface Flags extends flag.CommonFlags, flag.InputFlags, BudgetFlags, Partial<Radio> {
  key: string;
  parent?: string;
  store?: string;
  notices?: string[];
  sib1?: string;
  signers?: number[];
  window?: number;
  count?: number;
  period?: number;
  fragment?: boolean;
  rounds?: number;
  format?: MessageFormat;
}

const MAX_RADIOS = 1024;

function noteWindow(wantedMs: number): void {
  const windowMs = windowWithin(wantedMs);
  if (windowMs !== wantedMs) {
    report(`note: the window is ${formatDuration(windowMs)}, the nearest below that the header can name`);
  }
  if (windowMs > DEFAULT_MAX_WINDOW_MS) {
    report(`note: a verifier allows ${formatDuration(DEFAULT_MAX_WINDOW_MS)} at most, unless it is given --max-window`);
  }
}

/** `claim` is as in "--sib1 names". */
function refuseOtherCell(own: readonly CellName[], claimed: readonly CellName[] | undefined, claim: string): void {
  if (claimed === undefined || sameCells(own, claimed)) return;
  throw new SibauthError(
    "other-cell",
    `the key is for cell ${describeCells(own)}, but ${claim} ${describeCells(claimed)}`,
    "use that cell's key; `sibauth keygen --for FILE` makes one for a SIB1",
  );
}

/** Says which grants carry the signed message, once for each length. */
function grantNoter(flags: Flags): (unsigned: Message, signed: Transmission) => void {
  const budget = budgetOf(flags), noted = new Set<number>();
  return (unsigned, { bytes: { length }, kind }) => {
    if (!budget || kind !== unsigned.kind || noted.has(length)) return;
    noted.add(length);
    const grants = grantsFor(length, budget), each = grants.map((grant) => describeGrant([grant]));
    const before = grantsFor(unsigned.bytes.length, budget).filter(({ mcs }) => mcs >= grants[0].mcs);
    report(`note: its ${length} bytes go in ${each.join(", or ")}; unsigned, it takes ${describeGrant(before)}`);
  };
}

async function withAdvice(error: unknown, cell: Cell, message: Message, flags: Flags): Promise<unknown> {
  if (!(error instanceof SibauthError) || error.code !== "does-not-fit") return error;
  const { fits, totalBytes } = sizeOf(cell, message, limitOf(flags));
  const advice = fits ? undefined : await whatWouldFit(message, totalBytes, flags);
  return advice ? new SibauthError(error.reason, error.message, `${advice}; ${error.hint}`) : error;
}

async function run(file: string | undefined, flags: Flags, context: Context): Promise<void> {
  const { period: periodMs = SIB1_PERIOD_MS, window: windowMs, fragment } = flags, limitBytes = limitOf(flags);
  const options = { rounds: flags.rounds, periodMs, windowMs, limitBytes, fragment, radio: flag.radioOf(flags) };
  if (windowMs !== undefined) noteWindow(windowMs);
  using output = new Output(flags.output);
  const format = formatOf(flags), named = await readCells(flags.sib1);
  checkFormat(output, format);
  using cell = await Cell.open(flags.key, {
    schemes: context.schemes,
    signers: flags.signers,
    parent: flags.parent,
    store: flags.store,
    notices: flags.notices,
  });
  refuseExpired(cell.key, flags.at);
  const own = cellOf(cell.publicKey.path).cells;
  refuseOtherCell(own, named, "--sib1 names");
  /** Other system information names no cell, so it is taken for that of its radio's last SIB1. */
  const lastCells = new Recent<string, readonly CellName[]>(MAX_RADIOS);

  // A run of several messages is dated into the future, so the next run must start after its end.
  let airFreeMs = -Infinity;
  const noteGrants = grantNoter(flags);
  await forEachMessage(readInput(file, flags), output, context, async (item) => {
    refuseExpired(cell.key, flags.at);
    const message = parseMessage(item.bytes), source = radioId(item.radio);
    if (message.kind === "sib1") lastCells.set(source, message.cells);
    else refuseOtherCell(own, named ?? lastCells.get(source), "this message follows a SIB1 from");
    // With its period given, other system information is a broadcast, whose window follows that period.
    const count = flags.count ?? (message.kind === "si" && flags.period !== undefined ? 1 : undefined);
    const radio = options.radio ?? item.radio;
    const timeMs = Math.max(flags.at ?? Date.now(), airFreeMs);
    let held: Transmission | undefined, several = false;
    const write = (sent: Transmission) =>
      writeMessage(output, format ?? (several ? "timed" : "hex"), { ...sent, radio });
    try {
      for await (const transmission of sign(cell, item.bytes, { ...options, count, timeMs })) {
        if (held) several = true, write(held);
        held = transmission;
        noteGrants(message, transmission);
      }
    } catch (error) {
      throw await withAdvice(error, cell, message, flags);
    } finally {
      if (held) write(held);
    }
    if (several) airFreeMs = held!.timeMs + periodMs;
  });
}

export function define(command: Command, context: Context): void {
  flag.examples(
    command,
    "sibauth sign --key keys/cell sib1.hex",
    "sibauth sign --key keys/cell --signers 1,3 --pci 1 --arfcn 632628 sib1.hex",
    "sibauth sign --key keys/cell --count 100 -o broadcast.txt sib1.hex",
    "sibauth sign --key keys/cell --format pcap -o signed.pcap gnb_mac.pcap",
    "sibauth sign --key keys/cell --sib1 sib1.hex --period 320ms sib8.hex",
  );
  command
    .description("sign each SIB1, or other system information, of the input")
    .requiredOption("--key <dir>", "the cell's key")
    .option(
      "--signers <list>",
      "the stations that sign, as in 1,3",
      (text) => text.split(",").map(flag.integer(1, MAX_STATIONS)),
    )
    .option(
      "--window <duration>",
      "how long a message stays fresh (default: 60s; with --count, what a broadcast needs)",
      flag.duration,
    )
    .option("--count <n>", "write a broadcast of this many signed copies, a period apart", flag.integer(1, 2 ** 24))
    .option("--period <duration>", `the time between them (default: ${SIB1_PERIOD_MS}ms)`, flag.duration)
    .option("--fragment", "cut a signature that does not fit across several SIB1s")
    .addOption(flag.roundsOption())
    .addOption(flag.parentOption())
    .addOption(flag.sib1Option())
    .addOption(flag.storeOption())
    .addOption(flag.noticesOption())
    .addOption(formatOption("hex, or timed where one input gives several"))
    .addOption(flag.atOption());
  flag.withInput(flag.withRadio(withBudget(command), "to bind the signature to")).action((file, flags) =>
    run(file, flags, context)
  );
}
