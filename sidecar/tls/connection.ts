/** TLS over a stream. OpenSSL works on memory alone and never blocks; the waiting is all done here. */
import { isIP } from "node:net";
import { closeQuietly, type Stream, writeFully } from "../../platform/stream.ts";
import { concat } from "../../schemes/bytes.ts";
import { CHUNK_BYTES, hasExpired } from "../stream.ts";
import { itemsOf, keyTypeOf, validityOf } from "./certificates.ts";
import { isPostQuantum, type TlsContext } from "./context.ts";
import { cString, type OpenSsl, openSsl, takeError, textAt } from "./library.ts";

// From ssl.h and x509v3.h.
const WANT_READ = 2, ZERO_RETURN = 6, SET_SERVER_NAME = 55, NO_PARTIAL_WILDCARDS = 0x4, NEVER_CHECK_SUBJECT = 0x20;
const HANDSHAKE_MS = 10_000;

/** All connections share this buffer, so nothing may stay in it across an await. */
const scratch = new Uint8Array(4 * CHUNK_BYTES);

/** The handshake failed, or the peer broke the protocol or vanished. */
export class TlsError extends Error {}

export class TlsConnection implements Stream {
  /** When the first certificate of either side expires. */
  expiresMs = Infinity;
  readonly #lib = openSsl();
  readonly #incoming: Deno.PointerValue;
  readonly #outgoing: Deno.PointerValue;
  #ssl: Deno.PointerValue;
  /** Records must leave in the order in which they were made. */
  #sent: Promise<void> = Promise.resolve();

  private constructor(private readonly context: TlsContext, private readonly socket: Stream) {
    const lib = this.#lib;
    this.#ssl = lib.SSL_new(context.pointer);
    [this.#incoming, this.#outgoing] = [0, 1].map(() => lib.BIO_new(lib.BIO_s_mem()));
    lib.SSL_set_bio(this.#live(), this.#incoming, this.#outgoing);
  }

  /** With `allowed`, the client's certificate must have one of those DNS names. Closes the socket on failure. */
  static accept(context: TlsContext, socket: Stream, allowed: readonly string[] = []): Promise<TlsConnection> {
    return new TlsConnection(context, socket).#handshake(allowed, (lib, ssl) => lib.SSL_set_accept_state(ssl));
  }

  /** The server's certificate must have `name`, a DNS name or an IP address. Closes the socket on failure. */
  static connect(context: TlsContext, socket: Stream, name: string, alpn?: string): Promise<TlsConnection> {
    return new TlsConnection(context, socket).#handshake([name], (lib, ssl) => {
      lib.SSL_set_connect_state(ssl);
      if (!isIP(name)) lib.SSL_ctrl(ssl, SET_SERVER_NAME, 0n, cString(name));
      if (alpn) lib.SSL_set_alpn_protos(ssl, concat([Uint8Array.of(alpn.length), cString(alpn)]), 1 + alpn.length);
    });
  }

