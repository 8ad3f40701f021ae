/** Who holds a quorum's key and who signs with it: the checks that every quorum makes. */

import { SibauthError } from "../../errors.ts";
import { isSharing, MAX_STATIONS } from "../sharing.ts";
import type { Round } from "./quorum.ts";

export interface Roster {
  threshold: number;
  stations: number;
}

export const RESTART = "start the signature again from its first round";

export function checkRoster(roster: Roster): void {
  if (isSharing(roster)) return;
  throw new SibauthError(
    "out-of-range",
    `there is no quorum of ${roster.threshold} of ${roster.stations} stations`,
    `choose t of n with 1 <= t <= n <= ${MAX_STATIONS}`,
  );
}

/** The signers in rising order, once they are known to be a quorum, with `own` among them if it is given. */
export function signerSet({ threshold, stations }: Roster, signers: Iterable<number>, own?: number): Uint8Array {
  const set = [...signers].sort((a, b) => a - b);
  if (
    set.some((station, i) => !Number.isInteger(station) || station < 1 || station > stations || station === set[i - 1])
  ) {
    throw new SibauthError(
      "bad-value",
      `the signers are not distinct stations from 1 to ${stations}`,
      "name each once",
    );
  }
  if (set.length < threshold) {
    throw new SibauthError("no-quorum", `it takes ${threshold} stations to sign, not ${set.length}`, "add a station");
  }
  if (own !== undefined && !set.includes(own)) {
    throw new SibauthError("bad-value", `station ${own} is not among the signers`, "ask only the signers");
  }
  return Uint8Array.from(set);
}

/** A round's messages in the order of `signers`, who must be exactly its senders. */
export function messagesOf(round: Round, signers: Uint8Array): Uint8Array[] {
  if (round.size !== signers.length || signers.some((station) => !round.has(station))) {
    throw new SibauthError("no-quorum", `a round must come from exactly stations ${signers.join(", ")}`, RESTART);
  }
  return Array.from(signers, (station) => round.get(station)!);
}

export function badMessage(station: number, round: "first" | "second"): SibauthError {
  return new SibauthError("bad-share", `the ${round} round of station ${station} does not check`, RESTART);
}

export function badKey(part: "public key" | "secret"): SibauthError {
  return new SibauthError(
    "damaged",
    `the quorum's ${part} is damaged, or not for this use`,
    "restore it, or issue a new key",
  );
}

export function badState(): SibauthError {
  return new SibauthError("bad-value", "the signing state is spent, damaged or another signer's", RESTART);
}
