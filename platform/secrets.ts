/** Reads and writes secret files, with a passphrase where the operator wants one. */
import { type Format, formatNameOf, LOCKED_FORMAT, MAX_DOCUMENT_BYTES, parseDocument } from "../documents.ts";
import { SibauthError } from "../errors.ts";
import { attempt, readText } from "./files.ts";

export const PASSPHRASE_VARIABLE = "SIBAUTH_PASSPHRASE", PASSPHRASE_FILE_VARIABLE = "SIBAUTH_PASSPHRASE_FILE";

const MAX_PASSPHRASE_BYTES = 4096;
const HINT = `give it on a terminal, in ${PASSPHRASE_VARIABLE}, or in the file that ${PASSPHRASE_FILE_VARIABLE} names`;

/** The person at the program, where there is one. The command line fills these in. */
export const operator: {
  warn(text: string): void;
  /** Undefined where nobody can be asked. */
  askPassphrase(path: string): string | undefined;
} = { warn() {}, askPassphrase: () => undefined };

const warned = new Set<string>();
/** By locked text. scrypt takes a second, and one command may open a key many times. */
const unlocked = new Map<string, string>();

export function warnIfExposed(path: string): void {
  const { mode, isFile } = attempt(`read ${path}`, () => Deno.statSync(path));
  if (Deno.build.os === "windows" || !isFile || !(mode! & 0o044) || warned.has(path)) return;
  warned.add(path);
  operator.warn(`others can read the secret in ${path}; \`chmod 600\` it, and replace it if they may have`);
}

/** The file's first line. */
export function readPassphrase(path: string): string {
  const [line] = readText(path, MAX_PASSPHRASE_BYTES).split(/\r?\n/);
  warnIfExposed(path);
  if (line === "") {
    throw new SibauthError("missing-argument", `${path} holds no passphrase`, "put it on the first line");
  }
  return line;
}

/** An armored age file, which `age --decrypt` opens too. */
export async function lock(text: string, passphrase?: string): Promise<string> {
  if (passphrase === undefined) return text;
  if (passphrase === "") throw new SibauthError("bad-value", "the passphrase is empty", "choose one, or go without");
  const age = await import("age-encryption"), encrypter = new age.Encrypter();
  encrypter.setPassphrase(passphrase);
  const locked = age.armor.encode(await encrypter.encrypt(text));
  unlocked.set(locked, text);
  return locked;
}

/** The passphrase of the file at `path`: from the environment, from the file that it names, or else by asking. */
export function givenPassphrase(path: string, ask = operator.askPassphrase): string {
  const file = Deno.env.get(PASSPHRASE_FILE_VARIABLE);
  const passphrase = Deno.env.get(PASSPHRASE_VARIABLE) || (file ? readPassphrase(file) : ask(path));
  if (!passphrase) throw new SibauthError("locked", `${path} needs its passphrase`, HINT);
  return passphrase;
}

async function unlock(locked: string, path: string): Promise<string> {
  const passphrase = givenPassphrase(path);
  const age = await import("age-encryption"), decrypter = new age.Decrypter();
  decrypter.addPassphrase(passphrase);
  try {
    return await decrypter.decrypt(age.armor.decode(locked), "text");
  } catch {
    throw new SibauthError("locked", `the passphrase does not open ${path}, or the file is damaged`, HINT);
  }
}

export async function readSecret<T>(format: Format<T>, path: string): Promise<T> {
  const text = readText(path, MAX_DOCUMENT_BYTES);
  if (formatNameOf(text) !== LOCKED_FORMAT) warnIfExposed(path);
  else if (!unlocked.has(text)) unlocked.set(text, await unlock(text, path));
  return parseDocument(format, unlocked.get(text) ?? text, path);
}
