import assert from "node:assert/strict";
import { ed25519 as noble, ED25519_TORSION_SUBGROUP } from "@noble/curves/ed25519.js";
import { bytesToNumberLE } from "@noble/curves/utils.js";
import * as fc from "fast-check";
import { amfFields, cellOf, DAY_MS, type Identity, type KeyPath } from "../../broadcast/identity.ts";
import { hasOpenssl, openssl } from "../../dev/testing/openssl.ts";
import { concat, type Random, transcript } from "../../schemes/bytes.ts";
import { ed25519 } from "../../schemes/group/ed25519.ts";
import type { Suite } from "../../schemes/group/suite.ts";
import { keyTerms } from "../../schemes/hierarchy.ts";
import type { Claim, Fields, Finding, PublicKey, Receiver, Scheme, Sharing, SignRequest } from "../contract.ts";
import type { Signature } from "./body.ts";
import borg from "./borg.ts";
import borgSecp224k1 from "./borg-secp224k1.ts";
import centralizedBorg from "./centralized-borg.ts";
import { singleSignerScheme } from "./family.ts";
import { stepsOf } from "./keys.ts";
import hibs from "./schnorr-hibs.ts";

const random: Random = (length) => crypto.getRandomValues(new Uint8Array(length));
const WHOLE = { threshold: 1, stations: 1 }, SPLIT = { threshold: 2, stations: 3 };
const AMF: Identity = { role: "amf", plmn: "001-01", amfId: 7, expiresMs: 20_030 * DAY_MS };
const CELL: Identity = { role: "cell", cells: [{ plmn: "001-01", nci: 1 }], expiresMs: 20_001 * DAY_MS };

interface Holder {
  scheme: Scheme<Signature>;
  key: PublicKey;
  secrets: Uint8Array[];
}

async function issue({ scheme, key, secrets }: Holder, identity: Identity, sharing: Sharing = WHOLE): Promise<Holder> {
  const request = { parent: key, parentSecret: secrets[0], identity, sharing, options: {}, nowMs: 0, random };
  const { publicValue, credential, secrets: dealt } = await scheme.keygen.issue(request);
  const path = [...key.path, { identity, publicValue }];
  return { scheme, key: { anchor: key.anchor, path, sharing, credential }, secrets: dealt };
}

async function family(scheme: Scheme<Signature>): Promise<Record<"root" | "amf" | "cell", Holder>> {
  const { publicKey: anchor, secret } = await scheme.keygen.root(random);
  const root = { scheme, key: { anchor, path: [], sharing: WHOLE, credential: new Uint8Array() }, secrets: [secret] };
  const amf = await issue(root, AMF);
  return { root, amf, cell: await issue(amf, CELL, scheme.facts.threshold ? SPLIT : WHOLE) };
}

function messageFor(fields: Fields): Uint8Array {
  return transcript("test", Object.values(fields));
}

function claimOf(path: KeyPath, fields: Fields, signature: Signature): Claim<Signature> {
  const times = { signedAtMs: 0, arrivalMs: 0, toleranceMs: 0 };
  return { kind: "sib1", signature, fields, message: messageFor(fields), cell: cellOf(path), radio: "", ...times };
}

async function sign(
  { scheme, key, secrets }: Holder,
  signers = secrets.map((_, i) => i + 1),
): Promise<Claim<Signature>> {
  const { threshold } = scheme;
  const request = { messageFor, random, secret: threshold ? new Uint8Array() : secrets[0] } as SignRequest;
  if (threshold) {
    const prepared = new Map(signers.map((i) => [i, threshold.commit(secrets[i - 1], 1, random)[0]]));
    const commitments = new Map([...prepared].map(([i, { commitment }]) => [i, commitment]));
    request.stations = {
      reserve: () => Promise.resolve({ number: 9, commitments }),
      shares: (slot, fields) =>
        Promise.resolve(
          new Map([...prepared].map(([station, { nonces }]) => [
            station,
            threshold.share(key, { station, secret: secrets[station - 1], nonces, slot, message: messageFor(fields) }),
          ])),
        ),
    };
  }
  const { fields, signature } = await scheme.sign(key, request);
  return claimOf(key.path, fields, scheme.decode(concat(Object.values(scheme.encode(signature))), fields)!);
}

async function judge(receiver: Receiver<Signature>, claim: Claim<Signature>): Promise<Finding> {
  return (await receiver.receive(claim))[0].finding;
}

