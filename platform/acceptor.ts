/** Takes connections, so that a crowd of idle ones can neither use up the open files nor keep a real client out. */
import { pause } from "./loops.ts";
import { closeQuietly } from "./stream.ts";

export interface AcceptorOptions<Connection> {
  /** The most connections that have not yet shown themselves to be clients. The oldest makes room. */
  maxStrangers: number;
  /** How long a connection may stay a stranger. */
  patienceMs: number;
  /** `admit` ends its time as a stranger. The connection is closed once this settles. */
  serve(connection: Connection, admit: () => void): Promise<void>;
}

/** Time enough for a real client to speak, before it can be pushed out. */
const GRACE_MS = 50;
const RETRY_MS = 100;

export class Acceptor<Connection extends { close(): void }> {
  readonly #connections = new Set<Connection>();
  /** Each with when it came, oldest first. */
  readonly #strangers = new Map<Connection, number>();
  readonly #stop = new AbortController();

  constructor(
    private readonly listener: { accept(): Promise<Connection>; close(): void },
    private readonly options: AcceptorOptions<Connection>,
  ) {}

  /** Resolves after {@link close}. `track` is handed the work of each connection. */
  async run(track: (work: Promise<void>) => void): Promise<void> {
    const { signal } = this.#stop;
    while (!signal.aborted) {
      // Out of open files, most likely. The connection waits in the backlog.
      const connection = await this.listener.accept().catch(() => pause(RETRY_MS, signal));
      if (!connection) continue;
      if (signal.aborted) return closeQuietly(connection);
      track(this.#serve(connection));
      // A full backlog would otherwise be taken in one go, while all else waits.
      await pause(1);
      if (this.#strangers.size <= this.options.maxStrangers) continue;
      const [[oldest, cameAtMs]] = this.#strangers, waitMs = cameAtMs + GRACE_MS - performance.now();
      if (waitMs > 0) await pause(waitMs, signal);
      if (this.#strangers.delete(oldest)) closeQuietly(oldest);
    }
  }

  close(): void {
    this.#stop.abort();
    for (const each of [this.listener, ...this.#connections]) closeQuietly(each);
  }

  async #serve(connection: Connection): Promise<void> {
    const timer = setTimeout(() => closeQuietly(connection), this.options.patienceMs);
    const admit = () => void (clearTimeout(timer), this.#strangers.delete(connection));
    this.#connections.add(connection);
    this.#strangers.set(connection, performance.now());
    try {
      await this.options.serve(connection, admit);
    } finally {
      admit();
      this.#connections.delete(connection);
      closeQuietly(connection);
    }
  }
}
