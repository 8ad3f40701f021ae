import { type Command, InvalidArgumentError, Option } from "commander";
import type { Context } from "../../context.ts";
import * as flag from "../../flags.ts";
import { withPins } from "../../pins.ts";
import { runExport, runSeal } from "./keeping.ts";
import { runCheck, runList, runProof, runVerify } from "./reading.ts";

function cellIdentity(text: string): number {
  if (/^(0x)?[\da-f]{1,9}$/i.test(text)) return parseInt(text, 16);
  throw new InvalidArgumentError("Give the NR cell identity in hex, as in 00066c000.");
}

export function define(command: Command, context: Context): void {
  flag.examples(
    command,
    "sibauth audit seal --key keys/cell",
    "sibauth audit export --key keys/cell -o archive",
    "sibauth audit verify --trust keys/root.pub archive",
    "sibauth audit check --trust keys/root.pub archive signed.hex",
  ).description("seal, export and check the log of all that a cell has signed");

  const withKey = (name: string, description: string, key: string) =>
    command.command(name).description(description)
      .requiredOption("--key <dir>", key)
      .option("--parent <dir>", "the AMF's key, which keeps the log (default: where it was at issue)")
      .addOption(flag.storeOption()).addOption(flag.atOption());
  const withArchive = (name: string, description: string) =>
    withPins(command.command(name)).description(description)
      .argument("<archive>", "a file from `sibauth audit export`")
      .addOption(flag.trustOption().makeOptionMandatory())
      .option("--known <file>", "a checkpoint or older archive that this one must continue", flag.repeated(String))
      // Scripts give --at to every command. No answer here depends on the clock.
      .addOption(flag.atOption().hideHelp());
  const withSelection = (subcommand: Command) =>
    subcommand
      .option("--cell <nci>", "only this NR cell identity, in hex", cellIdentity)
      .option("--log <id>", "only the key whose log's name starts so");

  withKey("seal", "sign a checkpoint over all that the stations have recorded", "the cell's key")
    .addOption(new Option("-o, --output <file>", "also write the checkpoint to a file, for --known"))
    .addOption(flag.jsonOption())
    .action((flags) => runSeal(flags, context));
  withKey("export", "write the sealed log as an archive", "a cell's key, or an AMF's for all of its cells")
    .addOption(flag.outputOption())
    .action((flags) => runExport(flags, context));
  withArchive("verify", "check an archive or a Merkle proof, offline")
    .addOption(flag.outputOption()).addOption(flag.jsonOption())
    .action((archive, flags) => runVerify(archive, flags, context));
  flag.withInput(flag.withRadio(withArchive("check", "is each broadcast in the log?"), "that the input was heard from"))
    .addOption(flag.sib1Option()).addOption(flag.jsonOption())
    .action((archive, file, flags) => runCheck(archive, file, flags, context));
  withSelection(withArchive("list", "print an archive's entries, by cell and time"))
    .option("--from <time>", "signed at this time or later (RFC 3339)", flag.time)
    .option("--until <time>", "signed before this time", flag.time)
    .addOption(flag.outputOption()).addOption(flag.jsonOption())
    .action((archive, flags) => runList(archive, flags, context));
  withSelection(withArchive("proof", "write a Merkle proof that an entry is in the log, or that the log only grew"))
    .option("--since <file>", "an earlier checkpoint, from `audit seal -o`")
    .option("--index <n>", "the entry, as `list` numbers it", flag.integer(0, Number.MAX_SAFE_INTEGER))
    .addOption(flag.outputOption())
    .action((archive, flags) => runProof(archive, flags, context));
}
