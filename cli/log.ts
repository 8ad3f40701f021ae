/** A service's log: one JSON object a line, on standard error. A reader that stalls costs lines, and never time. */
import { pause } from "../platform/loops.ts";
import { formatTime } from "../rrc/time.ts";
import { printable } from "./output.ts";

const MAX_BACKLOG_BYTES = 1 << 20, FLUSH_MS = 1000, RETRY_MS = 10;
const encoder = new TextEncoder(), backlog: Uint8Array[] = [];
let backlogBytes = 0, dropped = 0, written: Promise<void> = Promise.resolve();

async function writeLine(line: Uint8Array): Promise<void> {
  for (let at = 0; at < line.length;) {
    try {
      at += await Deno.stderr.write(line.subarray(at));
    } catch (error) {
      if (!(error instanceof Deno.errors.WouldBlock)) return;
      await pause(RETRY_MS);
    }
  }
}

async function drain(): Promise<void> {
  for (; backlog.length > 0; backlogBytes -= backlog.shift()!.length) await writeLine(backlog[0]);
  const lines = dropped;
  dropped = 0;
  if (lines > 0) log("warn", "log-dropped", { lines });
}

export function log(level: string, event: string, fields: Record<string, unknown> = {}): void {
  const text = JSON.stringify({ time: formatTime(Date.now()), level, event, ...fields });
  const line = encoder.encode(printable(text) + "\n");
  if (backlogBytes > MAX_BACKLOG_BYTES) return void dropped++;
  backlogBytes += line.length;
  if (backlog.push(line) === 1) written = drain();
}

/** Waits a moment for the last lines, before the process ends. */
export async function flushLog(): Promise<void> {
  const done = new AbortController();
  written.then(() => done.abort());
  await pause(FLUSH_MS, done.signal);
}
