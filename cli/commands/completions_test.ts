import assert from "node:assert/strict";
import { hasProgram, Shell } from "../../dev/testing/shell.ts";

/** What is typed after `sibauth `, and what the tabs make of it. */
const LINES = [
  ["veri\t", "verify"],
  ["audit exp\t--outp\t", "audit export --output"],
  ["sign --format pc\t", "sign --format pcap"],
  ["sign --format=bas\t", "sign --format=base64"],
  ["export --format pk\t", "export --format pkcs8"],
  ["keygen am\t--scheme emu\t", "keygen amf --scheme emulsion"],
  ["--plugin sib1.h\tforgery dr\t--ki\t", "--plugin sib1.hex forgery drill --kind"],
  ["sign --key verify --sign\t", "sign --key verify --signers"],
  ["strip sib1.h\t", "strip sib1.hex"],
  ["completions fi\t", "completions fish"],
  // A hidden flag, and another command's.
  ["schemes --a\t", "schemes --a"],
  ["strip --tru\t", "strip --tru"],
];

// In each, `sibauth` becomes a function that records its arguments.
const RECORD = 'sibauth() { echo "$*" >> typed; }';
const SHELLS = {
  bash: ["bash --norc -i", `source ./script; ${RECORD}`],
  zsh: ["zsh -f -i", `autoload compinit; compinit -u -D; source ./script; ${RECORD}`],
  "zsh, from the fpath": ["zsh -f -i", `cp script _sibauth; fpath+=$PWD; autoload compinit; compinit -u -D; ${RECORD}`],
  fish: ["fish --no-config -i", 'source ./script; function sibauth; echo "$argv" >> typed; end'],
};

for (const [title, [start, setUp]] of Object.entries(SHELLS)) {
  const [name] = start.split(" ");
  const ignore = Deno.build.os !== "linux" || !hasProgram(name) || !hasProgram("script");
  Deno.test(`the tab key completes commands, flags, choices and files in ${title}`, { ignore }, async () => {
    using shell = new Shell();
    shell.write("keystrokes", [setUp, ...LINES.map(([keys]) => `sibauth ${keys}`), "exit\n"].join("\n"));
    await shell.ok(`
      sibauth completions ${name} > script
      HOME=$PWD TERM=vt100 timeout 60 script -qec '${start}' /dev/null < keystrokes`);
    assert.deepEqual(shell.read("typed").trimEnd().split("\n"), LINES.map(([, line]) => line));
  });
}

Deno.test("another shell is refused, with the choices", async () => {
  using shell = new Shell();
  await shell.exits(2, "sibauth completions csh", /bash, zsh, fish/);
});
