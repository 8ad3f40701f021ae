/** Keeps a set of notices up with files, directories and authorities' URLs. A notice, once taken, is never dropped. */
import { join } from "node:path";
import { sha256 } from "@noble/hashes/sha2.js";
import { SibauthError } from "../../errors.ts";
import { attempt, readText, storageError, textWithin } from "../../platform/files.ts";
import type { Notices } from "./notices.ts";

const POLL_MS = 1000;
const TIMEOUT_MS = 5000;
export const MAX_ANSWER_BYTES = 16 << 20;
/** More than fit in an answer, since each has an ML-DSA signature. */
const MAX_LINES = 4096;

/** One notice at a source. `stamp` changes when the notice may have. */
interface Candidate {
  name: string;
  stamp: string;
  text(): string;
}

interface Source {
  name: string;
  isRemote: boolean;
  list(signal: AbortSignal): Candidate[] | Promise<Candidate[]>;
  /** The stamps of the last poll, so that each notice is checked, and refused, only once. */
  known: Set<string>;
  isFailing: boolean;
}

function listFiles(path: string): Candidate[] {
  const files = attempt(
    `read ${path}`,
    () =>
      Deno.statSync(path).isDirectory
        ? [...Deno.readDirSync(path)].flatMap(({ name }) => name.startsWith(".") ? [] : [join(path, name)])
        : [path],
  );
  return files.sort().map((name) => ({ name, stamp: stampOf(name), text: () => readText(name, MAX_ANSWER_BYTES) }));
}

function stampOf(file: string): string {
  try {
    const { isFile, size, mtime, ctime } = Deno.statSync(file);
    return isFile ? `${size} ${mtime?.getTime()} ${ctime?.getTime()} ${file}` : file;
  } catch {
    // Reading it will say why, and the other files are still read.
    return file;
  }
}

async function download(url: URL, signal: AbortSignal): Promise<string> {
  const response = await fetch(url, { redirect: "manual", signal });
  if (response.status !== 200) {
    await response.body?.cancel();
    const isRedirect = response.status >= 300 && response.status < 400;
    throw new Error(isRedirect ? "it redirects, which is not followed" : `it answered with status ${response.status}`);
  }
  const text = await textWithin(response.body, MAX_ANSWER_BYTES);
  if (text === undefined) throw new Error(`its answer is over ${MAX_ANSWER_BYTES} bytes`);
  return text;
}

async function listLines(url: URL, name: string, stopped: AbortSignal): Promise<Candidate[]> {
  const request = new AbortController(), stop = () => request.abort();
  const timer = setTimeout(
    () => request.abort(new Error(`no whole answer came in ${TIMEOUT_MS / 1000} s`)),
    TIMEOUT_MS,
  );
  stopped.addEventListener("abort", stop);
  try {
    const lines = (await download(url, request.signal)).split("\n", MAX_LINES + 1);
    if (lines.length > MAX_LINES) throw new Error(`its answer has over ${MAX_LINES} lines`);
    return lines.flatMap((line, i) =>
      line.trim() === "" ? [] : [{
        name: `line ${i + 1} of ${name}`,
        stamp: sha256(new TextEncoder().encode(line)).toHex(),
        text: () => line,
      }]
    );
  } catch (error) {
    // The runtime's own message quotes the whole URL.
    const cause = error instanceof TypeError ? "the connection failed" : (error as Error).message;
    throw new SibauthError(
      "storage",
      `cannot get notices from ${name}: ${cause}`,
      "check the URL and the authority; polling goes on",
    );
  } finally {
    clearTimeout(timer);
    stopped.removeEventListener("abort", stop);
  }
}

function sourceOf(place: string): Source {
  const fresh = { known: new Set<string>(), isFailing: false };
  if (!/^https?:\/\//i.test(place)) return { ...fresh, name: place, isRemote: false, list: () => listFiles(place) };
  const url = URL.parse(place);
  if (!url) {
    throw new SibauthError("bad-value", "the URL of the notices is not valid", "write it as http://HOST:PORT/notices");
  }
  // Without a password or a query, which may be secret.
  const name = url.origin + url.pathname;
  return { ...fresh, name, isRemote: true, list: (signal) => listLines(url, name, signal) };
}

export class NoticeWatch {
  readonly #stop = new AbortController();
  readonly #timers = new Map<Source, ReturnType<typeof setTimeout>>();

  private constructor(
    private readonly notices: Notices,
    private readonly warn: (error: SibauthError) => void,
    private readonly pollMs: number,
  ) {}

  /**
   * Reads every place once, and then again until it is disposed of. At the start a path that fails throws. Later, and
   * for a URL, `warn` hears of it: of a source once until it works again, and of bad notices when they appear.
   */
  static async start(
    notices: Notices,
    places: readonly string[],
    warn: (error: SibauthError) => void,
    pollMs: number = POLL_MS,
  ): Promise<NoticeWatch> {
    const watch = new NoticeWatch(notices, warn, pollMs), sources = places.map(sourceOf);
    for (const source of sources.filter(({ isRemote }) => !isRemote)) {
      const failure = await watch.#read(source);
      if (failure) throw failure;
    }
    await Promise.all(sources.map((source) => watch.#poll(source)));
    return watch;
  }

  [Symbol.dispose](): void {
    this.#stop.abort();
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  /** Each source has its own timer, so that a slow one holds up no other. */
  async #poll(source: Source): Promise<void> {
    const failure = await this.#read(source);
    if (this.#stop.signal.aborted) return;
    if (failure) this.warn(failure);
    this.#timers.set(source, setTimeout(() => this.#poll(source), this.pollMs));
  }

  /** Takes every good notice, and returns the first failure that is news. */
  async #read(source: Source): Promise<SibauthError | undefined> {
    let candidates, failure;
    try {
      candidates = await source.list(this.#stop.signal);
    } catch (error) {
      if (source.isFailing) return undefined;
      source.isFailing = true;
      return storageError(`read ${source.name}`, error);
    }
    source.isFailing = false;
    for (const { name, text } of candidates.filter(({ stamp }) => !source.known.has(stamp))) {
      try {
        await this.notices.addText(text(), name);
      } catch (error) {
        failure ??= storageError(`read ${name}`, error);
      }
    }
    source.known = new Set(candidates.map(({ stamp }) => stamp));
    return failure;
  }
}
