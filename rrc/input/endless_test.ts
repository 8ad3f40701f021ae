import assert from "node:assert/strict";
import { pcapHeader } from "../capture/write.ts";
import { exampleSib1 } from "../example.ts";
import { type InputItem, type InputOptions, readMessages } from "../input.ts";

const KIB = 1024, MIB = KIB * KIB;
const lab = exampleSib1(), zeros = new Uint8Array(64 * KIB), nothing = new Uint8Array(0);
const utf8 = (text: string) => new TextEncoder().encode(text);
const many = (text: string) => utf8(text.repeat(Math.ceil(16 * KIB / text.length)));
const byteALine = lab.toHex().replace(/../g, "$&\n");

/** Reads `start`, then `filler` until `limitBytes` have been taken, then `end`. */
async function read(start: Uint8Array, filler: Uint8Array, limitBytes: number, end = nothing, options?: InputOptions) {
  let ended = false;
  async function* source() {
    yield start;
    for (let taken = 0; taken < limitBytes; taken += filler.length) yield filler;
    yield end;
    ended = true;
  }
  const items: InputItem[] = (await Array.fromAsync(readMessages(source(), options))).flat();
  return { ended, said: items.map((item) => "error" in item ? item.error.message : item.bytes.toHex()) };
}

Deno.test("input that can hold no more messages is refused, and not read to its end", async () => {
  const damaged = Uint8Array.of(...pcapHeader(), ...new Uint8Array(16).fill(0xff));
  const cases: [Uint8Array, Uint8Array, number, RegExp, InputOptions?][] = [
    [nothing, zeros, 128 * KIB, /does not decode/],
    [nothing, zeros, 17 * MIB, /the line goes on/, { format: "hex" }],
    [nothing, zeros, 17 * MIB, /the line goes on/, { eachLine: true }],
    [nothing, many("74"), 17 * MIB, /the line goes on/],
    [lab, zeros, 17 * MIB, /run of zeros goes on/],
    [damaged, zeros, 128 * KIB, /capture is damaged/],
    [pcapHeader(), zeros, 256 * KIB, /frames in a row are empty/],
    [nothing, many("74\n"), 256 * KIB, /wrapped message goes on/],
    [nothing, many("00\n"), 256 * KIB, /run of zeros goes on/],
    [nothing, many("00".repeat(30) + "\n"), 256 * KIB, /run of zeros goes on/],
    [nothing, many("ff ee dd\n"), 256 * KIB, /wrapped message goes on/],
    [utf8(byteALine), many("00\n"), 256 * KIB, /wrapped message goes on/],
    [utf8("0000: 74 00 11 22\n"), many("0010: 74 00 11 22\n"), 2 * MIB, /the dump goes on/],
  ];
  for (const [i, [start, filler, limitBytes, cause, options]] of cases.entries()) {
    const { ended, said } = await read(start, filler, limitBytes, nothing, options);
    assert.equal(ended, false, `case ${i} was read to its end`);
    assert.match(said.at(-1)!, cause, `case ${i}`);
  }
});

Deno.test("a long log, a long line and a long run of wrapped messages are read to their end", async () => {
  const last = utf8(`\n${lab.toHex()}\n`), prose = many("the cell is up, and nothing else is of note\n");
  assert.deepEqual(await read(nothing, prose, MIB, last), { ended: true, said: [lab.toHex()] });
  assert.deepEqual((await read(nothing, many("74"), 4 * MIB, last)).said.slice(1), [lab.toHex()]);
  const message = utf8(lab.toHex().replace(/.{32}/g, "$&\n") + "\n");
  assert.deepEqual((await read(nothing, message, 1000 * message.length)).said, Array(1000).fill(lab.toHex()));
});
