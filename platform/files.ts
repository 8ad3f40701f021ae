/** Files that appear whole or not at all, and failures that say which file and why. */
import { SibauthError } from "../errors.ts";

export const SECRET_MODE = 0o600;
const DIRECTORY_MODE = 0o700;

const CAUSES: Record<string, [cause: string, hint: string]> = {
  ENOENT: ["no such file or directory", "check the path"],
  ENOTDIR: ["a part of the path is not a directory", "check the path"],
  EISDIR: ["it is a directory", "name a file"],
  EACCES: ["permission denied", "check its owner and mode"],
  EROFS: ["the file system is read-only", "choose another place"],
  ENOSPC: ["no space left on the device", "free some space and run the command again"],
  EDQUOT: ["the disk quota is used up", "free some space and run the command again"],
  special: ["sibauth has no permission for this special file", "use a plain file, or a pipe"],
  EFBIG: ["the file is too large", "raise the limit on file size"],
};

/** Turns an error of the operating system into a refusal. `action` is as in "read keys/root.pub". */
export function storageError(action: string, error: unknown): SibauthError {
  if (error instanceof SibauthError) return error;
  const { code, message } = error as { code?: string; message: string };
  const [cause, hint] = CAUSES[error instanceof Deno.errors.NotCapable ? "special" : code ?? ""] ?? [message];
  return new SibauthError("storage", `cannot ${action}: ${cause}`, hint);
}

export function attempt<T>(action: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw storageError(action, error);
  }
}

export function exists(path: string): boolean {
  try {
    Deno.lstatSync(path);
    return true;
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return false;
    throw storageError(`read ${path}`, error);
  }
}

export function directoryOf(path: string): string {
  const slash = path.replace(/\/+$/, "").lastIndexOf("/");
  return slash < 0 ? "." : path.slice(0, slash) || "/";
}

export function inside(directory: string, name: string): string {
  return `${directory.replace(/\/+$/, "")}/${name}`;
}

/** The way from one existing directory to another, so that the two can be moved together. */
export function relativePath(from: string, to: string): string {
  const [here, there] = [from, to].map((path) => attempt(`read ${path}`, () => Deno.realPathSync(path)).split(/[\\/]/));
  let shared = 0;
  while (shared < here.length && here[shared] === there[shared]) shared++;
  return [...here.slice(shared).map(() => ".."), ...there.slice(shared)].join("/") || ".";
}

/** Reads a small file as text, whether it was saved as UTF-8 or, with a byte-order mark, as UTF-16. */
export function readText(path: string, limitBytes: number): string {
  return attempt(`read ${path}`, () => {
    using file = Deno.openSync(path);
    const chunks: Uint8Array[] = [];
    for (let total = 0;;) {
      const chunk = new Uint8Array(65536);
      const length = file.readSync(chunk);
      if (length === null) break;
      chunks.push(chunk.subarray(0, length));
      if ((total += length) > limitBytes) {
        throw new SibauthError(
          "malformed",
          `${path} is longer than ${limitBytes} bytes`,
          "check that it is the right file",
        );
      }
    }
    const mark = chunks[0]?.subarray(0, 2).toHex();
    const decoder = new TextDecoder(mark === "fffe" ? "utf-16le" : mark === "feff" ? "utf-16be" : "utf-8");
    return chunks.map((chunk) => decoder.decode(chunk, { stream: true })).join("") + decoder.decode();
  });
}

/** Undefined where the stream is longer. */
export async function textWithin(
  stream: AsyncIterable<Uint8Array> | null,
  limitBytes: number,
): Promise<string | undefined> {
  const decoder = new TextDecoder();
  let text = "", length = 0;
  for await (const chunk of stream ?? []) {
    if ((length += chunk.length) > limitBytes) return undefined;
    text += decoder.decode(chunk, { stream: true });
  }
  return text + decoder.decode();
}

export function writeAll(file: { writeSync(bytes: Uint8Array): number }, bytes: Uint8Array): void {
  for (let at = 0; at < bytes.length;) at += file.writeSync(at === 0 ? bytes : bytes.subarray(at));
}

