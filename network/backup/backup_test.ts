import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { Encrypter } from "age-encryption";
import { packTar } from "modern-tar";
import { hasPostgres, Postgres } from "../../dev/testing/postgres.ts";
import { hasProgram, PROJECT, Shell } from "../../dev/testing/shell.ts";
import { formatDocument } from "../../documents.ts";
import { SchemeRegistry } from "../../plugins/registry.ts";
import { exampleSib1 } from "../../rrc/example.ts";
import { Parent } from "../issuer/parent.ts";
import { openRegistry } from "../issuer/registry.ts";
import { Cell } from "../lab/cell.ts";
import { createLab } from "../lab/keygen.ts";
import { addRecords, openSharedRecords } from "../slots/records.ts";
import { backUp } from "./backup.ts";
import { MANIFEST } from "./format.ts";
import { restore } from "./restore.ts";

const nowMs = Date.UTC(2030, 0, 15, 13), AT = `--at ${new Date(nowMs).toISOString()}`;
const OPTIONS = { nowMs, passphrase: () => "frozen" }, FROZEN = `${PROJECT}fixtures/frozen`;

async function lab() {
  const shell = new Shell();
  await createLab(exampleSib1(), { out: shell.path("keys"), nowMs });
  return shell;
}

/** Without the notes that a restore adds. */
async function rowsOf(directory) {
  const registry = await openRegistry(directory), rows = [];
  await registry.dump((row) => row[1].startsWith("restore") || rows.push(JSON.stringify(row)));
  await registry.close();
  return rows.sort();
}

Deno.test("a restored AMF accuses no key or slot that may date from after its backup", async () => {
  using shell = await lab();
  await shell.ok(
    `export SIBAUTH_PASSPHRASE=frozen
    sibauth backup ${AT} --key keys/amf -o amf.age; sibauth restore amf.age --out amf; rm amf/restored
    sibauth keygen cell ${AT} --parent keys/amf --like keys/cell --threshold 1/2 --out later
    sibauth sign ${AT} --key later -o key.hex sib1.hex
    sibauth sign ${AT} --key keys/cell --count 65 --format hex sib1.hex | tail -1 > slot.hex`,
    /warning: with a threshold of 1/,
  );
  await shell.exits(3, "sibauth forgery prove --key amf key.hex", /issued after its backup/);
  await shell.exits(3, "sibauth forgery prove --key amf slot.hex", /registered after its backup/);
});

Deno.test("age opens an open cell's backup, which has no nonce", {
  ignore: !hasProgram("age") || !hasProgram("script"),
}, async () => {
  using shell = await lab();
  using cell = await Cell.open(shell.path("keys/cell"));
  await cell.preprocess(4);
  await shell.ok("cp keys/cell/station-1/state.sqlite keys/cell/station-1/stray");
  await backUp(shell.path("keys/cell"), shell.path("cell.age"), OPTIONS);
  await shell.ok(
    "echo frozen | script -qec 'age -d -o cell.tar cell.age' /dev/null; tar tf cell.tar",
    /files\/key.json/,
  );
  const plain = Buffer.from(Deno.readFileSync(shell.path("cell.tar")));
  const nonces = [...cell.stations.values()].flatMap(({ store }) => store.database.all("SELECT secret FROM nonces"));
  assert.equal(nonces.length, 3 * 68);
  assert.ok(nonces.every(({ secret }) => !plain.includes(Buffer.from(secret.subarray(0, 16)))));
  await restore(shell.path("cell.age"), shell.path("keys/back"), OPTIONS);
  using back = await Cell.open(shell.path("keys/back"));
  assert.deepEqual([back.stock(), back.stations.get(1).store.receipts().length], [0, 2]);
});

