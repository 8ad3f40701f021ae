import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import * as fc from "fast-check";
import { pathId } from "../../broadcast/identity.ts";
import { hasPostgres, PASSWORD, Postgres } from "../../dev/testing/postgres.ts";
import { createRegistry, openRegistry } from "./registry.ts";
import { postgresRegistry } from "./stores/postgres.ts";

const keyPath = (amfId) => [{
  identity: { role: "amf", plmn: "001-01", amfId, expiresMs: 1e12 },
  publicValue: Uint8Array.of(1, 2, 3),
}];
const receipt = (first, count) => ({ first, count, roster: [1], threshold: 1, root: new Uint8Array(32) });
const entriesOf = (checkpoint) => `${checkpoint}\n`.repeat(500);

function temporary() {
  const path = Deno.makeTempDirSync();
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}

async function parent(url) {
  const directory = temporary();
  await createRegistry(directory.path, url);
  const registry = await openRegistry(directory.path);
  return {
    registry,
    path: directory.path,
    async [Symbol.asyncDispose]() {
      await registry.close();
      directory[Symbol.dispose]();
    },
  };
}

/** A process that appends for ever, and prints each checkpoint once the store has acknowledged it. */
function startWriter(directory) {
  const source = `
    import { openRegistry } from ${JSON.stringify(import.meta.resolve("./registry.ts"))};
    const registry = await openRegistry(Deno.args[0]);
    for (;;) {
      const number = parseInt(await registry.lastCheckpoint("key") ?? "0") + 1, checkpoint = number + " " + Deno.pid;
      if (await registry.append("key", number, checkpoint, (${entriesOf})(checkpoint))) console.log(checkpoint);
    }`;
  const child = spawn(Deno.execPath(), ["eval", source, directory], { cwd: import.meta.dirname, timeout: 60_000 });
  const acknowledged = [], lines = createInterface(child.stdout).on("line", (line) => acknowledged.push(line));
  let stderr = "";
  child.stderr.on("data", (data) => stderr += data);
  const ended = Promise.all([once(child, "close"), once(lines, "close")]).then(() => stderr);
  return {
    acknowledged,
    ended,
    kill: () => child.kill("SIGKILL"),
    async reach(count) {
      while (acknowledged.length < count) {
        assert.equal(await Promise.race([once(lines, "line").then(() => undefined), ended]), undefined);
      }
    },
  };
}

async function assertKept(registry, acknowledged) {
  for (const checkpoint of acknowledged) {
    assert.deepEqual(await registry.segment("key", parseInt(checkpoint)), {
      checkpoint,
      entries: entriesOf(checkpoint),
    });
  }
  // What was not acknowledged is whole or absent.
  const last = await registry.lastCheckpoint("key");
  assert.equal((await registry.segment("key", parseInt(last))).entries, entriesOf(last));
}

