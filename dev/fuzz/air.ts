/** The parsers of what comes off the air, or out of a log or a capture. */
import assert from "node:assert/strict";
import { readTrustAnchor } from "../../network/keys/trust.ts";
import { Verifier } from "../../phone/verifier.ts";
import { approvalForm } from "../../rrc/approval.ts";
import { EXAMPLE_SIBS, exampleSi, exampleSib1 } from "../../rrc/example.ts";
import { readMessages } from "../../rrc/input.ts";
import { parseMessage, withExtension, withoutExtension } from "../../rrc/message.ts";
import { bigEndian, concat } from "../../schemes/bytes.ts";
import { PROJECT } from "../testing/shell.ts";
import { mutateBytes, pick, type Uniform } from "./mutate.ts";
import { FROZEN, type Target } from "./target.ts";

const SIB1 = exampleSib1(), utf8 = (text: string) => new TextEncoder().encode(text);

export const uper: Target = () => {
  const commercial = Uint8Array.fromHex(Deno.readTextFileSync(`${PROJECT}fixtures/commercial.hex`).trim());
  const seeds = [
    SIB1,
    commercial,
    exampleSib1({ hyperSfn: 1, schedules: ["sib8"] }),
    ...EXAMPLE_SIBS.map((sib) => exampleSi(sib)),
  ];
  return (uniform) => {
    const plain = parseMessage(withoutExtension(parseMessage(mutateBytes(pick(seeds, uniform), uniform))));
    approvalForm(plain);
    const signed = parseMessage(withExtension(plain, Uint8Array.of(0, 1, 2)));
    assert.deepEqual([signed.extension, withoutExtension(signed)], [Uint8Array.of(0, 1, 2), plain.bytes]);
  };
};

/** However the input is cut into reads, it must give the same messages. */
async function readBothWays(bytes: Uint8Array, uniform: Uniform): Promise<void> {
  const cut = Math.floor(uniform() * bytes.length);
  const [whole, halved] = await Promise.all(
    [[bytes], [bytes.subarray(0, cut), bytes.subarray(cut)]].map(async (chunks) =>
      (await Array.fromAsync(readMessages(ReadableStream.from(chunks)))).flat()
    ),
  );
  const refusal = whole.find((item) => "error" in item);
  if (refusal) throw refusal.error;
  assert.deepEqual(halved, whole);
}

export const text: Target = () => {
  const hex = SIB1.toHex(), rows = hex.match(/.{1,32}/g)!, spaced = (row: string) => row.replace(/../g, "$& ");
  const seeds = [
    `A title\r\n${hex}\r\n# a comment\r\n${hex}\r\n`,
    `2030-01-15T12:00:00.160Z ${hex}\n2030-01-15 13:00:00+01:00,${hex}\n`,
    rows.join("\n"),
    rows.map((row, i) => `${(16 * i).toString(16).padStart(8, "0")}: ${spaced(row)} |................|`).join("\n"),
    `uint8_t sib1[] = {\n${hex.replace(/../g, "0x$&, ")}\n};`,
    `[NR_RRC] SIB1: ${spaced(hex)}`,
    SIB1.toBase64(),
  ].map(utf8);
  seeds.push(concat([SIB1, SIB1]), new Uint8Array(Uint16Array.from(`\ufeff${hex}`, (c) => c.charCodeAt(0)).buffer));
  return (uniform) => readBothWays(mutateBytes(pick(seeds, uniform), uniform), uniform);
};

/** A big-endian pcapng file with one interface and one frame. */
function pcapng(linkType: number, frame: Uint8Array): Uint8Array {
  const word = (value: number) => bigEndian(value, 4);
  function block(type: number, ...parts: Uint8Array[]): Uint8Array {
    const body = concat(parts),
      padding = new Uint8Array(-body.length & 3),
      length = word(12 + body.length + padding.length);
    return concat([word(type), length, body, padding, length]);
  }
  return concat([
    block(0x0a0d0d0a, word(0x1a2b3c4d), word(0x10000), word(0xffffffff), word(0xffffffff)),
    block(1, word(linkType << 16), word(0), word(0x90001), word(0x06000000), word(0)),
    block(6, word(0), word(0x6bb00), word(0), word(frame.length), word(frame.length), frame),
  ]);
}

export const captures: Target = async () => {
  const udp = (port: number, payload: Uint8Array) =>
    concat([Uint8Array.of(0, 1), bigEndian(port, 2), bigEndian(8 + payload.length, 2), Uint8Array.of(0, 0), payload]);
  const ip = (segment: Uint8Array) =>
    concat([
      Uint8Array.of(0x45, 0),
      bigEndian(20 + segment.length, 2),
      Uint8Array.fromHex("0000000040110000" + "7f000001".repeat(2)),
      segment,
    ]);
  const mac = udp(9999, concat([utf8("mac-nr"), Uint8Array.of(1, 1, 4, 2, 0xff, 0xff, 1), SIB1]));
  const gsmtap = udp(4729, concat([Uint8Array.fromHex("0300000305030002fffe0000"), SIB1]));
  const seeds = [
    Deno.readFileSync(`${FROZEN}/bound.pcap`),
    pcapng(149, mac),
    pcapng(1, concat([new Uint8Array(12), Uint8Array.of(8, 0), ip(mac)])),
    pcapng(101, ip(gsmtap)),
  ];
  for (const seed of seeds) await readBothWays(seed, () => 0.5);
  return (uniform) => readBothWays(mutateBytes(pick(seeds, uniform), uniform), uniform);
};

/** Every scheme's extension and fragments: with one message of a broadcast changed, nothing new may verify. */
export const extensions: Target = () => {
  const broadcasts = Array.from(Deno.readDirSync(`${FROZEN}/schemes`), ({ name }) => name).sort().map((name) => ({
    anchors: [readTrustAnchor(`${FROZEN}/schemes/${name}/root.pub`)],
    heard: Deno.readTextFileSync(`${FROZEN}/schemes/${name}/signed.txt`).trim().split("\n").map((line) => {
      const [time, hex] = line.split(" ");
      return { arrivalMs: Date.parse(time), bytes: Uint8Array.fromHex(hex) as Uint8Array };
    }),
  }));
  return async (uniform) => {
    const { anchors, heard } = pick(broadcasts, uniform),
      victim = pick(heard, uniform),
      phone = new Verifier({ anchors });
    const message = parseMessage(victim.bytes), extension = mutateBytes(message.extension!, uniform).subarray(0, 400);
    const changed = { ...victim, bytes: withExtension(parseMessage(withoutExtension(message)), extension) };
    const verdicts = [];
    for (const each of heard) verdicts.push(...await phone.receive(each === victim ? changed : each));
    verdicts.push(...phone.finish());
    assert.ok(verdicts.length > 0);
    if (heard.length > 1 || changed.bytes.toHex() === victim.bytes.toHex()) return;
    assert.notEqual(verdicts[0].verdict, "valid", `${anchors[0].scheme} accepts a changed extension`);
  };
};
