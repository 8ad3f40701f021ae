/** Threads that fill slots and sign checkpoints, which the thread that signs has no time for. This file is also their entry point. */
import { constants, setPriority } from "node:os";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { SibauthError } from "../../errors.ts";
import { systemRandom } from "../../plugins/random.ts";
import { SchemeRegistry } from "../../plugins/registry.ts";
import { concat } from "../../schemes/bytes.ts";
import { loadQuorum, type Member, type Quorum, type QuorumName } from "../../schemes/quorum/quorum.ts";
import { type BatchRange, batchRoot, type Commitments } from "./batch.ts";

const MARK = "sibauth slots";
const MAX_THREADS = 4;
/** Ringtail leaves about 100 MB of garbage in a thread, which only its end gives back. */
const RETIRE_MS = 1000;

/** A checkpoint can wait and a SIB1 cannot. Only Linux gives each thread a priority of its own. */
function politeQuorum(name: QuorumName): Promise<Quorum> {
  if (Deno.build.os === "linux") setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
  return loadQuorum(name);
}

const TASKS = {
  /** Nonces and commitments, each end to end, which crosses between threads much faster than many small arrays. */
  async commit(
    scheme: string,
    secret: Uint8Array,
    count: number,
  ): Promise<{ nonces: Uint8Array; commitments: Uint8Array }> {
    const round = (await new SchemeRegistry().load(scheme)).threshold!.commit(secret, count, systemRandom);
    return {
      nonces: concat(round.map((slot) => slot.nonces)),
      commitments: concat(round.map((slot) => slot.commitment)),
    };
  },
  batchRoot: (range: BatchRange, commitments: Commitments): Uint8Array => batchRoot(range, commitments),
  round1: async (name: QuorumName, member: Member, signers: readonly number[]) =>
    (await politeQuorum(name)).round1(member, signers, systemRandom),
  round2: async (name: QuorumName, ...args: Parameters<Quorum["round2"]>) => (await politeQuorum(name)).round2(...args),
  combine: async (name: QuorumName, ...args: Parameters<Quorum["combine"]>) =>
    (await politeQuorum(name)).combine(...args),
};

type Tasks = typeof TASKS;

interface Job {
  task: keyof Tasks;
  args: unknown[];
  resolve(value: unknown): void;
  reject(error: Error): void;
}

const waiting: Job[] = [];
const idle: ((job: Job) => void)[] = [];
let threads = 0;

function startThread(): (job: Job) => void {
  const worker = new Worker(new URL(import.meta.url), { workerData: MARK });
  let current: Job | undefined, retirement: ReturnType<typeof setTimeout> | undefined, isBloated = false;
  const take = (job: Job) => {
    clearTimeout(retirement);
    current = job;
    isBloated ||= job.task !== "commit" && job.task !== "batchRoot";
    worker.ref();
    worker.postMessage({ task: job.task, args: job.args });
  };
  function retire(): void {
    idle.splice(idle.indexOf(take), 1);
    threads--;
    worker.terminate();
  }
  worker.on("message", ({ value, fault }) => {
    if (fault === undefined) current!.resolve(value);
    else current!.reject(new SibauthError("key", fault));
    const next = waiting.shift();
    if (next) return take(next);
    // An idle thread must not keep the process alive.
    worker.unref();
    idle.push(take);
    if (isBloated) Deno.unrefTimer(retirement = setTimeout(retire, RETIRE_MS));
  });
  worker.on("error", (error: Error) => {
    threads--;
    for (const job of [current, ...waiting.splice(0)]) job?.reject(error);
  });
  threads++;
  return take;
}

export function inBackground<T extends keyof Tasks>(
  task: T,
  ...args: Parameters<Tasks[T]>
): Promise<Awaited<ReturnType<Tasks[T]>>> {
  return new Promise((resolve, reject) => {
    const job = { task, args, resolve, reject } as Job;
    const take = idle.pop() ??
      (threads < Math.min(navigator.hardwareConcurrency, MAX_THREADS) ? startThread() : undefined);
    if (take) take(job);
    else waiting.push(job);
  });
}

if (!isMainThread && workerData === MARK) {
  parentPort!.on(
    "message",
    ({ task, args }: Job) =>
      Promise.try(TASKS[task] as (...args: unknown[]) => unknown, ...args).then(
        (value) => parentPort!.postMessage({ value }),
        (error) => parentPort!.postMessage({ fault: error.message }),
      ),
  );
}
