import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { Shell } from "../dev/testing/shell.ts";

/** Sends each line only once the one before has been answered, as a phone does. */
async function converse(shell, flags, lines) {
  const gate = shell.spawn(`sibauth verify --reply --json --trust keys/root.pub ${flags} 2>/dev/null`, "piped");
  const writer = gate.stdin.getWriter(), replies = [];
  const answers = createInterface({ input: Readable.fromWeb(gate.stdout) })[Symbol.asyncIterator]();
  for (const line of lines) {
    await writer.write(new TextEncoder().encode(`${line}\n`));
    replies.push(JSON.parse((await answers.next()).value));
  }
  await writer.close();
  assert.equal((await answers.next()).done, true);
  await gate.stderr.cancel();
  return { replies, verdicts: replies.map(({ verdict }) => verdict), code: (await gate.status).code };
}

const signed = async (shell, flags) =>
  (await shell.ok(`sibauth sign --key keys/cell ${flags} sib1.hex`)).out.trim().split("\n");

Deno.test("each line gets one reply at once, whatever it holds, under the radio that it names", async () => {
  using shell = await Shell.withKeys();
  const [bound] = await signed(shell, "--pci 500 --arfcn 368410"), [unbound] = await signed(shell, "");
  const cases = [
    ["zz", "malformed"],
    ["", "malformed"],
    ["# a comment", "malformed"],
    [bound.slice(0, 60), "malformed"],
    [`pci=500 arfcn=368410 ${bound}`, "valid"],
    [`${new Date().toISOString()} ARFCN=368410 PCI=500 ${bound}\r`, "valid"],
    [`2020-01-01T00:00:00Z pci=500 arfcn=368410 ${bound}`, "future"],
    [`pci=501 arfcn=368410 ${bound}`, "bad-signature"],
    [`pci=500 ${bound}`, "malformed"],
    [`pci=1508 arfcn=368410 ${bound}`, "malformed"],
    [bound, "radio-unknown"],
    [`pci=500 arfcn=368410 ${unbound}`, "untrusted"],
    ["0".repeat(70_000), "malformed"],
    [shell.read("sib1.hex").trim(), "unsigned"],
  ];
  const { verdicts, replies, code } = await converse(shell, "--require-radio", cases.map(([line]) => line));
  assert.deepEqual([verdicts, code], [cases.map(([, verdict]) => verdict), 1]);
  assert.match(replies[8].reason, /needs an arfcn/);
  await shell.ok(`echo pci=500 arfcn=368410 ${bound} | sibauth inspect`, /PCI 500, ARFCN 368410/);
});

Deno.test("a fragment is incomplete until the last one comes", async () => {
  using shell = await Shell.withKeys();
  const { verdicts, code } = await converse(shell, "", await signed(shell, "--fragment --limit 150"));
  assert.deepEqual([verdicts, code], [["incomplete", "incomplete", "valid"], 0]);
});

Deno.test("a verdict that comes later is pending, and then arrives in `resolved`", async () => {
  using shell = await Shell.withKeys("--scheme tf5");
  const lines = await signed(shell, "--count 5"), { replies, code } = await converse(shell, "", lines);
  const waiting = replies.filter(({ verdict }) => verdict === "pending").map(({ line }) => [line, "valid"]);
  assert.equal(waiting.length, 5);
  assert.deepEqual(replies.flatMap(({ resolved }) => resolved.map(({ line, verdict }) => [line, verdict])), waiting);
  assert.equal(code, 0);
  assert.equal((await converse(shell, "", lines.slice(0, 1))).code, 3);
});
