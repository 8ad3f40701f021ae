/** The AMF's signature on each card and plan that its operator stored, so that a write to the store earns no share. */
import { sha256 } from "@noble/hashes/sha2.js";
import * as v from "valibot";
import { bytes, type Format, formatDocument, parseDocument, toJson } from "../../documents.ts";
import { SibauthError } from "../../errors.ts";
import { signedBy, statement } from "../../phone/certificates.ts";
import type { Parent } from "../issuer/parent.ts";

type Kind = "station" | "cell";

const MARK: Format<{ signature: Uint8Array }> = {
  name: "sibauth-enrolment-mark",
  title: "the AMF's mark on an enrolment",
  version: 1,
  schema: v.object({ signature: bytes }),
};

function markStatement({ key }: Parent, kind: Kind, content: object): Uint8Array {
  return statement("enrolment", key.anchor, key.lineage.path, [kind, toJson(content)]);
}

export async function mark(parent: Parent, kind: Kind, content: object): Promise<void> {
  const stated = markStatement(parent, kind, content), signature = await parent.key.authority.sign(stated);
  await parent.registry.put("mark", sha256(stated).toHex(), formatDocument(MARK, { signature }));
}

export async function refuseUnmarked(parent: Parent, kind: Kind, content: object): Promise<void> {
  const stated = markStatement(parent, kind, content), text = await parent.registry.get("mark", sha256(stated).toHex());
  const found = text && parseDocument(MARK, text, "a mark in the store");
  if (found && await signedBy(parent.key.authority.publicKey, stated, found.signature)) return;
  throw new SibauthError(
    "uncertified",
    `the store holds a ${kind} that this AMF did not put there`,
    "find out who else writes to the store, then enrol the stations and add the cell again",
  );
}
