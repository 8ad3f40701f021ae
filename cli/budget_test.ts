import assert from "node:assert/strict";
import { Shell } from "../dev/testing/shell.ts";

Deno.test("encode, sign and compare say which grants carry the signed SIB1", async () => {
  using shell = await Shell.withKeys();
  const [encoded] = (await shell.ok("sibauth encode --prbs 15 --json sib1.hex")).json;
  assert.equal(encoded.limitBytes, 269);
  assert.deepEqual(encoded.grants.map(({ mcs, prbs }) => [mcs, prbs]), [[8, 14], [9, 13]]);
  assert.ok(encoded.unsignedGrants.some(({ mcs, prbs }) => mcs === 5 && prbs === 8));
  await shell.ok("sibauth encode --prbs 15 sib1.hex", /^ +8 +5 +\d+ +14 +225$/m);
  await shell.ok(
    "sibauth sign --key keys/cell --prbs 15 sib1.hex",
    /go in 14 PRB at MCS 8, or 13 PRB at MCS 9; unsigned/,
  );
  const { json } = await shell.ok("sibauth compare --schemes borg,eddsa-cert --prbs 15 --json sib1.hex");
  assert.deepEqual(json.map(({ fits, grants }) => [fits, grants]), [[true, encoded.grants], [false, []]]);
  assert.ok(json[1].fragmentGrants.length > 0);
});

Deno.test("where no grant carries it, the error says what would", async () => {
  using shell = await Shell.withKeys();
  const ways =
    /wider run of 22 PRBs at MCS 5, which another slot.*higher MCS \(14 PRB at MCS 8\).*smaller scheme \(tf5\)/;
  for (const command of ["encode", "sign --key keys/cell"]) {
    await shell.exits(1, `sibauth ${command} --prbs 15 --mcs 5 sib1.hex`, ways);
    await shell.exits(1, `sibauth ${command} --prbs 15 --symbols 7 sib1.hex`, /a slot with 12 symbols/);
    await shell.exits(2, `sibauth ${command} --prbs 15 --mcs 10 sib1.hex`, /QPSK/);
  }
  await shell.ok(
    "sibauth sign --key keys/cell --prbs 15 --mcs 5 --fragment sib1.hex | sibauth verify --trust keys/root.pub",
  );
});
