/** Reads the certificates that OpenSSL holds. */
import { openSsl, textAt } from "./library.ts";

// From obj_mac.h and x509v3.h.
const SUBJECT_ALT_NAME = 85, DNS_NAME = 2;

/** The items of one of OpenSSL's stacks, which may be null. */
export function itemsOf(stack: Deno.PointerValue): Deno.PointerValue[] {
  const ssl = openSsl();
  return Array.from({ length: ssl.OPENSSL_sk_num(stack) }, (_, i) => ssl.OPENSSL_sk_value(stack, i));
}

/** As in "ML-DSA-65". */
export function keyTypeOf(certificate: Deno.PointerValue): string {
  const ssl = openSsl(), key = ssl.X509_get0_pubkey(certificate);
  return key === null ? "unknown" : textAt(ssl.EVP_PKEY_get0_type_name(key));
}

function timeMs(time: Deno.PointerValue): number {
  // A `struct tm`.
  const fields = new Int32Array(16);
  openSsl().ASN1_TIME_to_tm(time, fields);
  const [second, minute, hour, day, month, year] = fields;
  return Date.UTC(1900 + year, month, day, hour, minute, second);
}

/** The time during which all of them are valid. */
export function validityOf(chain: readonly Deno.PointerValue[]): { startsMs: number; expiresMs: number } {
  const ssl = openSsl();
  return {
    startsMs: Math.max(...chain.map((each) => timeMs(ssl.X509_get0_notBefore(each)))),
    expiresMs: Math.min(...chain.map((each) => timeMs(ssl.X509_get0_notAfter(each)))),
  };
}

export function dnsNamesOf(certificate: Deno.PointerValue): string[] {
  const ssl = openSsl(), names = ssl.X509_get_ext_d2i(certificate, SUBJECT_ALT_NAME, null, null);
  const found = itemsOf(names).flatMap((name) => {
    const type = new Int32Array(1), value = ssl.GENERAL_NAME_get0_value(name, type);
    return type[0] === DNS_NAME ? [textAt(ssl.ASN1_STRING_get0_data(value))] : [];
  });
  ssl.GENERAL_NAMES_free(names);
  return found;
}
