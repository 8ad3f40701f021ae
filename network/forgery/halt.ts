/** From a proof that holds to a notice. */
import { cellOf, describeHolder, type KeyPath, pathId, sameHolder } from "../../broadcast/identity.ts";
import { SibauthError } from "../../errors.ts";
import { type Notice, type Scope, SCOPES } from "../../phone/notices.ts";
import type { Parent } from "../issuer/parent.ts";
import { hasReplaced } from "../issuer/renewals.ts";
import { byIdentity, canHalt, issueNotice, liveKeys } from "../issuer/revocation.ts";
import type { Conviction } from "./proof.ts";

/** How the parent's records contradict a witness's statement, if they do. A stale copy of a parent makes such statements. */
async function contradiction(parent: Parent, { kind, path, slot, scope }: Conviction): Promise<string | undefined> {
  if (kind === "unregistered-slot" && await parent.registry.slotState(path, slot) === "registered") {
    return `slot ${slot} was never registered`;
  }
  if (kind !== "unissued-key") return undefined;
  const disowned = scope === "root" ? path.slice(0, 1) : path, id = pathId(disowned);
  // The root has no list of cells' keys, but an AMF revokes only keys that it knows.
  const isNamed = (await parent.notices()).all.some(({ issuer, paths, reason }) =>
    reason === "revoked" && issuer.path.length === disowned.length - 1 && paths.some((each) => pathId(each) === id)
  );
  return isNamed || await parent.issued(disowned)
    ? `the key of ${describeHolder(disowned)} was never issued`
    : undefined;
}

/** Acts on a proof that has been checked. By default the notice goes as far up as the attacker is known to have got. */
export async function halt(
  named: Parent,
  conviction: Conviction,
  { nowMs, scope = conviction.scope }: { nowMs: number; scope?: Scope },
): Promise<Notice> {
  const { finding, reach, path } = conviction;
  const parent = scope !== "amf" && canHalt(named, path) ? named : named.over(path), own = parent.key.lineage.path;
  if (SCOPES.indexOf(scope) > SCOPES.indexOf(reach)) {
    throw new SibauthError(
      "out-of-range",
      `this proof reaches no further than the ${reach === "amf" ? "AMF" : reach}`,
      "narrow --scope; `sibauth revoke` needs no proof",
    );
  }
  const target = path.slice(0, { key: path.length, cell: path.length, amf: 1, root: 0 }[scope]);
  if (!canHalt(parent, target)) {
    throw new SibauthError(
      "wrong-key",
      `${describeHolder(own)} cannot halt ${describeHolder(target)}`,
      "--key must name the root",
    );
  }
  const claim = await contradiction(parent, conviction);
  if (claim) {
    throw new SibauthError(
      "contradicted",
      `the proof says that ${claim}, and the records of ${describeHolder(own)} show that it was`,
      "it was made with a stale or stolen copy of a key directory; `sibauth revoke` needs no proof",
    );
  }
  const paths: KeyPath[] = [target];
  if (scope !== "key" && target.length > own.length) {
    for (const other of await liveKeys(parent, nowMs, (identity) => sameHolder(identity, target.at(-1)!.identity))) {
      // The word of an old AMF key, which may be stolen, does not halt the key that replaced it.
      if (pathId(other) !== pathId(target) && !await hasReplaced(parent.registry, other, target)) paths.push(other);
    }
  }
  const unknown = scope === "cell" ? await byIdentity(parent, cellOf(path).cells, nowMs) : {};
  return await issueNotice(parent, { scope, paths, ...unknown, reason: finding, issuedMs: nowMs });
}
