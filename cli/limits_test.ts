import assert from "node:assert/strict";
import { Shell } from "../dev/testing/shell.ts";

Deno.test("input past a limit is refused by name, and endless input is not read to its end", async () => {
  using shell = await Shell.withKeys("--audit ml-dsa");
  const trust = "--trust keys/root.pub", deep = "[".repeat(400_000) + "]".repeat(400_000);
  shell.write("deep.proof", `{"format":"sibauth-proof","version":1,"suspect":${deep}}`);
  shell.write("deep.archive", `{"format":"sibauth-audit-archive","version":1}\n{"lineage":${deep}}\n`);
  shell.write("long.hex", "74".repeat(1 << 20));
  const capture = "d4c3b2a1020004000000000000000000ffff0000fc000000" + "0000000000000000ffffff7fffffff7f";
  shell.write("huge.pcap", Uint8Array.fromHex(capture));
  for (
    const [code, script, cause] of [
      [2, "sibauth verify --trust <(yes) sib1.hex", /longer than|not a trust anchor|cannot read/],
      [2, `sibauth forgery check ${trust} < <(yes)`, /longer than 1048576 bytes/],
      [2, `sibauth forgery check ${trust} deep.proof`, /deep.proof is damaged/],
      [1, `sibauth audit verify ${trust} deep.archive`, /line 2/],
      [2, `head -c 40000000 /dev/zero > zeros; sibauth audit verify ${trust} zeros`, /not an audit archive|longer/],
      [2, `sibauth verify --trust zeros sib1.hex`, /longer than 4194304 bytes/],
      [2, "sibauth inspect long.hex", /65,?536/],
      [2, "sibauth inspect huge.pcap", /capture/],
      [2, "sibauth keygen --for sib1.hex --out many --threshold 2/11", /<= 10/],
      [2, "sibauth sign --key keys/cell --count 99999999 sib1.hex", /1 to 16777216/],
    ] as const
  ) await shell.exits(code, script, cause);
});

Deno.test("each kind of file is refused when it is endless zeros", async () => {
  using shell = await Shell.withKeys("--audit ml-dsa");
  // A pipe, as the built program has no permission to open /dev/zero.
  await shell.ok("mkfifo zeros; sibauth audit export --key keys/cell -o archive");
  const trust = "--trust keys/root.pub", tooLong = /zeros is longer than/, noMessage = /does not decode/;
  const cases: [number, string, RegExp][] = [
    [1, `verify ${trust} zeros`, noMessage],
    [2, "keygen --for zeros --out more", noMessage],
    [2, `verify ${trust} --notices zeros sib1.hex`, tooLong],
    [2, `audit verify ${trust} zeros`, /not an audit archive|longer than/],
    [2, `audit verify ${trust} --known zeros archive`, /not an audit archive|longer than/],
    [2, "halt --key keys/amf zeros", tooLong],
    [2, "authority enrol --key keys/amf zeros", tooLong],
    [2, "forgery prove --key keys/cell --denial zeros sib1.hex", tooLong],
    [2, "passphrase --key keys/root --passphrase-file zeros", tooLong],
    [2, "keygen root --plmn 001-01 --scheme eddsa-cert --import zeros --out more", tooLong],
    [2, "schemes --plugin zeros", /not a plain file/],
  ];
  for (const [code, words, cause] of cases) {
    const feed = "while :; do cat /dev/zero > zeros || true; done 2> /dev/null";
    await shell.exits(code, `set -m; (${feed}) > /dev/null & trap "kill -- -$!" EXIT; sibauth ${words}`, cause);
  }
  await shell.exits(1, `(head -1 archive; yes "" || true) > zeros & sibauth audit list ${trust} zeros`, /blank lines/);
});

Deno.test("a command that reads on and finds nothing says so, once", async () => {
  using shell = new Shell();
  const prose = "until grep -q note: said; do echo 'hello, nothing here'; sleep 0.1; done";
  for (const words of ["keygen --for - --out keys", "inspect"]) {
    await shell.ok(`: > said; (${prose}; cat sib1.hex) | sibauth ${words} 2> said`);
    assert.equal(shell.read("said").match(/has found no (SIB1|message) yet/g)?.length, 1);
  }
});
