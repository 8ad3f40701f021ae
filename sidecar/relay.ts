/** Carries one connection's bytes both ways, unchanged, and no faster than they are taken. */
import { closeQuietly, type Stream, writeFully } from "../platform/stream.ts";
import { type GracefulClose, gracefulCloseFor } from "./graceful-close.ts";
import { CHUNK_BYTES } from "./stream.ts";

/** How long a draining connection must be idle before it is cut. A busy client is asked to close instead. */
const QUIET_MS = 500;

/** An accepted connection, whether it is relayed or routed. */
export interface Session {
  /** Rejects where the connection ended badly. */
  readonly done: Promise<void>;
  /** When a byte last moved, by `performance.now()`. */
  readonly activeMs: number;
  /** Lets the requests under way finish, then ends. It is called again and again until then. */
  drain(): void;
  close(): void;
}

export class Relay implements Session {
  readonly done: Promise<void>;
  activeMs: number = performance.now();
  #client?: Stream;
  #server?: Stream;
  #closer?: GracefulClose;
  #toClient: Promise<void> = Promise.resolve();
  #draining = false;
  #closed = false;

  /** The server is dialled at the client's first byte, so that a spare connection never reaches the function. */
  constructor(client: Promise<Stream>, dial: () => Promise<Stream>) {
    this.done = this.#run(client, dial).catch((error) => {
      if (!this.#closed) throw error;
    }).finally(() => this.close());
  }

  drain(): void {
    this.#draining = true;
    const closer = this.#closer;
    if (closer) {
      closer.begin();
      this.#sendToClient(closer.response(new Uint8Array())).catch(() => this.close());
    }
    if ((closer?.isIdle ?? true) && performance.now() - this.activeMs > QUIET_MS) {
      Promise.allSettled([this.#client, this.#server].map((each) => each?.closeWrite())).then(() => this.close());
    }
  }

  close(): void {
    this.#closed = true;
    for (const stream of [this.#client, this.#server]) if (stream) closeQuietly(stream);
  }

  #sendToClient(bytes: Uint8Array): Promise<void> {
    return bytes.length === 0
      ? Promise.resolve()
      : this.#toClient = this.#toClient.then(() => writeFully(this.#client!, bytes));
  }

  async #run(accepted: Promise<Stream>, dial: () => Promise<Stream>): Promise<void> {
    const client = this.#client = await accepted, buffer = new Uint8Array(CHUNK_BYTES);
    let length = this.#closed ? null : await client.read(buffer);
    if (length === null) return await client.closeWrite().catch(() => {});
    const closer = this.#closer = gracefulCloseFor(buffer.subarray(0, length));
    if (this.#draining) closer.begin();
    closer.request(buffer.subarray(0, length));
    const server = this.#server = await dial();
    if (this.#closed) return;

    const requests = (async () => {
      // A server may answer and close before it has read all, and its answer must still get through.
      const taken = (work: Promise<void>) => work.then(() => true, () => false);
      while (length !== null) {
        if (!await taken(writeFully(server, buffer.subarray(0, length)))) return;
        this.activeMs = performance.now();
        length = await client.read(buffer);
        if (length !== null) closer.request(buffer.subarray(0, length));
      }
      await taken(server.closeWrite());
    })();
    const responses = (async () => {
      const buffer = new Uint8Array(CHUNK_BYTES);
      for (let length; (length = await server.read(buffer)) !== null; this.activeMs = performance.now()) {
        await this.#sendToClient(closer.response(buffer.subarray(0, length)));
      }
      await this.#toClient;
      await client.closeWrite().catch(() => {});
    })();
    await Promise.all([requests, responses]);
  }
}
