import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { SibauthError } from "../errors.ts";
import { exists, SECRET_MODE, writeNew } from "./files.ts";
import { openCopy } from "./sqlite-reading.ts";

/** With "read", a file opens on a read-only or full disk too, and there each write fails. */
export type Access = "read" | "write";

/** The tables of one kind of database. */
export interface Layout {
  /** SQLite's `application_id`, which keeps one kind from being opened as another. */
  kind: number;
  version: number;
  tables: string;
}

const BUSY_TIMEOUT_MS = 60_000;
/** A commit that has taken this long counts as a fault of the disk. */
const SLOW_MS = 1000;
export const DAMAGE_HINT = "never put an older copy in its place, as that could reuse a nonce; issue a new key";

interface Write {
  work(): unknown;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** A SQLite file that many processes share, and that loses nothing it has acknowledged. */
export class Database {
  readonly #connection: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  /** What the last flush in the background took. */
  flushMs = 0;
  #queue: Write[] = [];
  /** When the commit that is under way began. */
  #busySinceMs?: number;
  /** The write-ahead log, where this class flushes it. */
  #log?: Deno.FsFile;
  #lastFailure?: Error;
  #flushFailure?: Error;

  private constructor(readonly path: string, connect = () => new DatabaseSync(path)) {
    this.#connection = this.#guard(connect);
    try {
      this.#execute(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON`);
      // A process may hold many of these, and mostly appends. The default would grow to 2 MB for each.
      this.#execute("PRAGMA cache_size = -256");
      // On macOS a plain fsync leaves the data in the drive's cache. Other systems ignore this.
      this.#execute("PRAGMA fullfsync = ON");
    } catch (error) {
      this.#connection.close();
      throw error;
    }
  }

  static #connect(path: string, access: Access): Database {
    try {
      return new Database(path);
    } catch (error) {
      if (access === "write" || (error as SibauthError).reason !== "storage") throw error;
      return new Database(path, () => openCopy(path));
    }
  }

  static create(path: string, layout: Layout): Database {
    // Left to itself, SQLite would make the file readable by all.
    writeNew(path, "", SECRET_MODE);
    const database = new Database(path);
    database.#execute(`
      PRAGMA journal_mode = WAL;
      BEGIN;
      PRAGMA application_id = ${layout.kind};
      PRAGMA user_version = ${layout.version};
      ${layout.tables}
      COMMIT`);
    return database;
  }

  /** Never creates the file: a key that has lost its state must not start again from nothing. */
  static open(path: string, layout: Layout, access: Access = "write"): Database {
    if (!exists(path)) throw new SibauthError("no-key", `${path} is missing`, DAMAGE_HINT);
    const database = Database.#connect(path, access);
    const { kind, version } = database.get<{ kind: number; version: number }>(
      "SELECT application_id AS kind, user_version AS version FROM pragma_application_id, pragma_user_version",
    )!;
    if (kind === layout.kind && version === layout.version) return database;
    database.close();
    if (kind === layout.kind && version > layout.version) {
      const message = `${path} has format version ${version}, and this sibauth reads up to ${layout.version}`;
      throw new SibauthError("newer-format", message, "use a newer sibauth");
    }
    throw new SibauthError("damaged", `${path} is damaged: it does not hold this key's state`, DAMAGE_HINT);
  }

