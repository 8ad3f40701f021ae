import { readdirSync } from "node:fs";
import { Shell } from "../dev/testing/shell.ts";

// A page's `sh` blocks that start with a sibauth command run in order, in one directory.
for (const name of readdirSync(import.meta.dirname, { recursive: true }).filter((name) => name.endsWith(".md"))) {
  const page = Deno.readTextFileSync(`${import.meta.dirname}/${name}`);
  const blocks = [...page.matchAll(/^```sh\n(sibauth [^]*?)^```/gm)].map(([, script]) => script);
  if (blocks.length === 0) continue;
  Deno.test(`the examples of ${name} run`, async () => {
    using shell = new Shell();
    for (const script of blocks) await shell.ok(script);
  });
}
