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
    ]
  ) await shell.exits(code, script, cause);
});
