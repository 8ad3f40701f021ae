/** What stations ask of each other and of their authority. */
import * as v from "valibot";
import { bytes, integer, time } from "../../documents.ts";
import { radio } from "../../phone/certificates.ts";
import { NOTICE } from "../../phone/notices.ts";
import { MAX_FIELDS, MAX_STATIONS } from "../../plugins/issuing.ts";
import { MAX_MESSAGE_BYTES } from "../../rrc/message.ts";
import { COUNTERSIGNER_SCHEMAS } from "../audit/countersigner.ts";
import { PARTICIPANT_SCHEMAS } from "../audit/participant.ts";
import { suspect } from "../forgery/suspect.ts";
import { KEY, type KeyRecord } from "../keys/directory.ts";
import { batch, batchRange, MAX_BATCH_SLOTS, receipt, SLOT_LIMIT } from "../slots/batch.ts";
import { CARD, id, type Membership, membership } from "./cards.ts";

/** A key as one station gets it. The envelope holds its `secret.json`. */
export interface Delivery extends Membership {
  record: KeyRecord;
  envelope: Uint8Array;
}

/** The most runs of slots that a station reports. */
export const MAX_RUNS = 256;
/** Each batch costs a receipt on every station's disk, however few its slots. */
export const MIN_BATCH_SLOTS = 128;
/** How many ranges of its own size a batch may pass over. */
export const MAX_SKIPPED_BATCHES = 2;

const key = id, slot = integer(0, SLOT_LIMIT - 1), none = v.object({});
const slots = v.pipe(
  v.array(v.pipe(v.tuple([slot, integer(0, SLOT_LIMIT)]), v.readonly())),
  v.maxLength(MAX_RUNS),
  v.readonly(),
);
const commitments = v.pipe(v.array(bytes), v.maxLength(MAX_STATIONS), v.readonly());
const stored = v.object({ receipt, commitments });

function forKey<Request, Reply>(
  method: { request: v.GenericSchema<unknown, Request>; reply: v.GenericSchema<unknown, Reply> },
) {
  return { request: v.object({ key, request: method.request }), reply: method.reply };
}

export const STATION_METHODS = {
  status: { request: none, reply: v.array(v.object({ key, slots, batches: integer(), leads: v.boolean() })) },
  commit: { request: v.object({ key, first: slot, count: integer(MIN_BATCH_SLOTS, MAX_BATCH_SLOTS) }), reply: bytes },
  endorse: { request: v.object({ key, range: batchRange, commitments }), reply: bytes },
  accept: { request: v.object({ key, batch: stored }), reply: slots },
  batches: { request: v.object({ key }), reply: v.array(slot) },
  batch: { request: v.object({ key, first: slot }), reply: stored },
  share: {
    request: v.object({
      key,
      slot,
      signers: v.pipe(v.array(integer(1, MAX_STATIONS)), v.maxLength(MAX_STATIONS)),
      timeMs: time,
      windowMs: integer(),
      radio: v.optional(radio),
      fields: v.optional(v.pipe(v.record(v.string(), integer()), v.maxEntries(MAX_FIELDS))),
      message: v.pipe(bytes, v.maxLength(MAX_MESSAGE_BYTES)),
    }),
    // For a slot that is spent: those that it still has.
    reply: v.union([v.object({ share: bytes }), v.object({ slots })]),
  },
  finished: { request: v.object({ key, signed: suspect }), reply: v.null() },
  attest: forKey(PARTICIPANT_SCHEMAS.attest),
  begin: forKey(PARTICIPANT_SCHEMAS.begin),
  deliver: forKey(PARTICIPANT_SCHEMAS.deliver),
  finish: forKey(PARTICIPANT_SCHEMAS.finish),
};

export const AUTHORITY_METHODS = {
  /** The station says what it has, and gets some of what it lacks. */
  sync: {
    request: v.object({
      keys: v.array(id),
      notices: v.array(v.string()),
      /** By its own clock. */
      timeMs: v.optional(time),
      /** Keys whose logs it has sealed past that time. */
      stuck: v.optional(v.array(v.object({ key, sealedUntilMs: time }))),
    }),
    reply: v.object({
      deliveries: v.array(v.object({ ...membership, record: KEY.schema, envelope: bytes })),
      notices: v.array(NOTICE.schema),
      peers: v.array(CARD.schema),
    }),
  },
  nextSlot: { request: v.object({ key }), reply: integer(0, SLOT_LIMIT) },
  /** Null where the range is taken. */
  register: { request: v.object({ key, batch, endorsements: commitments }), reply: v.nullable(receipt) },
  ...COUNTERSIGNER_SCHEMAS,
};

export type StationMethods = typeof STATION_METHODS;
export type AuthorityMethods = typeof AUTHORITY_METHODS;
