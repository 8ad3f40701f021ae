/** Carries one connection's bytes both ways, unchanged, and no faster than they are taken. */
import { closeQuietly, type Stream, writeFully } from "../platform/stream.ts";
import { type GracefulClose, gracefulCloseFor } from "./graceful-close.ts";
import { CHUNK_BYTES, hasExpired, type PeerStream } from "./stream.ts";

/** How long a request that is already on its way gets to arrive, before a connection with none is ended. */
const QUIET_MS = 500;
/** The most that the kernel holds for a client, and how fast a slow client is assumed to read it. */
const SEND_BUFFER_BYTES = 4 << 20, SLOW_BYTES_PER_MS = 256;

/** How far a client has come. It is "silent" from the end of any handshake until its first byte. */
export type Stage = "handshake" | "silent" | "open";

/** An accepted connection, whether it is relayed or routed. Its times are those of `performance.now()`. */
export class Relay {
  /** Rejects where the connection ended badly. */
  readonly done: Promise<void>;
  readonly acceptedMs: number = performance.now();
  stage: Stage = "handshake";
  /** When it was first asked to end. */
  drainedMs?: number;
  #client?: PeerStream;
  #server?: PeerStream;
  #closer?: GracefulClose;
  #toClient: Promise<void> = Promise.resolve();
  #requestMs = this.acceptedMs;
  /** When even a slow client will have read all that it was sent. */
  #readByMs = 0;
  #isHalfClosed = false;
  /** From here on nothing is passed on. */
  #isEnding = false;
  #endedMs = Infinity;
  #closed = false;

  /** The server is dialled at the client's first byte, so that a spare connection never reaches the function. */
  constructor(private readonly socket: Stream, client: Promise<PeerStream>, dial: () => Promise<PeerStream>) {
    this.done = this.#run(client, dial).catch((error) => {
      if (!this.#closed && !this.#isEnding) throw error;
    }).finally(() => this.close());
  }

  get activeMs(): number {
    return this.#closer?.activeMs ?? this.acceptedMs;
  }

  get hasRequest(): boolean {
    return this.#closer?.hasRequest ?? false;
  }

  /** For how long no request has been under way. */
  get unusedMs(): number {
    return this.hasRequest ? 0 : performance.now() - this.#requestMs;
  }

  get hasExpired(): boolean {
    return hasExpired(this.#client) || hasExpired(this.#server);
  }

  /** Asks the client to close, and lets the requests under way finish. `upkeep` then ends the connection. */
  drain(): void {
    if (this.drainedMs !== undefined) return;
    this.drainedMs = performance.now();
    this.#closer?.begin();
    if (this.#closer) this.#sendToClient(this.#closer.response(new Uint8Array())).catch(() => this.close());
  }

  /** Ends a drained or half-closed connection that has no request, since an idle client or server may never do so. */
  upkeep(): void {
    const nowMs = performance.now(), closer = this.#closer;
    if (this.#isEnding) {
      // Bytes that reach a closed socket reset it, and the client would lose what it has not yet read.
      if (nowMs > Math.max(this.#endedMs, this.#readByMs) + QUIET_MS) this.close();
    } else if ((this.drainedMs !== undefined || this.#isHalfClosed) && (closer?.isIdle ?? true)) {
      // A client that ignores GOAWAY may never be quiet, so its time runs from the asking.
      const sinceMs = closer?.isAsked ? this.drainedMs ?? this.activeMs : this.activeMs;
      if (nowMs - sinceMs > QUIET_MS) this.#end();
    }
  }

  close(): void {
    this.#closed = true;
    for (const stream of [this.#client ?? this.socket, this.#server]) if (stream) closeQuietly(stream);
  }

  async #end(): Promise<void> {
    if (!this.#client) return this.close();
    const last = this.drainedMs === undefined ? undefined : this.#closer?.lastBytes();
    const sent = last ? this.#sendToClient(last) : this.#toClient;
    this.#isEnding = true;
    this.#server?.closeWrite().catch(() => {});
    await sent.then(() => this.#client!.closeWrite()).catch(() => {});
    this.#endedMs = performance.now();
  }

  #sendToClient(bytes: Uint8Array): Promise<void> {
    if (bytes.length === 0 || this.#isEnding) return this.#toClient;
    return this.#toClient = this.#toClient.then(async () => {
      await writeFully(this.#client!, bytes);
      const nowMs = performance.now(), unreadBytes = Math.max(0, this.#readByMs - nowMs) * SLOW_BYTES_PER_MS;
      this.#readByMs = nowMs + Math.min(unreadBytes + bytes.length, SEND_BUFFER_BYTES) / SLOW_BYTES_PER_MS;
    });
  }

  async #run(accepted: Promise<PeerStream>, dial: () => Promise<PeerStream>): Promise<void> {
    const client = this.#client = await accepted, buffer = new Uint8Array(CHUNK_BYTES);
    this.stage = "silent";
    const length = this.#closed ? null : await client.read(buffer);
    if (length === null || this.#isEnding) return await client.closeWrite().catch(() => {});
    this.stage = "open";
    const closer = this.#closer = gracefulCloseFor(buffer.subarray(0, length));
    if (this.drainedMs !== undefined) closer.begin();
    closer.request(buffer.subarray(0, length));
    const server = this.#server = await dial();
    if (this.#closed) return;
    await Promise.all([
      this.#carryRequests(client, server, closer, buffer, length),
      this.#carryResponses(client, server, closer),
    ].map((carrying) => carrying.then(() => this.#isHalfClosed = true)));
  }

  async #carryRequests(client: Stream, server: Stream, closer: GracefulClose, buffer: Uint8Array, first: number) {
    // A server may answer and close before it has read all, and its answer must still get through.
    const taken = (work: Promise<void>) => work.then(() => true, () => false);
    for (let length: number | null = first; length !== null;) {
      if (!this.#isEnding && !await taken(writeFully(server, buffer.subarray(0, length)))) return;
      length = await client.read(buffer);
      if (length === null || this.#isEnding) continue;
      if (closer.hasRequest) this.#requestMs = performance.now();
      closer.request(buffer.subarray(0, length));
    }
    await taken(server.closeWrite());
  }

  async #carryResponses(client: Stream, server: Stream, closer: GracefulClose): Promise<void> {
    const buffer = new Uint8Array(CHUNK_BYTES);
    const next = () => server.read(buffer).catch((error) => this.#isEnding ? null : Promise.reject(error));
    for (let length; (length = await next()) !== null;) {
      if (closer.hasRequest) this.#requestMs = performance.now();
      await this.#sendToClient(closer.response(buffer.subarray(0, length)));
    }
    await this.#toClient;
    await client.closeWrite().catch(() => {});
  }
}
