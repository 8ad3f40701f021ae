import { AMF_FIELDS, amfFields, amfOf, encodeIdentity } from "../broadcast/identity.ts";
import { Recent } from "../broadcast/recent.ts";
import { BadShareError } from "../errors.ts";
import { concat, equal, transcript } from "../schemes/bytes.ts";
import { ed25519 } from "../schemes/group/ed25519.ts";
import type { Awaitable, Scheme } from "./contract.ts";
import { stateless } from "./stateless.ts";

/** What a plugin is handed, since inside the binary it can import no package. */
export interface PluginLibrary {
  /** Makes a receiver from a function that decides on each message at once. */
  stateless: typeof stateless;
  /** The bytes that stand for an identity, expiry included. */
  encodeIdentity: typeof encodeIdentity;
  /** The header fields that name the AMF in a two-level scheme, their values for a key, and the way back. */
  AMF_FIELDS: typeof AMF_FIELDS;
  amfFields: typeof amfFields;
  amfOf: typeof amfOf;
  /** A domain tag and length-prefixed parts, for hashing or signing. */
  transcript: typeof transcript;
  concat: typeof concat;
  equal: typeof equal;
  /** A map of bounded size, for a receiver's cache. */
  Recent: typeof Recent;
  /** What a threshold scheme throws to name the stations whose shares are wrong. */
  BadShareError: typeof BadShareError;
  /** The group arithmetic of the built-in Schnorr schemes. */
  ed25519: typeof ed25519;
}

/** A plugin file's default export. */
export type Plugin<S = unknown> = Scheme<S> | ((library: PluginLibrary) => Awaitable<Scheme<S>>);

export const library: PluginLibrary = Object.freeze({
  stateless,
  encodeIdentity,
  AMF_FIELDS,
  amfFields,
  amfOf,
  transcript,
  concat,
  equal,
  Recent,
  BadShareError,
  ed25519,
});
