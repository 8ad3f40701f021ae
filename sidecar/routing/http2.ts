/** Passes each HTTP/2 stream of the function to its peer's session. */
import type { Buffer } from "node:buffer";
import * as http2 from "node:http2";
import type { Duplex } from "node:stream";
import { Exchange, type Routing } from "./exchange.ts";
import { byName, type Field, pairsOf, valuesOf, without } from "./fields.ts";
import { HTTP2_OPTIONS, LIMITS } from "./limits.ts";
import type { Link } from "./link.ts";
import { beforeDestroy, endingSafely, watchingEnd, whenRoom } from "./http2-workarounds.ts";
import type { Multiplex } from "./multiplex.ts";
import { API_ROOT } from "./routes.ts";

const { NGHTTP2_CANCEL, NGHTTP2_FLAG_END_STREAM, NGHTTP2_INTERNAL_ERROR, NGHTTP2_REFUSED_STREAM } = http2.constants;
const HEADERS_FRAME = 1;

type Headers = http2.IncomingHttpHeaders;

export function serveHttp2(socket: Duplex, routing: Routing): void {
  const session = endingSafely(http2.performServerHandshake(socket, HTTP2_OPTIONS));
  session.on("error", ({ message }) => routing.telemetry.refused({ reason: `HTTP/2 from the function: ${message}` }));
  session.on("stream", (stream: http2.ServerHttp2Stream, headers: Headers, _: number, raw: string[]) => {
    new Forwarding(stream, socket, new Exchange(routing)).run(headers, pairsOf(raw));
  });
  // HTTP/2 has no half-close.
  socket.on("end", () => socket.destroy());
  session.setLocalWindowSize(LIMITS.connectionWindowBytes);
}

/** A flat list for Node, in which the fields that came as never to be indexed stay so (RFC 7541, 7.1.3). */
function outgoing(fields: Field[], received: Headers): http2.OutgoingHttpHeaders {
  const { sensitiveHeaders } = http2;
  return Object.assign(fields.flat(), { [sensitiveHeaders]: Reflect.get(received, sensitiveHeaders) }) as never;
}

function isOpen(stream: http2.Http2Stream): boolean {
  return !stream.closed && !stream.destroyed;
}

function pass(chunk: Buffer, from: http2.Http2Stream, to: http2.Http2Stream, socket: Duplex): void {
  if (!isOpen(to) || !to.writable) return;
  if (to.write(chunk) && !socket.writableNeedDrain || from.isPaused()) return;
  from.pause();
  whenRoom(to, socket, () => from.resume());
}

/** Every body waits for trailers, even if there are none: otherwise Node would end it cleanly before a reset. */
function endWith(stream: http2.Http2Stream, trailers: Field[]): void {
  stream.once("wantTrailers", () => {
    try {
      stream.sendTrailers(byName(trailers));
    } catch {
      stream.close(NGHTTP2_INTERNAL_ERROR);
    }
  });
  stream.end();
}

class Forwarding {
  #peer?: http2.ClientHttp2Stream;
  #peerSocket?: Duplex;
  /** The body so far. Null once it cannot be sent again. */
  #replay: Buffer[] | null = [];
  #bodyBytes = 0;
  #trailers: Field[] = [];
  #hasEnded = false;

