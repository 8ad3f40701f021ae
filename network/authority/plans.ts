/** How each cell's keys are dealt. Plans live in the registry, so several authorities can share them. */
import * as v from "valibot";
import type { CellName } from "../../broadcast/identity.ts";
import { type Format, integer, parseDocument } from "../../documents.ts";
import { cellList } from "../../phone/certificates.ts";
import { QUORUM_NAMES } from "../../schemes/quorum/quorum.ts";
import type { AuditSettings } from "../issuer/audit-key.ts";
import type { Registry } from "../issuer/stores/contract.ts";
import { id } from "../link/cards.ts";

/** How a cell's keys are dealt, now and at each renewal. */
export interface CellPlan {
  cells: readonly CellName[];
  /** Station ids. */
  members: string[];
  threshold: number;
  lifetimeMs: number;
  audit: AuditSettings;
  /** Tells this plan from the cell's earlier ones. */
  serial: string;
}

export const PLAN: Format<CellPlan> = {
  name: "sibauth-cell-plan",
  title: "a cell's plan",
  version: 1,
  schema: v.object({
    cells: cellList,
    members: v.array(id),
    threshold: integer(1),
    lifetimeMs: integer(1),
    audit: v.object({ name: v.optional(v.picklist(QUORUM_NAMES)), threshold: v.optional(integer(1)) }),
    serial: v.string(),
  }),
};

export async function cellPlans(registry: Registry): Promise<CellPlan[]> {
  return (await registry.list("cell")).map(({ text }) => parseDocument(PLAN, text, "a cell in the store"));
}
