/**
 * SIGMA-I with a KEM, the shape of TLS 1.3 with client certificates.
 *
 *     caller -> answerer   version, a fresh X-Wing public key
 *     answerer -> caller   the ciphertext; then, sealed: its credential, and its ML-DSA signature over all so far
 *     caller -> answerer   sealed: its credential, and its signature over all so far
 *
 * @module
 */
import { hkdf } from "@noble/hashes/hkdf.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { ml_kem768_x25519 as xwing } from "@noble/post-quantum/hybrid.js";
import { signedBy } from "../../phone/certificates.ts";
import { concat, equal, label, transcript } from "../../schemes/bytes.ts";
import type { MlDsaSigner } from "../../schemes/mldsa.ts";
import { type Channel, LinkError } from "./channel.ts";

export const HANDSHAKE_MS = 5000;
const VERSION = label("sibauth link 1");
/** Of ML-DSA-65. */
const SIGNATURE_BYTES = 3309;

export interface Self {
  /** Tells the other end who this is. */
  credential: Uint8Array;
  signer: MlDsaSigner;
  /** Tells this process from any other that has the same key. */
  run?: string;
}

/** Whom a credential names, and the key that they must prove. Undefined for a stranger. */
export type Recognise<Peer> = (credential: Uint8Array) => Promise<{ peer: Peer; key: Uint8Array } | undefined>;

/** Returns the hash that both signatures cover. */
function agree(channel: Channel, secret: Uint8Array, hello: Uint8Array, cipherText: Uint8Array, isCaller: boolean) {
  const exchanged = sha256(transcript("link exchange", [hello, cipherText]));
  const [caller, answerer] = ["caller", "answerer"].map((side) => hkdf(sha256, secret, exchanged, label(side), 32));
  channel.useKeys(isCaller ? caller : answerer, isCaller ? answerer : caller);
  secret.fill(0);
  return exchanged;
}

async function prove(channel: Channel, self: Self, role: string, before: Uint8Array[]): Promise<void> {
  const signature = await self.signer.sign(transcript(role, [...before, self.credential]));
  channel.send(concat([signature, self.credential]));
}

async function check<Peer>(channel: Channel, recognise: Recognise<Peer>, role: string, before: Uint8Array[]) {
  const frame = await channel.receive(), credential = frame.subarray(SIGNATURE_BYTES);
  const known = await recognise(credential);
  if (!known) throw new LinkError("the other end is a stranger");
  if (!await signedBy(known.key, transcript(role, [...before, credential]), frame.subarray(0, SIGNATURE_BYTES))) {
    throw new LinkError("the other end does not hold the key that it names");
  }
  channel.allowLargeFrames();
  return { peer: known.peer, credential };
}

export async function call<Peer>(channel: Channel, self: Self, recognise: Recognise<Peer>): Promise<Peer> {
  const { publicKey, secretKey } = xwing.keygen(), hello = concat([VERSION, publicKey]);
  channel.send(hello);
  const cipherText = await channel.receive();
  if (cipherText.length !== xwing.lengths.cipherText) throw new LinkError("the other end is no sibauth service");
  const exchanged = agree(channel, xwing.decapsulate(cipherText, secretKey), hello, cipherText, true);
  secretKey.fill(0);
  const { peer, credential } = await check(channel, recognise, "link answerer", [exchanged]);
  await prove(channel, self, "link caller", [exchanged, credential]);
  return peer;
}

export async function answer<Peer>(channel: Channel, self: Self, recognise: Recognise<Peer>): Promise<Peer> {
  const hello = await channel.receive();
  if (!equal(hello.subarray(0, VERSION.length), VERSION)) throw new LinkError("the caller speaks another protocol");
  const { cipherText, sharedSecret } = xwing.encapsulate(hello.subarray(VERSION.length));
  channel.send(cipherText);
  const exchanged = agree(channel, sharedSecret, hello, cipherText, false);
  await prove(channel, self, "link answerer", [exchanged]);
  return (await check(channel, recognise, "link caller", [exchanged, self.credential])).peer;
}
