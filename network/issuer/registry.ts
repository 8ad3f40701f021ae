import * as v from "valibot";
import type { KeyPath } from "../../broadcast/identity.ts";
import { SibauthError } from "../../errors.ts";
import type { Receipt } from "../slots/batch.ts";
import { type Format, formatDocument, readDocument } from "../../documents.ts";
import { exists, inside, SECRET_MODE, writeNew } from "../../platform/files.ts";
import { STATE_FILE } from "../keys/directory.ts";
import { parseAddress, PASSWORD_VARIABLE } from "./stores/postgres-url.ts";
import { createSqliteRegistry, sqliteRegistry } from "./stores/sqlite.ts";

/** Where a parent's registry is, if it is not in `state.sqlite`. */
export const STORE_FILE = "store.json";

export type SlotState = "registered" | "void" | "free";

/** A checkpoint, and the entries that it adds to the one before. */
export interface Segment {
  checkpoint: string;
  entries: string;
}

/**
 * What a parent remembers: the keys that it issued, their registered slots, its documents and their audit logs.
 * Each write is atomic among processes, and resolves only once it is durable. One that fails may have been stored.
 */
export interface Registry {
  addKey(path: KeyPath): Promise<void>;
  hasKey(path: KeyPath): Promise<boolean>;
  /** In the order of their ids. */
  keys(): Promise<KeyPath[]>;

  /** False, and nothing stored, where the range overlaps one that the key has, or a void slot. */
  addBatch(path: KeyPath, receipt: Receipt): Promise<boolean>;
  slotState(path: KeyPath, slot: number): Promise<SlotState>;
  /** False if a batch holds the slot. If true, none ever will. */
  voidSlot(path: KeyPath, slot: number): Promise<boolean>;
  /** The end of the highest batch, or 0. Void slots do not count. */
  nextSlot(path: KeyPath): Promise<number>;

  put(kind: string, name: string, text: string): Promise<void>;
  /** False, and nothing stored, where the name is taken. */
  create(kind: string, name: string, text: string): Promise<boolean>;
  get(kind: string, name: string): Promise<string | undefined>;
  /** In the order of the names' UTF-8 bytes. */
  list(kind: string): Promise<{ name: string; text: string }[]>;
  remove(kind: string, name: string): Promise<void>;

  /** False, and nothing stored, unless `number` is one more than the last. The first is 1. */
  append(keyId: string, number: number, checkpoint: string, entries: string): Promise<boolean>;
  lastCheckpoint(keyId: string): Promise<string | undefined>;
  segment(keyId: string, number: number): Promise<Segment | undefined>;

  close(): Promise<void>;
}

const STORE: Format<{ url: string; owner: string }> = {
  name: "sibauth-store",
  title: "the address of a store",
  version: 1,
  schema: v.object({ url: v.string(), owner: v.pipe(v.string(), v.regex(/^[0-9a-f]{32}$/)) }),
};

/** Starts the empty registry of a root's or an AMF's key directory: in PostgreSQL with a `url`, else in SQLite. */
export async function createRegistry(directory: string, url?: string): Promise<void> {
  const taken = [STORE_FILE, STATE_FILE].map((name) => inside(directory, name)).find(exists);
  if (taken) throw new SibauthError("usage", `${taken} exists already, and a registry is never overwritten`);
  if (url === undefined) return createSqliteRegistry(inside(directory, STATE_FILE));
  if (parseAddress(url).holdsPassword) {
    throw new SibauthError(
      "usage",
      `a new store's address is kept in ${STORE_FILE}, so it may not hold a password`,
      `take it out of the URL, and put it in ${PASSWORD_VARIABLE} or ~/.pgpass`,
    );
  }
  const owner = crypto.getRandomValues(new Uint8Array(16)).toHex();
  const { createPostgresRegistry } = await import("./stores/postgres.ts");
  await createPostgresRegistry(url, owner);
  writeNew(inside(directory, STORE_FILE), formatDocument(STORE, { url, owner }), SECRET_MODE);
}

/** `url` is a new address for the same PostgreSQL store, as after a failover. SIBAUTH_STORE stands in for it. */
export async function openRegistry(directory: string, url?: string): Promise<Registry> {
  if (exists(inside(directory, STORE_FILE))) {
    const store = readDocument(STORE, inside(directory, STORE_FILE));
    const { postgresRegistry } = await import("./stores/postgres.ts");
    return await postgresRegistry(url ?? (Deno.env.get("SIBAUTH_STORE") || store.url), store.owner);
  }
  if (url !== undefined) {
    throw new SibauthError(
      "usage",
      `${directory} keeps its registry in SQLite, and another store would not know the keys that it issued`,
      "leave out --store; a store is chosen when the key is made",
    );
  }
  return sqliteRegistry(inside(directory, STATE_FILE));
}