  /** The key exchange, as in "X25519MLKEM768". */
  get group(): string {
    return textAt(this.#lib.SSL_get0_group_name(this.#live()));
  }

  /** The kinds of key in the peer's chain, from its own up to the CA's. */
  get keyTypes(): string[] {
    return this.#peerChain().map(keyTypeOf);
  }

  async read(into: Uint8Array): Promise<number | null> {
    for (;;) {
      // Clear the thread's error queue, or SSL_get_error would report another connection's failure as this one's.
      this.#lib.ERR_clear_error();
      const length = this.#lib.SSL_read(this.#live(), into as Uint8Array<ArrayBuffer>, into.length);
      if (length > 0) return length;
      const state = this.#lib.SSL_get_error(this.#live(), length);
      if (state === ZERO_RETURN) return null;
      if (state !== WANT_READ) throw this.#failure();
      // The caller's buffer holds no plaintext yet, so it can take the ciphertext from the socket.
      await this.#receive(into);
    }
  }

  async write(bytes: Uint8Array): Promise<number> {
    const length = Math.min(bytes.length, 3 * CHUNK_BYTES);
    if (length > 0 && this.#lib.SSL_write(this.#live(), bytes as Uint8Array<ArrayBuffer>, length) !== length) {
      throw this.#failure();
    }
    await this.#send();
    return length;
  }

  /** Sends close_notify. In TLS 1.3 the peer may go on writing. */
  async closeWrite(): Promise<void> {
    if (this.#lib.SSL_shutdown(this.#live()) < 0) throw this.#failure();
    await this.#send();
  }

  close(): void {
    this.#lib.SSL_free(this.#ssl);
    this.#ssl = null;
    closeQuietly(this.socket);
  }

  /** Every use of the native object comes through here, since it may have been freed during an await. */
  #live(): Deno.PointerObject {
    if (this.#ssl === null) throw new TlsError("the connection is closed");
    return this.#ssl;
  }

  #peerChain(): Deno.PointerValue[] {
    return itemsOf(this.#lib.SSL_get0_verified_chain(this.#live()));
  }

  #failure(): TlsError {
    const verdict = this.#lib.SSL_get_verify_result(this.#live()), cause = takeError();
    if (Number(verdict) === 0) return new TlsError(cause);
    return new TlsError(`the peer's certificate: ${textAt(this.#lib.X509_verify_cert_error_string(verdict))}`);
  }

  async #receive(buffer: Uint8Array): Promise<void> {
    const length = await this.socket.read(buffer);
    this.#live();
    if (length === null) throw new TlsError("the peer went away without ending TLS");
    this.#lib.BIO_write(this.#incoming, buffer as Uint8Array<ArrayBuffer>, length);
  }

  #send(): Promise<void> {
    this.#live();
    for (let length; (length = this.#lib.BIO_read(this.#outgoing, scratch, scratch.length)) > 0;) {
      const records = scratch.slice(0, length);
      this.#sent = this.#sent.then(() => writeFully(this.socket, records));
    }
    return this.#sent;
  }

  #expect(names: readonly string[]): void {
    const lib = this.#lib, rules = lib.SSL_get0_param(this.#live());
    lib.X509_VERIFY_PARAM_set_hostflags(rules, NO_PARTIAL_WILDCARDS | NEVER_CHECK_SUBJECT);
    for (const name of names) {
      const set = isIP(name)
        ? lib.X509_VERIFY_PARAM_set1_ip_asc(rules, cString(name))
        : lib.X509_VERIFY_PARAM_add1_host(rules, cString(name), 0n);
      // An empty name would turn the check off.
      if (name === "" || set !== 1) throw new TlsError(`${JSON.stringify(name)} is not a name`);
    }
  }

  async #handshake(names: readonly string[], prepare: (lib: OpenSsl, ssl: Deno.PointerObject) => void): Promise<this> {
    const lib = this.#lib, buffer = new Uint8Array(CHUNK_BYTES), { classical } = this.context;
    let late = false;
    const timer = setTimeout(() => (late = true, this.close()), HANDSHAKE_MS);
    try {
      this.#expect(names);
      prepare(lib, this.#live());
      for (;;) {
        lib.ERR_clear_error();
        const result = lib.SSL_do_handshake(this.#live());
        const failure = result === 1 || lib.SSL_get_error(this.#live(), result) === WANT_READ ? null : this.#failure();
        // The list of signature algorithms binds the peer's own key only, not its issuers'.
        if (result === 1 && !classical && !(this.keyTypes.length > 0 && this.keyTypes.every(isPostQuantum))) {
          throw new TlsError(`the peer's chain is not post-quantum throughout: ${this.keyTypes.join(", ")}`);
        }
        // After a failure, this is the alert that tells the peer why.
        await this.#send().catch((error) => Promise.reject(failure ?? error));
        if (failure) throw failure;
        if (result === 1) break;
        await this.#receive(buffer);
      }
      this.expiresMs = Math.min(this.context.expiresMs, validityOf(this.#peerChain()).expiresMs);
      // OpenSSL still takes a certificate just after that time, and the connection would be dropped unused.
      if (hasExpired(this)) throw new TlsError("its own certificate or the peer's has expired");
      return this;
    } catch (error) {
      this.close();
      throw late ? new TlsError(`the handshake took over ${HANDSHAKE_MS / 1000} s`) : error;
    } finally {
      clearTimeout(timer);
    }
  }
}
