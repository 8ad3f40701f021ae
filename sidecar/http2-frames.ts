/** Finds where HTTP/2 frames begin and end (RFC 9113, 4.1), in one direction of a connection. */

export const FRAME = { data: 0, headers: 1, reset: 3, pushPromise: 5, ping: 6, goaway: 7, continuation: 9 };
export const FLAG = { endStream: 0x1, endHeaders: 0x4, padded: 0x8 };
export const MAX_STREAM_ID = 0x7fff_ffff;

const HEADER_BYTES = 9;
/** Enough of a payload for a length of padding and a stream's number. */
const KEPT_BYTES = 5;

export interface Frame {
  type: number;
  flags: number;
  streamId: number;
}

export interface FrameListener {
  began?(frame: Frame): void;
  /** `namedId` is the stream that a GOAWAY or a PUSH_PROMISE names. */
  ended(frame: Frame, namedId: number): void;
}

export function goaway(lastStreamId: number): Uint8Array {
  const bytes = Uint8Array.of(0, 0, 8, FRAME.goaway, ...Array(13).fill(0));
  new DataView(bytes.buffer).setUint32(HEADER_BYTES, lastStreamId);
  return bytes;
}

export class Http2Frames {
  readonly #kept = new Uint8Array(HEADER_BYTES + KEPT_BYTES);
  readonly #view = new DataView(this.#kept.buffer);
  /** How much of the current frame has passed. It is negative within the preface. */
  #passed: number;
  #length = HEADER_BYTES;
  #frame?: Frame;

  constructor(prefaceBytes: number, private readonly listener: FrameListener) {
    this.#passed = -prefaceBytes;
  }

  get isBetween(): boolean {
    return this.#passed === 0;
  }

  /** Reads from `at` to the end of one frame at most, and returns where it stopped. */
  step(bytes: Uint8Array, at: number): number {
    const end = Math.min(bytes.length, at + this.#length - this.#passed);
    for (; at < end && this.#passed < this.#kept.length; at++, this.#passed++) {
      if (this.#passed >= 0) this.#kept[this.#passed] = bytes[at];
    }
    this.#passed += end - at;
    if (this.#passed < this.#length) return end;
    if (!this.#frame) {
      this.#length += this.#view.getUint32(0) >>> 8;
      this.#frame = { type: this.#kept[3], flags: this.#kept[4], streamId: this.#idAt(5) };
      this.listener.began?.(this.#frame);
      if (this.#passed < this.#length) return end;
    }
    const frame = this.#frame, isPadded = frame.type === FRAME.pushPromise && frame.flags & FLAG.padded;
    this.#passed = 0;
    this.#length = HEADER_BYTES;
    this.#frame = undefined;
    this.listener.ended(frame, this.#idAt(HEADER_BYTES + (isPadded ? 1 : 0)));
    return end;
  }

  #idAt(offset: number): number {
    return this.#view.getUint32(offset) & MAX_STREAM_ID;
  }
}
