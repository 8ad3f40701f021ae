/** Makes key directories: one level at a time, or a whole lab. */
import type { CellName, Identity } from "../../broadcast/identity.ts";
import { amfExpiry, cellExpiry, DEFAULT_AMF_LIFETIME_MS, DEFAULT_CELL_LIFETIME_MS } from "../../broadcast/lifetime.ts";
import { cellNames, parseSib1 } from "../../broadcast/trust.ts";
import { SibauthError } from "../../errors.ts";
import type { Sharing } from "../../plugins/contract.ts";
import { sharingFor, UNSHARED } from "../../plugins/issuing.ts";
import { systemRandom } from "../../plugins/random.ts";
import { DEFAULT_SCHEME, SchemeRegistry } from "../../plugins/registry.ts";

import { formatTime } from "../../rrc/time.ts";
import { ML_DSA_SEED_BYTES } from "../../schemes/mldsa.ts";
import { ANCHOR, ANCHOR_FILE } from "../../phone/anchor.ts";
import { Cell, FIRST_BATCH_SLOTS } from "../lab/cell.ts";
import { CELL_LAYOUT } from "../lab/cell-store.ts";
import { authoritySigner } from "../../phone/certificates.ts";
import { formatDocument, validate } from "../../documents.ts";
import { createEntries, inside, relativePath, writeNew } from "../../platform/files.ts";
import { importSecret } from "../keys/import.ts";
import {
  identityOf,
  KEY_FILE,
  roleOf,
  SECRET_FILE,
  STATE_FILE,
  stationDirectory,
  writeKeyDirectory,
} from "../keys/directory.ts";
import { type AuditSettings, Parent } from "./parent.ts";
import { createRegistry, STORE_FILE } from "./registry.ts";
import { Database } from "../../platform/sqlite.ts";
import { STATION_LAYOUT } from "../slots/store.ts";

interface Common {
  /** The directory to fill. Nothing in it is overwritten. */
  out: string;
  nowMs: number;
  schemes?: SchemeRegistry;
  /** A `postgres://` URL: where a new root or AMF keeps its registry, or a new address for a cell's parent's. */
  store?: string;
}

interface OneKey extends Common {
  /** A PEM file with the PKCS #8 private key to use, in place of a new one. */
  importFrom?: string;
}

export interface RootOptions extends OneKey {
  scheme?: string;
  plmns: readonly string[];
  /** Locks its secret. */
  passphrase?: string;
}

export interface AmfOptions extends OneKey {
  parent: string;
  /** By default the root's first. */
  plmn?: string;
  amfId?: number;
  lifetimeMs?: number;
  /** Locks its secret. */
  passphrase?: string;
}

interface CellKeySettings {
  sharing?: Sharing;
  audit?: AuditSettings;
  lifetimeMs?: number;
  /** The scheme's own options. */
  options?: Record<string, number>;
}

export interface CellKeyOptions extends OneKey, CellKeySettings {
  parent: string;
  cells: readonly CellName[];
}

export interface LabOptions extends Common, CellKeySettings {
  scheme?: string;
  amfId?: number;
  /** Locks the root's and the AMF's secrets. */
  passphrase?: string;
}

/** Region 2, set 1, pointer 0: what lab cores commonly ship with. */
export const DEFAULT_AMF_ID = 0x020040;
// The key file goes last, so that a directory that has one is whole.
const HOLDER_FILES = [STATE_FILE, STORE_FILE, SECRET_FILE, KEY_FILE];

export async function createRoot(
  { out, scheme: name, plmns, importFrom, store, passphrase, schemes = new SchemeRegistry() }: RootOptions,
): Promise<void> {
  const scheme = await schemes.load(name ?? DEFAULT_SCHEME);
  await createEntries(out, [ANCHOR_FILE, ...HOLDER_FILES], async (staging) => {
    const { publicKey, secret } = await scheme.keygen.root(systemRandom, await importSecret(scheme, importFrom));
    const authoritySeed = systemRandom(ML_DSA_SEED_BYTES);
    const authorityKey = (await authoritySigner(authoritySeed)).publicKey;
    const anchor = { scheme: scheme.name, plmns: [...new Set(plmns)], publicKey, authorityKey };
    const text = formatDocument(ANCHOR, anchor);
    validate(ANCHOR.schema, JSON.parse(text), () => new SibauthError("usage", "a root needs PLMNs, written as 001-01"));
    const record = { anchor, lineage: { path: [], certificates: [] }, credential: new Uint8Array(), options: {} };
    await writeKeyDirectory(staging, record, { holder: 1, secret, authoritySeed }, passphrase);
    writeNew(inside(staging, ANCHOR_FILE), text);
    await createRegistry(staging, store);
  });
}

