import assert from "node:assert/strict";
import { hasOpenssl } from "../../dev/testing/openssl.ts";
import { Shell } from "../../dev/testing/shell.ts";
import { exampleSib1 } from "../../rrc/example.ts";
import { parseMessage, withExtension } from "../../rrc/message.ts";

const AT = "--at 2030-01-15T09:30:00Z";
const VERIFY = "sibauth verify --trust keys/root.pub --json";
const verdicts = (outcome) => outcome.json.map(({ verdict }) => verdict);

async function signedLab(keygen = "", sign = "") {
  const shell = await Shell.withKeys(`${AT} ${keygen}`);
  await shell.ok(`sibauth sign --key keys/cell ${AT} ${sign} -o signed.hex sib1.hex`);
  return shell;
}

for (const scheme of ["borg", "centralized-borg", "schnorr-hibs"]) {
  Deno.test(`${scheme}: no single flipped bit verifies`, async () => {
    using shell = await signedLab(`--scheme ${scheme}`);
    const signed = Uint8Array.fromHex(shell.read("signed.hex").trim());
    const flips = Array.from(
      { length: 8 * signed.length },
      (_, bit) => signed.with(bit >> 3, signed[bit >> 3] ^ 1 << bit % 8),
    );
    shell.write("all.hex", [signed, ...flips].map((bytes) => bytes.toHex()).join("\n"));
    const { json } = await shell.exits(1, `${VERIFY} ${AT} --pci 1 --arfcn 1 all.hex`);
    assert.equal(json.length, flips.length + 1);
    assert.deepEqual(json.filter(({ verdict }) => verdict === "valid").map(({ line }) => line), [1]);
  });
}

Deno.test("a message is fresh from its signing time to the end of its window, give or take the tolerance", async () => {
  using shell = await signedLab("--lifetime 1h");
  const times = {
    "09:29:59.899": "future",
    "09:29:59.900": "valid",
    "09:31:00.100": "valid",
    "09:31:00.101": "stale",
    "11:00:00.100": "expired",
  };
  shell.write("timed", Object.keys(times).map((time) => `2030-01-15T${time}Z ${shell.read("signed.hex")}`).join(""));
  assert.deepEqual(verdicts(await shell.exits(1, `${VERIFY} timed`, /--at signed/)), Object.values(times));
  assert.equal(verdicts(await shell.exits(1, `${VERIFY} --max-window 10s timed`))[2], "stale");
  assert.equal(verdicts(await shell.exits(1, `${VERIFY} --clock-offset 1s timed`))[0], "valid");
  assert.equal(verdicts(await shell.exits(1, `${VERIFY} --tolerance 1s timed`))[3], "valid");
  assert.equal((await shell.ok(`${VERIFY} --at signed timed`)).json[4].freshness, "unchecked");
});

Deno.test("another root, another scheme and another PLMN are not trusted", async () => {
  using shell = await signedLab();
  await shell.ok(`
    sibauth keygen root --plmn 001-01 --out other
    sibauth keygen root --plmn 001-01 --scheme centralized-borg --out scheme
    sibauth keygen root --plmn 999-99 --out abroad`);
  await shell.exits(1, `sibauth verify ${AT} --trust other/root.pub signed.hex`, /^bad-signature/);
  await shell.exits(1, `sibauth verify ${AT} --trust scheme/root.pub --trust abroad/root.pub signed.hex`, /^untrusted/);
  await shell.ok(`sibauth verify ${AT} --trust other/root.pub --trust keys/root.pub signed.hex`, /^valid[^\n]*\n$/);
});

Deno.test("a key signs for no other cell, and for no added PLMN", async () => {
  using shell = await signedLab();
  const { extension, cells: [cell] } = parseMessage(Uint8Array.fromHex(shell.read("signed.hex").trim()));
  for (const cells of [[{ ...cell, nci: cell.nci + 1 }], [cell, { ...cell, plmn: "999-99" }]]) {
    const other = exampleSib1({ cells });
    shell.write("other.hex", other.toHex());
    await shell.exits(2, `sibauth sign --key keys/cell ${AT} other.hex`, /the key is for cell 001-01/);
    shell.write("moved.hex", withExtension(parseMessage(other), extension).toHex());
    assert.deepEqual(verdicts(await shell.exits(1, `${VERIFY} ${AT} moved.hex`)), ["bad-signature"]);
  }
});

Deno.test("a bound signature holds on its radio alone", async () => {
  using shell = await signedLab("", "--pci 7 --arfcn 632628");
  await shell.ok(`${VERIFY} ${AT} --pci 7 --arfcn 632628 signed.hex`);
  await shell.exits(1, `${VERIFY} ${AT} --pci 8 --arfcn 632628 signed.hex`, /bad-signature/);
  await shell.exits(1, `${VERIFY} ${AT} --pci 7 --arfcn 632629 signed.hex`, /bad-signature/);
  await shell.exits(3, `${VERIFY} ${AT} signed.hex`, /radio-unknown/);
  await shell.exits(1, `cat signed.hex sib1.hex | ${VERIFY} ${AT}`, /unsigned/);
});

Deno.test("OpenSSL accepts the threshold signature as Ed25519", { ignore: !hasOpenssl }, async () => {
  using shell = await signedLab("--threshold 3/5", "--signers 1,3,4,5");
  const [{ ed25519 }] = (await shell.ok(`${VERIFY} ${AT} --explain signed.hex`)).json;
  shell.write("key.der", Uint8Array.fromHex(`302a300506032b6570032100${ed25519.publicKey}`));
  shell.write("signature", Uint8Array.fromHex(ed25519.signature));
  shell.write("message", Uint8Array.fromHex(ed25519.message));
  const check = "openssl pkeyutl -verify -pubin -keyform DER -inkey key.der -rawin -in message -sigfile signature";
  await shell.ok(check);
  await shell.exits(1, `echo >> message; ${check}`);
});

Deno.test("each answer comes as its line arrives, and a bad line does not stop the rest", async () => {
  using shell = await signedLab();
  const child = shell.spawn(`${VERIFY} ${AT}`, "piped");
  const input = child.stdin.getWriter(), output = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  const lines = [[shell.read("signed.hex"), "valid"], ["zz\n", "malformed"], [shell.read("signed.hex"), "valid"]];
  for (const [i, [line, expected]] of lines.entries()) {
    await input.write(new TextEncoder().encode(line));
    const answer = JSON.parse((await output.read()).value);
    assert.deepEqual([answer.line, answer.verdict], [i + 1, expected]);
  }
  await input.close();
  assert.equal((await child.status).code, 1);
  await Promise.all([output.cancel(), child.stderr.cancel()]);
});
