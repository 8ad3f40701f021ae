/** Follows HTTP as it passes, only so as to know how to end a connection without dropping a request. */
import { concat, label } from "../schemes/bytes.ts";
import { Http1Messages } from "./http1-messages.ts";

export interface GracefulClose {
  /** Bytes on their way to the server. */
  request(bytes: Uint8Array): void;
  /** Takes the server's bytes, and returns what to send the client. After `begin`, empty input may yield a GOAWAY. */
  response(bytes: Uint8Array): Uint8Array;
  /** From now on, asks the client to close as soon as the protocol allows. */
  begin(): void;
  /** No request is under way, so there is no response in which to ask the client to close. */
  readonly isIdle: boolean;
}

const FRAME_HEADER_BYTES = 9, END_HEADERS = 0x4;
const TYPE = { headers: 1, pushPromise: 5, goaway: 7, continuation: 9 };
/** It names the highest possible stream, so the client opens no more and loses none (RFC 9113, 6.8). */
const GOAWAY = Uint8Array.of(0, 0, 8, TYPE.goaway, 0, 0, 0, 0, 0, 0x7f, 0xff, 0xff, 0xff, 0, 0, 0, 0);

function splice(bytes: Uint8Array, at: number, extra: Uint8Array): Uint8Array {
  return concat([bytes.subarray(0, at), extra, bytes.subarray(at)]);
}

class Http2Close implements GracefulClose {
  readonly isIdle = false;
  readonly #header = new Uint8Array(FRAME_HEADER_BYTES);
  #headerBytes = 0;
  #payloadLeft = 0;
  /** Nothing may come before the server's SETTINGS, or inside a block of headers. */
  #mayInterrupt = false;
  #state: "open" | "leaving" | "told" = "open";

  request(): void {}

  begin(): void {
    if (this.#state === "open") this.#state = "leaving";
  }

  response(bytes: Uint8Array): Uint8Array {
    for (let at = 0; this.#state !== "told";) {
      if (this.#state === "leaving" && this.#mayInterrupt && this.#headerBytes + this.#payloadLeft === 0) {
        this.#state = "told";
        return splice(bytes, at, GOAWAY);
      }
      if (at === bytes.length) break;
      if (this.#payloadLeft > 0) {
        const passed = Math.min(this.#payloadLeft, bytes.length - at);
        this.#payloadLeft -= passed;
        at += passed;
        continue;
      }
      this.#header[this.#headerBytes++] = bytes[at++];
      if (this.#headerBytes < FRAME_HEADER_BYTES) continue;
      const [high, middle, low, type, flags] = this.#header;
      this.#headerBytes = 0;
      this.#payloadLeft = high << 16 | middle << 8 | low;
      this.#mayInterrupt = ![TYPE.headers, TYPE.pushPromise, TYPE.continuation].includes(type) ||
        !!(flags & END_HEADERS);
      if (type === TYPE.goaway) this.#state = "told";
    }
    return bytes;
  }
}

/** With more unanswered requests than this, the connection is passed on without being followed. */
const MAX_PIPELINED = 1024;
const CLOSE = label("Connection: close\r\n");

class Http1Close implements GracefulClose {
  /** The methods of the requests that await an answer. */
  readonly #waiting: string[] = [];
  readonly #requests = new Http1Messages((head) => {
    if (this.#waiting.length < MAX_PIPELINED) return this.#waiting.push(head.slice(0, head.indexOf(" "))), "as-stated";
    return "opaque";
  });
  readonly #responses = new Http1Messages((head) => {
    const status = Number(/^HTTP\/1\.[01] (\d{3})/.exec(head)?.[1]);
    if (status < 200 && status !== 101) return "interim";
    const method = this.#waiting.shift();
    if (!(status >= 200) || method === undefined || method === "CONNECT") return "opaque";
    return method === "HEAD" || status === 204 || status === 304 ? "none" : "as-stated-or-until-close";
  });
  #leaving = false;

  get isIdle(): boolean {
    return this.#waiting.length === 0 && this.#requests.isBetween && this.#responses.isBetween;
  }

  begin(): void {
    this.#leaving = true;
  }

  request(bytes: Uint8Array): void {
    this.#requests.pass(bytes);
  }

  response(bytes: Uint8Array): Uint8Array {
    const at = this.#responses.pass(bytes);
    // Pipelined requests behind this one would be lost.
    const isLast = this.#waiting.length === 0 && !this.#requests.isLost;
    return this.#leaving && isLast && at !== undefined ? splice(bytes, at, CLOSE) : bytes;
  }
}

/** Chooses by the client's first bytes: HTTP/2 opens with "PRI". Other protocols pass unchanged. */
export function gracefulCloseFor(first: Uint8Array): GracefulClose {
  return String.fromCharCode(...first.subarray(0, 4)) === "PRI " ? new Http2Close() : new Http1Close();
}
