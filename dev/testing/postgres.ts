/** Throwaway PostgreSQL servers on loopback. Tests skip without the programs, unless SIBAUTH_REQUIRE_TOOLS is set. */
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { freePorts } from "../../platform/waiting.ts";
import { hasTool } from "./shell.ts";

export const PASSWORD = "s3cret/of@the:store";
// For this process and the commands that it starts. Every server has the same one, so parallel tests agree.
Deno.env.set("SIBAUTH_STORE_PASSWORD", PASSWORD);
Deno.env.delete("SIBAUTH_STORE");

function findPrograms(): string | undefined {
  // Debian keeps them off the PATH.
  const debian = "/usr/lib/postgresql";
  return [
    ...(Deno.env.get("PATH") ?? "").split(":"),
    ...(existsSync(debian) ? readdirSync(debian) : []).map((version) => `${debian}/${version}/bin`),
  ].find((directory) => ["initdb", "pg_ctl", "psql"].every((name) => existsSync(`${directory}/${name}`)));
}

const programs = findPrograms();
export const hasPostgres: boolean = hasTool(programs !== undefined, "initdb is not found; install PostgreSQL");

/** PostgreSQL refuses to run as root. */
const asOwner = Deno.uid() === 0 ? ["runuser", "-u", "postgres", "--"] : [];

function run(program: string, ...args: string[]): string {
  const [command, ...rest] = [...asOwner, program, ...args];
  const env = { PATH: `${programs}:${Deno.env.get("PATH")}:/usr/sbin:/sbin`, LC_ALL: "C" };
  const { error, status, stdout, stderr } = spawnSync(command, rest, { cwd: "/", env, timeout: 60_000 });
  if (error || status !== 0) throw new Error(`${program} failed: ${error ?? stderr}`);
  return String(stdout).trim();
}

/** A server in a temporary directory. The role `sibauth` owns its database `sibauth`, and logs in by password. */
export class Postgres {
  readonly directory: string = run("mktemp", "-d", "/tmp/sibauth-pg-XXXXXX");
  readonly #data = `${this.directory}/data`;
  readonly port: number = freePorts(1)[0];
  #running = false;

  private constructor() {}

  static start(): Postgres {
    const server = new Postgres();
    return server.#setUp(() => {
      const auth = ["--auth-local=trust", "--auth-host=scram-sha-256"];
      run("initdb", "-D", server.#data, "-U", "postgres", "-E", "UTF8", "--no-sync", ...auth);
      server.start();
      server.sql(`CREATE ROLE sibauth LOGIN PASSWORD '${PASSWORD}'`, "postgres");
      server.sql("CREATE DATABASE sibauth OWNER sibauth", "postgres");
    });
  }

  url(database = "sibauth"): string {
    return `postgres://sibauth@127.0.0.1:${this.port}/${database}`;
  }

  /** Runs a statement as the superuser. */
  sql(statement: string, database = "sibauth"): string {
    return run("psql", "-XAt", ...this.#socket(), "-d", database, "-c", statement);
  }

  /** The database as statements that `sql` can run. */
  dump(): string {
    const lines = run("pg_dump", ...this.#socket(), "--inserts", "sibauth").split("\n");
    return lines.filter((line) => !/^(--|\\|$)/.test(line)).join("\n") + "\n";
  }

  /** Waits until a query gives true. */
  async until(condition: string): Promise<void> {
    for (const end = Date.now() + 30_000; this.sql(condition) !== "t";) {
      if (Date.now() > end) throw new Error(`never true: ${condition}`);
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  }

  /** Starts a copy, for which every commit of this server then waits. */
  async addStandby(): Promise<Postgres> {
    const standby = new Postgres();
    standby.#setUp(() => {
      run("pg_basebackup", ...this.#socket(), "-D", standby.#data, "-R", "--checkpoint=fast", "--no-sync");
      standby.start();
    });
    try {
      this.sql("ALTER SYSTEM SET synchronous_standby_names = '*'");
      this.sql("SELECT pg_reload_conf()");
      await this.until("SELECT count(*) = 1 FROM pg_stat_replication WHERE sync_state = 'sync'");
      return standby;
    } catch (error) {
      standby[Symbol.dispose]();
      throw error;
    }
  }

  start(): void {
    const options = `-p ${this.port} -h 127.0.0.1 -k ${this.directory} -c shared_buffers=16MB`;
    run("pg_ctl", "start", "-w", "-D", this.#data, "-l", `${this.directory}/log`, "-o", options);
    this.#running = true;
  }

  /** Ends every process at once, with no checkpoint and no last word to a standby. */
  crash(): void {
    run("pg_ctl", "stop", "-w", "-D", this.#data, "-m", "immediate");
    this.#running = false;
  }

  promote(): void {
    run("pg_ctl", "promote", "-w", "-D", this.#data);
  }

  [Symbol.dispose](): void {
    if (this.#running) this.crash();
    Deno.removeSync(this.directory, { recursive: true });
  }

  #socket(): string[] {
    return ["-h", this.directory, "-p", `${this.port}`, "-U", "postgres"];
  }

  #setUp(work: () => void): this {
    try {
      work();
      return this;
    } catch (error) {
      this[Symbol.dispose]();
      throw error;
    }
  }
}
