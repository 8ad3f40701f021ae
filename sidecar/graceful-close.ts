/** Follows HTTP as it passes, only so as to know how to end a connection without dropping a request. */
import { concat, label } from "../schemes/bytes.ts";
import { Http1Messages } from "./http1-messages.ts";
import { Http2Close } from "./http2-close.ts";

export interface GracefulClose {
  /** Bytes on their way to the server. */
  request(bytes: Uint8Array): void;
  /** Takes the server's bytes, and returns what to send the client. After `begin`, empty input may yield a GOAWAY. */
  response(bytes: Uint8Array): Uint8Array;
  /** From now on, asks the client to close as soon as the protocol allows. */
  begin(): void;
  /** What to send the client last, when an idle connection is ended. */
  lastBytes(): Uint8Array;
  /** A request has arrived, and its exchange is not over. */
  readonly hasRequest: boolean;
  /** Not even a part of a request or of a response is under way, so the connection can end. */
  readonly isIdle: boolean;
  /** The client has been told to send no more requests. */
  readonly isAsked: boolean;
  /** When something last moved, by `performance.now()`. Pings on a connection with no stream do not count. */
  readonly activeMs: number;
}

function splice(bytes: Uint8Array, at: number, extra: Uint8Array): Uint8Array {
  return concat([bytes.subarray(0, at), extra, bytes.subarray(at)]);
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
  /** An idle client cannot be asked: there is no response in which to do so. */
  readonly isAsked = false;
  activeMs = performance.now();

  get hasRequest(): boolean {
    return this.#waiting.length > 0 || this.#requests.isLost || !this.#responses.isBetween;
  }

  get isIdle(): boolean {
    return this.#waiting.length === 0 && this.#requests.isBetween && this.#responses.isBetween;
  }

  begin(): void {
    this.#leaving = true;
  }

  lastBytes(): Uint8Array {
    return new Uint8Array();
  }

  request(bytes: Uint8Array): void {
    this.activeMs = performance.now();
    this.#requests.pass(bytes);
  }

  response(bytes: Uint8Array): Uint8Array {
    if (bytes.length > 0) this.activeMs = performance.now();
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
