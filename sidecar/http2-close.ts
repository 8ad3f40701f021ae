/** Follows the streams of an HTTP/2 connection, to end it in the two steps of RFC 9113, 6.8. */
import { concat } from "../schemes/bytes.ts";
import { FLAG, FRAME, type Frame, goaway, Http2Frames, MAX_STREAM_ID } from "./http2-frames.ts";

const PREFACE_BYTES = 24;
/** With more open streams than this, the connection is passed on without being followed. */
const MAX_STREAMS = 65_536;
/** The sides that may still send on a stream, as bits. */
const CLIENT = 1, SERVER = 2;

function leavesHeadersOpen({ type, flags }: Frame): boolean {
  return (type === FRAME.headers || type === FRAME.pushPromise || type === FRAME.continuation) &&
    !(flags & FLAG.endHeaders);
}

/** The `GracefulClose` of HTTP/2. */
export class Http2Close {
  activeMs: number = performance.now();
  readonly #streams = new Map<number, number>();
  readonly #requests = new Http2Frames(PREFACE_BYTES, {
    began: (frame) => this.#requestBegan(frame),
    ended: (frame) => this.#frameEnded(frame, CLIENT),
  });
  readonly #responses = new Http2Frames(0, { ended: (frame, namedId) => this.#responseEnded(frame, namedId) });
  #lastOpenedId = 0;
  /** From the server's own GOAWAY: it ignores any later stream. */
  #lastServedId = MAX_STREAM_ID;
  #isLost = false;
  /** Nothing may come before the server's SETTINGS, or inside a block of headers. */
  #mayInterrupt = false;
  #hasServerSpoken = false;
  #state: "open" | "leaving" | "told" = "open";

  get hasRequest(): boolean {
    return this.#isLost || this.#streams.size > 0;
  }

  get isIdle(): boolean {
    return !this.hasRequest && (this.#isBetweenResponses || !this.#hasServerSpoken);
  }

  get isAsked(): boolean {
    return this.#state === "told";
  }

  get #isBetweenResponses(): boolean {
    return this.#mayInterrupt && this.#responses.isBetween;
  }

  begin(): void {
    if (this.#state === "open") this.#state = "leaving";
  }

  request(bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length;) at = this.#requests.step(bytes, at);
    if (this.hasRequest) this.activeMs = performance.now();
  }

  response(bytes: Uint8Array): Uint8Array {
    let goawayAt;
    for (let at = 0;; at = this.#responses.step(bytes, at)) {
      if (this.#state === "leaving" && this.#isBetweenResponses) [this.#state, goawayAt] = ["told", at];
      if (at === bytes.length) break;
    }
    if (bytes.length > 0 && this.hasRequest) this.activeMs = performance.now();
    if (goawayAt === undefined) return bytes;
    // It names the highest possible stream, so the client opens no more and loses none.
    return concat([bytes.subarray(0, goawayAt), goaway(MAX_STREAM_ID), bytes.subarray(goawayAt)]);
  }

  /** Names the last stream that was passed on, so the client knows that it may send any later one again. */
  lastBytes(): Uint8Array {
    return this.#isBetweenResponses ? goaway(Math.min(this.#lastOpenedId, this.#lastServedId)) : new Uint8Array();
  }

  #open(id: number, sides: number): void {
    if (this.#streams.size < MAX_STREAMS) this.#streams.set(id, sides);
    else this.#isLost = true;
  }

  #requestBegan({ type, streamId }: Frame): void {
    if (type !== FRAME.headers || streamId <= this.#lastOpenedId || streamId > this.#lastServedId) return;
    this.#lastOpenedId = streamId;
    this.#open(streamId, CLIENT | SERVER);
  }

  #responseEnded(frame: Frame, namedId: number): void {
    this.#hasServerSpoken = true;
    this.#mayInterrupt = !leavesHeadersOpen(frame);
    this.#frameEnded(frame, SERVER);
    if (frame.type === FRAME.pushPromise) this.#open(namedId, SERVER);
    if (frame.type !== FRAME.goaway) return;
    this.#state = "told";
    this.#lastServedId = Math.min(this.#lastServedId, namedId);
    for (const id of this.#streams.keys()) if (id % 2 === 1 && id > namedId) this.#streams.delete(id);
  }

  #frameEnded({ type, flags, streamId }: Frame, side: number): void {
    if (type !== FRAME.ping) this.activeMs = performance.now();
    const sides = this.#streams.get(streamId);
    if (sides === undefined) return;
    const isLast = (type === FRAME.data || type === FRAME.headers) && flags & FLAG.endStream;
    if (type === FRAME.reset || isLast && sides === side) this.#streams.delete(streamId);
    else if (isLast) this.#streams.set(streamId, sides & ~side);
  }
}