  constructor(
    private readonly client: http2.ServerHttp2Stream,
    private readonly socket: Duplex,
    private readonly exchange: Exchange,
  ) {
    const isWhole = watchingEnd(client);
    client.pause().on("error", () => {});
    client.on("trailers", (_: Headers, __: number, raw?: string[]) => this.#trailers = pairsOf(raw!));
    client.on("data", (chunk: Buffer) => {
      if ((this.#bodyBytes += chunk.length) > LIMITS.replayBytes) this.#replay = null;
      this.#replay?.push(chunk);
      exchange.progress();
      if (this.#peer) pass(chunk, client, this.#peer, this.#peerSocket!);
    });
    client.on("end", () => {
      this.#hasEnded = isWhole() && !client.rstCode;
      if (this.#hasEnded && this.#peer?.writable) endWith(this.#peer, this.#trailers);
    });
    const cancel = () => this.#peer?.close(client.rstCode || NGHTTP2_CANCEL);
    client.on("aborted", () => queueMicrotask(cancel)).on("close", cancel);
  }

  async run(headers: Headers, fields: Field[]): Promise<void> {
    const { client, exchange } = this;
    try {
      const { link, authority, path, isLastHop } = exchange.choose({
        method: headers[":method"]!,
        authority: headers[":authority"] ?? headers.host ?? "",
        path: headers[":path"] ?? "",
        apiRoots: valuesOf(fields, API_ROOT),
      });
      await this.#deliver(
        link,
        outgoing([
          [":scheme", "http"],
          [":authority", authority],
          [":path", path],
          ...without(fields, [":scheme", ":authority", ":path", "host", ...isLastHop ? [API_ROOT] : []]),
        ], headers),
      );
    } catch (error) {
      const { status, headers, body } = exchange.failed(error);
      if (client.headersSent) client.close(NGHTTP2_INTERNAL_ERROR);
      else if (isOpen(client)) {
        client.respond({ ":status": status, ...headers });
        if (client.writable) client.end(body);
      }
    }
    exchange.stopWaiting();
    // The rest of the body is no longer needed.
    this.#replay = null;
    client.resume();
  }

  async #deliver(link: Link, head: http2.OutgoingHttpHeaders): Promise<void> {
    for (let attempt = 1; attempt <= LIMITS.attempts && this.#replay; attempt++) {
      if (attempt > 1) this.exchange.retried();
      const multiplex = await link.enter();
      try {
        if (!isOpen(this.client)) return this.exchange.wasReset();
        if (multiplex.isOpen && await this.#attempt(multiplex, head)) return;
      } finally {
        multiplex.leave();
      }
    }
    // The function has the whole body, and this tells it that it may safely try again.
    this.exchange.wasReset();
    this.client.close(NGHTTP2_REFUSED_STREAM);
  }

  /** False where the peer has surely not processed the request (RFC 9113, 8.7). */
  #attempt(multiplex: Multiplex, head: http2.OutgoingHttpHeaders): Promise<boolean> {
    const { client, exchange } = this, { session } = multiplex, hasBody = !client.endAfterHeaders;
    const { promise, resolve, reject } = Promise.withResolvers<boolean>();
    const peer = this.#peer = session.request(head, { endStream: !hasBody, waitForTrailers: hasBody });
    let trailers: Field[] = [], failure: Error | undefined, wasSent = true, isComplete = false;
    let wasGivenUp = false;
    const giveUp = (error: unknown) => {
      wasGivenUp = true;
      reject(error);
      peer.close(NGHTTP2_CANCEL);
    };
    const guarded = <Args extends unknown[]>(work: (...args: Args) => void) => (...args: Args) => {
      try {
        if (isOpen(client) && !wasGivenUp) work(...args);
      } catch (error) {
        giveUp(error);
      }
    };
    exchange.awaitAnswer((problem) => {
      giveUp(problem);
      // The connection may be dead, so later requests get another.
      multiplex.retire();
    });

    // Otherwise the body could come before the headers.
    peer.pause();
    peer.on("error", (error) => failure = error);
    peer.on("frameError", (type) => wasSent &&= type !== HEADERS_FRAME || peer.sentTrailers !== undefined);
    peer.on("headers", guarded((headers: Headers) => client.additionalHeaders(headers)));
    peer.on(
      "response",
      guarded((headers: Headers, flags: number, raw?: string[]) => {
        const endStream = (flags & NGHTTP2_FLAG_END_STREAM) !== 0;
        const options = { endStream, waitForTrailers: !endStream, sendDate: false };
        this.#replay = null;
        client.respond(outgoing(pairsOf(raw!), headers), options);
        exchange.answered();
        peer.resume();
      }),
    );
    peer.on("data", guarded((chunk: Buffer) => pass(chunk, peer, client, this.socket)));
    peer.on("trailers", (_: Headers, __: number, raw?: string[]) => trailers = pairsOf(raw!));
    this.#peerSocket = multiplex.socket;
    const isWhole = watchingEnd(peer);
    const complete = () => {
      if (isComplete || wasGivenUp || !client.headersSent || !isWhole()) return;
      // Read all that is left at once. Flow control bounds it to one window, however slow the client is.
      while (peer.read() !== null);
      isComplete = true;
      if (client.writable) endWith(client, trailers);
    };
    peer.on("end", () => (complete(), peer.closed && peer.destroy()));
    beforeDestroy(peer, complete);
    peer.on("close", () => {
      const code = peer.rstCode || NGHTTP2_INTERNAL_ERROR;
      exchange.stopWaiting();
      this.#peer = undefined;
      if (wasGivenUp) return;
      if (client.headersSent) {
        if (!isComplete) client.close(code);
      } else if (!wasSent || code === NGHTTP2_REFUSED_STREAM || peer.id! > multiplex.lastStreamId) {
        client.pause();
        return resolve(false);
      } else if (isOpen(client) && (session.destroyed || !peer.rstCode)) {
        return reject(failure ?? new Error("it closed the connection"));
      } else {
        exchange.wasReset();
        client.close(code);
      }
      resolve(true);
    });

    for (const chunk of this.#replay!) peer.write(chunk);
    if (hasBody && this.#hasEnded) endWith(peer, this.#trailers);
    client.resume();
    return promise;
  }
}
