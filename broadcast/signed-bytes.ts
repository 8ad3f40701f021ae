import { lengthWithoutZeros } from "../rrc/bits.ts";
import { MAX_MESSAGE_BYTES } from "../rrc/message.ts";
import { transcript } from "../schemes/bytes.ts";
import { checkRadio, type Radio } from "./radio.ts";

const TAG = transcript("broadcast", []);
const RADIO_BYTES = 5;

/**
 * What a scheme signs: a domain tag, the header after its length, the radio if the header says so, and the
 * BCCH-DL-SCH-Message without its extension. Trailing zero octets are left out, as they may be transport-block padding.
 */
export function signedBytes(header: Uint8Array, radio: Radio | undefined, unsigned: Uint8Array): Uint8Array {
  const end = lengthWithoutZeros(unsigned);
  let at = TAG.length + 1 + header.length;
  const bytes = new Uint8Array(at + (radio ? RADIO_BYTES : 0) + end);
  bytes.set(TAG);
  bytes[TAG.length] = header.length;
  bytes.set(header, TAG.length + 1);
  if (radio) {
    checkRadio(radio);
    bytes.set([radio.pci >> 8, radio.pci, radio.arfcn >> 16, radio.arfcn >> 8, radio.arfcn], at);
    at += RADIO_BYTES;
  }
  bytes.set(end === unsigned.length ? unsigned : unsigned.subarray(0, end), at);
  return bytes;
}

/** The header in bytes that {@link signedBytes} made, as a view of them. */
export function headerIn(signed: Uint8Array): Uint8Array {
  return signed.subarray(TAG.length + 1, TAG.length + 1 + signed[TAG.length]);
}

/** The radio and the message in bytes that {@link signedBytes} made. The message is padded with zero octets. */
export function parseSignedBytes(signed: Uint8Array, isRadioBound: boolean): { radio?: Radio; unsigned: Uint8Array } {
  const at = TAG.length + 1 + signed[TAG.length], [a, b, c, d, e] = signed.subarray(at);
  const radio = isRadioBound ? { pci: a << 8 | b, arfcn: c << 16 | d << 8 | e } : undefined;
  const rest = signed.subarray(at + (radio ? RADIO_BYTES : 0)), unsigned = new Uint8Array(MAX_MESSAGE_BYTES);
  unsigned.set(rest.subarray(0, MAX_MESSAGE_BYTES));
  return { radio, unsigned };
}
