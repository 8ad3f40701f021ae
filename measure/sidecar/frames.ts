/** As little of HTTP/2 (RFC 9113) as the benchmark needs, so that its two ends add little to what it times. */
import type { Stream } from "../../platform/stream.ts";
import { bigEndian, concat } from "../../schemes/bytes.ts";
import { CHUNK_BYTES } from "../../sidecar/stream.ts";

export const TYPE = { data: 0, headers: 1, reset: 3, settings: 4, ping: 6, goaway: 7, windowUpdate: 8 } as const;
export const END_STREAM = 0x1, ACK = 0x1, END_HEADERS = 0x4;
export const PREFACE: Uint8Array = new TextEncoder().encode("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
/** Indices in the static table of HPACK (RFC 7541). */
export const FIELD = { authority: 1, get: 2, path: 4, http: 6, ok: 8, accept: 19, contentType: 31, userAgent: 58 };

const HEADER_BYTES = 9;

export interface Frame {
  type: number;
  flags: number;
  id: number;
  payload: Uint8Array;
}

export function frame(type: number, flags: number, id: number, payload: Uint8Array = new Uint8Array()): Uint8Array {
  return concat([bigEndian(payload.length, 3), Uint8Array.of(type, flags), bigEndian(id, 4), payload]);
}

/** A header field from the static table, with a value of its own, under 127 bytes, where one is given. */
export function field(index: number, value?: string): Uint8Array {
  if (value === undefined) return Uint8Array.of(0x80 | index);
  return Uint8Array.of(...index < 15 ? [index] : [15, index - 15], value.length, ...new TextEncoder().encode(value));
}

/** The reply that HTTP/2 requires to a connection-level frame. */
export function acknowledgement({ type, flags, payload }: Frame): Uint8Array[] {
  if (flags & ACK) return [];
  return type === TYPE.settings ? [frame(type, ACK, 0)] : type === TYPE.ping ? [frame(type, ACK, 0, payload)] : [];
}

export class FrameReader {
  readonly #buffer = new Uint8Array(CHUNK_BYTES);
  #rest = new Uint8Array();

  constructor(private readonly stream: Stream, private skipBytes = 0) {}

  /** The frames that one read completes. Null at the end. */
  async read(): Promise<Frame[] | null> {
    const length = await this.stream.read(this.#buffer);
    if (length === null) return null;
    const bytes = concat([this.#rest, this.#buffer.subarray(0, length)]), frames = [];
    let at = Math.min(this.skipBytes, bytes.length);
    this.skipBytes -= at;
    while (at + HEADER_BYTES <= bytes.length) {
      const end = at + HEADER_BYTES + (bytes[at] << 16 | bytes[at + 1] << 8 | bytes[at + 2]);
      if (end > bytes.length) break;
      const id = (bytes[at + 5] & 0x7f) << 24 | bytes[at + 6] << 16 | bytes[at + 7] << 8 | bytes[at + 8];
      frames.push({ type: bytes[at + 3], flags: bytes[at + 4], id, payload: bytes.subarray(at + HEADER_BYTES, end) });
      at = end;
    }
    this.#rest = bytes.subarray(at);
    return frames;
  }
}
