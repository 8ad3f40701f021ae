import postgres from "postgres";
import { SibauthError } from "../../../errors.ts";
import { type Address, parseAddress, PASSWORD_VARIABLE } from "./postgres-url.ts";
import { checkValues } from "./rows.ts";

export type Query = <Row>(sql: string, ...values: (string | number | null)[]) => Promise<Row[]>;

const CONNECT_SECONDS = 10;
export const TRANSACTION_MS = 60_000;

// Set for each transaction, so that no default of the server, the role or the URL weakens it.
const PREAMBLE = `SELECT pg_is_in_recovery() AS standby, current_setting('fsync') AS fsync,
  set_config('synchronous_commit',
    CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, true),
  set_config('client_min_messages', 'warning', true),
  set_config('statement_timeout', $1, true),
  set_config('idle_in_transaction_session_timeout', $1, true)`;

/** One connection to a primary, made again when it is lost. Its transactions run one after another. */
export class Connection {
  readonly #url: string;
  readonly #address: Address;
  readonly #password = Deno.env.get(PASSWORD_VARIABLE);
  #client?: postgres.Sql;
  #warning?: string;
  #last: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(
    url: string,
    readonly timeoutMs: number = TRANSACTION_MS,
    readonly isolation: "read committed" | "repeatable read" = "read committed",
  ) {
    this.#address = parseAddress(url, this.#password);
    this.#url = url;
  }

  get name(): string {
    return this.#address.name;
  }

  /** Resolves once the commit is on the primary's disk, and on each synchronous standby's. `work` may run twice. */
  transaction<T>(work: (query: Query) => Promise<T>): Promise<T> {
    if (this.#closed) return Promise.reject(new SibauthError("storage", `${this.name} has been closed`));
    const result = this.#last.then(() => this.#attempt(work));
    this.#last = result.catch(() => {});
    return result;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#last;
    await this.#disconnect(1);
  }

  async #attempt<T>(work: (query: Query) => Promise<T>): Promise<T> {
    const reused = this.#client !== undefined;
    let committing = false, late = false, timer;
    // Not the driver's time-out: that cancels, and PostgreSQL calls a commit done when its wait for a standby is cancelled.
    const deadline = new Promise<never>((_, reject) => {
      timer = setTimeout(() => {
        late = true;
        reject(new Error(`no answer in ${this.timeoutMs / 1000} s`));
      }, this.timeoutMs);
    });
    try {
      const transaction = (this.#client ??= this.#connect()).begin(`isolation level ${this.isolation}`, async (sql) => {
        const query: Query = async <Row>(text: string, ...values: (string | number | null)[]) => {
          checkValues(values);
          return (await sql.unsafe(text, values, { prepare: true })).map((row) => ({ ...row }) as Row);
        };
        await this.#checkServer(query);
        const value = await work(query);
        committing = true;
        this.#warning = undefined;
        return { value };
      });
      const { value } = await Promise.race([transaction, deadline]);
      if (this.#warning !== undefined) throw new Error(this.#warning);
      return value;
    } catch (error) {
      await this.#disconnect(0);
      if (error instanceof SibauthError) throw error;
      // An idle connection may have died unseen. Before its commit, a transaction has left no trace.
      if (reused && !committing && !late) return await this.#attempt(work);
      throw this.#failure(error as Error, committing);
    } finally {
      clearTimeout(timer);
    }
  }

  #connect(): postgres.Sql {
    return postgres(this.#url, {
      // With neither, the driver looks in ~/.pgpass.
      password: this.#address.holdsPassword ? undefined : this.#password,
      max: 1,
      connect_timeout: CONNECT_SECONDS,
      fetch_types: false,
      connection: { application_name: "sibauth" },
      // A commit that gave up on its standby succeeds with a warning, which is class 01 in every language.
      onnotice: ({ code, message }) => {
        if (code.startsWith("01") || code === "57P01") this.#warning = message;
      },
    });
  }

  async #disconnect(timeout: number): Promise<void> {
    const client = this.#client;
    this.#client = undefined;
    await client?.end({ timeout });
  }

  async #checkServer(query: Query): Promise<void> {
    const [{ standby, fsync }] = await query<{ standby: boolean; fsync: string }>(PREAMBLE, `${TRANSACTION_MS}`);
    if (standby) {
      const hint = "name the primary with --store, or promote this server";
      throw new SibauthError("storage", `${this.name} is a standby, which may be behind`, hint);
    }
    if (fsync !== "on") {
      throw new SibauthError("storage", `${this.name} runs with fsync off, and could lose a commit`, "set fsync = on");
    }
  }

  #failure(error: Error & { code?: string }, committing: boolean): SibauthError {
    const cause = this.#address.redact(error.message || error.code || error.name);
    return committing
      ? new SibauthError(
        "storage",
        `${this.name} did not confirm a commit, which it may still have stored: ${cause}`,
        "check the server and its synchronous standby, then run the command again",
      )
      : new SibauthError(
        "storage",
        `cannot use ${this.name}: ${cause}`,
        error.code?.startsWith("28")
          ? `check the user, and put its password in ${PASSWORD_VARIABLE} or ~/.pgpass`
          : "check the server and the address; after a failover, name the new primary with --store or SIBAUTH_STORE",
      );
  }
}
