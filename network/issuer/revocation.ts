/** How the root or an AMF comes to issue a notice. */
import type { Identity, KeyPath } from "../../broadcast/identity.ts";
import { formatDocument } from "../../documents.ts";
import { SibauthError } from "../../errors.ts";
import { NOTICE, type Notice, noticeId, noticeStatement } from "../../phone/notices.ts";
import { saveNotice } from "../keys/notices.ts";
import { NOTICE_KIND, type Parent } from "./parent.ts";

/** The notice is in the registry, and so stops new slots, before anyone sees it. */
export async function issueNotice(
  { key, registry }: Parent,
  terms: Omit<Notice, "issuer" | "signature">,
): Promise<Notice> {
  const unsigned = { ...terms, issuer: key.lineage };
  const notice = { ...unsigned, signature: await key.authority.sign(noticeStatement(key.anchor, unsigned)) };
  await registry.put(NOTICE_KIND, noticeId(notice), formatDocument(NOTICE, notice));
  saveNotice(key.directory, notice);
  return notice;
}

/** The parent's unexpired keys whose identities pass a test. */
export async function liveKeys(
  parent: Parent,
  nowMs: number,
  wanted: (identity: Identity) => boolean,
): Promise<KeyPath[]> {
  return (await parent.registry.keys()).filter((path) => {
    const { identity } = path.at(-1)!;
    return identity.expiresMs > nowMs && wanted(identity);
  });
}

/** Halts every unexpired key that the parent issued to a cell or an AMF, without a proof. */
export async function revoke(
  parent: Parent,
  isTarget: (identity: Identity) => boolean,
  nowMs: number,
): Promise<Notice> {
  const paths = await liveKeys(parent, nowMs, isTarget);
  if (paths.length === 0) {
    throw new SibauthError(
      "not-found",
      `${parent.key.directory} has issued no unexpired key to that cell or AMF`,
      "check the name; a cell is revoked by its AMF, and an AMF by the root",
    );
  }
  return await issueNotice(parent, {
    scope: paths[0].at(-1)!.identity.role,
    paths,
    reason: "revoked",
    issuedMs: nowMs,
  });
}
