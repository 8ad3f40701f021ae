/** One HTTP/2 session to a peer, and the requests that wait for a place on it. */
import { type ClientHttp2Session, connect } from "node:http2";
import type { Duplex } from "node:stream";
import { hasExpired, type PeerStream } from "../stream.ts";
import { endingSafely } from "./http2-workarounds.ts";
import { HTTP2_OPTIONS, LIMITS } from "./limits.ts";
import { Problem } from "./problem.ts";

export type PeerSocket = Duplex & Pick<PeerStream, "expiresMs">;

/** Stream numbers run out after 2^30 requests. */
const MAX_REQUESTS = 2 ** 29;

export class Multiplex {
  readonly session: ClientHttp2Session;
  /** From the peer's GOAWAY: it has not processed any later stream. */
  lastStreamId: number = Infinity;
  /** Requests wait here and not in nghttp2, which would cancel them with no sign that they were never sent. */
  readonly #waiting = new Set<(hasPlace: boolean) => void>();
  #places = 0;
  #taken = 0;
  #requests = 0;
  #isRetired = false;

  private constructor(readonly socket: PeerSocket) {
    this.session = endingSafely(connect("http://peer", { ...HTTP2_OPTIONS, createConnection: () => socket }));
    this.session.on("goaway", (_, lastStreamId) => (this.lastStreamId = lastStreamId, this.retire()));
    this.session.on("close", () => (socket.destroy(), this.retire()));
    this.session.on("remoteSettings", ({ maxConcurrentStreams = Infinity }) => {
      this.#places = maxConcurrentStreams;
      this.#admit();
    });
  }

  /** Waits for the peer's SETTINGS: only they show that it took our certificate, and that a function is behind it. */
  static async open(socket: PeerSocket, waitMs: number): Promise<Multiplex> {
    const multiplex = new Multiplex(socket), { session } = multiplex;
    await new Promise((resolve, reject) => {
      const timer = setTimeout(() => (reject(Problem.late(waitMs)), socket.destroy()), waitMs);
      session.on("error", reject).once("remoteSettings", () => resolve(clearTimeout(timer)));
      session.on("close", () => (clearTimeout(timer), reject(new Error("it closed the connection"))));
    });
    if (!session.destroyed) session.setLocalWindowSize(LIMITS.connectionWindowBytes);
    return multiplex;
  }

  get isOpen(): boolean {
    return !this.#isRetired && !this.session.closed && !this.session.destroyed && !hasExpired(this.socket);
  }

  /** False if the session was retired first. After true, call `leave`. */
  enter(waitMs: number): Promise<boolean> {
    if (!this.isOpen) return (this.retire(), Promise.resolve(false));
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => (this.#waiting.delete(wake), reject(Problem.late(waitMs))), waitMs);
      const wake = (hasPlace: boolean) => (clearTimeout(timer), this.#waiting.delete(wake), resolve(hasPlace));
      this.#waiting.add(wake);
      this.#admit();
    });
  }

  leave(): void {
    this.#taken--;
    if (!this.isOpen || ++this.#requests > MAX_REQUESTS) this.retire();
    else this.#admit();
  }

  /** Takes no more requests, and closes after the last. */
  retire(): void {
    this.#isRetired = true;
    for (const wake of this.#waiting) wake(false);
    if (this.#taken === 0) this.session.close();
  }

  #admit(): void {
    for (const wake of this.#waiting) {
      if (this.#taken >= this.#places) return;
      this.#taken++;
      wake(true);
    }
  }
}