/** What every store must do. */
async function suite(t, url) {
  const step = (name, body) =>
    t.step(name, async () => {
      await using made = await parent(url);
      await body(made.registry, made.path);
    });

  await step("keeps keys, apart from another parent's", async (registry, path) => {
    const paths = [1, 2, 3].map(keyPath).sort((a, b) => pathId(a) < pathId(b) ? -1 : 1);
    for (const path of [...paths.toReversed(), paths[0]]) await registry.addKey(path);
    await registry.addBatch(paths[0], receipt(0, 4));
    await registry.put("a", "b", "c");
    await registry.append("key", 1, "c", "e");
    assert.deepEqual(await registry.keys(), paths);
    assert.deepEqual([await registry.hasKey(paths[1]), await registry.hasKey(keyPath(4))], [true, false]);
    await using other = await parent(url);
    const { keys, hasKey, nextSlot, list, lastCheckpoint } = other.registry;
    assert.deepEqual(
      await Promise.all([keys(), hasKey(paths[0]), nextSlot(paths[0]), list("a"), lastCheckpoint("key")]),
      [[], false, 0, [], undefined],
    );
    await assert.rejects(createRegistry(path, url), /never overwritten/);
  });

  await step("slots follow a model", async (registry) => {
    let run = 0;
    const action = fc.tuple(fc.constantFrom("add", "void", "ask"), fc.nat(20), fc.integer({ min: 1, max: 6 }));
    const property = fc.asyncProperty(fc.array(action, { minLength: 10, maxLength: 20 }), async (actions) => {
      const path = keyPath(run++), model = Array(26).fill("free");
      for (const [kind, slot, count] of actions) {
        if (kind === "add") {
          const free = model.slice(slot, slot + count).every((state) => state === "free");
          assert.equal(await registry.addBatch(path, receipt(slot, count)), free);
          if (free) model.fill("registered", slot, slot + count);
        } else if (kind === "void") {
          if (model[slot] === "free") model[slot] = "void";
          assert.equal(await registry.voidSlot(path, slot), model[slot] === "void");
        }
        assert.equal(await registry.slotState(path, slot), model[slot]);
      }
      assert.equal(await registry.nextSlot(path), model.lastIndexOf("registered") + 1);
    });
    await fc.assert(property, { seed: 5, numRuns: 10 });
  });

  await step("documents stay text, in the order of their names", async ({ put, create, get, list, remove }) => {
    const names = ["", "'; DROP TABLE keys; --", "B", "a", "é", "😀"];
    for (const name of names.toReversed()) assert.equal(await create("kind", name, `\\${name}`), true);
    assert.equal(await create("kind", "a", "second"), false);
    assert.deepEqual(await list("kind"), names.map((name) => ({ name, text: `\\${name}` })));
    await put("kind", "a", "");
    await put("other", "B", "kept");
    await remove("kind", "B");
    assert.deepEqual([await get("kind", "a"), await get("kind", "B"), await get("other", "B")], [
      "",
      undefined,
      "kept",
    ]);
    for (const text of ["a\0b", "\ud800"]) await assert.rejects(put("kind", "a", text), { code: "malformed" });
    assert.equal(await get("kind", "a"), "");
  });

  await step("a log grows by one, and takes 30 MB", async ({ append, lastCheckpoint, segment }) => {
    for (const [number, taken] of [[0, false], [2, false], [1, true], [1, false], [3, false]]) {
      assert.equal(await append("key", number, `${number} ${taken}`, ""), taken);
    }
    await assert.rejects(append("key", 1.5, "", ""), { code: "malformed" });
    const entries = crypto.getRandomValues(new Uint8Array(15_000)).toHex().repeat(1000);
    assert.equal(await append("key", 2, "second", entries), true);
    assert.equal(await lastCheckpoint("key"), "second");
    assert.deepEqual(await segment("key", 1), { checkpoint: "1 true", entries: "" });
    assert.ok((await segment("key", 2)).entries === entries);
    assert.deepEqual([await segment("key", 3), await lastCheckpoint("other")], [undefined, undefined]);
  });

  await step("of two connections, one wins", async (one, path) => {
    const two = await openRegistry(path);
    for (let i = 1; i <= 10; i++) {
      const races = [
        () => [one.addBatch(keyPath(i), receipt(0, 8)), two.voidSlot(keyPath(i), 3)],
        () => [one.create("kind", `${i}`, "one"), two.create("kind", `${i}`, "two")],
        () => [one.append("key", i, "one", ""), two.append("key", i, "two", "")],
      ];
      for (const race of races) assert.deepEqual((await Promise.all(race())).sort(), [false, true]);
    }
    await two.close();
  });

  await step("kill -9 of competing writers loses no acknowledged entry", async (_, path) => {
    const writers = [startWriter(path), startWriter(path)];
    await Promise.all(writers.map((writer) => writer.reach(15).finally(writer.kill)));
    await Promise.all(writers.map((writer) => writer.ended));
    const registry = await openRegistry(path);
    await assertKept(registry, writers.flatMap((writer) => writer.acknowledged));
    assert.equal(await registry.append("other", 1, "", ""), true);
    await registry.close();
  });
}

Deno.test("the SQLite registry", (t) => suite(t));

Deno.test("a SQLite directory takes no URL, and a malformed URL is not quoted", async () => {
  await using made = await parent();
  await assert.rejects(openRegistry(made.path, "postgres://127.0.0.1/x"), /keeps its registry in SQLite/);
  using empty = temporary();
  const urls = ["", "mysql://u:hidden@127.0.0.1/d", "postgres://u:hidden", "postgres://u:1/hidden@127.0.0.1/d"];
  for (const url of urls) {
    await assert.rejects(createRegistry(empty.path, url), { message: "the store's address is not a PostgreSQL URL" });
  }
});

Deno.test("an address that holds a password is never stored", async () => {
  using empty = temporary();
  for (const url of ["postgres://u:hidden@/d?host=", "postgres://u@/d?password=hidden&host="]) {
    await assert.rejects(createRegistry(empty.path, url + empty.path), {
      message: "a new store's address is kept in store.json, so it may not hold a password",
    });
  }
  assert.deepEqual([...Deno.readDirSync(empty.path)], []);
});

