/** One side's certificates and policy: TLS 1.3, mutual, and post-quantum unless the baseline is asked for by name. */
import { join } from "node:path";
import { SibauthError } from "../../errors.ts";
import { exists } from "../../platform/files.ts";
import { warnIfExposed } from "../../platform/secrets.ts";
import { dnsNamesOf, itemsOf, keyTypeOf, validityOf } from "./certificates.ts";
import { cString, openSsl, takeError } from "./library.ts";

export const PKI_FILES = { ca: "ca.pem", certificate: "cert.pem", key: "key.pem" } as const;

const POLICIES = {
  postQuantum: { groups: "X25519MLKEM768:MLKEM768", signatures: "mldsa65:mldsa87:mldsa44" },
  classical: { groups: "X25519", signatures: "ed25519:ecdsa_secp256r1_sha256" },
};

// From ssl.h.
const CTRL = {
  mode: 33,
  cacheMode: 44,
  groups: 92,
  signatures: 98,
  clientSignatures: 102,
  chain: 115,
  minVersion: 123,
};
const TLS_1_3 = 0x0304,
  RELEASE_BUFFERS = 0x10,
  NO_AUTO_CHAIN = 0x08,
  VERIFY_PEER = 1,
  FAIL_IF_NO_PEER_CERT = 2,
  PEM = 1;
const ALPN_OK = 0, ALPN_NONE = 3;
/** With no passphrase at all, OpenSSL would ask for one on the terminal. */
const EMPTY_PASSPHRASE = cString("");

export function isPostQuantum(keyType: string): boolean {
  return keyType.startsWith("ML-DSA-");
}

export interface ContextOptions {
  /** The directory of `ca.pem`, `cert.pem` and `key.pem`. */
  pki: string;
  classical?: boolean;
  /** What a server agrees to, best first. */
  alpn?: readonly string[];
}

const selectors = new Map<string, Deno.PointerValue>();

/** Never freed, since a connection may outlive the context that it was made from. */
function alpnSelector(wanted: readonly string[]): Deno.PointerValue {
  const name = wanted.join();
  if (selectors.has(name)) return selectors.get(name)!;
  const { pointer } = new Deno.UnsafeCallback(
    { parameters: ["pointer", "pointer", "pointer", "pointer", "u32", "pointer"], result: "i32" },
    (_ssl, chosen, chosenLength, list, length) => {
      const bytes = new Uint8Array(Deno.UnsafePointerView.getArrayBuffer(list!, length));
      const offered = new Map<string, number>();
      for (let at = 0; at < length; at += 1 + bytes[at]) {
        offered.set(String.fromCharCode(...bytes.subarray(at + 1, at + 1 + bytes[at])), at);
      }
      const at = offered.get(wanted.find((protocol) => offered.has(protocol)) ?? "");
      if (at === undefined) return ALPN_NONE;
      const start = BigInt(Deno.UnsafePointer.value(list)) + BigInt(at + 1);
      new BigUint64Array(Deno.UnsafePointerView.getArrayBuffer(chosen!, 8))[0] = start;
      new Uint8Array(Deno.UnsafePointerView.getArrayBuffer(chosenLength!, 1))[0] = bytes[at];
      return ALPN_OK;
    },
  );
  selectors.set(name, pointer);
  return pointer;
}

/** Closing it does no harm to the connections that were made from it. */
export class TlsContext {
  readonly classical: boolean;
  /** Of its own certificate. */
  readonly keyType: string;
  readonly dnsName?: string;
  /** Of its own certificate and the intermediates together. */
  readonly startsMs: number;
  readonly expiresMs: number;
  #pointer: Deno.PointerValue;

  constructor({ pki, classical = false, alpn }: ContextOptions) {
    const ssl = openSsl();
    this.classical = classical;
    this.#pointer = ssl.SSL_CTX_new(ssl.TLS_method());
    try {
      this.#setPolicy();
      this.#load(pki);
      warnIfExposed(join(pki, PKI_FILES.key));
      if (alpn?.length) ssl.SSL_CTX_set_alpn_select_cb(this.pointer, alpnSelector(alpn), null);
      const certificate = ssl.SSL_CTX_get0_certificate(this.pointer), chain = new BigUint64Array(1);
      ssl.SSL_CTX_ctrl(this.pointer, CTRL.chain, 0n, chain);
      const validity = validityOf([certificate, ...itemsOf(Deno.UnsafePointer.create(chain[0]))]);
      this.startsMs = validity.startsMs;
      this.expiresMs = validity.expiresMs;
      this.dnsName = dnsNamesOf(certificate).find((name) => /^[\w.-]+$/.test(name));
      this.keyType = keyTypeOf(certificate);
      if (isPostQuantum(this.keyType) === classical) {
        throw new SibauthError(
          "wrong-key",
          `the certificate in ${pki} has an ${this.keyType} key, which is ${classical ? "" : "not "}post-quantum`,
          classical ? "leave out --classical" : "make an ML-DSA one with `sibauth sidecar ca`, or pass --classical",
        );
      }
    } catch (error) {
      this.close();
      throw error;
    }
  }

  get pointer(): Deno.PointerObject {
    if (this.#pointer === null) throw new Error("the TLS context is closed");
    return this.#pointer;
  }

  close(): void {
    openSsl().SSL_CTX_free(this.#pointer);
    this.#pointer = null;
  }

  #setPolicy(): void {
    const ssl = openSsl(), { groups, signatures } = POLICIES[this.classical ? "classical" : "postQuantum"];
    const control = (command: number, number: number, text?: string) =>
      ssl.SSL_CTX_ctrl(this.pointer, command, BigInt(number), text === undefined ? null : cString(text));
    const results = [
      control(CTRL.minVersion, TLS_1_3),
      control(CTRL.groups, 0, groups),
      control(CTRL.signatures, 0, signatures),
      control(CTRL.clientSignatures, 0, signatures),
      // No resumption, so that every connection is checked against the current certificates.
      ssl.SSL_CTX_set_num_tickets(this.pointer, 0n),
    ];
    if (results.some((result) => Number(result) !== 1)) {
      throw new SibauthError("unsupported", `this OpenSSL lacks ${groups} or ${signatures}: ${takeError()}`);
    }
    control(CTRL.cacheMode, 0);
    control(CTRL.mode, RELEASE_BUFFERS | NO_AUTO_CHAIN);
    ssl.SSL_CTX_set_verify(this.pointer, VERIFY_PEER | FAIL_IF_NO_PEER_CERT, null);
    ssl.SSL_CTX_set_default_passwd_cb_userdata(this.pointer, EMPTY_PASSPHRASE);
  }

  #load(pki: string): void {
    const ssl = openSsl(), { pointer } = this;
    const steps: [string, (path: Uint8Array<ArrayBuffer>) => number][] = [
      [PKI_FILES.ca, (path) => ssl.SSL_CTX_load_verify_file(pointer, path)],
      [PKI_FILES.certificate, (path) => ssl.SSL_CTX_use_certificate_chain_file(pointer, path)],
      [
        PKI_FILES.key,
        (path) => ssl.SSL_CTX_use_PrivateKey_file(pointer, path, PEM) && ssl.SSL_CTX_check_private_key(pointer),
      ],
    ];
    for (const [name, load] of steps) {
      const path = join(pki, name);
      ssl.ERR_clear_error();
      if (exists(path) && load(cString(path)) === 1) continue;
      const cause = exists(path) ? takeError() : "there is no such file";
      throw new SibauthError(
        "wrong-key",
        `cannot use ${path}: ${cause}`,
        "`sibauth sidecar ca` writes all three files",
      );
    }
  }
}
