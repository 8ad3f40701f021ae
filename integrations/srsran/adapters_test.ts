import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { buildLibrary, hasSodium, sanitizers, SOURCES as VERIFIER } from "../../dev/testing/c-verifier.ts";
import { PROJECT, Shell } from "../../dev/testing/shell.ts";

const HERE = `${PROJECT}integrations/srsran`, FEED = `${PROJECT}examples/gnb`;

function buildAdapters(directory) {
  const flags = ["-O1", "-g", ...sanitizers()];
  const { status, stderr } = spawnSync("gcc", [
    ...["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", ...flags, "-I", FEED, "-I", VERIFIER],
    ...["adapters_test.c", "sibauth_gnb.c", "sibauth_ue.c"].map((name) => `${HERE}/${name}`),
    ...[`${FEED}/sibauth_feed.c`, ...buildLibrary(directory, flags), "-lsodium", "-o", `${directory}/adapters`],
  ]);
  assert.equal(status, 0, String(stderr));
}

Deno.test({
  name: "the adapters carry a signed SIB1 from gnb run to the UE, and no fake",
  ignore: !hasSodium,
  async fn(t) {
    using shell = await Shell.withKeys();
    buildAdapters(shell.directory);
    await shell.ok(`sibauth keygen root --plmn 001-01 --out other
      sibauth export --key keys/root --format anchor -o anchor.bin
      sibauth export --key other --format anchor -o other.bin`);
    const air = (settings, { bytes = 269, pci = 500 } = {}) =>
      `SIBAUTH_ANCHOR=anchor.bin ${settings} ./adapters $(cat sib1.hex) ${bytes} ${pci}`;

    const signer = shell.spawn(
      "exec sibauth gnb run --key keys/cell --socket feed --window 2s --pci 500 --arfcn 368410",
    );
    const stop = new AsyncDisposableStack();
    stop.defer(async () => (signer.kill(), void await signer.output()));
    await using _signer = stop;
    for (let i = 0; i < 600 && !existsSync(shell.path("feed")); i++) await new Promise((wake) => setTimeout(wake, 100));

    await t.step("after start-up every transmission is valid, and a period keeps its bytes", async () => {
      const { out } = await shell.ok(air("SIBAUTH_FEED=missing:feed SIBAUTH_LOG=sent.txt"));
      assert.match(out, /^14 8 (0{8})+(1{8}){6,}$/);
      const blocks = shell.read("sent.txt").trim().split("\n").map((line) => line.split(" ")[1]);
      assert.deepEqual(blocks, blocks.map((_, k) => blocks[k - k % 8]));
      assert.equal(blocks[0], shell.read("sib1.hex").trim().padEnd(2 * 269, "0"));
      await shell.ok("tail -n 48 sent.txt | sibauth verify --trust keys/root.pub --pci 500 --arfcn 368410");
    });

    await t.step("the UE takes nothing from a fake cell", async () => {
      const sign = "$(sibauth sign --key keys/cell --window 10m sib1.hex)";
      const old = shell.read("sent.txt").split("\n")[48].split(" ")[1];
      const cases = [
        [air(""), /is unsigned/],
        [air("SIBAUTH_FEED=feed SIBAUTH_ANCHOR=other.bin"), /is bad-signature/],
        [air("SIBAUTH_FEED=feed", { pci: 501 }), /is bad-signature/],
        [air(`SIBAUTH_REPLAY=${old}`), /is stale/],
        [air(`SIBAUTH_REPLAY=${sign}`), /is untrusted/],
        [air("SIBAUTH_FEED=feed", { bytes: 200 }), /its grant carries 200/],
      ];
      await Promise.all(cases.map(async ([script, says]) => {
        assert.match((await shell.ok(script, says)).out, /^14 8 0{96}$/);
      }));
    });

    await t.step("a bad setting ends the process", async () => {
      const settings = "MCS=10 PRBS=0 PRBS=x FEED= REPLAY=abc LOG=missing/log ANCHOR=sib1.hex ANCHOR=missing";
      for (const setting of settings.split(" ")) {
        await shell.exits(2, air(`SIBAUTH_${setting}`), new RegExp(`error: SIBAUTH_${setting.split("=")[0]} must`));
      }
      await shell.exits(2, air("SIBAUTH_FEED=feed SIBAUTH_WINDOW_MS=200"), /SIBAUTH_WINDOW_MS must/);
    });
  },
});

Deno.test("run.sh names what it lacks before it starts anything", async () => {
  using shell = new Shell();
  await shell.exits(2, `"${HERE}/run.sh"`, /usage: run.sh/);
  await shell.exits(2, `"${HERE}/run.sh" ./srsenb sh sh out`, /srsenb is not a program/);
  await shell.exits(2, `"${HERE}/run.sh" sh sh sh .`, /must be a new directory/);
});
