/**
 * Emulsion's keys. The root certifies one chain for each epoch of a cell key's life, all at issue.
 *
 * A certificate is the schedule, the key's identifier, the chain's anchor and the root's MAYO-2 signature. A credential
 * is the schedule, the first epoch's number, and each epoch's anchor and signature.
 *
 * @module
 */
import { sha256 } from "@noble/hashes/sha2.js";
import { encodeIdentity, type Identity } from "../../broadcast/identity.ts";
import { SibauthError } from "../../errors.ts";
import { formatTime } from "../../rrc/time.ts";
import { bigEndian, concat, equal, transcript } from "../../schemes/bytes.ts";
import { loadMayo, SECRET_BYTES, SIGNATURE_BYTES } from "../../schemes/mayo.ts";
import { KEY_BYTES, walk } from "../../schemes/tesla/chain.ts";
import { chainOf, encodeSchedule, intervalAt, SCHEDULE_BYTES } from "../../schemes/tesla/schedule.ts";
import { SenderKeys } from "../../schemes/tesla/sender.ts";
import type { Keygen, PublicKey } from "../contract.ts";
import { damagedKey } from "../schnorr/keys.ts";
import { scheduleFrom, scheduleOf } from "./sending.ts";

const KEY_ID_BYTES = 8, EPOCH_NUMBER_BYTES = 6, CELL_SECRET_BYTES = 32;
const ENTRY_BYTES = KEY_BYTES + SIGNATURE_BYTES, ENTRIES_AT = SCHEDULE_BYTES + EPOCH_NUMBER_BYTES;
export const CERTIFICATE_BYTES = SCHEDULE_BYTES + KEY_ID_BYTES + ENTRY_BYTES;
/** These limits bound the time to issue a key, and its size. A week of the default schedule fits both. */
const MAX_EPOCHS = 1024, MAX_INTERVALS = 2 ** 22;
/** A key signs from this long before its issue, for a cell whose clock is behind the root's. */
const BACKDATE_MS = 60_000;

export function certificateParts(
  certificate: Uint8Array,
): Record<"schedule" | "keyId" | "anchor" | "mayo", Uint8Array> {
  let at = 0;
  const take = (length: number) => certificate.subarray(at, at += length);
  return {
    schedule: take(SCHEDULE_BYTES),
    keyId: take(KEY_ID_BYTES),
    anchor: take(KEY_BYTES),
    mayo: take(SIGNATURE_BYTES),
  };
}

/** What the root signs. `head` is a certificate up to its signature. */
function statement(identity: Identity, epoch: number, head: Uint8Array): Uint8Array {
  return transcript("emulsion/epoch", [encodeIdentity(identity), epoch, head]);
}

export async function isCertified(
  root: Uint8Array,
  identity: Identity,
  epoch: number,
  certificate: Uint8Array,
): Promise<boolean> {
  const message = statement(identity, epoch, certificate.subarray(0, -SIGNATURE_BYTES));
  return (await loadMayo()).verify(root, message, certificate.subarray(-SIGNATURE_BYTES));
}

function keyIdOf(secret: Uint8Array): Uint8Array {
  return sha256(transcript("emulsion/key-id", [secret])).slice(0, KEY_ID_BYTES);
}

function firstEpoch({ credential }: PublicKey): number {
  return credential.subarray(SCHEDULE_BYTES, ENTRIES_AT).reduce((value, byte) => 256 * value + byte, 0);
}

export function certificateOf(key: PublicKey, epoch: number): Uint8Array {
  const { credential, path } = key, first = firstEpoch(key), at = ENTRIES_AT + (epoch - first) * ENTRY_BYTES;
  if (epoch < first) {
    const { length, intervalMs } = scheduleOf(key);
    const cause = `the key has no chain before ${formatTime(first * length * intervalMs)}`;
    throw new SibauthError("out-of-time", cause, "check the clock, or --at");
  }
  if (at + ENTRY_BYTES > credential.length) throw damagedKey("the key's list of epochs");
  const entry = credential.subarray(at, at + ENTRY_BYTES);
  return concat([credential.subarray(0, SCHEDULE_BYTES), path[0].publicValue, entry]);
}

async function isRootSecret(root: Uint8Array, secret: Uint8Array): Promise<boolean> {
  const mayo = await loadMayo(), probe = transcript("emulsion/check", []);
  return secret.length === SECRET_BYTES && mayo.verify(root, probe, mayo.sign(secret, probe));
}

export const keygen: Keygen = {
  root: async () => (await loadMayo()).keygen(),

  async issue({ parent, parentSecret, identity, options, nowMs, random }) {
    const schedule = scheduleFrom(options), { length } = schedule;
    const first = chainOf(schedule, intervalAt(schedule, nowMs - BACKDATE_MS));
    const epochs = chainOf(schedule, intervalAt(schedule, identity.expiresMs - 1)) - first + 1;
    if (epochs > MAX_EPOCHS || epochs * length > MAX_INTERVALS) {
      throw new SibauthError(
        "out-of-range",
        `the key would need ${epochs} epochs of ${length} keys; the limits are ${MAX_EPOCHS} epochs and ${MAX_INTERVALS} keys`,
        "shorten --lifetime, or raise interval-ms or chain-length",
      );
    }
    if (parent.path.length > 0 || !await isRootSecret(parent.anchor, parentSecret)) {
      throw new SibauthError("wrong-key", "only the root's secret issues emulsion keys", "check the root's key files");
    }
    const mayo = await loadMayo(), secret = random(CELL_SECRET_BYTES), keyId = keyIdOf(secret);
    const sender = new SenderKeys(secret, schedule);
    const parts = [encodeSchedule(schedule), bigEndian(first, EPOCH_NUMBER_BYTES)];
    for (let epoch = first; epoch < first + epochs; epoch++) {
      const anchor = walk(sender.lastKey(epoch), length);
      parts.push(anchor, mayo.sign(parentSecret, statement(identity, epoch, concat([parts[0], keyId, anchor]))));
    }
    return { publicValue: keyId, credential: concat(parts), secrets: [secret] };
  },

  check(key, secret) {
    if (key.path.length === 0) return isRootSecret(key.anchor, secret);
    const [{ identity, publicValue }] = key.path, epoch = firstEpoch(key);
    return equal(keyIdOf(secret), publicValue) && isCertified(key.anchor, identity, epoch, certificateOf(key, epoch));
  },
};
