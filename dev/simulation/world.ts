/** Machines and their processes on virtual time. One event runs at a time, so a seed fixes all that happens. */
import { AsyncLocalStorage } from "node:async_hooks";
import { setImmediate as nextTurn } from "node:timers/promises";

export const START_MS: number = Date.UTC(2030, 0, 15, 9, 30);

export interface Machine {
  name: string;
  /** How far its wall clock is ahead. */
  skewMs: number;
  fsyncMs: number;
  isDiskFull: boolean;
  /** Added to each message to or from it. */
  delayMs: number;
  /** Nothing passes between it and another machine before this time. */
  cutUntilMs: number;
}

export const SOUND_MACHINE: Omit<Machine, "name"> = {
  skewMs: 0,
  fsyncMs: 0.1,
  isDiskFull: false,
  delayMs: 0,
  cutUntilMs: 0,
};

export interface Process {
  machine: Machine;
  isAlive: boolean;
  /** While its one thread is blocked, none of its events run. */
  busyUntilMs: number;
  /** What the operating system does when it dies. */
  atExit: Set<(powerFails: boolean) => void>;
}

export interface Event {
  atMs: number;
  process: Process;
  /** Absent once it is cancelled. */
  run?: () => void;
}

/** Mulberry32. */
export function seededRandom(seed: number): () => number {
  return () => {
    seed = seed + 0x6d2b79f5 | 0;
    let mixed = Math.imul(seed ^ seed >>> 15, seed | 1);
    mixed ^= mixed + Math.imul(mixed ^ mixed >>> 7, mixed | 61);
    return ((mixed ^ mixed >>> 14) >>> 0) / 2 ** 32;
  };
}

const running = new AsyncLocalStorage<Process>();

export class World {
  /** The one that the replaced globals act on. */
  static current: World;

  readonly random: () => number;
  /** The latest first. Events of one time run in the order in which they were made. */
  readonly #events: Event[] = [];
  readonly #realWork = new Set<Promise<unknown>>();
  #nowMs = 0;

  constructor(seed: number) {
    this.random = seededRandom(seed);
    World.current = this;
  }

  /** The process whose code is running. */
  get process(): Process {
    return running.getStore()!;
  }

  /** Since the start, as the running process sees it. */
  get nowMs(): number {
    return Math.max(this.#nowMs, this.process?.busyUntilMs ?? 0);
  }

  machine(name: string): Machine {
    return { name, ...SOUND_MACHINE };
  }

  spawn(machine: Machine, main: () => unknown): Process {
    const process: Process = { machine, isAlive: true, busyUntilMs: 0, atExit: new Set() };
    this.at(this.nowMs, main, process);
    return process;
  }

  /** As kill -9 does: nothing of the process ever runs again. */
  kill(process: Process, powerFails = false): void {
    process.isAlive = false;
    for (const cleanUp of [...process.atExit]) cleanUp(powerFails);
    process.atExit.clear();
  }

  at(atMs: number, run: () => unknown, process: Process = this.process): Event {
    return this.#insert({ atMs, run, process });
  }

  /** Holds up the running process, as a system call that blocks does. */
  block(ms: number): void {
    this.process.busyUntilMs = this.nowMs + ms;
  }

  /** Work that really runs on another thread. It ends a fixed time later, however long it takes. */
  adopt<T>(work: Promise<T>, takesMs: number): Promise<T> {
    const settled: Promise<unknown> = work.then(() => {}, () => {}).then(() => this.#realWork.delete(settled));
    this.#realWork.add(settled);
    return new Promise((resolve) => this.at(this.nowMs + takesMs, () => resolve(work)));
  }

  /** Runs `main` as a process, and all other events until it ends. */
  async run<T>(main: () => Promise<T>): Promise<T> {
    let outcome: Promise<T> | undefined;
    this.spawn(this.machine("observer"), () => {
      const result = main(), end = () => outcome = result;
      result.then(end, end);
    });
    while (!outcome) {
      const event = this.#events.pop();
      if (!event) throw new Error("nothing is left to happen");
      if (!event.run || !event.process.isAlive) continue;
      if (event.process.busyUntilMs > event.atMs) {
        this.#insert(Object.assign(event, { atMs: event.process.busyUntilMs }));
        continue;
      }
      this.#nowMs = event.atMs;
      running.run(event.process, event.run);
      // A turn of the real loop ends only after every continuation that the event set off.
      await nextTurn();
      if (this.#realWork.size > 0) await Promise.all(this.#realWork);
    }
    return await outcome;
  }

  #insert(event: Event): Event {
    const events = this.#events;
    let index = events.length;
    while (index > 0 && events[index - 1].atMs <= event.atMs) index--;
    events.splice(index, 0, event);
    return event;
  }
}
