import * as v from "valibot";
import type { TrustAnchor } from "../broadcast/trust.ts";
import { bytes, type Format, parseDocument } from "../documents.ts";

export const VOUCHER_NAME = "sibauth-voucher";
export const SUCCESSION_NAME = "sibauth-succession";

export const plmn: v.GenericSchema<unknown, string> = v.pipe(v.string(), v.regex(/^\d{3}-\d{2,3}$/));

export const ANCHOR: Format<TrustAnchor> = {
  name: "sibauth-trust-anchor",
  title: "a trust anchor",
  version: 1,
  schema: v.object({
    scheme: v.pipe(v.string(), v.regex(/^[a-z0-9-]{1,40}$/)),
    plmns: v.pipe(v.array(plmn), v.minLength(1)),
    publicKey: bytes,
    authorityKey: bytes,
  }),
};

/** Reads the text of a `root.pub`. `source` names it in errors. */
export function parseTrustAnchor(text: string, source = "the trust anchor"): TrustAnchor {
  return parseDocument(ANCHOR, text, source);
}
