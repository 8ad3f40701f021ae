import type { Command } from "commander";
import { restore } from "../../network/backup/restore.ts";
import { givenPassphrase } from "../../platform/secrets.ts";
import { formatTime } from "../../rrc/time.ts";
import { announce } from "../convictions.ts";
import * as flag from "../flags.ts";
import { newPassphrase, type PassphraseFlags } from "../passphrases.ts";

interface Flags extends flag.CommonFlags, PassphraseFlags {
  out: string;
  store?: string;
}

async function run(file: string, flags: Flags): Promise<void> {
  const { out: directory, store } = flags, passphrase = () => newPassphrase(flags) ?? givenPassphrase(file);
  const { role, backupMs } = await restore(file, directory, { passphrase, store, nowMs: flags.at ?? Date.now() });
  const backupAt = formatTime(backupMs);
  announce({ json: { directory, role, backupAt }, summary: `restored ${directory} as it was at ${backupAt}` }, flags);
}

export function define(command: Command): void {
  flag.examples(
    command,
    "sibauth restore north.age --out north",
    "sibauth restore amf.age --out amf --store postgres://sibauth@db/sibauth",
  )
    .description("make a new directory from a backup")
    .argument("<file>", "what `sibauth backup` wrote")
    .requiredOption("-o, --out <dir>", "a new or empty directory")
    .option("--passphrase-file <file>", "the backup's passphrase (default: SIBAUTH_PASSPHRASE, or ask)")
    .option("--store <url>", "put a root's or an AMF's registry into PostgreSQL (default: SQLite)")
    .addOption(flag.jsonOption()).addOption(flag.atOption())
    .action(run);
}