/** Writes a file that must not exist yet, through to the disk. */
export function writeNew(path: string, text: string, mode = 0o644): void {
  attempt(`write ${path}`, () => {
    using file = Deno.openSync(path, { write: true, createNew: true, mode });
    writeAll(file, new TextEncoder().encode(text));
    file.syncSync();
  });
}

export function makeDirectory(path: string): void {
  attempt(`create ${path}`, () => Deno.mkdirSync(path, { recursive: true, mode: DIRECTORY_MODE }));
}

function syncDirectory(path: string): void {
  if (Deno.build.os === "windows") return;
  using directory = Deno.openSync(path);
  directory.syncSync();
}

function stagingName(): string {
  return `.sibauth-${crypto.getRandomValues(new Uint8Array(6)).toHex()}`;
}

/** A file that takes its name only on `commit`. A device or a pipe is written directly. */
export class AtomicFile {
  readonly #file: Deno.FsFile;
  readonly #target: string;
  #staging?: string;

  constructor(readonly path: string) {
    const present = exists(path) ? attempt(`write ${path}`, () => Deno.statSync(path)) : undefined;
    const direct = present !== undefined && !present.isFile;
    this.#target = present?.isFile ? Deno.realPathSync(path) : path;
    this.#staging = direct ? undefined : inside(directoryOf(this.#target), stagingName());
    const options = { write: true, createNew: !direct, mode: (present?.mode ?? 0o666) & 0o777 };
    this.#file = attempt(`write ${path}`, () => Deno.openSync(this.#staging ?? path, options));
  }

  write(bytes: Uint8Array): void {
    attempt(`write ${this.path}`, () => writeAll(this.#file, bytes));
  }

  commit(): void {
    attempt(`write ${this.path}`, () => {
      if (this.#staging === undefined) return;
      this.#file.syncSync();
      Deno.renameSync(this.#staging, this.#target);
      this.#staging = undefined;
      syncDirectory(directoryOf(this.#target));
    });
  }

  [Symbol.dispose](): void {
    this.#file.close();
    if (this.#staging !== undefined) Deno.removeSync(this.#staging);
  }
}

/** Writes a small file whole or not at all. */
export function replaceFile(path: string, text: string): void {
  using file = new AtomicFile(path);
  file.write(new TextEncoder().encode(text));
  file.commit();
}

/** The paths in a directory, in order and without hidden ones. None where there is no such directory. */
export function filesIn(directory: string): string[] {
  if (!exists(directory)) return [];
  const names = attempt(`read ${directory}`, () => Array.from(Deno.readDirSync(directory), ({ name }) => name));
  return names.filter((name) => !name.startsWith(".")).sort().map((name) => inside(directory, name));
}

/** Has `build` fill a staging directory, then moves `names` from it into `directory`. Overwrites nothing. */
export async function createEntries(
  directory: string,
  names: readonly string[],
  build: (staging: string) => Promise<void>,
): Promise<void> {
  const refuseTaken = () => {
    const taken = names.map((name) => inside(directory, name)).find(exists);
    if (taken) {
      throw new SibauthError(
        "usage",
        `${taken} exists already, and keys are never overwritten`,
        "choose another --out",
      );
    }
  };
  refuseTaken();
  const created = !exists(directory);
  const staging = inside(directory, stagingName());
  makeDirectory(staging);
  try {
    await build(staging);
    refuseTaken();
    attempt(`write ${directory}`, () => {
      for (const name of names.filter((name) => exists(inside(staging, name)))) {
        Deno.renameSync(inside(staging, name), inside(directory, name));
      }
      syncDirectory(directory);
    });
  } finally {
    Deno.removeSync(staging, { recursive: true });
    if (created && Deno.readDirSync(directory)[Symbol.iterator]().next().done) Deno.removeSync(directory);
  }
}

/** Runs `work` while no other process holds the lock. The operating system lets go of it if this one dies. */
export async function locked<T>(path: string, work: () => Promise<T>): Promise<T> {
  using file = attempt(`lock ${path}`, () => Deno.openSync(path, { write: true, create: true, mode: SECRET_MODE }));
  await file.lock(true);
  return await work();
}
