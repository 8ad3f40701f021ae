import { bytesWithExtension, FRAGMENT_HEADER_BYTES } from "../broadcast/fragments.ts";
import { SINGLE_WINDOW_MS } from "../broadcast/freshness.ts";
import { COMMON_FIELDS, FRAME_MS, spareBits } from "../broadcast/header.ts";
import { type Job, signExtension, type SigningKey, sizeOf } from "../plugins/signer.ts";
import type { Sib1 } from "../rrc/message.ts";

/** One row of an extension's layout. */
export interface FieldSize {
  name: string;
  bits: number;
  part: "header" | "body";
}

/** What a signature adds to a SIB1. */
export interface Encoding {
  sib1Bytes: number;
  extensionBytes: number;
  totalBytes: number;
  limitBytes: number;
  fits: boolean;
  /** The SIB1s that one signature takes. Null where there is no room even for fragments. */
  fragments: number | null;
  /** The length of each of them. */
  fragmentBytes: number | null;
  fields: FieldSize[];
}

function headerLayout(widths: Readonly<Record<string, number>>): FieldSize[] {
  return Object.entries({ ...COMMON_FIELDS, ...widths, spare: spareBits(widths) })
    .filter(([, bits]) => bits > 0)
    .map(([name, bits]) => ({ name, bits, part: "header" }));
}

function bodyLayout(parts: Readonly<Record<string, Uint8Array>>): FieldSize[] {
  return Object.entries(parts).map(([name, bytes]) => ({ name, bits: 8 * bytes.length, part: "body" }));
}

/** Signs the SIB1 once, and reports where the bytes went. */
export async function measureEncoding(
  key: SigningKey,
  sib1: Sib1,
  nowMs: number,
  limitBytes: number,
): Promise<Encoding> {
  const { totalBytes, fits, plan } = sizeOf(key, sib1, limitBytes);
  const timeMs = nowMs - nowMs % FRAME_MS;
  const job: Job = { message: sib1, kind: "sib1", companion: false, timeMs, airtimeMs: 0, windowMs: SINGLE_WINDOW_MS };
  const { extension, parts } = await signExtension(key, job);
  const sib1Bytes = sib1.bytes.length;
  return {
    sib1Bytes,
    extensionBytes: extension.length,
    totalBytes,
    limitBytes,
    fits,
    fragments: fits ? 1 : plan?.count ?? null,
    fragmentBytes: fits
      ? totalBytes
      : plan
      ? bytesWithExtension(sib1Bytes, FRAGMENT_HEADER_BYTES + plan.dataBytes)
      : null,
    fields: [...headerLayout(key.scheme.fields), ...bodyLayout(parts)],
  };
}
