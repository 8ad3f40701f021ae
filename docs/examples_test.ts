import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { Shell } from "../dev/testing/shell.ts";

// A page's `sh` blocks that start with a sibauth command run in order, in one directory.
const pages = readdirSync(import.meta.dirname, { recursive: true }).filter((name) => name.endsWith(".md"))
  .map((name) => {
    const page = Deno.readTextFileSync(`${import.meta.dirname}/${name}`);
    return { name, blocks: [...page.matchAll(/^```sh\n([^]*?)^```/gm)].map(([, script]) => script) };
  });
const isExample = (script) => script.startsWith("sibauth ");

for (const { name, blocks } of pages.filter(({ blocks }) => blocks.some(isExample))) {
  Deno.test(`the examples of ${name} run`, async () => {
    using shell = new Shell();
    // `|| echo refused` marks a command that must exit 1, and not succeed or fail in another way.
    for (const script of blocks.filter(isExample)) {
      await shell.ok(script.replaceAll("|| echo refused", "&& exit 1 || [ $? = 1 ]"));
    }
  });
}

Deno.test("no example is left out, but those that set up PostgreSQL", () => {
  assert.ok(pages.some(({ name, blocks }) => name === "start/tutorial.md" && blocks.length > 0));
  const skipping = pages.filter(({ blocks }) => !blocks.every(isExample)).map(({ name }) => name);
  assert.deepEqual(skipping, ["operator/stores.md"]);
});