/** Refuses a child that no phone would accept from this parent. */
export function checkParent({ key }: Parent, role: Identity["role"], plmn: string, nowMs: number): void {
  const { directory, scheme, anchor } = key;
  if (role === "amf" && scheme.levels === 1) {
    throw new SibauthError(
      "usage",
      `${scheme.name} has no AMF level`,
      "the root issues a cell's key: `sibauth keygen cell`",
    );
  }
  const wanted = role === "cell" && scheme.levels === 2 ? "amf" : "root";
  if (roleOf(key) !== wanted) {
    throw new SibauthError(
      "key",
      `${directory} cannot issue this key`,
      `--parent must name ${wanted === "amf" ? "an AMF's" : "the root's"} directory`,
    );
  }
  const identity = identityOf(key);
  const plmns = identity?.role === "amf" ? [identity.plmn] : anchor.plmns;
  if (!plmns.includes(plmn)) {
    throw new SibauthError(
      "key",
      `${directory} speaks for ${plmns.join(", ")}, not for ${plmn}`,
      "use a parent of the cell's first PLMN",
    );
  }
  if (identity && nowMs >= identity.expiresMs) {
    throw new SibauthError(
      "key",
      `the key in ${directory} expired at ${formatTime(identity.expiresMs)}`,
      "renew it with `sibauth keygen amf`",
    );
  }
}

export async function createAmf(options: AmfOptions): Promise<void> {
  const { out, nowMs, amfId = DEFAULT_AMF_ID, lifetimeMs = DEFAULT_AMF_LIFETIME_MS, schemes = new SchemeRegistry() } =
    options;
  if (!Number.isInteger(amfId) || amfId < 0 || amfId >= 2 ** 24) {
    throw new SibauthError("usage", "an AMF identifier has 24 bits");
  }
  await using parent = await Parent.open(options.parent, schemes);
  const plmn = options.plmn ?? parent.key.anchor.plmns[0];
  checkParent(parent, "amf", plmn, nowMs);
  const identity = { role: "amf", plmn, amfId, expiresMs: amfExpiry(nowMs, lifetimeMs) } as const;
  await createEntries(out, HOLDER_FILES, async (staging) => {
    const { record, secrets } = await parent.issue({
      identity,
      sharing: UNSHARED,
      options: {},
      secret: await importSecret(parent.key.scheme, options.importFrom),
      nowMs,
      random: systemRandom,
    });
    await writeKeyDirectory(
      staging,
      { ...record, parent: relativePath(out, options.parent) },
      secrets[0],
      options.passphrase,
    );
    await createRegistry(staging, options.store);
  });
}

/** Deals the key to its stations, and fills a first batch of slots where the scheme has them. */
export async function createCell(options: CellKeyOptions): Promise<void> {
  const { out, nowMs, cells, lifetimeMs = DEFAULT_CELL_LIFETIME_MS, schemes = new SchemeRegistry() } = options;
  await using parent = await Parent.open(options.parent, schemes, options.store);
  const { scheme } = parent.key;
  if (!scheme.threshold && (options.audit?.name ?? options.audit?.threshold) !== undefined) {
    throw new SibauthError("usage", `${scheme.name} keeps no audit log`, "use borg or centralized-borg");
  }
  checkParent(parent, "cell", cells[0].plmn, nowMs);
  const sharing = sharingFor(scheme, options.sharing);
  const identity = {
    role: "cell",
    cells,
    expiresMs: cellExpiry(nowMs, lifetimeMs, identityOf(parent.key)?.expiresMs),
  } as const;
  const stations = Array.from({ length: sharing.stations }, (_, i) => `station-${i + 1}`);
  await createEntries(out, [...stations, STATE_FILE, KEY_FILE], async (staging) => {
    const request = {
      identity,
      sharing,
      audit: options.audit,
      options: options.options ?? {},
      nowMs,
      random: systemRandom,
    };
    const { record, secrets } = await parent.issue({
      ...request,
      secret: await importSecret(scheme, options.importFrom),
    });
    await writeKeyDirectory(staging, { ...record, parent: relativePath(out, options.parent) });
    Database.create(inside(staging, STATE_FILE), CELL_LAYOUT).close();
    for (const secret of secrets) {
      const directory = stationDirectory(staging, secret.holder);
      await writeKeyDirectory(directory, record, secret);
      if (scheme.threshold) Database.create(inside(directory, STATE_FILE), STATION_LAYOUT).close();
    }
    using cell = await Cell.open(staging, { schemes });
    if (scheme.threshold) await cell.preprocess(FIRST_BATCH_SLOTS, parent);
  });
}

/** Makes `root.pub`, `root/`, `amf/` and `cell/` for the cell of a SIB1. */
export async function createLab(sib1: Uint8Array, options: LabOptions): Promise<void> {
  const { nowMs, store, passphrase, schemes = new SchemeRegistry() } = options;
  const cells = cellNames(parseSib1(sib1));
  const scheme = await schemes.load(options.scheme ?? DEFAULT_SCHEME);
  await createEntries(options.out, ["root", "amf", "cell", ANCHOR_FILE], async (staging) => {
    const [root, amf, cell] = ["root", "amf", "cell"].map((name) => inside(staging, name));
    const common = { nowMs, store, schemes, passphrase };
    await createRoot({ ...common, out: root, scheme: scheme.name, plmns: cells.map(({ plmn }) => plmn) });
    writeNew(inside(staging, ANCHOR_FILE), Deno.readTextFileSync(inside(root, ANCHOR_FILE)));
    if (scheme.levels === 2) await createAmf({ ...common, out: amf, parent: root, amfId: options.amfId });
    await createCell({ ...options, out: cell, parent: scheme.levels === 2 ? amf : root, schemes, cells });
  });
}
