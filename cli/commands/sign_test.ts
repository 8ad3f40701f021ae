import assert from "node:assert/strict";
import { corpus } from "../../dev/testing/corpus.ts";
import { Shell } from "../../dev/testing/shell.ts";
import { dissect, hasTshark } from "../../dev/testing/tshark.ts";

const SIGN = "sibauth sign --key keys/cell";
const VERIFY = "sibauth verify --trust keys/root.pub --json";

async function roundTrip(shell, messageBytes) {
  await shell.ok(`sibauth keygen --for sib1.hex --out keys && ${SIGN} -o signed.hex sib1.hex && ${VERIFY} signed.hex`);
  const original = Uint8Array.fromHex(shell.read("sib1.hex").trim()).subarray(0, messageBytes);
  const signed = Uint8Array.fromHex(shell.read("signed.hex").trim());
  assert.equal((await shell.ok("sibauth strip signed.hex")).out.trim(), original.toHex());
  assert.equal(signed.length - original.length, 146);
  if (!hasTshark) return;
  const [before, after] = await dissect([original, signed]);
  assert.equal(after.malformed, false);
  const added = (field) => field.startsWith("nr-rrc.lateNonCriticalExtension=");
  assert.equal(after.fields.filter(added).length, 1);
  assert.deepEqual(after.fields.filter((field) => !added(field)), before.fields);
}

for (const name of ["lab", "commercial"]) {
  Deno.test(`the ${name} SIB1 signs, verifies, decodes in tshark and strips back`, async () => {
    using shell = new Shell();
    await shell.ok(`cp "$FIXTURES/${name}.hex" sib1.hex`);
    await roundTrip(shell);
  });
}

Deno.test(
  "real SIB1s name their cell, and sign or are refused with the reason",
  { ignore: !corpus.length },
  async () => {
    const refusals = [];
    for (const row of corpus) {
      using shell = new Shell();
      shell.write("sib1.hex", row.hex);
      const [shown] = (await shell.ok("sibauth inspect --json sib1.hex")).json;
      for (const field of ["plmn", "tac", "nci", "messageBytes"]) assert.equal(shown[field], row[field], row.name);
      if (shown.foreignExtensionBytes === undefined && row.messageBytes + 146 <= 372) {
        await roundTrip(shell, row.messageBytes);
      } else {
        const { err } = await shell.exits(1, `sibauth keygen --for sib1.hex --out keys && ${SIGN} sib1.hex`);
        refusals.push(/already in use|the limit is 372/.exec(err)[0]);
      }
    }
    assert.deepEqual(refusals.sort(), ["already in use", "the limit is 372"]);
  },
);

Deno.test("any t to n stations sign, and t - 1 do not", async () => {
  using shell = await Shell.withKeys();
  await shell.ok(`for s in 1,2 1,3 2,3 1,2,3; do ${SIGN} --signers $s sib1.hex; done | ${VERIFY}`);
  await shell.exits(2, `${SIGN} --signers 2 sib1.hex`, /needs 2 of its 3 stations/);
  await shell.exits(2, `${SIGN} --signers 2,2 sib1.hex`, /named twice/);
  await shell.ok(`rm -r keys/cell/station-1; ${SIGN} sib1.hex | ${VERIFY}`);
  await shell.exits(2, `rm -r keys/cell/station-2; ${SIGN} sib1.hex`, /needs 2 of its 3 stations/);
});

Deno.test("slots are refilled while the parent is at hand, and by preprocess when it is not", async () => {
  using shell = await Shell.withKeys();
  assert.equal((await shell.ok(`${SIGN} --count 256 sib1.hex | ${VERIFY}`)).json.length, 256);
  await shell.exits(2, `mv keys/amf safe; ${SIGN} --count 5000 sib1.hex`, /sibauth preprocess/);
  await shell.ok(`sibauth preprocess --key keys/cell --parent safe --count 2; ${SIGN} sib1.hex | ${VERIFY}`);
});

function assertDistinctSlots(verdicts) {
  assert.deepEqual(new Set(verdicts.map(({ verdict }) => verdict)), new Set(["valid"]));
  assert.equal(new Set(verdicts.map(({ slot }) => slot)).size, verdicts.length);
}

Deno.test("twenty processes at once never share a slot", async () => {
  using shell = await Shell.withKeys();
  const signers = ["1,2", "1,3", "2,3"];
  await Promise.all(
    Array.from(
      { length: 20 },
      (_, i) => shell.ok(`${SIGN} --signers ${signers[i % 3]} --count 8 -o out.${i} sib1.hex`),
    ),
  );
  const { json } = await shell.ok(`cat out.* | ${VERIFY}`);
  assert.equal(json.length, 160);
  assertDistinctSlots(json);
});

Deno.test("kill -9 at any moment uses no slot twice, and leaves the key usable", async () => {
  using shell = await Shell.withKeys();
  shell.write("many.hex", shell.read("sib1.hex").repeat(5000));
  let lines = [];
  for (let round = 0; round < 12; round++) {
    const child = shell.spawn(`exec ${SIGN} --count ${round % 2 ? 40 : 1} --format hex many.hex`);
    const output = child.output();
    await new Promise((resolve) => setTimeout(resolve, 150 + 67 * round));
    child.kill("SIGKILL");
    lines = lines.concat(new TextDecoder().decode((await output).stdout).split("\n").slice(0, -1));
  }
  shell.write("all.hex", [...lines, (await shell.ok(`${SIGN} --count 70 --format hex sib1.hex`)).out].join("\n"));
  assertDistinctSlots((await shell.ok(`${VERIFY} --at signed all.hex`)).json);
});

Deno.test("the error for an expired key prints a command that renews it", async () => {
  using shell = await Shell.withKeys("--at 2021-01-01T00:00:00Z");
  const { err } = await shell.exits(2, `${SIGN} sib1.hex`, /expired at 2021-01-02/);
  await shell.ok(/renew it with: (.*)/.exec(err)[1]);
  await shell.ok(`sibauth sign --key keys/cell-* sib1.hex | ${VERIFY}`);
});

Deno.test("a SIB1 that does not fit is refused before a slot is spent, unless it may be fragmented", async () => {
  using shell = await Shell.withKeys();
  await shell.exits(1, `${SIGN} --limit 223 sib1.hex`, /224 bytes; the limit is 223\nhint: +--fragment/);
  await shell.exits(1, "sibauth encode --scheme borg --limit 223 --json sib1.hex", /"fits":false,"fragments":2/);
  await shell.ok("sibauth encode --scheme borg --limit 224 --json sib1.hex", /"extensionBytes":144/);
  const { json } = await shell.ok(`${SIGN} --limit 223 --fragment sib1.hex | ${VERIFY}`);
  assert.deepEqual(json.map(({ slot }) => slot), [0]);
});

Deno.test("with two rounds, a phone that misses the start still gets one verdict", async () => {
  using shell = await Shell.withKeys();
  await shell.ok(`${SIGN} --limit 150 --fragment --rounds 2 --count 1 -o run sib1.hex`);
  assert.equal(shell.read("run").trim().split("\n").length, 6);
  assert.equal((await shell.ok(`tail -n 4 run | ${VERIFY}`)).json.length, 1);
  await shell.exits(3, `tail -n 2 run | ${VERIFY}`, /incomplete/);
});