for (const scheme of [borg, centralizedBorg, hibs]) {
  Deno.test(`${scheme.name}: a cached key vouches for nothing that the cold path refuses`, async () => {
    const { cell } = await family(scheme);
    const claim = await sign(cell), { fields, signature } = claim;
    const warm = scheme.verify(cell.key.anchor);
    const first = await judge(warm, claim);
    assert.deepEqual(first.verdict === "valid" && first.path, cell.key.path);

    // All but the first keep the signed bytes, so that only the derivation of the key can refuse them.
    const changes: Partial<Claim<Signature>>[] = [
      { message: Uint8Array.of(1) },
      { fields: { ...fields, amfIdentifier: 8 } },
      { fields: { ...fields, amfExpiryDays: fields.amfExpiryDays + 1 } },
      { cell: { ...claim.cell, expiresMs: claim.cell.expiresMs - 3_600_000 } },
      { cell: { ...claim.cell, cells: [{ plmn: "001-01", nci: 2 }] } },
      { cell: { ...claim.cell, cells: [...claim.cell.cells, { plmn: "001-02", nci: 1 }] } },
      { signature: { ...signature, q1: signature.q2 } },
      { signature: { ...signature, q2: signature.q1 } },
      { signature: { ...signature, q1: new Uint8Array(32) } },
    ];
    for (const change of changes) {
      for (const receiver of [warm, scheme.verify(cell.key.anchor)]) {
        assert.equal((await judge(receiver, { ...claim, ...change })).verdict, "bad-signature");
      }
    }
    assert.deepEqual(await judge(warm, claim), first);
    const other = scheme === hibs ? borg : hibs;
    assert.equal((await judge(other.verify(cell.key.anchor), claim)).verdict, "bad-signature");
  });

  Deno.test(`${scheme.name}: check takes each key's own secrets, and says no to garbage`, async () => {
    const holders = Object.values(await family(scheme));
    for (const { key, secrets } of holders) {
      for (const [i, secret] of secrets.entries()) {
        const passing = [0, 1, 2, 3, 4].filter((station) => scheme.keygen.check!(key, secret, station));
        assert.deepEqual(passing, [i + 1]);
      }
      const garbage = fc.oneof(fc.uint8Array({ minLength: 1 }), fc.uint8Array({ minLength: 32, maxLength: 32 }));
      await fc.assert(
        fc.property(garbage, (bytes) =>
          !scheme.keygen.check!(key, bytes, 1) &&
          [{ anchor: bytes }, { credential: bytes }, { path: [{ identity: AMF, publicValue: bytes }] }]
            .every((damage) => !scheme.keygen.check!({ ...key, ...damage }, secrets[0], 1))),
        { seed: 1, numRuns: 6, examples: [[new Uint8Array(32)]] },
      );
    }
  });

  Deno.test(
    `${scheme.name}: OpenSSL accepts the signature under the derived key`,
    { ignore: !hasOpenssl },
    async () => {
      const { cell } = await family(scheme);
      const claim = await sign(cell, scheme === borg ? [1, 3] : [1]);
      const { publicKey, signature } = (await judge(scheme.verify(cell.key.anchor), claim)).ed25519!;
      const directory = Deno.makeTempDirSync();
      const file = (name: string, bytes: Uint8Array): string => {
        Deno.writeFileSync(`${directory}/${name}`, bytes);
        return `${directory}/${name}`;
      };
      try {
        // The SubjectPublicKeyInfo of RFC 8410.
        const key = file("key", concat([Uint8Array.fromHex("302a300506032b6570032100"), publicKey]));
        const command = ["pkeyutl", "-verify", "-rawin", "-pubin", "-keyform", "DER", "-inkey", key];
        const accepts = (message: Uint8Array): boolean =>
          openssl([...command, "-sigfile", file("signature", signature), "-in", file("message", message)]).success;
        assert(accepts(claim.message));
        assert(!accepts(claim.message.subarray(1)));
      } finally {
        Deno.removeSync(directory, { recursive: true });
      }
    },
  );
}

Deno.test("borg refuses one station of two, and names one whose secret is wrong", async () => {
  const { cell } = await family(borg);
  await assert.rejects(sign(cell, [2]), { code: "no-quorum" });
  cell.secrets[2] = ed25519.scalar(5);
  await assert.rejects(sign(cell, [1, 3]), { code: "bad-share", stations: [3] });
});

