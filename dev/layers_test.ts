import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";

const LAYERS = ["cli", "sidecar", "network", "plugins", "broadcast", "schemes", "rrc"];
/** Below these in the list, and still none of their business. */
const STRANGERS = { sidecar: ["plugins", "broadcast", "rrc"], schemes: ["rrc"] };
const root = import.meta.dirname;

const sources = readdirSync(root).filter((name) => LAYERS.includes(name)).flatMap((layer) =>
  readdirSync(join(root, layer), { recursive: true })
    .filter((name) => name.endsWith(".ts") && !name.endsWith("_test.ts"))
    .map((name) => ({ layer, path: join(layer, name), text: readFileSync(join(root, layer, name), "utf8") }))
);

Deno.test("imports point down", () => {
  const imports = sources.flatMap(({ layer, path, text }) =>
    [...text.matchAll(/(?:from |import\()"(\.[^"]+)"/g)]
      .map(([, target]) => ({ layer, path, target: normalize(join(dirname(path), target)).split("/")[0] }))
  );
  assert.ok(imports.length > 200);
  const wrong = imports.filter(({ layer, target }) =>
    !["errors.ts", "deno.json"].includes(target) &&
    (LAYERS.indexOf(target) < LAYERS.indexOf(layer) || STRANGERS[layer]?.includes(target))
  );
  assert.deepEqual(wrong, []);
});

Deno.test("only cli/ prints or exits, and the lower layers touch no file or clock", () => {
  const offenders = (layers, pattern) =>
    sources.filter(({ layer, text }) => layers.includes(layer) && pattern.test(text)).map(({ path }) => path);
  assert.deepEqual(offenders(LAYERS.slice(1), /\bconsole\.|Deno\.(exit|stdout|stderr)\b|from "commander"/), []);
  assert.deepEqual(offenders(["broadcast", "schemes", "rrc"], /\bDeno\.|Date\.now|"node:fs"/), []);
});
