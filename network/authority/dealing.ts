/** Deals cell keys to stations. The registry holds each share sealed to its station, and nothing that opens it. */
import * as v from "valibot";
import { cellOf, type KeyPath, pathId } from "../../broadcast/identity.ts";
import { cellExpiry } from "../../broadcast/lifetime.ts";
import { bytes, type Format, formatDocument, integer, parseDocument } from "../../documents.ts";
import { SibauthError } from "../../errors.ts";
import { keyPath } from "../../phone/certificates.ts";
import { systemRandom } from "../../plugins/random.ts";
import type { Parent } from "../issuer/parent.ts";
import type { Registry } from "../issuer/stores/contract.ts";
import { identityOf, KEY, type KeyRecord, SECRET } from "../keys/directory.ts";
import { type Card, id, type Membership, membership } from "../link/cards.ts";
import { sealEnvelope } from "../link/envelope.ts";
import { refuseUnmarked } from "./marks.ts";
import type { CellPlan } from "./plans.ts";

/** One key in a plan's succession. */
export interface Term extends Membership {
  serial: string;
  number: number;
  keyId: string;
  path: KeyPath;
}

interface Deal {
  record: KeyRecord;
  envelopes: Uint8Array[];
}

const TERM: Format<Term> = {
  name: "sibauth-term",
  title: "a key's term",
  version: 1,
  schema: v.object({ ...membership, serial: v.string(), number: integer(1), keyId: id, path: keyPath }),
};

const DEAL: Format<Deal> = {
  name: "sibauth-deal",
  title: "a dealt key",
  version: 1,
  schema: v.object({ record: KEY.schema, envelopes: v.array(bytes) }),
};

function nameOf({ serial, number }: Term): string {
  return `${serial}/${number}`;
}

export async function listTerms(registry: Registry): Promise<Term[]> {
  return (await registry.list("term")).map(({ text }) => parseDocument(TERM, text, "a term in the store"));
}

export function latestTerm(terms: Iterable<Term>, { serial }: CellPlan): Term | undefined {
  return [...terms].filter((term) => term.serial === serial).sort((a, b) => b.number - a.number)[0];
}

export async function readDeal(registry: Registry, keyId: string): Promise<Deal> {
  return parseDocument(DEAL, await registry.get("deal", keyId) ?? "", "a dealt key in the store");
}

/** Undefined where another authority dealt this term first. The key that lost is never delivered. */
export async function deal(
  parent: Parent,
  plan: CellPlan,
  cards: ReadonlyMap<string, Card>,
  { number, nowMs }: { number: number; nowMs: number },
): Promise<Term | undefined> {
  const { cells, members, threshold, lifetimeMs, audit, serial } = plan, { registry } = parent;
  if (members.filter((member) => cards.has(member)).length < threshold) {
    throw new SibauthError("no-quorum", "too few of the cell's stations are enrolled", "add the cell again");
  }
  await refuseUnmarked(parent, "cell", plan);
  for (const card of members.flatMap((member) => cards.get(member) ?? [])) {
    await refuseUnmarked(parent, "station", card);
  }
  const { record, secrets } = await parent.issue({
    identity: { role: "cell", cells, expiresMs: cellExpiry(nowMs, lifetimeMs, identityOf(parent.key)?.expiresMs) },
    sharing: { threshold, stations: members.length },
    audit,
    options: {},
    nowMs,
    random: systemRandom,
  });
  const envelopes = await Promise.all(secrets.map(async (secret, i) => {
    const card = cards.get(members[i]), plain = new TextEncoder().encode(formatDocument(SECRET, secret));
    // A station that was removed gets no share of later keys.
    const envelope = card ? await sealEnvelope(card.envelopeKey, plain) : new Uint8Array();
    for (const each of [plain, secret.secret, secret.authoritySeed, secret.auditSecret]) each?.fill(0);
    return envelope;
  }));
  const { path } = record.lineage, term = { serial, number, members, dealtMs: nowMs, keyId: pathId(path), path };
  await registry.put("deal", term.keyId, formatDocument(DEAL, { record, envelopes }));
  if (await registry.create("term", nameOf(term), formatDocument(TERM, term))) return term;
  await registry.remove("deal", term.keyId);
  return undefined;
}

/** A key is renewed with a quarter of its lifetime left, which is how long an authority may then be away. */
export function isDue({ key }: Parent, plan: CellPlan, term: Term, nowMs: number): boolean {
  const { expiresMs } = cellOf(term.path);
  if (nowMs < expiresMs - plan.lifetimeMs / 4) return false;
  if (cellExpiry(nowMs, plan.lifetimeMs, identityOf(key)?.expiresMs) > expiresMs) return true;
  throw new SibauthError("expired", "the AMF's own key ends with this cell's", "issue a new AMF key");
}

export async function forget(registry: Registry, term: Term): Promise<void> {
  await registry.remove("term", nameOf(term));
  await registry.remove("deal", term.keyId);
}
