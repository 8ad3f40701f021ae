import assert from "node:assert/strict";
import { PROJECT, Shell } from "../../dev/testing/shell.ts";

const example = Deno.readTextFileSync(`${PROJECT}examples/one-certificate.ts`);

Deno.test("the example plugin conforms, signs, verifies and is compared, away from the project", async () => {
  using shell = new Shell();
  assert.ok(example.split("\n").length < 100);
  shell.write("my scheme.ts", example);
  await shell.ok("sibauth plugin check 'my scheme.ts'");
  await shell.ok(`
    sibauth --plugin 'my scheme.ts' keygen --scheme one-certificate --for sib1.hex --out keys
    export SIBAUTH_PLUGINS='my scheme.ts'
    sibauth sign --key keys/cell sib1.hex | tee signed.hex | sibauth verify --trust keys/root.pub`);
  await shell.ok(
    "sibauth compare --plugin 'my scheme.ts' --schemes one-certificate sib1.hex",
    /one-certificate +169 +249 +yes/,
  );
  await shell.exits(2, "sibauth verify --trust keys/root.pub signed.hex", /--plugin/);
});

Deno.test("a broken plugin gets an error that names it", async () => {
  using shell = new Shell();
  const breakages = [
    ["id: 48", "id: 1", /`id` of its default export must be a whole number from 48 to 62/],
    ['name: "one-certificate"', 'name: "borg"', /name is taken by borg/],
    ["bodyBytes:", "bodyLength:", /`bodyBytes` of its default export/],
    ["export default", "export default )", /./],
    ["export default", "const unused =", /its default export is missing/],
    ["const secret = random(32);", "throw new Error('no entropy'); const secret = 0;", /root failed: no entropy/],
    ["secrets: [secret]", "secrets: [secret.toHex()]", /`secrets.0` of the result of issue must be a Uint8Array\n/],
  ];
  for (const [i, [good, bad, says]] of breakages.entries()) {
    shell.write(`bad-${i}.ts`, example.replace(good, bad));
    const { err } = await shell.exits(2, `sibauth --plugin bad-${i}.ts encode --scheme one-certificate sib1.hex`, says);
    assert.ok(err.startsWith(`error: plugin bad-${i}.ts: `), err);
  }
  await shell.exits(2, "sibauth --plugin absent.ts schemes", /plugin absent.ts: no such file/);
  shell.write("lax.ts", example.replace("holds(cellKey, message, signature)", "true"));
  await shell.exits(1, "sibauth plugin check lax.ts", /FAILED +one-certificate: an altered SIB1 is rejected/);
});
