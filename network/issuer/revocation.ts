/** How the root or an AMF comes to issue a notice. */
import { describeHolder, type Identity, isUnder, type KeyPath, pathId, sameHolder } from "../../broadcast/identity.ts";
import { SibauthError } from "../../errors.ts";
import { formatDocument } from "../../documents.ts";
import { inside } from "../../platform/files.ts";
import type { Conviction } from "../forgery/proof.ts";
import {
  NOTICE,
  type Notice,
  NOTICE_KIND,
  noticeId,
  NOTICES_DIRECTORY,
  noticeStatement,
  saveNotice,
  type Scope,
  SCOPES,
} from "../../phone/notices.ts";
import type { Parent } from "./parent.ts";

/** The notice is in the registry, and so stops new slots, before anyone sees it. */
async function issue({ key, registry }: Parent, terms: Omit<Notice, "issuer" | "signature">): Promise<Notice> {
  const unsigned = { ...terms, issuer: key.lineage };
  const notice = { ...unsigned, signature: await key.authority.sign(noticeStatement(key.anchor, unsigned)) };
  await registry.put(NOTICE_KIND, noticeId(notice), formatDocument(NOTICE, notice));
  saveNotice(inside(key.directory, NOTICES_DIRECTORY), notice);
  return notice;
}

/** The parent's unexpired keys whose identities pass a test. */
async function liveKeys(parent: Parent, nowMs: number, wanted: (identity: Identity) => boolean): Promise<KeyPath[]> {
  return (await parent.registry.keys()).filter((path) => {
    const { identity } = path.at(-1)!;
    return identity.expiresMs > nowMs && wanted(identity);
  });
}

/** Acts on a proof that has been checked. By default the notice goes as far up as the attacker is known to have got. */
export async function halt(
  parent: Parent,
  conviction: Conviction,
  { nowMs, scope = conviction.scope }: { nowMs: number; scope?: Scope },
): Promise<Notice> {
  const { finding, reach, path } = conviction, own = parent.key.lineage.path;
  if (SCOPES.indexOf(scope) > SCOPES.indexOf(reach)) {
    throw new SibauthError(
      "usage",
      `this proof reaches no further than the ${reach === "amf" ? "AMF" : reach}`,
      "narrow --scope; `sibauth revoke` needs no proof",
    );
  }
  const target = path.slice(0, { key: path.length, cell: path.length, amf: 1, root: 0 }[scope]);
  // Only a cell's own parent knows its other keys.
  if (!isUnder(target, own) || (scope === "cell" && own.length !== path.length - 1)) {
    throw new SibauthError(
      "key",
      `${describeHolder(own)} cannot halt ${describeHolder(target)}`,
      `--key must name ${scope === "cell" ? "the cell's AMF" : "the root"}`,
    );
  }
  const others = scope !== "key" && target.length > own.length
    ? await liveKeys(parent, nowMs, (identity) => sameHolder(identity, target.at(-1)!.identity))
    : [];
  const paths = [target, ...others.filter((other) => pathId(other) !== pathId(target))];
  return await issue(parent, { scope, paths, reason: finding, issuedMs: nowMs });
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
      "usage",
      `${parent.key.directory} has issued no unexpired key to that cell or AMF`,
      "check the name; a cell is revoked by its AMF, and an AMF by the root",
    );
  }
  return await issue(parent, { scope: paths[0].at(-1)!.identity.role, paths, reason: "revoked", issuedMs: nowMs });
}
