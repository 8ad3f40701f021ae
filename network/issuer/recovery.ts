/** The expiries that tell a cell's recovery key from the keys that a root halted without knowing them. */
import { type CellName, describeCells, HOUR_MS, type Identity } from "../../broadcast/identity.ts";
import { cellExpiry, MAX_CELL_LIFETIME_MS, MAX_TIME_LEFT_MS } from "../../broadcast/lifetime.ts";
import type { TrustAnchor } from "../../broadcast/trust.ts";
import { SibauthError } from "../../errors.ts";
import type { NoticeSet } from "../../phone/notices.ts";
import { formatTime } from "../../rrc/time.ts";
import { identityOf, type KeyRecord } from "../keys/directory.ts";

/** An expiry that no key of the cell passes: not a recovery key, nor one from an AMF whose clock is an hour ahead. */
export function nextCutOff(notices: NoticeSet, anchor: TrustAnchor, cells: readonly CellName[], nowMs: number): number {
  return Math.max(cellExpiry(nowMs, MAX_CELL_LIFETIME_MS), notices.cutOff(anchor, cells)) + HOUR_MS;
}

/** The identity with an expiry past the cell's cut-off, if it has one. Throws if no key from `parent` would be valid. */
export function pastCutOff(notices: NoticeSet, parent: KeyRecord, wanted: Identity, nowMs: number): Identity {
  if (wanted.role !== "cell") return wanted;
  const expiresMs = Math.max(wanted.expiresMs, notices.cutOff(parent.anchor, wanted.cells) + HOUR_MS);
  const identity = { ...wanted, expiresMs },
    path = [...parent.lineage.path, { identity, publicValue: new Uint8Array() }];
  const reason = notices.reasonFor(parent.anchor, path);
  const refusal = (cause: string, hint: string) =>
    new SibauthError("halted", `cell ${describeCells(wanted.cells)} gets no key: ${cause}`, hint);
  if (reason) throw refusal(`a later key of ${reason}`, "issue the key under the AMF's newest key");
  if (expiresMs === wanted.expiresMs) return wanted;
  const need = `it is halted, and a recovery key must last until ${formatTime(expiresMs)}`;
  if (expiresMs > (identityOf(parent)?.expiresMs ?? Infinity)) {
    throw refusal(`${need}, which the AMF's key does not`, "renew that with `sibauth keygen amf`");
  }
  if (expiresMs - nowMs > MAX_TIME_LEFT_MS) {
    throw refusal(`${need}, too far ahead to sign now`, `try again at ${formatTime(expiresMs - MAX_TIME_LEFT_MS)}`);
  }
  return identity;
}
