import assert from "node:assert/strict";
import { skipsSlow } from "../dev/testing/shell.ts";
import { SchemeRegistry } from "../plugins/registry.ts";
import { stateless } from "../plugins/stateless.ts";
import { checkScheme } from "./conformance.ts";

const schemes = new SchemeRegistry();

async function failures(scheme) {
  return (await Array.fromAsync(checkScheme(scheme))).filter(({ fault }) => fault !== undefined);
}

// An SLH-DSA signature takes seconds, and the suite makes dozens. The other chains run the same code.
const isTooSlow = (name) => name.startsWith("slh-dsa") && skipsSlow;

for (const name of schemes.names()) {
  Deno.test(`${name} conforms`, { ignore: isTooSlow(name) }, async () => {
    const scheme = await schemes.load(name);
    assert.deepEqual(await failures(scheme), []);
    assert.equal(scheme.name, name);
    assert.equal(schemes.nameOf(scheme.id), name);
  });
}

Deno.test("a scheme that accepts everything fails every check of its receiver", async () => {
  const gullible = {
    ...await schemes.load("schnorr-hibs"),
    verify: () => stateless(() => ({ verdict: "valid", path: [] })),
  };
  const faults = (await failures(gullible)).map(({ fault }) => fault);
  assert.equal(faults.length, 7);
  assert.ok(faults.includes("a SIB1 with another q-RxLevMin was accepted"));
});

Deno.test("a scheme that leaves the identity out of its keys is caught by that alone", async () => {
  const honest = await schemes.load("schnorr-hibs");
  const fixed = (identity) =>
    identity.role === "cell" ? { ...identity, cells: [{ plmn: "001-01", nci: 0 }] } : identity;
  const blind = (key) => ({ ...key, path: key.path.map((link) => ({ ...link, identity: fixed(link.identity) })) });
  const scheme = {
    ...honest,
    keygen: {
      root: honest.keygen.root,
      issue: (request) => honest.keygen.issue({ ...request, identity: fixed(request.identity) }),
    },
    sign: (key, request) => honest.sign(blind(key), request),
    verify(anchor) {
      const receiver = honest.verify(anchor);
      return stateless((claim) => {
        const [{ finding }] = receiver.receive({ ...claim, cell: fixed(claim.cell) });
        return finding.path
          ? { ...finding, path: finding.path.with(1, { ...finding.path[1], identity: claim.cell }) }
          : finding;
      });
    },
  };
  assert.deepEqual((await failures(scheme)).map(({ name }) => name), ["a key signs for no other cell"]);
});
