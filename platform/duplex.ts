/** Joins our streams to Node's, whose HTTP does the parsing. Back-pressure holds in both directions. */
import { Buffer } from "node:buffer";
import { Duplex } from "node:stream";
import { closeQuietly, type Stream, writeFully } from "./stream.ts";

/** The largest record of TLS. */
const READ_BYTES = 16_384;
/** How long to wait for TLS's close_notify to be sent before the socket is closed anyway. */
const CLOSE_TIMEOUT_MS = 1000;

function joined(chunks: { chunk: Buffer }[]): Buffer {
  return chunks.length === 1 ? chunks[0].chunk : Buffer.concat(chunks.map(({ chunk }) => chunk));
}

/** A socket for a client or a server of Node's. */
export function socketOver(stream: Stream): Duplex {
  const buffer = Buffer.alloc(READ_BYTES);
  const socket: Duplex = new Duplex({
    allowHalfOpen: false,
    read() {
      stream.read(buffer).then((length) =>
        socket.push(length === null ? null : Buffer.from(buffer.subarray(0, length)))
      )
        .catch((error) => socket.destroy(error));
    },
    // A peer may answer and close before it has read all. The read that follows tells how it ended.
    writev: (chunks, done) => void writeFully(stream, joined(chunks)).then(() => done(), () => done()),
    // Node ends a socket that it has finished with, and waits for the peer to close. Open5GS never does.
    final(done) {
      done();
      socket.destroy();
    },
    destroy(error, done) {
      const timer = setTimeout(() => closeQuietly(stream), CLOSE_TIMEOUT_MS);
      stream.closeWrite().catch(() => {}).then(() => (clearTimeout(timer), closeQuietly(stream)));
      done(error);
    },
  });
  return socket.on("error", () => {});
}

/** A connection in memory: what is written to `stream` is read from `socket`, and the other way round. */
export function socketPair(): { stream: Stream; socket: Duplex } {
  let unread: { bytes: Buffer; done: () => void } | undefined, hasEnded = false;
  let wakeReader = () => {}, wakeWriter = () => {};
  const socket = new Duplex({
    read: () => wakeWriter(),
    writev(chunks, done) {
      const bytes = joined(chunks);
      if (bytes.length === 0) return done();
      unread = { bytes, done };
      wakeReader();
    },
    final(done) {
      done();
      socket.destroy();
    },
    destroy(error, done) {
      hasEnded = true;
      wakeReader();
      wakeWriter();
      done(error);
    },
  }).on("error", () => {});
  const stream: Stream = {
    async read(into) {
      while (!unread && !hasEnded) await new Promise<void>((wake) => wakeReader = wake);
      if (!unread) return null;
      const { bytes, done } = unread, length = bytes.copy(into);
      unread = length < bytes.length ? { bytes: bytes.subarray(length), done } : undefined;
      if (!unread) done();
      return length;
    },
    async write(bytes) {
      // Late bytes are dropped. Refusing them would reset the connection, and the client could lose its last answer.
      if (hasEnded) return bytes.length;
      const room = new Promise<void>((wake) => wakeWriter = wake);
      if (!socket.push(Buffer.from(bytes))) await room;
      return bytes.length;
    },
    closeWrite: () => Promise.resolve(void socket.push(null)),
    close: () => void socket.destroy(),
  };
  return { stream, socket };
}
