import assert from "node:assert/strict";
import { Shell } from "../dev/testing/shell.ts";
import { Parent } from "../network/issuer/parent.ts";
import { SchemeRegistry } from "../plugins/registry.ts";

/** Mounts in a namespace of the test's own bind root as well, which modes do not. */
const UNSHARE = "unshare --user --map-root-user --mount";
const canMount = new Deno.Command("sh", { args: ["-c", `${UNSHARE} mount -t tmpfs none /tmp`] }).outputSync().success;
const ignore = !canMount;

const SMALL = "mount -t tmpfs -o size=8m none disk; cp -a keys/. disk";
const READ_ONLY = "mount -o remount,ro disk", FILL = "! cat /dev/zero > disk/fill 2> /dev/null";
const EXPORT = "sibauth audit export --key disk/amf";

Deno.test("commands that only read work on a read-only or full disk, and miss no commit", { ignore }, async () => {
  using shell = await Shell.withKeys("--audit ml-dsa");
  const on = (disk: string, script: string) => `${UNSHARE} bash -ec '${disk}; ${script}'`;
  await shell.ok("mkdir disk; sibauth sign --key keys/cell -o signed.hex sib1.hex");
  let archive;
  {
    // As a service does, this keeps the file open, so that the seal stays in the log.
    await using _service = await Parent.open(shell.path("keys/amf"), new SchemeRegistry());
    await shell.ok("sibauth audit seal --key keys/cell; test -s keys/amf/state.sqlite-wal");
    archive = (await shell.ok("sibauth audit export --key keys/amf", /"checkpoint"/)).out;
    const copied = `${SMALL}; rm disk/amf/*-shm`;
    for (const disk of ["mount --bind -o ro keys disk", `${copied}; ${READ_ONLY}`, `${copied}; ${FILL}`]) {
      assert.equal((await shell.ok(on(disk, EXPORT))).out, archive, disk);
    }
  }
  await shell.ok("sibauth station init --dir north --address 7101 --trust keys/root.pub");
  await shell.ok("sibauth authority enrol --key keys/amf north/station.pub; test ! -e keys/amf/state.sqlite-wal");
  for (const disk of [`${SMALL}; ${READ_ONLY}`, `${SMALL}; ${FILL}`]) {
    const { out } = await shell.ok(on(disk, `${EXPORT}; sibauth authority list --key disk/amf`));
    assert.equal(out, `${archive}station north at 127.0.0.1:7101\n`, disk);
    await shell.exits(1, on(disk, "sibauth forgery prove --key disk/cell signed.hex"), /genuine/);
    await shell.exits(2, on(disk, "sibauth sign --key disk/cell sib1.hex"), /cannot use .*state.sqlite/);
  }
});
