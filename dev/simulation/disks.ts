/** Files and SQLite stay real. This makes them slow or full, and makes a power cut lose what was not flushed. */
import { DatabaseSync } from "node:sqlite";
import { World } from "./world.ts";

/** For each write-ahead log that its owner flushes itself, how much of it is safe. */
const flushedBytes = new Map<string, number>();

function replaceFiles(): void {
  const { openSync } = Deno;
  function open(path: string, options?: Deno.OpenOptions): Deno.FsFile {
    const world = World.current, { machine, atExit } = world.process;
    if (machine.isDiskFull && options?.createNew) throw Object.assign(new Error("no space"), { code: "ENOSPC" });
    const file = openSync(path, options), close = file.close.bind(file);
    atExit.add(close);
    if (path.endsWith("-wal")) flushedBytes.set(path, file.statSync().size);
    function sync(): Promise<void> {
      const { size } = file.statSync();
      return new Promise((resolve) =>
        world.at(
          world.nowMs + machine.fsyncMs,
          () => (flushedBytes.has(path) && flushedBytes.set(path, size), resolve()),
        )
      );
    }
    const release = () => atExit.delete(close) && close();
    return Object.assign(file, {
      sync,
      syncSync: () => world.block(machine.fsyncMs),
      close: release,
      [Symbol.dispose]: release,
    });
  }
  Object.assign(Deno, { openSync: open });
}

/** Closing a database would tidy it up, which a dying process does not do. So its files are put back as they were. */
function abandon(database: DatabaseSync, powerFails: boolean): void {
  if (!database.isOpen) return;
  const path = database.location()!, log = `${path}-wal`;
  const [main, tail] = [path, log].map((file) => Deno.readFileSync(file));
  database.close();
  Deno.writeFileSync(path, main);
  Deno.writeFileSync(log, tail.subarray(0, powerFails ? flushedBytes.get(log) : undefined));
}

function replaceSqlite(): void {
  const { exec, prepare } = DatabaseSync.prototype, known = new WeakSet<DatabaseSync>();
  DatabaseSync.prototype.exec = function (sql) {
    if (!known.has(this)) {
      known.add(this);
      World.current.process.atExit.add((powerFails) => abandon(this, powerFails));
      // The log then only grows, so that cutting it short is what a power cut does.
      exec.call(this, "PRAGMA wal_autocheckpoint = 0");
    }
    exec.call(this, sql);
  };
  DatabaseSync.prototype.prepare = function (sql) {
    const statement = prepare.call(this, sql), run = statement.run.bind(statement);
    if (sql !== "COMMIT") return statement;
    const flushesItself = prepare.call(this, "PRAGMA synchronous").get()!.synchronous === 2;
    return Object.assign(statement, {
      run() {
        const { machine } = World.current.process;
        if (machine.isDiskFull) throw new Error("database or disk is full");
        if (flushesItself) World.current.block(machine.fsyncMs);
        return run();
      },
    });
  };
}

export function replaceDisks(): void {
  replaceFiles();
  replaceSqlite();
}
