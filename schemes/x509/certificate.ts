/** Builds X.509 v3 certificates (RFC 5280). */
import { createHash } from "node:crypto";
import * as asn1 from "asn1js";
import { SibauthError } from "../../errors.ts";
import type { Random } from "../bytes.ts";
import { ALGORITHMS } from "./algorithms.ts";
import * as der from "./der.ts";
import { publicKeyInfo, type RawPublicKey, subjectPublicKey } from "./keys.ts";

export const ATTRIBUTES = { O: "2.5.4.10", OU: "2.5.4.11", CN: "2.5.4.3" } as const;
const KEY_USAGE_BITS = { digitalSignature: 0, keyCertSign: 5, cRLSign: 6 };
const PURPOSES = { serverAuth: "1.3.6.1.5.5.7.3.1", clientAuth: "1.3.6.1.5.5.7.3.2" };

/** RFC 5280, 4.1.2.5. */
export const NO_EXPIRY_MS: number = Date.UTC(9999, 11, 31, 23, 59, 59);

export type Name = readonly (readonly [keyof typeof ATTRIBUTES, string])[];

/** An IP address is its 4 or 16 bytes. */
export type AltName = { dns: string } | { uri: string } | { ip: Uint8Array };

export interface Party extends RawPublicKey {
  name: Name;
}

export interface Issuer extends Party {
  /** For P-256, gives `r || s` over SHA-256. */
  sign(message: Uint8Array): Uint8Array | Promise<Uint8Array>;
}

export interface Profile {
  notBeforeMs: number;
  /** The last second in which it is valid. */
  notAfterMs: number;
  /** Present for an authority. `pathLength` is how many more may stand below it. */
  ca?: { pathLength?: number };
  keyUsage: readonly (keyof typeof KEY_USAGE_BITS)[];
  extendedKeyUsage?: readonly (keyof typeof PURPOSES)[];
  altNames?: readonly AltName[];
}

function distinguishedName(name: Name): der.Value {
  return der.sequence(
    ...name.map(([type, value]) =>
      new asn1.Set({ value: [der.sequence(der.oid(ATTRIBUTES[type]), new asn1.Utf8String({ value }))] })
    ),
  );
}

function time(ms: number): der.Value {
  const valueDate = new Date(Math.floor(ms / 1000) * 1000);
  return valueDate.getUTCFullYear() < 2050 ? new asn1.UTCTime({ valueDate }) : new asn1.GeneralizedTime({ valueDate });
}

/** RFC 7093, method 1. */
function keyIdentifier(key: RawPublicKey): Uint8Array {
  return new Uint8Array(createHash("sha256").update(subjectPublicKey(key)).digest().subarray(0, 20));
}

function generalName(name: AltName): der.Value {
  if ("ip" in name) {
    if (name.ip.length === 4 || name.ip.length === 16) return der.implicit(7, name.ip);
    throw new SibauthError("bad-value", "an IP address has 4 or 16 bytes");
  }
  const [tag, text] = "dns" in name ? [2, name.dns] : [6, name.uri];
  if (/^[!-~]+$/.test(text)) return der.implicit(tag, new TextEncoder().encode(text));
  throw new SibauthError(
    "bad-value",
    `${JSON.stringify(text)} cannot be a name in a certificate`,
    "use ASCII, with no spaces",
  );
}

function extensions(subject: Party, issuer: Party, profile: Profile): der.Value[] {
  const { ca, keyUsage, extendedKeyUsage = [], altNames = [] } = profile;
  const yes = () => new asn1.Boolean({ value: true });
  const extension = (id: string, value: der.Value, critical = false) =>
    der.sequence(der.oid(id), ...critical ? [yes()] : [], der.octets(der.encode(value)));
  const constraints = ca ? [yes(), ...ca.pathLength === undefined ? [] : [der.integer(ca.pathLength)]] : [];
  const all = [
    extension("2.5.29.19", der.sequence(...constraints), true),
    extension("2.5.29.14", der.octets(keyIdentifier(subject))),
    extension("2.5.29.35", der.sequence(der.implicit(0, keyIdentifier(issuer)))),
  ];
  if (keyUsage.length > 0) {
    const set = keyUsage.map((use) => KEY_USAGE_BITS[use]), byte = set.reduce((sum, bit) => sum | 0x80 >> bit, 0);
    all.push(extension("2.5.29.15", der.bits(Uint8Array.of(byte), 7 - Math.max(...set)), true));
  }
  if (extendedKeyUsage.length > 0) {
    all.push(extension("2.5.29.37", der.sequence(...extendedKeyUsage.map((use) => der.oid(PURPOSES[use])))));
  }
  if (altNames.length > 0) {
    all.push(extension("2.5.29.17", der.sequence(...altNames.map(generalName)), subject.name.length === 0));
  }
  return all;
}

const unsigned = (bytes: Uint8Array) => der.integer(BigInt(`0x${bytes.toHex()}`));

/** Returns DER. For a self-signed certificate, the issuer is also the subject. */
export async function issueCertificate(
  subject: Party,
  issuer: Issuer,
  profile: Profile,
  random: Random,
): Promise<Uint8Array> {
  const identifiers = ALGORITHMS[issuer.algorithm];
  const algorithm = der.sequence(der.oid(identifiers.signature ?? identifiers.key));
  const body = der.sequence(
    der.explicit(0, der.integer(2)),
    unsigned(Uint8Array.of(1, ...random(16))),
    algorithm,
    distinguishedName(issuer.name),
    der.sequence(time(profile.notBeforeMs), time(profile.notAfterMs)),
    distinguishedName(subject.name),
    publicKeyInfo(subject),
    der.explicit(3, der.sequence(...extensions(subject, issuer, profile))),
  );
  const raw = await issuer.sign(der.encode(body));
  const signature = issuer.algorithm === "P-256"
    ? der.encode(der.sequence(unsigned(raw.subarray(0, 32)), unsigned(raw.subarray(32))))
    : raw;
  return der.encode(der.sequence(body, algorithm, der.bits(signature)));
}
