/** What an authority that was restored from a backup takes back from its stations. It signed all of it itself. */
import { cellOf, isUnder, pathId, sameCells } from "../../broadcast/identity.ts";
import { toJson } from "../../documents.ts";
import { isCertified } from "../../phone/certificates.ts";
import { termsOf } from "../audit/checkpoint.ts";
import type { Parent } from "../issuer/parent.ts";
import { noteRecovery } from "../issuer/restores.ts";
import type { KeyRecord } from "../keys/directory.ts";
import { type Membership, seatsOf, stationId } from "../link/cards.ts";
import { Refusal } from "../link/rpc.ts";
import { isReceipted, type Receipt } from "../slots/batch.ts";
import { latestTerm, listTerms, storeTerm } from "./dealing.ts";
import { enrolledStations } from "./enrolment.ts";
import { cellPlans } from "./plans.ts";

/** Takes back a key that it issued and has forgotten. Returns false where no plan of the cell has its stations. */
export async function recoverKey(
  parent: Parent,
  { record, members, dealtMs }: Membership & { record: KeyRecord },
): Promise<boolean> {
  const { path } = record.lineage, { registry, key } = parent.over(path), keyId = pathId(path);
  if (!isUnder(path, key.lineage.path) || !await isCertified(key.anchor, record.lineage)) {
    throw new Refusal("this AMF did not issue that key");
  }
  // Its thief could mint one.
  (await parent.notices()).refuseHalted(key, "be believed");
  const { authorityKeys, threshold } = termsOf(record), { cells } = cellOf(path), terms = await listTerms(registry);
  if (!await registry.hasKey(path)) await noteRecovery(registry, path, dealtMs);
  await registry.addKey(path);
  if (terms.some((term) => term.keyId === keyId)) return true;
  const cards = await enrolledStations(registry);
  const plan = (await cellPlans(registry)).find((plan) =>
    sameCells(plan.cells, cells) && plan.threshold === threshold &&
    [plan.members, seatsOf(plan.members, cards).members].map(toJson).includes(toJson(members))
  );
  // The certificate of a key that version 1 dealt does not name its stations, so only the plan can.
  if (!plan && toJson(authorityKeys.map(stationId)) !== toJson(members)) {
    throw new Refusal("those are not its stations");
  }
  const serial = plan?.serial ?? keyId, number = (plan && latestTerm(terms, plan)?.number || 0) + 1;
  await storeTerm(registry, { serial, number, members, dealtMs, keyId, path }, { record, envelopes: [] });
  return plan !== undefined;
}

export async function recoverBatch(parent: Parent, record: KeyRecord, receipt: Receipt): Promise<void> {
  if (!await isReceipted(record, receipt)) throw new Refusal("this AMF did not sign that receipt");
  await parent.registry.addBatch(record.lineage.path, receipt);
}
