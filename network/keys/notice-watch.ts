/** Keeps a set of notices up with files, directories and authorities' URLs. A notice, once taken, is never dropped. */
import type { SibauthError } from "../../errors.ts";
import { storageError } from "../../platform/files.ts";
import { isUrl, type Source, sourceOf } from "./notice-sources.ts";
import type { Notices } from "./notices.ts";

const POLL_MS = 1000;

interface Watched extends Source {
  isRemote: boolean;
  /** The stamps of the last poll, so that each notice is checked, and refused, only once. */
  known: Set<string>;
  isFailing: boolean;
}

export class NoticeWatch {
  readonly #stop = new AbortController();
  readonly #timers = new Map<Watched, ReturnType<typeof setTimeout>>();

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
    const watch = new NoticeWatch(notices, warn, pollMs);
    const sources = places.map((place) => ({
      ...sourceOf(place),
      isRemote: isUrl(place),
      known: new Set<string>(),
      isFailing: false,
    }));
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
  async #poll(source: Watched): Promise<void> {
    const failure = await this.#read(source);
    if (this.#stop.signal.aborted) return;
    if (failure) this.warn(failure);
    this.#timers.set(source, setTimeout(() => this.#poll(source), this.pollMs));
  }

  /** Takes every good notice, and returns the first failure that is news. */
  async #read(source: Watched): Promise<SibauthError | undefined> {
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
        await this.notices.addAll(text(), name);
      } catch (error) {
        failure ??= storageError(`read ${name}`, error);
      }
    }
    source.known = new Set(candidates.map(({ stamp }) => stamp));
    return failure;
  }
}
