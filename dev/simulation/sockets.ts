/** Replaces TCP and Unix sockets with connections in memory, which the world can delay and cut. */
import { type Process, World } from "./world.ts";

type Place = { transport?: string; path?: string; hostname?: string; port?: number; signal?: AbortSignal };

const LATENCY_MS = 0.2;
const nameOf = ({ path, port }: Place) => path ?? `${port}`;

/** When something that is sent now arrives. Across a partition it waits, as TCP would go on sending it. */
function arrivalMs({ machine: from }: Process, { machine: to }: Process, isLocal: boolean): number {
  const { nowMs } = World.current;
  if (isLocal) return nowMs + LATENCY_MS;
  return Math.max(nowMs, from.cutUntilMs, to.cutUntilMs) + LATENCY_MS + from.delayMs + to.delayMs;
}

class Connection {
  readonly remoteAddr: { hostname: string };
  other!: Connection;
  readonly #unread: Uint8Array[] = [];
  #state: "open" | "ended" | "closed" = "open";
  #lastArrivalMs = 0;
  #wake = () => {};

  constructor(readonly owner: Process, remote: Process, readonly isLocal: boolean) {
    this.remoteAddr = { hostname: remote.machine.name };
    owner.atExit.add(this.#atExit);
  }

  async read(into: Uint8Array): Promise<number | null> {
    while (this.#unread.length === 0 && this.#state === "open") await new Promise<void>((wake) => this.#wake = wake);
    if (this.#state === "closed") throw new Deno.errors.BadResource("it is closed");
    const chunk = this.#unread.shift();
    if (!chunk) return null;
    into.set(chunk.subarray(0, into.length));
    if (chunk.length > into.length) this.#unread.unshift(chunk.subarray(into.length));
    return Math.min(chunk.length, into.length);
  }

  write(bytes: Uint8Array): Promise<number> {
    if (this.#state === "closed") return Promise.reject(new Deno.errors.BadResource("it is closed"));
    const copy = bytes.slice();
    this.#send(() => this.other.#unread.push(copy));
    return Promise.resolve(bytes.length);
  }

  close(): void {
    this.#atExit(false);
    this.owner.atExit.delete(this.#atExit);
    this.#wake();
  }

  setNoDelay(): void {}

  /** A machine that loses power tells its peers nothing. */
  readonly #atExit = (powerFails: boolean): void => {
    if (this.#state === "closed") return;
    this.#state = "closed";
    if (powerFails && !this.isLocal) return;
    this.#send(() => this.other.#state === "open" && (this.other.#state = "ended"));
  };

  #send(arrive: () => unknown): void {
    const { other } = this;
    this.#lastArrivalMs = Math.max(this.#lastArrivalMs, arrivalMs(this.owner, other.owner, this.isLocal));
    World.current.at(this.#lastArrivalMs, () => (arrive(), other.#wake()), other.owner);
  }
}

const listeners = new Map<string, Listener>();

class Listener {
  readonly owner: Process = World.current.process;
  readonly #waiting: Connection[] = [];
  #wake = () => {};

  constructor(readonly addr: Place) {
    if (addr.path) Deno.writeTextFileSync(addr.path, "");
    listeners.set(nameOf(addr), this);
    this.owner.atExit.add(this.#unlist);
  }

  offer(connection: Connection): void {
    this.#waiting.push(connection);
    this.#wake();
  }

  async accept(): Promise<Connection> {
    while (this.#waiting.length === 0) await new Promise<void>((wake) => this.#wake = wake);
    return this.#waiting.shift()!;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Connection> {
    for (;;) yield await this.accept();
  }

  close(): void {
    this.#unlist();
    this.owner.atExit.delete(this.#unlist);
  }

  readonly #unlist = (): void => void listeners.delete(nameOf(this.addr));
}

function connect(place: Place): Promise<Connection> {
  const world = World.current, caller = world.process, listener = listeners.get(nameOf(place)), isLocal = !!place.path;
  const atMs = arrivalMs(caller, listener?.owner ?? caller, isLocal);
  return new Promise((resolve, reject) => {
    place.signal?.addEventListener("abort", () => reject(place.signal!.reason));
    world.at(atMs, () => {
      if (place.signal?.aborted) return;
      if (!listener?.owner.isAlive) return reject(new Deno.errors.ConnectionRefused("connection refused"));
      const near = new Connection(caller, listener.owner, isLocal),
        far = new Connection(listener.owner, caller, isLocal);
      near.other = far;
      far.other = near;
      world.at(atMs, () => listener.offer(far), listener.owner);
      resolve(near);
    });
  });
}

export function replaceSockets(): void {
  Object.assign(Deno, { listen: (place: Place) => new Listener(place), connect });
}
