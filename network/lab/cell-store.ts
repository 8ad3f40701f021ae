/** What the stations of a one-machine cell share: which slots are left, the scheme's state, and no secret. */
import type { Database, Layout } from "../../platform/sqlite.ts";
import type { Store } from "../../plugins/contract.ts";
import type { BatchRange } from "../slots/batch.ts";
import type { Reservation } from "../slots/engine.ts";

export const CELL_LAYOUT: Layout = {
  kind: 0x53494243,
  version: 1,
  tables: `
    CREATE TABLE stock (next INTEGER NOT NULL, last INTEGER PRIMARY KEY, roster BLOB NOT NULL) STRICT;
    CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL) STRICT;
    CREATE TABLE scheme_values (name TEXT PRIMARY KEY, value BLOB NOT NULL) STRICT;
    CREATE TABLE signatures (time_ms INTEGER NOT NULL, message BLOB NOT NULL, extension BLOB NOT NULL) STRICT;`,
};

/** The signers for a batch with this roster, or undefined if it will not do. */
export type SignerChoice = (roster: number[]) => number[] | undefined;

interface StockRow {
  next: number;
  last: number;
  roster: Uint8Array;
}

export class CellStore implements Store {
  constructor(readonly database: Database) {}

  get(name: string): Promise<Uint8Array | undefined> {
    return Promise.resolve(
      this.database.get<{ value: Uint8Array }>("SELECT value FROM scheme_values WHERE name = ?", name)?.value,
    );
  }

  async put(name: string, value: Uint8Array): Promise<void> {
    await this.database.write(() =>
      this.database.run("INSERT OR REPLACE INTO scheme_values VALUES (?, ?)", name, value)
    );
  }

  next(counter: string): Promise<number> {
    return this.#advance(`scheme/${counter}`, 1);
  }

  /** Sets slot numbers aside for a new batch, and returns the first. */
  claimRange(count: number): Promise<number> {
    return this.#advance("slots", count);
  }

  async addStock({ first, count, roster }: BatchRange): Promise<void> {
    await this.database.write(() =>
      this.database.run("INSERT INTO stock VALUES (?, ?, ?)", first, first + count - 1, Uint8Array.from(roster))
    );
  }

  /** Takes stations that have lost their nonces off every batch's roster. */
  strike(stations: readonly number[]): Promise<void> {
    return this.database.write(() => {
      for (const { last, roster } of this.#rows()) {
        const rest = roster.filter((station) => !stations.includes(station));
        if (rest.length === 0) this.database.run("DELETE FROM stock WHERE last = ?", last);
        else this.database.run("UPDATE stock SET roster = ? WHERE last = ?", rest, last);
      }
    });
  }

  /** How many slots are left in the batches that will do. */
  stock(choose: SignerChoice): number {
    return this.#rows().filter((row) => choose([...row.roster])).reduce((sum, row) => sum + row.last - row.next + 1, 0);
  }

  /** Takes the lowest slot that will do out of the stock, for one caller only. */
  takeSlot(choose: SignerChoice): Promise<Reservation | undefined> {
    return this.database.write(() => {
      for (const { next, last, roster } of this.#rows()) {
        const signers = choose([...roster]);
        if (!signers) continue;
        this.database.run(
          next === last ? "DELETE FROM stock WHERE last = ?" : "UPDATE stock SET next = next + 1 WHERE last = ?",
          last,
        );
        return { slot: next, signers };
      }
      return undefined;
    });
  }

  /** For a scheme without stations, which would keep the record otherwise. */
  async recordSignature(timeMs: number, message: Uint8Array, extension: Uint8Array): Promise<void> {
    await this.database.write(() =>
      this.database.run("INSERT INTO signatures VALUES (?, ?, ?)", timeMs, message, extension)
    );
  }

  #rows(): StockRow[] {
    return this.database.all<StockRow>("SELECT next, last, roster FROM stock ORDER BY last");
  }

  #advance(name: string, by: number): Promise<number> {
    const sql =
      "INSERT INTO counters VALUES (?, ?) ON CONFLICT DO UPDATE SET value = value + excluded.value RETURNING value";
    return this.database.write(() => this.database.all<{ value: number }>(sql, name, by)[0].value - by);
  }
}
