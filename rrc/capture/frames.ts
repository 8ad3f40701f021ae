/** Cuts a pcap or pcapng stream into frames (draft-ietf-opsawg-pcap and draft-ietf-opsawg-pcapng). */

export interface Frame {
  linkType: number;
  timeMs?: number;
  /** Empty for a frame that is too long to hold a broadcast. */
  bytes: Uint8Array;
}

/** A capture whose structure is broken, so that no later frame can be found. */
export class DamagedCapture extends Error {}

/** What a parser asks for next. `between` marks the places where a capture may end. */
export type Need = { read: number; between?: boolean } | { skip: number };
export type Parser<T = never> = Generator<Need, T, Uint8Array>;

type Emit = (frame: Frame) => void;

interface Interface {
  linkType: number;
  ticksPerSecond: bigint;
  offsetSeconds: bigint;
}

const PCAP = /^(a1b2c3d4|d4c3b2a1|a1b23c4d|4d3cb2a1)/;
const PCAPNG = /^0a0d0d0a.{8}(1a2b3c4d|4d3c2b1a)/;

/** A longer record is passed over without being held. */
const MAX_HELD_BYTES = 1 << 18;
/** No tool writes a longer one. */
const MAX_RECORD_BYTES = 1 << 28;
const MAX_INTERFACES = 65536;
/** Zeros read as a pcap's empty records, one after another. */
const MAX_EMPTY_RECORDS = 4096;
const NOTHING = new Uint8Array(0);

const BLOCK = { section: 0x0a0d0d0a, interface: 1, obsoletePacket: 2, simplePacket: 3, enhancedPacket: 6 };
/** Journal entries and custom blocks, which Wireshark numbers as frames. */
const OTHER_FRAME_BLOCKS = [9, 0xbad, 0x40000bad];
const OPTION = { end: 0, resolution: 9, offset: 14 };

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** Judges by the first twelve bytes. */
export function isCapture(head: Uint8Array): boolean {
  const start = head.subarray(0, 12).toHex();
  return PCAP.test(start) || PCAPNG.test(start);
}

/** A parser for the capture that starts with `head`. It never returns. */
export function parseFrames(head: Uint8Array, emit: Emit): Parser {
  return head[0] === 0x0a ? pcapng(emit) : pcap(emit);
}

/** Undefined where the record is too long to hold. */
function* record(length: number): Parser<Uint8Array | undefined> {
  if (length > MAX_RECORD_BYTES) throw new DamagedCapture(`a record claims ${length} bytes`);
  if (length <= MAX_HELD_BYTES) return yield { read: length };
  yield { skip: length };
}

function* pcap(emit: Emit): Parser {
  const header = viewOf(yield { read: 24 });
  const little = header.getUint8(0) !== 0xa1;
  const ticksPerMs = header.getUint32(0, little) === 0xa1b23c4d ? 1e6 : 1e3;
  // The upper bits describe a frame check sequence.
  const linkType = header.getUint32(20, little) & 0xffff;
  for (let empty = 0;;) {
    const head = viewOf(yield { read: 16, between: true });
    empty = head.getUint32(8) === 0 ? empty + 1 : 0;
    if (empty > MAX_EMPTY_RECORDS) throw new DamagedCapture(`more than ${MAX_EMPTY_RECORDS} frames in a row are empty`);
    const timeMs = head.getUint32(0, little) * 1000 + Math.floor(head.getUint32(4, little) / ticksPerMs);
    emit({ linkType, timeMs, bytes: (yield* record(head.getUint32(8, little))) ?? NOTHING });
  }
}

function* pcapng(emit: Emit): Parser {
  let little = true, interfaces: Interface[] = [];
  for (;;) {
    const head = viewOf(yield { read: 8, between: true });
    const type = head.getUint32(0, little);
    let consumed = 8;
    if (type === BLOCK.section) {
      const order = (yield { read: 4 }).toHex();
      if (order !== "4d3c2b1a" && order !== "1a2b3c4d") throw new DamagedCapture("a section has no byte order");
      little = order === "4d3c2b1a";
      interfaces = [];
      consumed += 4;
    }
    const length = head.getUint32(4, little);
    if (length < consumed + 4 || length % 4 !== 0) throw new DamagedCapture(`a block claims ${length} bytes`);
    const body = yield* record(length - consumed - 4);
    if (viewOf(yield { read: 4 }).getUint32(0, little) !== length) {
      throw new DamagedCapture("the two lengths of a block differ");
    }
    try {
      if (type === BLOCK.interface) {
        if (interfaces.push(readInterface(viewOf(body ?? NOTHING), little)) > MAX_INTERFACES) {
          throw new DamagedCapture(`a section has more than ${MAX_INTERFACES} interfaces`);
        }
      } else if (type === BLOCK.enhancedPacket || type === BLOCK.obsoletePacket || type === BLOCK.simplePacket) {
        emit(body ? readPacket(type, body, little, interfaces) : { linkType: -1, bytes: NOTHING });
      } else if (OTHER_FRAME_BLOCKS.includes(type)) emit({ linkType: -1, bytes: NOTHING });
    } catch (error) {
      throw error instanceof RangeError ? new DamagedCapture("a block is shorter than its fields") : error;
    }
  }
}

function readInterface(view: DataView, little: boolean): Interface {
  const found = { linkType: view.getUint16(0, little), ticksPerSecond: 1_000_000n, offsetSeconds: 0n };
  for (let at = 8; at < view.byteLength; at += 4 + (view.getUint16(at + 2, little) + 3 & ~3)) {
    const option = view.getUint16(at, little);
    if (option === OPTION.end) break;
    if (option === OPTION.offset) found.offsetSeconds = view.getBigInt64(at + 4, little);
    if (option === OPTION.resolution) {
      const resolution = view.getUint8(at + 4);
      found.ticksPerSecond = (resolution & 0x80 ? 2n : 10n) ** BigInt(resolution & 0x7f);
    }
  }
  return found;
}

function readPacket(type: number, body: Uint8Array, little: boolean, interfaces: Interface[]): Frame {
  const view = viewOf(body), word = (at: number) => view.getUint32(at, little);
  const id = type === BLOCK.simplePacket ? 0 : type === BLOCK.obsoletePacket ? view.getUint16(0, little) : word(0);
  if (id >= interfaces.length) throw new DamagedCapture(`a frame names interface ${id}, which is not described`);
  const { linkType, ticksPerSecond, offsetSeconds } = interfaces[id];
  if (type === BLOCK.simplePacket) return { linkType, bytes: body.subarray(4, 4 + word(0)) };
  if (20 + word(12) > body.length) throw new DamagedCapture("a frame is longer than its block");
  const ticks = BigInt(word(4)) << 32n | BigInt(word(8));
  const timeMs = Number(ticks * 1000n / ticksPerSecond + offsetSeconds * 1000n);
  return { linkType, timeMs, bytes: body.subarray(20, 20 + word(12)) };
}
