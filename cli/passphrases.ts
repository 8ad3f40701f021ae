/** Asks for passphrases. They never stand on a command line, where other users could read them. */
import type { Command } from "commander";
import { SibauthError } from "../errors.ts";
import { writeAll } from "../platform/files.ts";
import { readPassphrase } from "../platform/secrets.ts";
import { printable } from "./output.ts";

export interface PassphraseFlags {
  passphrase?: boolean;
  passphraseFile?: string;
}

const INTERRUPT = "\x03", END = "\x04", ERASE = ["\x7f", "\b"], KILL = "\x15";

/** Reads a line without showing it. Undefined where there is no terminal to ask on. */
export function askSecretly(question: string): string | undefined {
  if (!Deno.stdin.isTerminal()) return undefined;
  const say = (text: string) => writeAll(Deno.stderr, new TextEncoder().encode(text));
  const decoder = new TextDecoder(), byte = new Uint8Array(1), typed: string[] = [];
  Deno.stdin.setRaw(true);
  try {
    say(`${printable(question)}: `);
    while (Deno.stdin.readSync(byte)) {
      const character = decoder.decode(byte, { stream: true });
      if (character === "\r" || character === "\n") return typed.join("");
      if (character === INTERRUPT || character === END) break;
      if (ERASE.includes(character)) typed.pop();
      else if (character === KILL) typed.length = 0;
      else if (character) typed.push(character);
    }
    throw new SibauthError("missing-argument", "no passphrase was given");
  } finally {
    Deno.stdin.setRaw(false);
    say("\n");
  }
}

export function withPassphraseFile(command: Command): Command {
  return command.option("--passphrase-file <file>", "lock the secret with the passphrase on this file's first line");
}

/** Undefined where the flags ask for none. */
export function newPassphrase({ passphrase, passphraseFile }: PassphraseFlags): string | undefined {
  if (passphraseFile !== undefined) return readPassphrase(passphraseFile);
  if (!passphrase) return undefined;
  const chosen = askSecretly("New passphrase");
  if (chosen === undefined) {
    throw new SibauthError("missing-argument", "there is no terminal to ask on", "use --passphrase-file");
  }
  if (chosen !== askSecretly("Again")) throw new SibauthError("bad-value", "the two passphrases differ", "try again");
  return chosen;
}