Deno.test("a running station's files and latest commits come back, and a backup that is cut leaves nothing", async () => {
  using shell = new Shell();
  await shell.ok(
    `cp -r "${FROZEN}/1/services/north" .; touch north/lock north/empty; head -c 9999999 /dev/urandom > north/big`,
  );
  const tables = (records) =>
    ["keys", "sealed", "sqlite_sequence"].map((name) => records.all(`SELECT rowid AS r, * FROM ${name}`));
  const records = await openSharedRecords(shell.path("north/keys"));
  for (const id of "abc") await addRecords(records, id);
  await records.write(() => ["keys", "sealed"].map((name) => records.run(`DELETE FROM ${name} WHERE rowid != 2`)));
  await backUp(shell.path("north"), shell.path("north.age"), OPTIONS);
  await restore(shell.path("north.age"), shell.path("back"), OPTIONS);
  await shell.ok("diff -r -x lock -x restored -x '*.sqlite*' north back; test -f back/restored -a ! -e back/lock");
  const back = await openSharedRecords(shell.path("back/keys"));
  assert.deepEqual(tables(back), tables(records));
  for (const database of [records, back]) database.close();

  await assert.rejects(backUp(shell.path("north"), shell.path("north.age"), OPTIONS), { reason: "taken" });
  await assert.rejects(restore(shell.path("north.age"), shell.path("back"), OPTIONS), { reason: "taken" });
  const wrong = { nowMs, passphrase: () => "wrong" };
  await assert.rejects(restore(shell.path("north.age"), shell.path("none"), wrong), { reason: "locked" });
  await shell.ok("head -c -1 north.age > cut.age; echo junk > north/keys/records.sqlite");
  await assert.rejects(restore(shell.path("cut.age"), shell.path("none"), OPTIONS), { reason: "damaged" });
  await assert.rejects(backUp(shell.path("north"), shell.path("none"), OPTIONS), /cannot copy .*records.sqlite/);
  await shell.ok("test ! -e none; ! ls -A | grep sibauth-");
});

Deno.test("no entry leads out of the directory, and a newer backup is refused", async () => {
  using shell = new Shell();
  const entry = (name, body = "", more = {}) => ({ header: { name, size: body.length, ...more }, body });
  const manifest = (version) =>
    entry("backup.json", formatDocument({ ...MANIFEST, version }, { role: "cell", backupMs: 0 }));
  for (
    const [entries, refusal] of [
      [[manifest(1), entry("files/../../escaped", "x")], /not a plain file/],
      [[manifest(1), entry(shell.path("escaped"), "x")], /not a plain file/],
      [[manifest(1), entry("files/up", "", { type: "symlink", linkname: "../.." })], /not a plain file/],
      [[manifest(1), entry("files/a", "x"), entry("files/a", "y")], /cannot write a/],
      [[manifest(2)], /version 2/],
    ]
  ) {
    const encrypter = new Encrypter();
    encrypter.setPassphrase("frozen");
    encrypter.setScryptWorkFactor(2);
    shell.write("bad.age", await encrypter.encrypt(await packTar(entries)));
    await assert.rejects(restore(shell.path("bad.age"), shell.path("out"), OPTIONS), refusal);
    await shell.ok("test ! -e out -a ! -e escaped");
  }
});

Deno.test("a registry moves to PostgreSQL and back", { ignore: !hasPostgres }, async () => {
  using shell = new Shell(), postgres = Postgres.start();
  await shell.ok(`cp -r "${FROZEN}/1/services/amf" .`);
  await using amf = await Parent.open(shell.path("amf"), new SchemeRegistry());
  await amf.registry.voidSlot((await amf.registry.keys())[0], 1 << 20);
  await Promise.all(Array.from({ length: 300 }, (_, i) => amf.registry.put("many", `é${i}`, "a\nb")));
  await Promise.all(Array.from({ length: 20 }, (_, i) => amf.registry.append("log", i + 1, "c", "e\n")));
  const rows = await rowsOf(shell.path("amf"));
  assert.ok(rows.length > 320);
  for (const [from, to, store] of [["amf", "moved", postgres.url()], ["moved", "back"]]) {
    await backUp(shell.path(from), shell.path(`${from}.age`), OPTIONS);
    await restore(shell.path(`${from}.age`), shell.path(to), { ...OPTIONS, store });
    assert.deepEqual(await rowsOf(shell.path(to)), rows);
  }
  await shell.ok("test -f moved/store.json -a ! -e moved/state.sqlite -a ! -e back/store.json");
});

Deno.test("the frozen backups restore, and their keys sign", async () => {
  using shell = new Shell();
  for (const name of ["amf", "cell"]) await restore(`${FROZEN}/2/backup/${name}.age`, shell.path(name), OPTIONS);
  assert.equal(shell.read("amf/restored"), Deno.readTextFileSync(`${FROZEN}/2/backup/restored`));
  await shell.ok(
    `sibauth sign ${AT} --key cell --format timed sib1.hex | sibauth verify --trust "${FROZEN}/1/schemes/borg/root.pub"`,
    /^valid[^]*copied or restored/,
  );
});
