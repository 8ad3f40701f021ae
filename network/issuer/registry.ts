import { join } from "node:path";
import * as v from "valibot";
import { type Format, formatDocument } from "../../documents.ts";
import { SibauthError } from "../../errors.ts";
import { readDocument } from "../../platform/documents.ts";
import { exists, SECRET_MODE, writeNew } from "../../platform/files.ts";
import type { Access } from "../../platform/sqlite.ts";
import { STATE_FILE } from "../keys/directory.ts";
import type { Registry } from "./stores/contract.ts";
import { parseAddress, PASSWORD_VARIABLE } from "./stores/postgres-url.ts";
import { createSqliteRegistry, sqliteRegistry } from "./stores/sqlite.ts";

/** Where a parent's registry is, if it is not in `state.sqlite`. */
export const STORE_FILE = "store.json";

const STORE: Format<{ url: string; owner: string }> = {
  name: "sibauth-store",
  title: "the address of a store",
  version: 1,
  schema: v.object({ url: v.string(), owner: v.pipe(v.string(), v.regex(/^[0-9a-f]{32}$/)) }),
};

/** Starts the empty registry of a root's or an AMF's key directory: in PostgreSQL with a `url`, else in SQLite. */
export async function createRegistry(directory: string, url?: string): Promise<void> {
  const taken = [STORE_FILE, STATE_FILE].map((name) => join(directory, name)).find(exists);
  if (taken) throw new SibauthError("taken", `${taken} exists already, and a registry is never overwritten`);
  if (url === undefined) return createSqliteRegistry(join(directory, STATE_FILE));
  if (parseAddress(url).holdsPassword) {
    throw new SibauthError(
      "bad-value",
      `a new store's address is kept in ${STORE_FILE}, so it may not hold a password`,
      `take it out of the URL, and put it in ${PASSWORD_VARIABLE} or ~/.pgpass`,
    );
  }
  const owner = crypto.getRandomValues(new Uint8Array(16)).toHex();
  const { createPostgresRegistry } = await import("./stores/postgres.ts");
  await createPostgresRegistry(url, owner);
  writeNew(join(directory, STORE_FILE), formatDocument(STORE, { url, owner }), SECRET_MODE);
}

/** `url` is a new address for the same PostgreSQL store, as after a failover. SIBAUTH_STORE stands in for it. */
export async function openRegistry(directory: string, url?: string, access?: Access): Promise<Registry> {
  if (exists(join(directory, STORE_FILE))) {
    const store = readDocument(STORE, join(directory, STORE_FILE));
    const { postgresRegistry } = await import("./stores/postgres.ts");
    return await postgresRegistry(url ?? (Deno.env.get("SIBAUTH_STORE") || store.url), store.owner);
  }
  if (url !== undefined) {
    throw new SibauthError(
      "not-applicable",
      `${directory} keeps its registry in SQLite, and another store would not know the keys that it issued`,
      "leave out --store; a store is chosen when the key is made",
    );
  }
  return sqliteRegistry(join(directory, STATE_FILE), access);
}