Deno.test("a wrong secret neither signs nor issues, and only a borg cell's key is split", async () => {
  const { cell, amf } = await family(hibs);
  for (const secret of [ed25519.scalar(5), ed25519.scalar(0), new Uint8Array()]) {
    await assert.rejects(sign({ ...cell, secrets: [secret] }), { code: "key" });
    await assert.rejects(issue({ ...amf, secrets: [secret] }, CELL), { code: "key" });
  }
  await assert.rejects(issue((await family(centralizedBorg)).amf, CELL, SPLIT), { code: "usage" });
  await assert.rejects(issue((await family(borg)).root, AMF, SPLIT), { code: "usage" });
});

Deno.test("a key is derived once, and only a valid signature enters the cache", async () => {
  let derivations = 0;
  const counting: Suite = { ...ed25519, verifyCombined: (...args) => (derivations++, ed25519.verifyCombined(...args)) };
  const scheme = singleSignerScheme(counting, hibs);
  const { cell } = await family(scheme);
  const claim = await sign(cell), forged = { ...claim, message: Uint8Array.of(1) };
  const receiver = scheme.verify(cell.key.anchor), counts = [];
  for (const next of [forged, forged, claim, claim, forged, claim]) {
    await receiver.receive(next);
    counts.push(derivations);
  }
  assert.deepEqual(counts, [1, 2, 3, 3, 3, 3]);
});

Deno.test("with Q1, Q2 and R of mixed order, the cold and cached paths both follow the exact equation", async () => {
  const torsion = ED25519_TORSION_SUBGROUP.map((hex) => noble.Point.fromHex(hex));
  const { BASE, ZERO } = noble.Point, zero = ed25519.scalar(0);
  const logs = [5, 6, 7], anchor = BASE.multiply(7n).toBytes();
  let accepted = 0;
  for (const [i, j] of [[0, 1], [1, 0], [1, 3], [2, 7], [4, 4]]) {
    const q1 = BASE.multiply(6n).add(torsion[i]).toBytes(), q2 = BASE.multiply(5n).add(torsion[j]).toBytes();
    const path: KeyPath = [{ identity: AMF, publicValue: q1 }, { identity: CELL, publicValue: q2 }];
    const terms = keyTerms({ suite: ed25519, scheme: hibs.name, anchor }, stepsOf(path));
    const secret = terms.reduce((sum, [weight], k) => ed25519.mulAdd(weight, ed25519.scalar(logs[k]), sum), zero);
    const key = terms.reduce(
      (sum, [w, p]) => sum.add(noble.Point.fromBytes(p).multiplyUnsafe(bytesToNumberLE(w))),
      ZERO,
    );

    const fields = amfFields(path), cases = [];
    for (let nonce = 1; nonce <= 32; nonce++) {
      const r = BASE.multiply(BigInt(nonce)).add(torsion[nonce % 8]);
      const c = ed25519.challenge(r.toBytes(), key.toBytes(), messageFor(fields));
      const z = ed25519.mulAdd(c, secret, ed25519.scalar(nonce));
      const exact = BASE.multiply(bytesToNumberLE(z)).equals(r.add(key.multiplyUnsafe(bytesToNumberLE(c))));
      cases.push({ exact, claim: claimOf(path, fields, { q1, q2, schnorr: concat([r.toBytes(), z]) }) });
    }
    const warm = hibs.verify(anchor);
    assert.equal((await judge(warm, cases.find(({ exact }) => exact)!.claim)).verdict, "valid");
    for (const { exact, claim } of cases) {
      const cold = await judge(hibs.verify(anchor), claim);
      assert.equal(cold.verdict, exact ? "valid" : "bad-signature");
      assert.deepEqual(await judge(warm, claim), cold);
      accepted += Number(exact);
    }
  }
  assert(accepted < 80, "most are refused, though all pass the equation multiplied by 8");
});

Deno.test("the same code runs over another curve", async () => {
  const scheme = borgSecp224k1;
  const { cell } = await family(scheme);
  const claim = await sign(cell, [2, 3]), receiver = scheme.verify(cell.key.anchor);
  assert.equal(concat(Object.values(scheme.encode(claim.signature))).length, 4 * 29);
  assert.deepEqual(await judge(receiver, claim), { verdict: "valid", path: cell.key.path });
  assert.equal((await judge(receiver, { ...claim, message: Uint8Array.of(1) })).verdict, "bad-signature");
});
