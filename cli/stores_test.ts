import assert from "node:assert/strict";
import { hasPostgres, PASSWORD, Postgres } from "../dev/testing/postgres.ts";
import { Shell } from "../dev/testing/shell.ts";

const batches = (server) =>
  server.sql("SELECT key, first, count, receipt FROM sibauth.batches ORDER BY first").split("\n");

Deno.test("a lab in PostgreSQL outlives its primary", { ignore: !hasPostgres }, async (t) => {
  using primary = Postgres.start();
  using standby = await primary.addStandby();
  using shell = await Shell.withKeys(`--store ${primary.url()}`);
  const sign = (count, flags = "") => `sibauth sign --key keys/cell --count ${count} ${flags} sib1.hex >>signed`;
  const preprocess = "sibauth preprocess --key keys/cell --count 4";

  await t.step("the password comes from the environment or ~/.pgpass, and is in no key file", async () => {
    const { err } = await shell.exits(
      2,
      `SIBAUTH_STORE_PASSWORD=mistaken ${preprocess}`,
      /hint: .*SIBAUTH_STORE_PASSWORD/,
    );
    assert.doesNotMatch(err, /mistaken/);
    shell.write(".pgpass", `127.0.0.1:${primary.port}:sibauth:sibauth:${PASSWORD.replace(":", "\\:")}\n`);
    // The caches stay where they are.
    const home = `XDG_CACHE_HOME=\${XDG_CACHE_HOME:-$HOME/.cache} HOME=$PWD`;
    await shell.ok(`chmod 600 .pgpass; unset SIBAUTH_STORE_PASSWORD; ${home} ${preprocess}`);
    await shell.exits(1, `grep -r ${PASSWORD.slice(0, 6)} keys`);
    await shell.exits(2, "ls keys/amf/state.sqlite");
  });

  await t.step("no registered batch is lost, and no slot repeats", async () => {
    await shell.ok(sign(70));
    const before = batches(primary);
    assert.ok(before.length >= 3);
    primary.crash();

    // Slots in stock need no store.
    await shell.ok(sign(2));
    await shell.exits(2, preprocess, /cannot use postgres:.*\nhint: .*name the new primary/);
    await shell.exits(2, `${preprocess} --store ${standby.url()}`, /is a standby/);
    standby.promote();
    assert.deepEqual(batches(standby), before);

    const [{ stock }] = (await shell.ok(`${preprocess} --json --store ${standby.url()}`)).json;
    await shell.ok(sign(stock + 3, `--store ${standby.url()}`));
    const after = batches(standby);
    assert.deepEqual(after.slice(0, before.length), before);
    assert.ok(after.length >= before.length + 2);

    const { json } = await shell.ok("sibauth verify --trust keys/root.pub --json signed");
    assert.deepEqual(json.map(({ verdict }) => verdict), Array(75 + stock).fill("valid"));
    assert.equal(new Set(json.map(({ slot }) => slot)).size, json.length);
    const ranges = after.map((row) => row.split("|").slice(1, 3).map(Number));
    for (const { slot } of json) {
      assert.equal(ranges.filter(([first, count]) => slot >= first && slot < first + count).length, 1);
    }
  });

  await t.step("SIBAUTH_STORE leads the root and the AMF to the new primary", async () => {
    await shell.ok(`export SIBAUTH_STORE=${standby.url()}
      sibauth keygen amf --parent keys/root --out amf
      sibauth keygen cell --parent keys/amf --like keys/cell --out cell`);
    assert.equal(standby.sql("SELECT count(*) FROM sibauth.keys"), "4");
  });
});
