/** From a proof that holds to a notice. */
import { describeHolder, isUnder, pathId, sameHolder } from "../../broadcast/identity.ts";
import { SibauthError } from "../../errors.ts";
import { type Notice, type Scope, SCOPES } from "../../phone/notices.ts";
import type { Parent } from "../issuer/parent.ts";
import { issueNotice, liveKeys } from "../issuer/revocation.ts";
import type { Conviction } from "./proof.ts";

/** Acts on a proof that has been checked. By default the notice goes as far up as the attacker is known to have got. */
export async function halt(
  parent: Parent,
  conviction: Conviction,
  { nowMs, scope = conviction.scope }: { nowMs: number; scope?: Scope },
): Promise<Notice> {
  const { finding, reach, path } = conviction, own = parent.key.lineage.path;
  if (SCOPES.indexOf(scope) > SCOPES.indexOf(reach)) {
    throw new SibauthError(
      "out-of-range",
      `this proof reaches no further than the ${reach === "amf" ? "AMF" : reach}`,
      "narrow --scope; `sibauth revoke` needs no proof",
    );
  }
  const target = path.slice(0, { key: path.length, cell: path.length, amf: 1, root: 0 }[scope]);
  // Only a cell's own parent knows its other keys.
  if (!isUnder(target, own) || (scope === "cell" && own.length !== path.length - 1)) {
    throw new SibauthError(
      "wrong-key",
      `${describeHolder(own)} cannot halt ${describeHolder(target)}`,
      `--key must name ${scope === "cell" ? "the cell's AMF" : "the root"}`,
    );
  }
  const others = scope !== "key" && target.length > own.length
    ? await liveKeys(parent, nowMs, (identity) => sameHolder(identity, target.at(-1)!.identity))
    : [];
  const paths = [target, ...others.filter((other) => pathId(other) !== pathId(target))];
  return await issueNotice(parent, { scope, paths, reason: finding, issuedMs: nowMs });
}
