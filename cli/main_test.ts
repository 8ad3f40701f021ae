import assert from "node:assert/strict";
import { Shell } from "../dev/testing/shell.ts";

const SIGN = "sibauth sign --key keys/cell";

Deno.test("every command has an example in its help", async () => {
  using shell = new Shell();
  const { out } = await shell.ok("sibauth --help");
  const commands = [...out.split("Commands:")[1].split("\n\n")[0].matchAll(/^ {2}(?!help)([a-z]+)/gm)].map((m) => m[1]);
  assert.ok(commands.length >= 9);
  for (const name of commands) await shell.ok(`sibauth ${name} --help`, /Examples?:\n/);
  await shell.exits(2, "sibauth sing", /Did you mean sign/);
});

Deno.test("bad input names its cause", async () => {
  using shell = await Shell.withKeys();
  await shell.exits(2, `${SIGN} missing.hex`, /cannot read missing.hex: no such file/);
  await shell.exits(2, `${SIGN} keys`, /it is a directory/);
  await shell.exits(2, "sibauth verify --trust keys/root.pub", /empty/);
  await shell.exits(2, `echo 5a0604 | ${SIGN}`, /MIB/);
  await shell.exits(2, `head -c 40 sib1.hex | ${SIGN}`, /truncated/);
  await shell.exits(2, `head -c 155 sib1.hex | ${SIGN}`, /odd/);
  await shell.exits(1, `${SIGN} sib1.hex | ${SIGN}`, /signed already/);
  const { out } = await shell.exits(2, `(cat sib1.hex; echo oops; cat sib1.hex) | ${SIGN} /dev/stdin`, /error: line 2/);
  assert.equal(out.trim().split("\n").length, 2);
  await shell.exits(2, `(cat sib1.hex; echo oops) | ${SIGN} -o out.hex`);
  await shell.ok("test ! -e out.hex");
  await shell.exits(2, `${SIGN} $'\\e[2Jname'`, /\\u001b\[2Jname/);
});

Deno.test("a damaged key file is named, whichever it is", async () => {
  using shell = await Shell.withKeys();
  const damage = {
    "cell/key.json": "truncate -s 100",
    "cell/station-1/secret.json": `sed -i 's/"holder": 1/"holder": 2/'`,
    "cell/station-2/state.sqlite": "rm",
    "cell/state.sqlite": "cp sib1.hex",
  };
  for (const [file, how] of Object.entries(damage)) {
    const script = `rm -rf copy; cp -r keys copy; ${how} copy/${file}; sibauth sign --key copy/cell sib1.hex`;
    await shell.exits(2, script, new RegExp(`error: copy/${file} is (damaged|missing|not a key)`));
  }
  await shell.exits(
    2,
    "sed s/001-01/001-02/ keys/root.pub > bad.pub; sibauth verify --trust bad.pub sib1.hex",
    /checksum/,
  );
  await shell.exits(2, "sibauth verify --trust keys/root/secret.json sib1.hex", /not a trust anchor/);
});

Deno.test("a full disk and a closed pipe end with a message, and the key signs on", async () => {
  using shell = await Shell.withKeys();
  if (Deno.build.os === "linux") await shell.exits(2, `${SIGN} sib1.hex > /dev/full`, /no space left/);
  // A limit on file size makes writes fail as a full disk does.
  const full = "trap '' XFSZ; ulimit -f 40;";
  await shell.exits(2, `${full} ${SIGN} --count 200 sib1.hex`, /cannot use .*state.sqlite/);
  await shell.exits(2, `${full} ulimit -f 4; sibauth keygen --for sib1.hex --out more`, /cannot (write|use)/);
  shell.write("many.hex", shell.read("sib1.hex").repeat(5000));
  await shell.exits(2, `${full} echo old > out; sibauth strip -o out many.hex`, /cannot write out/);
  assert.equal(shell.read("out"), "old\n");
  await shell.ok("test ! -e more");
  await shell.exits(2, "sibauth strip many.hex | head -1", /the pipe was closed/);
  await shell.ok(`${SIGN} sib1.hex | sibauth verify --trust keys/root.pub`);
});
