import assert from "node:assert/strict";
import { corpus } from "../dev/testing/corpus.ts";
import { Shell, skipsSlow } from "../dev/testing/shell.ts";
import { dissect, hasTshark } from "../dev/testing/tshark.ts";
import { SchemeRegistry } from "../plugins/registry.ts";

const shortest = corpus.toSorted((a, b) => a.messageBytes - b.messageBytes)[0];

for (const scheme of new SchemeRegistry().names()) {
  Deno.test(`${scheme} signs and verifies from the shell, and rejects an altered SIB1`, {
    ignore: skipsSlow && scheme === "slh-dsa-known",
  }, async () => {
    using shell = new Shell();
    if (shortest) shell.write("sib1.hex", shortest.hex);
    await shell.ok(`
      sibauth keygen --for sib1.hex --scheme ${scheme} --out keys
      sibauth sign --key keys/cell --count 2 --fragment -o run sib1.hex`);
    const lines = shell.read("run").trim().split("\n").map((line) => line.split(" "));
    const messages = lines.map(([, hex]) => Uint8Array.fromHex(hex));
    assert.ok(messages.every(({ length }) => length <= 372));
    const sib1s = ({ json }) => json.filter(({ message }) => message === "sib1").map(({ verdict }) => verdict);
    assert.deepEqual(sib1s(await shell.ok("sibauth verify --json --trust keys/root.pub run")), ["valid", "valid"]);

    // The second bit tells a SIB1 from other system information, and the 22nd is in its q-RxLevMin.
    const altered = messages.map((bytes) => bytes[0] & 0x40 ? bytes.with(2, bytes[2] ^ 4) : bytes);
    shell.write("altered", altered.map((bytes, i) => `${lines[i][0]} ${bytes.toHex()}`).join("\n"));
    const rejected = await shell.exits(1, "sibauth verify --json --trust keys/root.pub altered");
    assert.deepEqual(sib1s(rejected), ["bad-signature", "bad-signature"]);
    if (hasTshark) assert.ok((await dissect(messages)).every(({ malformed }) => !malformed));
  });
}

Deno.test("emulsion fits the shortest real SIB1 in one message", { ignore: !shortest }, async () => {
  using shell = new Shell();
  await shell.ok(`echo ${shortest.hex} | sibauth encode --scheme emulsion --json`, /"sib1Bytes":76,.*"fits":true/);
});
