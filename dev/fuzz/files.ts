/** The parsers of stored files. A changed document gets a right checksum, so that the change reaches what lies behind. */
import assert from "node:assert/strict";
import * as v from "valibot";
import { formatDocument } from "../../documents.ts";
import { SibauthError } from "../../errors.ts";
import { verifyArchive } from "../../network/audit/archive.ts";
import { checkConsistency, CONSISTENCY_PROOF } from "../../network/audit/consistency.ts";
import { checkInclusion, INCLUSION_PROOF } from "../../network/audit/proof.ts";
import { checkProof, PROOF } from "../../network/forgery/proof.ts";
import { readNotices } from "../../network/keys/notices.ts";
import { readTrust, readTrustAnchor } from "../../network/keys/trust.ts";
import { Cell } from "../../network/lab/cell.ts";
import { Verifier } from "../../phone/verifier.ts";
import { readDocument } from "../../platform/documents.ts";
import { sign } from "../../plugins/signer.ts";
import { exampleSib1 } from "../../rrc/example.ts";
import { decodePkcs8 } from "../../schemes/x509/keys.ts";
import { fromPem } from "../../schemes/x509/pem.ts";
import { Shell } from "../testing/shell.ts";
import { mutateBytes, mutateJson, pick, type Uniform } from "./mutate.ts";
import { FROZEN, type Target } from "./target.ts";

const anchor = readTrustAnchor(`${FROZEN}/schemes/borg/root.pub`);
const frozen = (name: string) => Deno.readTextFileSync(`${FROZEN}/${name}`);

function mutateDocument(text: string, uniform: Uniform): string | Uint8Array {
  if (uniform() < 0.1) return mutateBytes(new TextEncoder().encode(text), uniform);
  const { format: name, version, checksum: _, ...body } = JSON.parse(text);
  return formatDocument({ name, version, title: "", schema: v.any() }, mutateJson(body, uniform));
}

export const keys: Target = async (stack) => {
  const shell = stack.use(new Shell()), timeMs = Date.parse("2030-01-15T13:00:00Z");
  const schemes = ["borg", "schnorr-hibs", "gg09", "tf5", "ecdsa-cert", "eddsa-cert", "bls-cert", "ml-dsa", "fn-dsa"];
  await shell.ok(`cp -r "${FROZEN}/schemes" .; chmod -R go-rwx .`);
  return async (uniform) => {
    const home = `schemes/${pick(schemes, uniform)}`;
    const file = `${home}/${
      pick(["root.pub", "cell/key.json", "cell/key.json", "cell/station-1/secret.json"], uniform)
    }`;
    shell.write(file, mutateDocument(frozen(file), uniform));
    try {
      const phone = new Verifier({ anchors: [readTrustAnchor(shell.path(`${home}/root.pub`))] });
      using cell = await Cell.open(shell.path(`${home}/cell`));
      for await (const { bytes, timeMs: arrivalMs } of sign(cell, exampleSib1(), { timeMs, fragment: true })) {
        await phone.receive({ bytes, arrivalMs });
      }
    } finally {
      shell.write(file, frozen(file));
    }
  };
};

export const pkcs8: Target = () => {
  const [der] = fromPem("PRIVATE KEY", frozen("pki/key.pem"));
  return (uniform) => decodePkcs8(mutateBytes(der, uniform));
};

async function checkForgery(path: string): Promise<void> {
  const outcome = await checkProof(anchor, readDocument(PROOF, path));
  if (typeof outcome === "string") throw new SibauthError("malformed", outcome);
}

/** Forgery and Merkle proofs, notices and vouchers. */
export const proofs: Target = (stack) => {
  const shell = stack.use(new Shell());
  const checks = Object.entries<(path: string) => Promise<unknown>>({
    "slot.proof": checkForgery,
    "unregistered.proof": checkForgery,
    "unissued.proof": checkForgery,
    "unlogged.proof": checkForgery,
    "halt.notice": (path) => readNotices([anchor], [path]),
    "visited.voucher": (path) => readTrust([`${FROZEN}/home/root.pub`, path]),
    "inclusion": (path) => checkInclusion([anchor], readDocument(INCLUSION_PROOF, path)),
    "consistency": (path) => checkConsistency([anchor], readDocument(CONSISTENCY_PROOF, path)),
  });
  return (uniform) => {
    const [name, check] = pick(checks, uniform);
    shell.write(name, mutateDocument(frozen(name), uniform));
    return check(shell.path(name));
  };
};

/** An archive that still verifies must hold the same log. */
export const archives: Target = async (stack) => {
  const shell = stack.use(new Shell()), lines = frozen("archive").trim().split("\n");
  const roots = async (path: string) => (await verifyArchive(path, [anchor])).map(({ checkpoint }) => checkpoint.root);
  const sound = await roots(`${FROZEN}/archive`);
  return async (uniform) => {
    const changed = (mutateJson(lines.map((line) => JSON.parse(line)), uniform) ?? []) as unknown[];
    const text = [changed].flat().map((line) => JSON.stringify(line) + "\n").join("");
    shell.write("archive", uniform() < 0.2 ? mutateBytes(new TextEncoder().encode(text), uniform) : text);
    assert.deepEqual(await roots(shell.path("archive")), sound);
  };
};
