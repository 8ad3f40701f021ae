/** Wireshark's NR RRC dissector, as a decoder that we did not write. */
import { hasProgram } from "./shell.ts";

export interface Dissection {
  malformed: boolean;
  /** "name=value" of every leaf field, in order, such as "nr-rrc.q_RxLevMin=-65". Octets are shown as "0a:1b". */
  fields: string[];
}

const LINKTYPE_WIRESHARK_UPPER_PDU = 252;
const TAG_DISSECTOR_NAME = 12;

export const hasTshark: boolean = hasProgram("tshark");

/** Dissects BCCH-DL-SCH-Messages, all in one run. */
export async function dissect(messages: Uint8Array[]): Promise<Dissection[]> {
  const path = await Deno.makeTempFile({ suffix: ".pcap" });
  try {
    await Deno.writeFile(path, await capture(messages).bytes());
    const run = await new Deno.Command("tshark", { args: ["-n", "-r", path, "-T", "pdml"] }).output();
    if (!run.success) throw new Error(`tshark failed: ${new TextDecoder().decode(run.stderr)}`);
    const packets = new TextDecoder().decode(run.stdout).split("<packet>").slice(1);
    if (packets.length !== messages.length) {
      throw new Error(`tshark read ${packets.length} of ${messages.length} messages`);
    }
    return packets.map(readPacket);
  } finally {
    await Deno.remove(path);
  }
}

function capture(messages: Uint8Array[]): Blob {
  const words = (...values: number[]): Uint8Array<ArrayBuffer> =>
    Uint8Array.from(values.flatMap((value) => [value >>> 24, value >>> 16, value >>> 8, value]));
  const name = new TextEncoder().encode("nr-rrc.bcch.dl.sch\0\0");
  const tags = [...words(TAG_DISSECTOR_NAME << 16 | name.length), ...name, ...words(0)];
  const records = messages.flatMap((message, i) => {
    const frame = Uint8Array.from([...tags, ...message]);
    return [words(i, 0, frame.length, frame.length), frame];
  });
  return new Blob([words(0xa1b2c3d4, 0x00020004, 0, 0, 0xffff, LINKTYPE_WIRESHARK_UPPER_PDU), ...records]);
}

function readPacket(pdml: string): Dissection {
  const fields: string[] = [];
  for (const [element, name, value] of pdml.matchAll(/<field name="(nr-rrc\.[^"]+)"[^\n]*? show="([^"]*)"[^\n]*/g)) {
    if (element.endsWith("/>")) fields.push(`${name}=${value}`);
  }
  return { malformed: fields.length === 0 || pdml.includes('name="_ws.malformed'), fields };
}
