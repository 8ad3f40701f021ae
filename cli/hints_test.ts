import assert from "node:assert/strict";
import { PROJECT, Shell } from "../dev/testing/shell.ts";
import { fitHint } from "./hints.ts";

const FLAG = /(?<![\w-])--[a-z][a-z\d-]*/g;

/** Each command, as in "audit seal", with its flags. */
async function commands(shell: Shell): Promise<Map<string, string[]>> {
  const { out } = await shell.ok("sibauth completions fish"), found = new Map<string, string[]>();
  for (const [, command, rule] of out.matchAll(/__sibauth_at 'sibauth ?(.*?)'" (.*?) -d '/g)) {
    const flag = /-l (\S+)/.exec(rule)?.[1];
    found.set(command, [...found.get(command) ?? [], ...flag ? [`--${flag}`] : []]);
  }
  return found;
}

/** The strings in the product's source that are sentences: every hint is among them. */
function* sentences(path: string): Generator<{ path: string; text: string }> {
  if (Deno.statSync(PROJECT + path).isDirectory) {
    for (const { name } of Deno.readDirSync(PROJECT + path)) yield* sentences(`${path}/${name}`);
  } else if (/(?<!_test|completions)\.ts$/.test(path)) {
    const source = Deno.readTextFileSync(PROJECT + path).replace(/^\s*(\/\/|\/?\*).*/gm, "");
    for (const [text] of source.matchAll(/"(?:[^"\\\n]|\\.)*"|`(?:[^`\\\n]|\\.)*`/g)) {
      if (text.includes(" ")) yield { path, text: text.slice(1, -1).replaceAll("\\`", "`") };
    }
  }
}

Deno.test("every command and flag that a hint names exists, for the command that prints it", async () => {
  using shell = new Shell();
  const all = await commands(shell);
  const flagsUnder = (top: string) => [...all].flatMap(([name, flags]) => name.startsWith(top) ? flags : []);
  const folders = ["broadcast", "cli", "network", "phone", "platform", "plugins", "rrc", "sidecar"];
  let checked = 0;
  for (const { path, text } of folders.flatMap((folder) => [...sentences(folder)])) {
    const check = (words: string, flags: string[]) => {
      for (const flag of words.match(FLAG) ?? []) assert.ok(flags.includes(flag) && ++checked, `${path}: ${text}`);
    };
    for (const [, first, second, rest] of text.matchAll(/`sibauth ([a-z-]+)(?: ([a-z][a-z-]*))?(.*?)`/g)) {
      const isGroup = [...all.keys()].some((name) => name.startsWith(`${first} `));
      const flags = all.get(isGroup && second ? `${first} ${second}` : first);
      assert.ok(flags, `${path}: ${text}`);
      check(rest, flags);
    }
    if (/sibauth [a-z]/.test(text) && !text.includes("`sibauth")) continue;
    // A command's own file names its own flags. Shared code may name any, and `fitHint` leaves out those that are not.
    const own = /^cli\/commands\/([a-z]+)/.exec(path)?.[1], bare = text.replace(/`.*?`/g, "");
    check(bare, flagsUnder(own && !text.startsWith("note: ") ? own : ""));
    for (const flags of bare.includes("--") ? all.values() : []) check(fitHint(bare, flags) ?? "", flags);
  }
  assert.ok(checked > 200);
});

Deno.test("a hint keeps the steps that its command can take", async () => {
  assert.equal(fitHint("check the clock, or --at", ["--key"]), "check the clock");
  assert.equal(
    fitHint("narrow --scope; `sibauth revoke --like` needs no proof", []),
    "`sibauth revoke --like` needs no proof",
  );
  using shell = await Shell.withKeys("--audit ml-dsa");
  await shell.ok("rm keys/cell/station-2/state.sqlite");
  await shell.exits(2, "sibauth sign --key keys/cell sib1.hex", /--signers can leave station 2 out/);
  await shell.exits(2, "sibauth audit seal --key keys/cell", /hint: .*issue a new key\n/);
  const init = "sibauth station init --dir north --address 7101 --trust keys/root.pub";
  await shell.exits(2, `${init}; ${init}`, /hint: +choose another directory/);
});
