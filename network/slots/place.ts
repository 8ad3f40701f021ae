/**
 * Notices that a lab station's nonces are a copy, whose original may have spent them.
 *
 * The database holds a count of spent nonces, and the identity that the file system gave to itself, to its directory
 * and to the mark, an empty file whose name holds the same count. A copy has other identities. An older copy that is
 * written over the files keeps them, but it leaves the mark with the higher count in place, or else makes a new mark.
 */
import { basename, dirname, join } from "node:path";
import { SibauthError } from "../../errors.ts";
import { attempt, filesIn, SECRET_MODE, syncDirectory, writeNew } from "../../platform/files.ts";
import type { Database } from "../../platform/sqlite.ts";

export const MARK_NAME = /^spent-(\d+)$/;

const TABLE = "CREATE TABLE IF NOT EXISTS place (identity TEXT NOT NULL, spent INTEGER NOT NULL) STRICT";
/** Makes a snapshot of a station's database count as a copy, even if the database has no mark yet. */
export const DISOWN_SQL = `${TABLE}; DELETE FROM place; INSERT INTO place VALUES ('', 0)`;

/** A move within a file system keeps it. The device's number is left out where possible, since a reboot may change it. */
function identityOf(path: string): string {
  const { ino, birthtime, dev } = Deno.statSync(path);
  return `${ino}@${birthtime?.getTime() || dev}`;
}

export class Place {
  readonly #directory: string;

  constructor(private readonly database: Database) {
    this.#directory = dirname(database.path);
  }

  /** A station is `unmarked` if it is new, or if only release 1 has used it. */
  get state(): "original" | "copy" | "unmarked" {
    // The mark is read first. It follows the database, so another process's signature cannot put it ahead.
    const mark = this.#withMark((path, spent) => ({
      spent,
      identity: this.#identityWith(path),
    }));
    const row = this.database.get("SELECT 1 FROM sqlite_schema WHERE name = 'place'")
      ? this.database.get<{ identity: string; spent: number }>("SELECT identity, spent FROM place")
      : undefined;
    if (!row && !mark) return "unmarked";
    return row && mark && mark.identity === row.identity && mark.spent <= row.spent ? "original" : "copy";
  }

  get hasNonces(): boolean {
    return this.database.get("SELECT 1 FROM nonces LIMIT 1") !== undefined;
  }

  /** Makes this the original. If it is cut short, the station counts as a copy. */
  async settle(nonces: "keep" | "drop"): Promise<void> {
    const { database } = this, mark = join(this.#directory, "spent-0");
    await database.write(() => {
      if (nonces === "drop") database.run("DELETE FROM nonces");
      database.run(TABLE);
      database.run("DELETE FROM place");
      attempt(`write ${mark}`, () => {
        for (const { path } of this.#marks()) Deno.removeSync(path);
        writeNew(mark, "", SECRET_MODE);
        syncDirectory(this.#directory);
        database.run("INSERT INTO place VALUES (?, 0)", this.#identityWith(mark));
      });
    });
  }

  /** Runs `take` in a write, and counts it both in the database and in the mark before its result is given out. */
  async spend<T>(take: () => T): Promise<T> {
    const { taken, spent } = await this.database.write(() => {
      if (this.state !== "original") {
        const message = `${this.#directory} was moved or replaced while it was in use`;
        throw new SibauthError("no-slots", message, "run the command again");
      }
      const [{ spent }] = this.database.all<{ spent: number }>("UPDATE place SET spent = spent + 1 RETURNING spent");
      return { taken: take(), spent };
    });
    this.#withMark((path, marked) => marked < spent && Deno.renameSync(path, join(this.#directory, `spent-${spent}`)));
    return taken;
  }

  #identityWith(mark: string): string {
    return [this.#directory, this.database.path, mark].map(identityOf).join(" ");
  }

  /** The highest first. */
  #marks(): { path: string; spent: number }[] {
    return filesIn(this.#directory).map((path) => ({ path, spent: Number(MARK_NAME.exec(basename(path))?.[1]) }))
      .filter(({ spent }) => spent >= 0).sort((a, b) => b.spent - a.spent);
  }

  /** Undefined where there is no mark. It looks again if another process has just renamed the mark. */
  #withMark<T>(work: (path: string, spent: number) => T): T | undefined {
    return attempt(`use the mark in ${this.#directory}`, () => {
      for (let missed: string | undefined;;) {
        const [mark] = this.#marks();
        try {
          return mark && work(mark.path, mark.spent);
        } catch (error) {
          if (!(error instanceof Deno.errors.NotFound) || mark.path === missed) throw error;
          missed = mark.path;
        }
      }
    });
  }
}
