/** The stations and cells that an authority serves. They live in its registry, so several authorities can share them. */
import * as v from "valibot";
import { cellId, type CellName, describeCells } from "../../broadcast/identity.ts";
import { cellExpiry, DEFAULT_CELL_LIFETIME_MS } from "../../broadcast/lifetime.ts";
import { formatDocument, parseDocument } from "../../documents.ts";
import { SibauthError } from "../../errors.ts";
import { noticeId } from "../../phone/notices.ts";
import { sharingFor } from "../../plugins/issuing.ts";
import { type AuditSettings, auditTerms } from "../issuer/audit-key.ts";
import { checkParent } from "../issuer/keygen.ts";
import type { Parent } from "../issuer/parent.ts";
import { PLAN_KIND } from "../issuer/revocation.ts";
import type { Registry } from "../issuer/stores/contract.ts";
import { CARD, type Card, stationId } from "../link/cards.ts";
import { checkPlan, deal } from "./dealing.ts";
import { mark } from "./marks.ts";
import { type CellPlan, noticesNaming, PLAN } from "./plans.ts";

/** By station id. */
export async function enrolledStations(registry: Registry): Promise<Map<string, Card>> {
  const cards = (await registry.list("station")).map(({ text }) => parseDocument(CARD, text, "a station in the store"));
  return new Map(cards.map((card) => [stationId(card.linkKey), card]));
}

/** Enrolling a station again changes its address. */
export async function enrol(parent: Parent, card: Card): Promise<void> {
  const { registry } = parent, own = stationId(card.linkKey);
  for (const [other, { name }] of await enrolledStations(registry)) {
    if ((other === own) === (name === card.name)) continue;
    throw new SibauthError(
      "taken",
      other === own ? `this station is enrolled as ${name}` : `another station is enrolled as ${name}`,
      "remove that one first, with `sibauth authority remove --station`",
    );
  }
  await mark(parent, "station", card);
  await registry.put("station", card.name, formatDocument(CARD, card));
}

export interface CellRequest {
  cells: readonly CellName[];
  /** By name, in the order of their numbers. */
  stations: readonly string[];
  /** By default a majority. */
  threshold?: number;
  lifetimeMs?: number;
  audit?: AuditSettings;
  nowMs: number;
}

/** Replaces any earlier plan for the cell. Its stations make its key, and only where they cannot is one dealt now. */
export async function addCell(parent: Parent, request: CellRequest): Promise<CellPlan> {
  const { cells, stations, nowMs, lifetimeMs = DEFAULT_CELL_LIFETIME_MS, audit = {} } = request;
  const { threshold = Math.floor(stations.length / 2) + 1 } = request;
  checkParent(parent, "cell", cells[0].plmn, nowMs);
  auditTerms(audit, sharingFor(parent.key.scheme, { threshold, stations: stations.length }));
  cellExpiry(nowMs, lifetimeMs);
  const cards = await enrolledStations(parent.registry);
  const members = stations.map((name, i) => {
    const found = [...cards].find(([, card]) => card.name === name);
    if (found && stations.indexOf(name) === i) return found[0];
    throw new SibauthError(
      "not-found",
      `station ${name} is not enrolled, or is named twice`,
      "see `sibauth authority list`",
    );
  });
  const notices = await parent.notices(), recoversFrom = noticesNaming(notices, cells).map(noticeId);
  notices.refuseHalted(parent.key, "issue keys");
  // As it will be read back, since that is what the mark must fit.
  const plan = v.parse(PLAN.schema, {
    cells,
    members,
    threshold,
    lifetimeMs,
    audit,
    serial: crypto.randomUUID(),
    recoversFrom,
  });
  await mark(parent, "cell", plan);
  if (parent.key.scheme.keygen.joint) await checkPlan(parent, plan, cards);
  else await deal(parent, plan, cards, { number: 1, nowMs });
  await parent.registry.put(PLAN_KIND, cellId(cells), formatDocument(PLAN, plan));
  return plan;
}

/** Its peers and the authority stop talking to it. Its shares stay good until their keys expire or are revoked. */
export async function removeStation({ registry }: Parent, name: string): Promise<void> {
  if (await registry.get("station", name) === undefined) {
    throw new SibauthError("not-found", `station ${name} is not enrolled`, "see `sibauth authority list`");
  }
  await registry.remove("station", name);
}

/** Its key is not renewed. */
export async function removeCell({ registry }: Parent, cells: readonly CellName[]): Promise<void> {
  if (await registry.get(PLAN_KIND, cellId(cells)) === undefined) {
    throw new SibauthError("not-found", `cell ${describeCells(cells)} was not added`, "see `sibauth authority list`");
  }
  await registry.remove(PLAN_KIND, cellId(cells));
}
