/** The cell's side of both TESLA schemes. */
import { SibauthError } from "../../errors.ts";
import { mac } from "../../schemes/tesla/chain.ts";
import {
  decodeSchedule,
  disclosedAt,
  disclosureMs,
  intervalAt,
  isSchedule,
  MAX_LENGTH,
  type Schedule,
} from "../../schemes/tesla/schedule.ts";
import { SenderKeys } from "../../schemes/tesla/sender.ts";
import type { Fields, PublicKey, Scheme, SignRequest } from "../contract.ts";
import { damagedKey } from "../schnorr/keys.ts";

/** `lead` counts intervals from the signing time to the MAC's: a fragmented message must be safe when it ends. */
export const FIELDS = { companion: 1, lead: 11 } as const;
export const COMPANION_FIELDS: Fields = { companion: 1, lead: 0 };

/** What authenticates a message once its interval's key is out. */
export interface Tag {
  /** The latest key that may be disclosed at the signing time. */
  key: Uint8Array;
  /** Ties the chain to a neighbour. Its meaning is the scheme's. */
  link: Uint8Array;
  mac: Uint8Array;
}

export function scheduleOptions(length: number): NonNullable<Scheme["options"]> {
  return {
    "interval-ms": { description: "how long one key is used", default: 160 },
    "delay": { description: "intervals from a key's use to its disclosure", default: 2 },
    "chain-length": { description: "keys in a chain", default: length },
  };
}

export function scheduleFrom(options: Readonly<Record<string, number>>): Schedule {
  const schedule = { intervalMs: options["interval-ms"], delay: options.delay, length: options["chain-length"] };
  if (isSchedule(schedule)) return schedule;
  throw new SibauthError(
    "out-of-range",
    "the options give no TESLA schedule",
    `interval-ms is a multiple of 10 up to 2550, delay is 1 to 255, and chain-length is above delay, up to ${MAX_LENGTH}`,
  );
}

/** Both schemes' credentials start with the schedule. */
export function scheduleOf(key: PublicKey): Schedule {
  const schedule = decodeSchedule(key.credential);
  if (!schedule) throw damagedKey("the key's TESLA schedule");
  return schedule;
}

const senders = new WeakMap<Uint8Array, { key: PublicKey; sender: SenderKeys }>();

export function senderOf(key: PublicKey, secret: Uint8Array): SenderKeys {
  let known = senders.get(secret);
  if (known?.key !== key) senders.set(secret, known = { key, sender: new SenderKeys(secret, scheduleOf(key)) });
  return known.sender;
}

/** The interval whose key makes the request's MAC. */
export function macInterval(schedule: Schedule, { timeMs, airtimeMs }: SignRequest): number {
  return intervalAt(schedule, timeMs + airtimeMs);
}

export function tagFor(sender: SenderKeys, request: SignRequest, link: Uint8Array): { fields: Fields; tag: Tag } {
  const { schedule } = sender, interval = macInterval(schedule, request);
  const lead = interval - intervalAt(schedule, request.timeMs);
  if (lead >= 2 ** FIELDS.lead || lead + schedule.delay > schedule.length) {
    throw new SibauthError(
      "out-of-range",
      `the message's fragments span ${lead} TESLA intervals, which is too many for this key`,
      "shorten --period, or issue a key with a larger interval-ms or chain-length",
    );
  }
  const fields = { companion: 0, lead }, key = sender.key(disclosedAt(schedule, request.timeMs));
  return { fields, tag: { key, link, mac: mac(sender.key(interval), [request.messageFor(fields), key, link]) } };
}

/** When the key of a run's last message may be sent. */
export function closingMs(schedule: Schedule, lastMs: number): number {
  return disclosureMs(schedule, intervalAt(schedule, lastMs));
}

/** When the last key of each chain that ends within a run may be sent. */
export function chainEndsMs(schedule: Schedule, firstMs: number, lastMs: number): number[] {
  const { length } = schedule, first = intervalAt(schedule, firstMs), times = [];
  for (let end = first - first % length + length - 1; end < intervalAt(schedule, lastMs); end += length) {
    times.push(disclosureMs(schedule, end));
  }
  return times;
}
