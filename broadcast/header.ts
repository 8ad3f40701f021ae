/** The header of the extension, in UPER. docs/reference/formats.md has its ASN.1. */
import { SibauthError } from "../errors.ts";
import { BitReader, BitWriter } from "../rrc/bits.ts";
import { formatTime } from "../rrc/time.ts";
import { WINDOWS_MS } from "./freshness.ts";
import { HOUR_MS } from "./identity.ts";
import { EPOCH_MS } from "./lifetime.ts";

const FORMAT_VERSION = 1;
export const FRAME_MS = 10;

/** The fields that every scheme's header starts with, and their widths in bits. */
export const COMMON_FIELDS = {
  // Should 3GPP give the field a type, a phone reads a zero octet as "all absent" (TS 38.331, 8.1).
  reserved: 8,
  version: 2,
  scheme: 6,
  expiryHours: 20,
  framesToExpiry: 26,
  window: 5,
  radioBound: 1,
} as const;

type Numbers = Readonly<Record<string, number>>;

function totalBits(widths: Numbers): number {
  let bits = 0;
  for (const name in widths) bits += widths[name];
  return bits;
}

const COMMON_BITS = totalBits(COMMON_FIELDS);
/** The shortest header. */
const COMMON_BYTES = Math.ceil(COMMON_BITS / 8);

/** The header fields that all schemes share. */
export interface Header {
  /** The scheme's number on the air. */
  scheme: number;
  /** Of the cell's key. */
  expiresMs: number;
  /** The signing time. */
  signedAtMs: number;
  /** How long after signing the message may be accepted. */
  windowMs: number;
  /** Whether the signature covers the radio's PCI and ARFCN. */
  radioBound: boolean;
}

/** The length of a header with a scheme's fields, filled up to whole octets. */
export function headerBytes(widths: Numbers): number {
  return Math.ceil((COMMON_BITS + totalBits(widths)) / 8);
}

/** The zero bits that fill it up. */
export function spareBits(widths: Numbers): number {
  return 8 * headerBytes(widths) - COMMON_BITS - totalBits(widths);
}

/** Whether a lateNonCriticalExtension is sibauth's, of any version. */
export function isOurs(extension: Uint8Array): boolean {
  return extension.length >= COMMON_BYTES && extension[0] === 0 && extension[1] >> 6 !== 0;
}

/** The two octets that every extension starts with. */
export function preamble(scheme: number): Uint8Array {
  return Uint8Array.of(0, FORMAT_VERSION << 6 | scheme);
}

export function schemeNumber(extension: Uint8Array): number {
  if (!isOurs(extension)) throw new SibauthError("malformed", "the extension is not sibauth's");
  const version = extension[1] >> 6;
  if (version === FORMAT_VERSION) return extension[1] & 0x3f;
  throw new SibauthError("unsupported", `the extension has format version ${version}`, "use a newer sibauth");
}

/** Refuses a signing time that the header cannot carry. */
export function checkSigningTime({ expiresMs, signedAtMs }: { expiresMs: number; signedAtMs: number }): void {
  if (signedAtMs >= expiresMs) {
    throw new SibauthError(
      "expired",
      `the key expires at ${formatTime(expiresMs)}, so it cannot sign at ${formatTime(signedAtMs)}`,
      "issue a new key",
    );
  }
  if (!(expiresMs - signedAtMs < 2 ** COMMON_FIELDS.framesToExpiry * FRAME_MS)) {
    throw new SibauthError(
      "out-of-time",
      `the signing time is more than a week before the key expires, at ${formatTime(expiresMs)}`,
      "check the clock, or --at",
    );
  }
}

function writeFields(writer: BitWriter, widths: Numbers, values: Numbers): void {
  for (const name in widths) {
    const value = values[name];
    if (!Number.isInteger(value) || value < 0 || value >= 2 ** widths[name]) {
      throw new SibauthError("plugin", `the header field ${name} has ${widths[name]} bits, and cannot hold ${value}`);
    }
    writer.write(value, widths[name]);
  }
}

function readFields<W extends Numbers>(reader: BitReader, widths: W): Record<keyof W, number> {
  const values = {} as Record<keyof W, number>;
  for (const name in widths) values[name] = reader.read(widths[name]);
  return values;
}

export function encodeHeader(header: Header, widths: Numbers, fields: Numbers): Uint8Array {
  const writer = new BitWriter();
  writeFields(writer, COMMON_FIELDS, {
    reserved: 0,
    version: FORMAT_VERSION,
    scheme: header.scheme,
    expiryHours: (header.expiresMs - EPOCH_MS) / HOUR_MS,
    framesToExpiry: (header.expiresMs - header.signedAtMs) / FRAME_MS,
    window: WINDOWS_MS.indexOf(header.windowMs),
    radioBound: Number(header.radioBound),
  });
  writeFields(writer, widths, fields);
  return writer.toBytes();
}

/** Reads the common part. */
export function decodeHeader(extension: Uint8Array): Header {
  const scheme = schemeNumber(extension);
  const { expiryHours, framesToExpiry, window, radioBound } = readFields(new BitReader(extension), COMMON_FIELDS);
  if (framesToExpiry === 0) throw new SibauthError("malformed", "the extension claims to be signed as its key expired");
  const expiresMs = EPOCH_MS + expiryHours * HOUR_MS;
  return {
    scheme,
    expiresMs,
    signedAtMs: expiresMs - framesToExpiry * FRAME_MS,
    windowMs: WINDOWS_MS[window],
    radioBound: radioBound === 1,
  };
}

/** Reads the part that the scheme owns. */
export function decodeFields(extension: Uint8Array, widths: Numbers): Record<string, number> {
  if (extension.length < headerBytes(widths)) {
    throw new SibauthError("malformed", "the extension ends inside its header");
  }
  const reader = new BitReader(extension);
  reader.position = COMMON_BITS;
  const fields = readFields(reader, widths);
  if (reader.read(-reader.position & 7) !== 0) {
    throw new SibauthError("malformed", "the extension's spare bits are not zero");
  }
  return fields;
}
