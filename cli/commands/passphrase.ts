import { type Command, Option } from "commander";
import { setPassphrase } from "../../network/keys/directory.ts";
import * as flag from "../flags.ts";
import { newPassphrase, type PassphraseFlags, withPassphraseFile } from "../passphrases.ts";

export function define(command: Command): void {
  flag.examples(command, "sibauth passphrase --key keys/root", "sibauth passphrase --key keys/amf --remove");
  withPassphraseFile(command)
    .description("set, change or remove the passphrase of a root's or an AMF's secret")
    .requiredOption("--key <dir>", "the key")
    .addOption(new Option("--remove", "store the secret without one").conflicts("passphraseFile"))
    .addOption(flag.atOption().hideHelp())
    .action((flags: PassphraseFlags & { key: string; remove?: boolean }) =>
      setPassphrase(flags.key, () => newPassphrase({ ...flags, passphrase: !flags.remove }))
    );
}
