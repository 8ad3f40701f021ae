import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";

const binary = Deno.env.get("SIBAUTH_BIN") ?? "";
const ignore = !binary || readFileSync(binary).toString("latin1", 0, 2) !== "#!";

/** Runs `--help` with no environment but the one given and the system's own programs. */
async function help(cwd: string, env: Record<string, string>, file = binary): Promise<{ code: number; text: string }> {
  const options = { args: ["--help"], cwd, clearEnv: true, env: { PATH: "/usr/bin:/bin", TMPDIR: cwd, ...env } };
  const { code, stdout, stderr } = await new Deno.Command(file, options).output();
  return { code, text: new TextDecoder().decode(code === 0 ? stdout : stderr) };
}

function test(name: string, body: (directory: string) => Promise<void>): void {
  Deno.test(`the self-extracting binary ${name}`, { ignore }, async () => {
    const directory = Deno.makeTempDirSync({ prefix: "with space " });
    try {
      await body(directory);
    } finally {
      Deno.removeSync(directory, { recursive: true });
    }
  });
}

test("survives twenty first runs at once, and then starts no other program", async (directory) => {
  for (const name of ["deno.json", "package.json"]) Deno.writeTextFileSync(`${directory}/${name}`, "{ broken");
  const runs = await Promise.all(Array.from({ length: 20 }, () => help(directory, { HOME: directory })));
  runs.push(await help(directory, { HOME: directory, PATH: directory }));
  for (const { code, text } of runs) assert(code === 0 && /usage/i.test(text), text);
  const cache = `${directory}/.cache/sibauth`;
  assert.equal(statSync(cache).mode & 0o777, 0o700);
  assert.deepEqual(readdirSync(cache).map((name) => name.split("-")[0]).sort(), ["app", "code", "deno"]);
});

test("falls back to the temporary directory, and follows no link to a cache", async (directory) => {
  Deno.mkdirSync(`${directory}/elsewhere`);
  Deno.symlinkSync(`${directory}/elsewhere`, `${directory}/sibauth`);
  assert.equal((await help(directory, { XDG_CACHE_HOME: directory })).code, 0);
  assert.deepEqual(readdirSync(`${directory}/elsewhere`), []);
  assert(statSync(`${directory}/sibauth-cache-${Deno.uid()}`).isDirectory());
  assert.equal((await help(directory, { PATH: directory })).code, 0, "with no HOME, it finds that copy again");
});

test("refuses to run when cut short, and leaves nothing half made", async (directory) => {
  const cut = `${directory}/cut`;
  Deno.writeFileSync(cut, readFileSync(binary).subarray(0, 4_000_000), { mode: 0o700 });
  const { code, text } = await help(directory, {}, cut);
  assert.equal(code, 2);
  assert.match(text, /could not unpack itself[^]*hint:/);
  assert.deepEqual(readdirSync(`${directory}/sibauth-cache-${Deno.uid()}`).filter((name) => !/^app-/.test(name)), []);
});
