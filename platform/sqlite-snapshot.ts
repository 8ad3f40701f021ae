/** A copy of a SQLite file as it was at one moment, while other processes write to it. */
import { DatabaseSync, type SQLInputValue } from "node:sqlite";
import { attempt, chunksOf, SECRET_MODE, writeNew } from "./files.ts";
import { openCopy } from "./sqlite-reading.ts";

export function isSqlite(path: string): boolean {
  const [start = new Uint8Array()] = chunksOf(path);
  return new TextDecoder().decode(start.subarray(0, 16)) === "SQLite format 3\0";
}

/** Opens the file, and begins the transaction that fixes what is seen of it. */
function begin(path: string): DatabaseSync {
  let source;
  try {
    source = new DatabaseSync(path);
    source.exec("PRAGMA busy_timeout = 60000; BEGIN; SELECT count(*) FROM sqlite_schema");
    return source;
  } catch {
    source?.close();
    return openCopy(path);
  }
}

const quoted = (name: unknown) => `"${String(name).replaceAll('"', '""')}"`;

function copyRows(source: DatabaseSync, copy: DatabaseSync, table: string): void {
  const { wr: lacksRowid } = source.prepare("SELECT wr FROM pragma_table_list(?)").get(table)!;
  const names = source.prepare("SELECT name FROM pragma_table_info(?)").all(table).map(({ name }) => quoted(name));
  const columns = lacksRowid ? names : ["rowid", ...names];
  const select = source.prepare(`SELECT ${columns.map((name, i) => `${name} AS c${i}`)} FROM ${quoted(table)}`);
  const insert = copy.prepare(`INSERT INTO ${quoted(table)} (${columns}) VALUES (${columns.map(() => "?")})`);
  select.setReadBigInts(true);
  for (const row of select.iterate()) insert.run(...Object.values(row) as SQLInputValue[]);
}

/**
 * `replaced` names tables whose rows are left out, each with the SQL to run on the copy in their place. The copy is
 * made row by row, so those rows never reach it, and neither do free pages. `VACUUM INTO` would write them first.
 */
export function snapshot(path: string, target: string, replaced: ReadonlyMap<string, string>): void {
  writeNew(target, "", SECRET_MODE);
  attempt(`copy ${path}`, () => {
    using stack = new DisposableStack();
    const source = begin(path);
    stack.defer(() => source.close());
    const copy = stack.adopt(new DatabaseSync(target), (copy) => copy.close());
    copy.exec("PRAGMA synchronous = OFF; BEGIN");
    for (const name of ["application_id", "user_version"]) {
      copy.exec(`PRAGMA ${name} = ${source.prepare(`PRAGMA ${name}`).get()![name]}`);
    }
    // SQLite makes its own table of counters, and that is filled last, since the other rows change it.
    const schema = source.prepare(
      "SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY type != 'table', name = 'sqlite_sequence'",
    ).all() as { type: string; name: string; sql: string }[];
    for (const { type, name, sql } of schema) {
      copy.exec(name === "sqlite_sequence" ? "DELETE FROM sqlite_sequence" : sql);
      if (type === "table" && !replaced.has(name)) copyRows(source, copy, name);
    }
    for (const { name } of schema) if (replaced.has(name)) copy.exec(replaced.get(name)!);
    copy.exec("COMMIT; PRAGMA journal_mode = WAL");
  });
}
