import { closeQuietly } from "../platform/stream.ts";
import { hasExpired, type PeerStream, readSome, startingWith } from "./stream.ts";

/** A spare is replaced before a firewall, or the peer, would forget it. */
export const SPARE_AGE_MS = 60_000;

interface Spare {
  stream: Promise<PeerStream>;
  dialledMs: number;
  expiresMs?: number;
}

/** Connections whose handshake is done before anyone asks for them. */
export class WarmPool {
  #spares: Spare[] = [];

  constructor(private readonly dial: () => Promise<PeerStream>, private size: number) {}

  async take(): Promise<PeerStream> {
    this.#discard(hasExpired);
    const spare = this.#spares.shift();
    // A spare may have failed while the peer was down. The peer may be back, so dial again.
    const stream = await (spare?.stream.catch(this.dial) ?? this.dial());
    // Refill after a delay, so that the next handshake does not hold up this request.
    setTimeout(() => this.fill(), 1);
    return stream;
  }

  /** Call it now and then: a spare that fails is not replaced until the next call. */
  fill(): void {
    this.#discard((spare) => hasExpired(spare) || performance.now() - spare.dialledMs > SPARE_AGE_MS);
    while (this.#spares.length < this.size) {
      const forget = () => this.#discard((other) => other === spare);
      const spare: Spare = {
        dialledMs: performance.now(),
        stream: this.dial().then((stream) => {
          spare.expiresMs = stream.expiresMs;
          // A read is the only way to learn that the peer has closed it.
          const first = readSome(stream);
          first.then((bytes) => bytes ?? forget(), forget);
          return startingWith(stream, first);
        }),
      };
      spare.stream.catch(forget);
      this.#spares.push(spare);
    }
  }

  /** Call this after the certificates have changed. */
  flush(): void {
    this.#discard(() => true);
  }

  close(): void {
    this.size = 0;
    this.flush();
  }

  #discard(unwanted: (spare: Spare) => boolean): void {
    const gone = this.#spares.filter(unwanted);
    this.#spares = this.#spares.filter((spare) => !gone.includes(spare));
    for (const { stream } of gone) {
      stream.then((each) => each.closeWrite().finally(() => closeQuietly(each))).catch(() => {});
    }
  }
}
