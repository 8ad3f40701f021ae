import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PROJECT } from "../dev/testing/shell.ts";

const manual = readdirSync(join(PROJECT, "docs"), { recursive: true })
  .filter((name) => name.endsWith(".md")).map((name) => join("docs", name));

const proseOf = (page) => readFileSync(join(PROJECT, page), "utf8").replace(/^```[^]*?^```/gm, "");

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)]
    .map(([, heading]) => heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));

/** A page's relative links, with their paths from the top of the project. */
const linksOf = (page) =>
  [...proseOf(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)]
    .map(([, to, anchor]) => ({ page, path: to ? join(dirname(page), to) : page, anchor }));

Deno.test("every relative link and anchor in the README and the manual resolves", () => {
  const links = ["README.md", ...manual].flatMap(linksOf);
  assert.ok(links.length > 100);
  const resolves = ({ path, anchor }) =>
    existsSync(join(PROJECT, path)) && (anchor === undefined || anchorsOf(path).includes(anchor));
  assert.deepEqual(links.filter((link) => !resolves(link)), []);
});

Deno.test("the README links every page of the manual", () => {
  const linked = new Set(linksOf("README.md").map(({ path }) => path));
  assert.deepEqual(manual.filter((page) => !linked.has(page)), []);
});
