/** For programs that start other programs, and wait for them. */
import { setTimeout as sleep } from "node:timers/promises";
import { SibauthError } from "../errors.ts";

const PATIENCE_MS = 60_000;

/** Ports that were free a moment ago. They lie below those that the system gives to outgoing connections. */
export function freePorts(count: number): number[] {
  const ports = new Set<number>();
  while (ports.size < count) {
    const port = 10_000 + Math.floor(Math.random() * 22_000);
    try {
      Deno.listen({ hostname: "127.0.0.1", port }).close();
      ports.add(port);
    } catch (error) {
      if (!(error instanceof Deno.errors.AddrInUse)) throw error;
    }
  }
  return [...ports];
}

/** Waits for a condition, which may throw until it holds. */
export async function until(what: string, holds: () => unknown): Promise<void> {
  for (
    const deadline = performance.now() + PATIENCE_MS;
    !await Promise.try(holds).catch(() => false);
    await sleep(50)
  ) {
    if (performance.now() > deadline) throw new SibauthError("no-quorum", `gave up waiting until ${what}`);
  }
}
