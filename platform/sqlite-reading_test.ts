import assert from "node:assert/strict";
import { Shell } from "../dev/testing/shell.ts";
import { openCopy } from "./sqlite-reading.ts";
import { Database } from "./sqlite.ts";

Deno.test("a copy has each whole commit in the log, no torn or stale one, and takes no write", async () => {
  using shell = new Shell();
  const path = shell.path("state.sqlite"), torn = shell.path("torn.sqlite");
  const writer = Database.create(path, { kind: 1, version: 1, tables: "CREATE TABLE t (a);" });
  const insert = (bytes) => writer.write(() => writer.run("INSERT INTO t VALUES (randomblob(?))", bytes));
  function lengthsIn(file) {
    using copy = openCopy(file);
    assert.throws(() => copy.exec("DELETE FROM t"), /readonly/);
    return copy.prepare("SELECT length(a) AS n FROM t").all().map(({ n }) => n);
  }
  await insert(1);
  await insert(50_000);
  assert.deepEqual(lengthsIn(path), [1, 50_000]);

  const log = Deno.readFileSync(`${path}-wal`);
  Deno.copyFileSync(path, torn);
  for (const damaged of [log.subarray(0, -1), log.with(-5000, ~log.at(-5000))]) {
    Deno.writeFileSync(`${torn}-wal`, damaged);
    assert.deepEqual(lengthsIn(torn), [1]);
  }
  writer.get("PRAGMA wal_checkpoint(RESTART)");
  await insert(2);
  assert.deepEqual(lengthsIn(path), [1, 50_000, 2]);
  writer.close();
  assert.deepEqual(lengthsIn(path), [1, 50_000, 2]);
});
