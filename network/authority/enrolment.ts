/** The stations and cells that an authority serves. They live in its registry, so several authorities can share them. */
import { sha256 } from "@noble/hashes/sha2.js";
import * as v from "valibot";
import { type CellName, describeCells, encodeIdentity } from "../../broadcast/identity.ts";
import { cellExpiry, DEFAULT_CELL_LIFETIME_MS } from "../../broadcast/lifetime.ts";
import { SibauthError } from "../../errors.ts";
import { sharingFor } from "../../plugins/issuing.ts";
import { QUORUM_NAMES } from "../../schemes/quorum/quorum.ts";
import { cellList } from "../../phone/certificates.ts";
import { type Format, formatDocument, integer, parseDocument } from "../../documents.ts";
import { checkParent } from "../issuer/keygen.ts";
import type { AuditSettings, Parent } from "../issuer/parent.ts";
import type { Registry } from "../issuer/registry.ts";
import { deal } from "./dealing.ts";
import { mark } from "./marks.ts";
import { CARD, type Card, id, stationId } from "../link/protocol.ts";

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

const PLAN: Format<CellPlan> = {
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

export function cellId(cells: readonly CellName[]): string {
  return sha256(encodeIdentity({ role: "cell", cells, expiresMs: 0 })).subarray(0, 16).toHex();
}

/** By station id. */
export async function enrolledStations(registry: Registry): Promise<Map<string, Card>> {
  const cards = (await registry.list("station")).map(({ text }) => parseDocument(CARD, text, "a station in the store"));
  return new Map(cards.map((card) => [stationId(card.linkKey), card]));
}

export async function cellPlans(registry: Registry): Promise<CellPlan[]> {
  return (await registry.list("cell")).map(({ text }) => parseDocument(PLAN, text, "a cell in the store"));
}

/** Enrolling a station again changes its address. */
export async function enrol(parent: Parent, card: Card): Promise<void> {
  const { registry } = parent, own = stationId(card.linkKey);
  for (const [other, { name }] of await enrolledStations(registry)) {
    if ((other === own) === (name === card.name)) continue;
    throw new SibauthError(
      "usage",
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

/** Replaces any earlier plan for the cell, and deals a key at once. Returns the key's id. */
export async function addCell(parent: Parent, request: CellRequest): Promise<string> {
  const { cells, stations, nowMs, lifetimeMs = DEFAULT_CELL_LIFETIME_MS, audit = {} } = request;
  const { threshold = Math.floor(stations.length / 2) + 1 } = request;
  checkParent(parent, "cell", cells[0].plmn, nowMs);
  sharingFor(parent.key.scheme, { threshold, stations: stations.length });
  cellExpiry(nowMs, lifetimeMs);
  const cards = await enrolledStations(parent.registry);
  const members = stations.map((name, i) => {
    const found = [...cards].find(([, card]) => card.name === name);
    if (found && stations.indexOf(name) === i) return found[0];
    throw new SibauthError(
      "usage",
      `station ${name} is not enrolled, or is named twice`,
      "see `sibauth authority list`",
    );
  });
  // As it will be read back, since that is what the mark must fit.
  const plan = v.parse(PLAN.schema, { cells, members, threshold, lifetimeMs, audit, serial: crypto.randomUUID() });
  await mark(parent, "cell", plan);
  const term = await deal(parent, plan, cards, { number: 1, nowMs });
  await parent.registry.put("cell", cellId(cells), formatDocument(PLAN, plan));
  return term!.keyId;
}

/** Its peers and the authority stop talking to it. Its shares stay good until their keys expire or are revoked. */
export async function removeStation({ registry }: Parent, name: string): Promise<void> {
  if (await registry.get("station", name) === undefined) {
    throw new SibauthError("usage", `station ${name} is not enrolled`, "see `sibauth authority list`");
  }
  await registry.remove("station", name);
}

/** Its key is not renewed. */
export async function removeCell({ registry }: Parent, cells: readonly CellName[]): Promise<void> {
  if (await registry.get("cell", cellId(cells)) === undefined) {
    throw new SibauthError("usage", `cell ${describeCells(cells)} was not added`, "see `sibauth authority list`");
  }
  await registry.remove("cell", cellId(cells));
}
