import type { Command } from "commander";
import type { Radio } from "../../broadcast/radio.ts";
import { LabFeeder } from "../../network/gnb/lab-feeder.ts";
import { isUrl } from "../../network/keys/notice-sources.ts";
import { NoticeWatch } from "../../network/keys/notice-watch.ts";
import { Cell } from "../../network/lab/cell.ts";
import type { Address } from "../../platform/address.ts";
import { type BudgetFlags, limitOf, withBudget } from "../budget.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";
import { log } from "../log.ts";
import { refuseExpired } from "../renewal.ts";
import { httpOption, serve } from "../service.ts";

interface Flags extends BudgetFlags, Partial<Radio> {
  key: string;
  socket: string;
  http?: Address;
  window?: number;
  rounds?: number;
  parent?: string;
  store?: string;
  notices?: string[];
}

async function run(flags: Flags, { schemes }: Context): Promise<void> {
  const { socket, http, window: windowMs, rounds, parent, store, notices } = flags;
  const options = { socket, http, windowMs, rounds, radio: flag.radioOf(flags), limitBytes: limitOf(flags), log };
  using cell = await Cell.open(flags.key, { schemes, parent, store, notices });
  refuseExpired(cell.key);
  using _watch = await NoticeWatch.start(
    cell.notices!,
    notices?.filter(isUrl) ?? [],
    ({ message }) => log("warn", "notices-failed", { reason: message }),
  );
  await serve(() => LabFeeder.start(cell, options));
}

export function define(command: Command, context: Context): void {
  flag.examples(
    command.description("sign for a gNB, period after period"),
    "sibauth gnb run --key keys/cell --socket feed.sock",
    "sibauth gnb run --key keys/cell --socket feed.sock --window 2s --pci 500 --arfcn 368410 --prbs 15",
  );
  const serving = command.command("run").description("serve a gNB's feed from a lab key of any scheme, until SIGTERM")
    .requiredOption("--key <dir>", "the cell's key")
    .requiredOption("--socket <path>", "the Unix socket that the gNB connects to")
    .option("--window <duration>", "how long each SIB1 stays fresh (default: 200ms)", flag.duration)
    .addOption(flag.roundsOption()).addOption(httpOption("health and metrics"))
    .addOption(flag.parentOption()).addOption(flag.storeOption()).addOption(flag.noticesOption());
  withBudget(flag.withRadio(serving, "to bind the signatures to")).action((flags) => run(flags, context));
}
