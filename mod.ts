/**
 * Signs and verifies the SIB1 broadcasts of 5G cells.
 *
 * ```ts
 * import { Cell, createLab, exampleSib1, readTrustAnchor, sign, Verifier } from "@sibauth/sibauth";
 *
 * const sib1 = exampleSib1();
 * await createLab(sib1, { out: "keys", nowMs: Date.now() });
 * using cell = await Cell.open("keys/cell");
 * const phone = new Verifier({ anchors: [readTrustAnchor("keys/root.pub")] });
 * for await (const { bytes, timeMs } of sign(cell, sib1, { timeMs: Date.now() })) {
 *   for (const { verdict } of await phone.receive({ bytes, arrivalMs: timeMs })) console.log(verdict);
 * }
 * ```
 *
 * @module
 */
export { BadShareError, type ErrorCode, type ErrorReason, SibauthError } from "./errors.ts";

// Messages
export { pcapHeader, pcapRecord } from "./rrc/capture/write.ts";
export { exampleSi, exampleSib1 } from "./rrc/example.ts";
export { type InputFormat, type InputItem, readMessages } from "./rrc/input.ts";
export { MAX_MESSAGE_BYTES, type Message, parseMessage, withExtension, withoutExtension } from "./rrc/message.ts";

// Keys
export { readTrust, readTrustAnchor } from "./network/keys/trust.ts";
export { Cell, type CellOptions } from "./network/lab/cell.ts";
export { createAmf, createRoot } from "./network/issuer/keygen.ts";
export { createCell, createLab } from "./network/lab/keygen.ts";
export { ephemeralNetwork } from "./plugins/ephemeral.ts";

// Signing and verifying
export type { CellName, KeyPath } from "./broadcast/identity.ts";
export type { Radio } from "./broadcast/radio.ts";
export type { TrustAnchor } from "./broadcast/trust.ts";
export type { Reception, Verdict, VerdictName } from "./broadcast/verdict.ts";
export { sign, type SigningKey, type SignOptions, type Transmission } from "./plugins/signer.ts";
export { Verifier, type VerifierOptions } from "./phone/verifier.ts";

// Fail-stop
export { type Drill, forgeryDrill } from "./network/lab/drill.ts";
export { checkProof, type Conviction, type Proof } from "./network/forgery/proof.ts";
export { type Inquiry, proveForgery } from "./network/forgery/prove.ts";
export type { Suspect } from "./network/forgery/suspect.ts";
export { halt } from "./network/forgery/halt.ts";
export { revoke } from "./network/issuer/revocation.ts";
export { Notices, readNotices } from "./network/keys/notices.ts";
export type { Notice } from "./phone/notices.ts";
export { Parent } from "./network/issuer/parent.ts";

// The phone and the gNB
export { Monitor } from "./phone/monitor.ts";
export { broadcast, type FeedClientOptions, type Period } from "./network/feed/client.ts";

// Schemes
export type * from "./plugins/contract.ts";
export { checkScheme } from "./measure/conformance.ts";
export type { Plugin, PluginLibrary } from "./plugins/library.ts";
export { SchemeRegistry } from "./plugins/registry.ts";
