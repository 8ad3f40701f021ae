// The signatures here are sound: the key's holder has gone round the signer's own refusals.
import assert from "node:assert/strict";
import { cellNames, parseSib1 } from "../broadcast/trust.ts";
import { ephemeralNetwork } from "../plugins/ephemeral.ts";
import hibs from "../plugins/schnorr/schnorr-hibs.ts";
import { signExtension } from "../plugins/signer.ts";
import { encodeSib1, exampleSib1, labSib1 } from "../rrc/example.ts";
import { parseMessage, withExtension } from "../rrc/message.ts";
import { Verifier } from "./verifier.ts";

const nowMs = Date.UTC(2030, 0, 15), cells = cellNames(parseSib1(exampleSib1()));
const { anchor, cell } = await ephemeralNetwork(hibs, cells, { nowMs });

async function verdictOn(bytes) {
  const message = parseMessage(bytes);
  const { extension } = await signExtension(cell, { message, kind: "sib1", timeMs: nowMs, windowMs: 200 });
  const heard = { bytes: withExtension(message, extension), arrivalMs: nowMs };
  return (await new Verifier({ anchors: [anchor] }).receive(heard))[0].verdict;
}

Deno.test("a cell's key cannot sign for another cell, an added PLMN or a non-public network", async () => {
  assert.equal(await verdictOn(exampleSib1()), "valid");
  assert.equal(await verdictOn(exampleSib1({ nci: 7 })), "bad-signature");
  const own = parseSib1(exampleSib1()).cells[0];
  assert.equal(await verdictOn(exampleSib1({ cells: [own, { ...own, plmn: "999-99" }] })), "bad-signature");
  const reserved = labSib1();
  Object.assign(reserved.cellAccessRelatedInfo, { cellReservedForOtherUse: "true", additions: [Uint8Array.of(0x40)] });
  assert.equal(await verdictOn(encodeSib1(reserved)), "untrusted");
});

Deno.test("a key signs nothing from its expiry on", async () => {
  const job = {
    message: parseMessage(exampleSib1()),
    timeMs: cell.publicKey.path[1].identity.expiresMs,
    windowMs: 200,
  };
  await assert.rejects(signExtension(cell, job), { code: "expired" });
});