  /** Why writes do not reach the disk now, if they do not. */
  get trouble(): string | undefined {
    const waitedMs = performance.now() - (this.#busySinceMs ?? Infinity);
    return waitedMs > SLOW_MS ? `a write to ${this.path} takes over ${SLOW_MS} ms` : this.#lastFailure?.message;
  }

  /** After a failed flush the system may have dropped what was written, so nothing more is built on it. */
  get isBroken(): boolean {
    return this.#flushFailure !== undefined;
  }

  /** From now on another thread waits for the disk, and the writes that come meanwhile share the next commit. */
  flushInBackground(): this {
    // In this mode SQLite still flushes around its checkpoints, and leaves out only the flush of each commit.
    this.#execute("PRAGMA synchronous = NORMAL");
    this.#log = this.#guard(() => Deno.openSync(`${this.path}-wal`, { write: true }));
    return this;
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.#guard(() => this.#prepared(sql).get(...values) as Row | undefined);
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#guard(() => this.#prepared(sql).all(...values) as Row[]);
  }

  /** Returns the number of rows changed. Call it inside {@link write}. */
  run(sql: string, ...values: SQLInputValue[]): number {
    return Number(this.#guard(() => this.#prepared(sql).run(...values).changes));
  }

  /** Runs `work` atomically, and resolves once it is on disk. Writes asked for together share one commit. */
  write<T>(work: () => T): Promise<T> {
    if (this.#busySinceMs === undefined) queueMicrotask(() => this.#drain());
    this.#busySinceMs ??= performance.now();
    return new Promise((resolve, reject) => this.#queue.push({ work, resolve: resolve as Write["resolve"], reject }));
  }

  /** Writes a page and changes nothing, so that {@link trouble} is true while nothing else is written. */
  async probe(): Promise<void> {
    const { user_version: version } = this.get<{ user_version: number }>("PRAGMA user_version")!;
    await this.write(() => this.#execute(`PRAGMA user_version = ${version}`));
  }

  close(): void {
    this.#log?.close();
    this.#guard(() => this.#connection.close());
  }

  async #drain(): Promise<void> {
    for (let writes; (writes = this.#queue.splice(0)).length > 0;) {
      this.#busySinceMs = performance.now();
      try {
        if (this.#flushFailure) throw this.#flushFailure;
        const answers = this.#commit(writes);
        if (this.#log) await this.#flush(this.#log);
        this.#lastFailure = undefined;
        for (const answer of answers) answer();
      } catch (error) {
        this.#lastFailure = error as Error;
        for (const write of writes) write.reject(error);
      }
    }
    this.#busySinceMs = undefined;
  }

  #commit(writes: readonly Write[]): (() => void)[] {
    try {
      // IMMEDIATE waits for the write lock now; a plain BEGIN would fail later without waiting.
      this.run("BEGIN IMMEDIATE");
      const answers = writes.map((write) => this.#isolated(write));
      this.run("COMMIT");
      return answers;
    } finally {
      if (this.#connection.isOpen && this.#connection.isTransaction) this.#connection.exec("ROLLBACK");
    }
  }

  async #flush(log: Deno.FsFile): Promise<void> {
    try {
      const beganMs = performance.now();
      await log.sync();
      this.flushMs = performance.now() - beganMs;
    } catch (error) {
      const message = `cannot flush ${this.path}: ${(error as Error).message}`;
      throw this.#flushFailure = new SibauthError("storage", message, "check the disk, then start it again");
    }
  }

  /** One write's refusal undoes that write alone. */
  #isolated({ work, resolve, reject }: Write): () => void {
    this.run("SAVEPOINT one");
    try {
      const value = work();
      this.run("RELEASE one");
      return () => resolve(value);
    } catch (error) {
      // On a full disk SQLite has rolled the whole transaction back.
      if (!this.#connection.isTransaction) throw error;
      this.#execute("ROLLBACK TO one; RELEASE one");
      return () => reject(error);
    }
  }

  #execute(sql: string): void {
    this.#guard(() => this.#connection.exec(sql));
  }

  #prepared(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, statement = this.#connection.prepare(sql));
    return statement;
  }

  #guard<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (error instanceof SibauthError) throw error;
      // Deno gives SQLite's result code with some errors only, and its fixed text with all.
      const { message } = error as Error;
      if (/not a database|is malformed/.test(message)) {
        throw new SibauthError("damaged", `${this.path} is damaged: ${message}`, DAMAGE_HINT);
      }
      const hint = message.includes("disk is full")
        ? "free some space"
        : "check that the disk has space and the directory is writable";
      throw new SibauthError("storage", `cannot use ${this.path}: ${message}`, `${hint}, then run the command again`);
    }
  }
}
