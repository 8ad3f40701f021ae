/** Workarounds for faults in Deno's `node:http2` that affect a proxy. */
import type { Http2Session, Http2Stream } from "node:http2";
import type { Duplex } from "node:stream";

/**
 * Deno 2.9 frees a session while nghttp2 is still reading the GOAWAY that ended it, and the process aborts
 * (denoland/deno#36788). So a session is ended only once that call has returned.
 */
export function endingSafely<Session extends Http2Session>(session: Session): Session {
  for (const name of ["close", "destroy"] as const) {
    const end = session[name];
    session[name] = (...args: unknown[]) => queueMicrotask(() => Reflect.apply(end, session, args));
  }
  return session;
}

/** Tells whether END_STREAM has come. Node also says "end" of a stream that was cut, but marks it closed first. */
export function watchingEnd(stream: Http2Stream): () => boolean {
  const push = stream.push.bind(stream);
  // A short request has ended before Node announces it.
  let hasCome = Reflect.get(stream, "_readableState").ended && !stream.closed;
  stream.push = (chunk, encoding) => {
    hasCome ||= chunk === null && !stream.closed && !stream.destroyed;
    return push(chunk, encoding);
  };
  return () => hasCome;
}

/** When a session ends, Node drops what its streams have received and nobody has read. `rescue` is called first. */
export function beforeDestroy(stream: Http2Stream, rescue: () => void): void {
  const destroy = stream.destroy.bind(stream);
  stream.destroy = (error) => (rescue(), destroy(error));
}

/** The callbacks that wait for each socket to drain. */
const waiting = new WeakMap<Duplex, (() => void)[]>();

/**
 * Calls `resume` once a stream has room. Deno heeds only the stream's window, so one that is wide and read slowly
 * would fill the socket's buffer without end.
 */
export function whenRoom(stream: Http2Stream, socket: Duplex, resume: () => void): void {
  const again = () => whenRoom(stream, socket, resume);
  if (stream.closed || stream.destroyed) return;
  if (stream.writableNeedDrain) return void stream.once("drain", again);
  if (!socket.writableNeedDrain) return resume();
  if (!waiting.has(socket)) {
    waiting.set(socket, []);
    socket.on("drain", () => waiting.get(socket)!.splice(0).forEach((each) => each()));
  }
  waiting.get(socket)!.push(again);
}
