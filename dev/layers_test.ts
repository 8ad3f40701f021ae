// docs/architecture.md has these rules in words.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PROJECT } from "./testing/shell.ts";

const NETWORK = "backup lab authority station gnb feed link forgery audit issuer slots keys".split(" ");
/** From the top. The files beside `mod.ts` come last. */
const LAYERS = [
  ...["cli", "measure", "sidecar"],
  ...NETWORK.map((role) => `network/${role}`),
  ...["platform", "phone", "plugins", "broadcast", "schemes", "rrc"],
];
/** Below these in the list, and still none of their business. */
const STRANGERS = {
  sidecar: ["network", "phone", "plugins", "broadcast", "rrc"],
  network: ["schemes/borg", "plugins/schnorr"],
  platform: ["phone", "plugins", "broadcast", "rrc"],
  schemes: ["rrc"],
};

const isIn = (path, folders) => folders.some((folder) => path.startsWith(`${folder}/`));
const rankOf = (path) => path.includes("/") ? LAYERS.findIndex((layer) => isIn(path, [layer])) : LAYERS.length;

const sources = [...new Set(LAYERS.map((layer) => layer.split("/")[0]))]
  .flatMap((folder) => readdirSync(join(PROJECT, folder), { recursive: true }).map((name) => join(folder, name)))
  .concat("documents.ts", "errors.ts", "text.ts")
  .filter((path) => /(?<!_test)\.ts$/.test(path) && !isIn(path, ["schemes/group/kernel"]))
  .map((path) => {
    const text = readFileSync(join(PROJECT, path), "utf8");
    const imports = [...text.matchAll(/(?:from |import\()"(\.[^"]+)"/g)].map(([, to]) => join(dirname(path), to));
    return { path, text, imports };
  });

Deno.test("every source file has a layer, and imports point down", () => {
  assert.ok(sources.length > 200);
  assert.deepEqual(sources.filter(({ path }) => rankOf(path) < 0), []);
  const wrong = sources.flatMap(({ path, imports }) =>
    imports.filter((to) => rankOf(to) < rankOf(path) || isIn(to, STRANGERS[path.split("/")[0]] ?? []))
      .map((to) => `${path} imports ${to}`)
  );
  assert.deepEqual(wrong, []);
});

Deno.test("no file imports itself, by however long a way", () => {
  const graph = new Map(sources.map(({ path, imports }) => [path, imports])), done = new Set(), cycles = [];
  function visit(path, way) {
    if (way.includes(path)) return void cycles.push([...way.slice(way.indexOf(path)), path].join(" > "));
    if (done.has(path)) return;
    for (const next of graph.get(path) ?? []) visit(next, [...way, path]);
    done.add(path);
  }
  for (const path of graph.keys()) visit(path, []);
  assert.deepEqual(cycles, []);
});

Deno.test("only programs print or exit, the lower layers touch no file or clock, and network/ names no scheme", () => {
  const offenders = (isCovered, pattern) =>
    sources.filter(({ path, text }) => isCovered(path) && pattern.test(text)).map(({ path }) => path);
  const isLibrary = (path) => !isIn(path, ["cli", "measure/runs"]);
  assert.deepEqual(offenders(isLibrary, /\bconsole\.|Deno\.(exit|stdout|stderr)\b|from "commander"/), []);
  const isPure = (path) => rankOf(path) >= LAYERS.indexOf("phone") && path !== "plugins/loader.ts";
  assert.deepEqual(offenders(isPure, /\bDeno\.|Date\.now\(|"node:fs"/), []);
  assert.deepEqual(offenders((path) => isIn(path, ["phone"]), /"node:|\bfetch\(/), []);
  assert.deepEqual(offenders((path) => isIn(path, ["network"]), /borg|amfFields|AMF_FIELDS/i), []);
});
