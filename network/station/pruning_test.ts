import assert from "node:assert/strict";
import { PROJECT, Shell } from "../../dev/testing/shell.ts";
import { readKeyRecord } from "../keys/directory.ts";
import { addRecords, openRecords, openSharedRecords } from "../slots/records.ts";
import { StationStore } from "../slots/store.ts";
import { StationDirectory } from "./directory.ts";
import { prune } from "./pruning.ts";

const DAY_MS = 86_400_000, LATER = { nowMs: Date.UTC(2040, 0), olderThanMs: 30 * DAY_MS };

async function station() {
  const shell = new Shell();
  await shell.ok(`cp -r "${PROJECT}fixtures/frozen/1/services/." .; chmod -R go-rwx .`);
  const north = await StationDirectory.open(shell.path("north"));
  const kept = async (options) => (await Array.fromAsync(prune(north.path, { ...LATER, ...options })))[0].kept;
  return { shell, north, kept, [Symbol.dispose]: () => shell[Symbol.dispose]() };
}

Deno.test("a key goes only once it is long expired and known to be sealed", async () => {
  using lab = await station();
  const { shell, north, kept } = lab, [keyId] = north.keyIds();
  const { expiresMs } = readKeyRecord(north.keyDirectory(keyId)).lineage.path[1].identity;
  await assert.rejects(kept({ olderThanMs: DAY_MS - 1 }), /still be sealed/);
  assert.match(await kept({ nowMs: expiresMs - 1 }), /lasts until/);
  assert.match(await kept({ nowMs: expiresMs + 29 * DAY_MS }), /expired only 29 d ago/);
  assert.match(await kept(), /not known to be sealed/);
  await shell.ok("sibauth audit export --key amf -o archive");
  assert.match(await kept({ archives: [shell.path("archive")] }), /records 33 to 36 are not known to be sealed/);
  const { database } = openRecords(readKeyRecord(north.keyDirectory(keyId)), north.keyDirectory(keyId));
  await database.write(() => database.run("DELETE FROM shares WHERE seq > 32"));
  database.close();
  assert.equal(await kept({ archives: [shell.path("archive")], dryRun: true }), undefined);
  {
    using lock = Deno.createSync(shell.path("north/lock"));
    lock.lockSync(true);
    await assert.rejects(kept(), /is running/);
  }
  const { json } = await shell.ok(
    "sibauth station prune --dir north --older-than 30d --archive archive --at 2040-01-01T00:00:00Z --json",
  );
  assert.deepEqual(json.map(({ keyId, action }) => [keyId, action]), [[keyId, "remove"]]);
  assert.deepEqual([...Deno.readDirSync(north.keys)], []);
});

Deno.test("a key's rows leave the shared file, other keys' stay, and a run that was cut short is ended", async () => {
  using lab = await station();
  const { shell, north, kept } = lab, [keyId] = north.keyIds(), directory = north.keyDirectory(keyId);
  await shell.ok(`rm ${directory}/state.sqlite; mkdir north/keys/.sibauth-pruned-cut`);
  const records = await openSharedRecords(north.keys);
  for (const id of ["cut", keyId, "other"]) await addRecords(records, id);
  const own = openRecords(readKeyRecord(directory), directory, records), other = new StationStore(records, 3);
  const share = (store, slot) => store.recordShare({ slot, timeMs: 1, signers: [1, 2], message: Uint8Array.of(1) });
  await Promise.all([share(other, 0), own.retire(999), ...Array.from({ length: 600 }, (_, slot) => share(own, slot))]);
  await own.raiseMarks({ attestedSeq: 599 });
  assert.match(await kept(), /records 600 to 600/);
  await own.raiseMarks({ attestedSeq: 600 });
  assert.equal(await kept(), undefined);
  const counts = ["keys", "sealed", "shares", "retired", "marks"].map((name) =>
    records.all(`SELECT 1 FROM ${name}`).length
  );
  assert.deepEqual([counts, other.lastSeq(), north.keyIds()], [[1, 1, 1, 0, 0], 1, []]);
  records.close();
});
