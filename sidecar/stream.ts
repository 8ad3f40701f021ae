import type { Stream } from "../platform/stream.ts";

/** The largest record of TLS. */
export const CHUNK_BYTES = 16_384;

/** A stream that may run over TLS. */
export interface PeerStream extends Stream {
  /** When the first of the certificates that it was made with expires, on either side. */
  readonly expiresMs?: number;
}

export function hasExpired(connection?: { expiresMs?: number }): boolean {
  return Date.now() >= (connection?.expiresMs ?? Infinity);
}

/** Wraps a stream so that the bytes of `first` are read before its own. */
export function startingWith(stream: PeerStream, first: Promise<Uint8Array | null>): PeerStream {
  let pending: typeof first | undefined = first;
  return {
    expiresMs: stream.expiresMs,
    async read(into) {
      if (!pending) return stream.read(into);
      const bytes = await pending;
      if (bytes === null) return null;
      into.set(bytes.subarray(0, into.length));
      pending = bytes.length > into.length ? Promise.resolve(bytes.subarray(into.length)) : undefined;
      return Math.min(bytes.length, into.length);
    },
    write: (bytes) => stream.write(bytes),
    closeWrite: () => stream.closeWrite(),
    close: () => stream.close(),
  };
}

/** Waits for the next bytes, and returns those that have come. */
export async function readSome(stream: Stream): Promise<Uint8Array | null> {
  const buffer = new Uint8Array(1024), length = await stream.read(buffer);
  return length === null ? null : buffer.subarray(0, length);
}