Deno.test("the PostgreSQL registry", { ignore: !hasPostgres }, async (t) => {
  using primary = Postgres.start();
  // The registry must override this, or the last steps fail.
  primary.sql("ALTER ROLE sibauth SET synchronous_commit = off");
  using standby = await primary.addStandby();

  await t.step("parents can start on an empty database together", async () => {
    for (const made of await Promise.all([1, 2, 3].map(() => parent(primary.url())))) await made[Symbol.asyncDispose]();
    assert.equal(primary.sql("SELECT count(*) FROM sibauth.owners"), "3");
  });

  await suite(t, primary.url());

  await using made = await parent(primary.url());
  const { registry, path } = made;
  const { owner } = JSON.parse(Deno.readTextFileSync(`${path}/store.json`));

  await t.step("refuses a store that is empty, another's, newer or a standby", async () => {
    assert.equal(Deno.statSync(`${path}/store.json`).mode & 0o777, 0o600);
    await assert.rejects(openRegistry(path, primary.url("postgres")), /does not hold this key's registry/);
    await assert.rejects(postgresRegistry(primary.url(), "0".repeat(32)), /does not hold this key's registry/);
    await assert.rejects(openRegistry(path, standby.url()), /is a standby/);
    primary.sql("UPDATE sibauth.layout SET version = 2");
    await assert.rejects(openRegistry(path), /has format version 2/);
    primary.sql("UPDATE sibauth.layout SET version = 1");
  });

  await t.step("errors do not show the password", async () => {
    const urls = [
      primary.url().replace("@", `:${encodeURIComponent(PASSWORD)}2@`),
      `${primary.url()}?password=${encodeURIComponent(PASSWORD)}2`,
      primary.url("absent"),
      `${primary.url()}?sslmode=require`,
    ];
    for (const url of urls) {
      const error = await openRegistry(path, url).catch((error) => error);
      assert.match(error.message, /^cannot use postgres:\/\/127\.0\.0\.1:\d+\/\w+: ./);
      assert.ok(!Deno.inspect(error).includes(PASSWORD.slice(0, 6)));
    }
  });

  await t.step("refuses a server with fsync off", async () => {
    const setFsync = async (value) => {
      primary.sql(`ALTER SYSTEM SET fsync = ${value}`);
      primary.sql("SELECT pg_reload_conf()");
      await primary.until(`SELECT current_setting('fsync') = '${value}'`);
    };
    await setFsync("off");
    await assert.rejects(openRegistry(path), /runs with fsync off/);
    await setFsync("on");
  });

  await t.step("reconnects", async () => {
    await registry.put("kind", "name", "before");
    primary.sql("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = 'sibauth'");
    assert.equal(await registry.create("kind", "after", "text"), true);
  });

  await t.step("acknowledges nothing while the standby is down", async () => {
    const waiting = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
    standby.crash();
    const cancelled = assert.rejects(registry.voidSlot(keyPath(1), 7), /did not confirm a commit.*canceling wait/);
    await primary.until(`SELECT count(*) = 1 ${waiting}`);
    primary.sql(`SELECT pg_cancel_backend(pid) ${waiting}`);
    await cancelled;
    // The primary alone has the row now, and a second try must not vouch for it.
    const impatient = await postgresRegistry(primary.url(), owner, 1500);
    await assert.rejects(impatient.voidSlot(keyPath(1), 7), /no answer in 1.5 s/);
    await impatient.close();
    standby.start();
    assert.equal(await registry.voidSlot(keyPath(1), 7), true);
  });

  await t.step("loss of the primary, with the standby promoted, loses no acknowledged entry", async () => {
    const writer = startWriter(path);
    await writer.reach(30);
    primary.crash();
    assert.match(await writer.ended, /cannot use|did not confirm/);
    await assert.rejects(openRegistry(path), { code: "storage", message: /^cannot use .*ECONNREFUSED/ });
    standby.promote();
    const promoted = await openRegistry(path, standby.url());
    await assertKept(promoted, writer.acknowledged);
    assert.equal(await promoted.slotState(keyPath(1), 7), "void");
    assert.equal(await promoted.append("key", parseInt(await promoted.lastCheckpoint("key")) + 1, "", ""), true);
    await promoted.close();
  });
});
