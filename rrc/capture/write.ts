/** Writes a pcap of exported PDUs, which Wireshark decodes with no settings. */

import { SibauthError } from "../../errors.ts";
import type { Broadcast } from "./broadcast.ts";
import { exportedTags, LINKTYPE_EXPORTED_PDU } from "./exported.ts";
import { viewOf } from "./frames.ts";

function words(...values: number[]): Uint8Array {
  const bytes = new Uint8Array(4 * values.length);
  values.forEach((value, i) => viewOf(bytes).setUint32(4 * i, value, true));
  return bytes;
}

/** Little-endian, version 2.4, in microseconds. */
export function pcapHeader(): Uint8Array {
  return words(0xa1b2c3d4, 0x0004_0002, 0, 0, 1 << 18, LINKTYPE_EXPORTED_PDU);
}

/** One BCCH-DL-SCH-Message, to follow `pcapHeader` or another record. */
export function pcapRecord(
  { bytes, timeMs, radio }: { bytes: Uint8Array; timeMs: number; radio?: Broadcast["radio"] },
): Uint8Array {
  const seconds = Math.floor(timeMs / 1000);
  if (!(seconds >= 0 && seconds < 2 ** 32)) {
    throw new SibauthError("out-of-range", "a pcap holds only times from 1970 to 2106", "use --format timed");
  }
  const tags = exportedTags(radio), length = tags.length + bytes.length;
  return Uint8Array.from([...words(seconds, timeMs % 1000 * 1000, length, length), ...tags, ...bytes]);
}
