/** A broadcast under suspicion. Only one that verifies can be a forgery. */
import * as v from "valibot";
import type { CellName, KeyPath } from "../../broadcast/identity.ts";
import { decodeFields, headerBytes } from "../../broadcast/header.ts";
import type { Radio } from "../../broadcast/radio.ts";
import type { TrustAnchor } from "../../broadcast/trust.ts";
import type { Verdict } from "../../broadcast/verdict.ts";
import { SibauthError } from "../../errors.ts";
import type { FailStop, Scheme } from "../../plugins/contract.ts";
import type { SchemeRegistry } from "../../plugins/registry.ts";
import { Verifier } from "../../phone/verifier.ts";
import { parseMessage, withExtension, withoutExtension } from "../../rrc/message.ts";
import { MAX_ARFCN, MAX_PCI } from "../../rrc/schema/common.ts";
import { cellList } from "../../phone/certificates.ts";
import { bytes, integer } from "../../documents.ts";

/** All that it takes to verify one broadcast again. */
export interface Suspect {
  /** With its whole extension, even if that came in fragments. */
  broadcast: Uint8Array;
  radio?: Radio;
  /** For other system information. */
  cells?: readonly CellName[];
}

export const radio: v.GenericSchema<unknown, Radio> = v.object({
  pci: integer(0, MAX_PCI),
  arfcn: integer(0, MAX_ARFCN),
});

export const suspect: v.GenericSchema<unknown, Suspect> = v.object({
  broadcast: bytes,
  radio: v.optional(radio),
  cells: v.optional(cellList),
});

/** A suspect whose signature verifies. */
export interface Exhibit {
  suspect: Suspect;
  anchor: TrustAnchor;
  failStop: FailStop<unknown>;
  path: KeyPath;
  slot: number;
  signedAtMs: number;
  /** The signed bytes. */
  message: Uint8Array;
  extension: Uint8Array;
  signature: unknown;
}

export function failStopOf(scheme: Scheme): FailStop<unknown> {
  if (scheme.failStop) return scheme.failStop;
  throw new SibauthError(
    "unsupported",
    `${scheme.name} is not fail-stop: a forgery of it cannot be told from a genuine signature`,
    "use borg or centralized-borg",
  );
}

/** Undefined where the verifier never came to check a signature. */
export function suspectOf({ content, reception, radioBound, cells }: Verdict): Suspect | undefined {
  return content && {
    broadcast: withExtension(parseMessage(withoutExtension(content.message)), content.extension),
    radio: radioBound ? reception.radio : undefined,
    cells: content.message.kind === "si" ? cells?.map(({ plmn, nci }) => ({ plmn, nci })) : undefined,
  };
}

/** Verifies a suspect, however old it is. Returns why it does not, if so. */
export async function examine(
  anchor: TrustAnchor,
  suspect: Suspect,
  schemes: SchemeRegistry,
): Promise<Exhibit | string> {
  const scheme = await schemes.load(anchor.scheme), failStop = failStopOf(scheme);
  const verifier = new Verifier({ anchors: [anchor], schemes });
  const [found] = await verifier.receive({ ...suspect, bytes: suspect.broadcast, arrivalMs: "signed" });
  if (found?.verdict !== "valid") return found ? `${found.verdict}: ${found.reason}` : "it is only a fragment";
  const { extension, signed: message } = found.content!;
  const body = extension.subarray(headerBytes(scheme.fields));
  const signature = scheme.decode(body, decodeFields(extension, scheme.fields));
  const { path, slot, signedAtMs } = found as Required<Verdict>;
  return { suspect, anchor, failStop, path, slot, signedAtMs, message, extension, signature };
}
