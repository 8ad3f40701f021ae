/** Leads one signature: one round trip to the signers, and again without any that fails. */
import { setImmediate } from "node:timers/promises";
import type { Radio } from "../../broadcast/radio.ts";
import { SibauthError } from "../../errors.ts";
import type { Stations } from "../../plugins/contract.ts";
import { memoryStore } from "../../plugins/ephemeral.ts";
import { type Job, signExtension, type SigningKey } from "../../plugins/signer.ts";
import { withExtension } from "../../rrc/message.ts";
import { BadShareError } from "../../schemes/borg/errors.ts";
import type { Group } from "./group.ts";

/** A peer that takes longer is left out. */
export const SHARE_TIMEOUT_MS = 200;
/** A station that calls its slots spent so often in one signature is lying. */
const MAX_SPENT = 3;

const SPENT = "it says that its slots are spent";

export function signingKeyOf({ own: { key } }: Group, stations?: Stations): SigningKey {
  const { scheme, publicKey } = key;
  return {
    scheme,
    publicKey,
    secret: new Uint8Array(),
    store: memoryStore(),
    stationsFor: stations && (() => stations),
  };
}

/** Why nobody is left to sign with. */
export function noQuorum(group: Group, excluded: ReadonlyMap<number, string> = new Map()): SibauthError {
  const up = group.up(),
    causes = group.all().flatMap((station) => {
      const cause = up.includes(station) ? excluded.get(station) : "it is down";
      return cause ? [`${group.nameOf(station)}: ${cause}`] : [];
    });
  if (group.all().length - causes.length >= group.threshold) causes.push("no slots are in stock for those that are up");
  return new SibauthError("no-quorum", `it takes ${group.threshold} stations to sign (${causes.join("; ")})`);
}

/** The signed message, once every signer has its share on disk. */
export async function lead(group: Group, job: Job, radio: Radio | undefined): Promise<Uint8Array> {
  const { own } = group, { message, timeMs, windowMs } = job;
  const excluded = new Map<number, string>(), spent = new Map<number, number>();
  for (;;) {
    const chosen = group.reserve(excluded);
    if (!chosen) throw noQuorum(group, excluded);
    const { slot, signers } = chosen, failures = new Map<number, string>();
    const request = { key: own.id, slot, signers, timeMs, windowMs, radio, message: message.bytes };

    const ask = async (station: number, shares: Map<number, Uint8Array>) => {
      // The peers' requests leave first, so that all write to disk at the same time.
      if (station === own.number && signers.length > 1) await setImmediate();
      const reply = await group.member(station)!.call("share", request, SHARE_TIMEOUT_MS);
      if ("share" in reply) return shares.set(station, reply.share);
      group.hear(station, reply);
      throw new Error(SPENT);
    };
    const key = signingKeyOf(group, {
      reserve: () => Promise.resolve(own.station.slot(slot, signers)),
      async shares() {
        const shares = new Map<number, Uint8Array>();
        await Promise.all(signers.map((n) => ask(n, shares).catch(({ message }) => failures.set(n, message))));
        return shares;
      },
    });

    try {
      const { extension } = await signExtension(key, job, { radio });
      const broadcast = withExtension(message, extension);
      for (const station of group.all()) {
        group.member(station)?.tell({ key: own.id, signed: { broadcast, radio } }, signers.includes(station));
      }
      if (signers.includes(own.number)) await own.store.recordSignature(slot, extension);
      else await own.finished({ broadcast, radio });
      for (const station of signers) group.forgive(station);
      return broadcast;
    } catch (error) {
      // The sum names whoever gave no share, a bad share, or a commitment that made the others refuse.
      if (!(error instanceof BadShareError)) throw error;
      for (const station of error.stations) {
        const reason = failures.get(station) ?? "it gave a bad share";
        if (reason === SPENT && spent.set(station, (spent.get(station) ?? 0) + 1).get(station)! < MAX_SPENT) {
          group.stepAside();
          continue;
        }
        excluded.set(station, reason);
        group.blame(station, reason);
      }
    }
  }
}
