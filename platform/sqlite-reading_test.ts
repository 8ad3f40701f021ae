import assert from "node:assert/strict";
import { Shell } from "../dev/testing/shell.ts";
import { readingOf } from "./sqlite-reading.ts";
import { Database } from "./sqlite.ts";

Deno.test("a reader without locks notices a writer that starts after it", async () => {
  using shell = new Shell();
  const path = shell.path("state.sqlite"), layout = { kind: 1, version: 1, tables: "CREATE TABLE t (a);" };
  Database.create(path, layout).close();
  const { check } = readingOf(path), writer = Database.open(path, layout);
  assert.doesNotThrow(check);
  await writer.write(() => writer.run("INSERT INTO t VALUES (1)"));
  assert.throws(check, /changed while it was read/);
  writer.close();
});
