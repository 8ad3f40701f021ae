/** Replaces the clocks, timers and randomness of this Deno process with those of the current world. */
import { type Event, START_MS, World } from "./world.ts";

/** What a call into WebCrypto takes. */
const CRYPTO_MS = 0.3;

function replaceTimers(): void {
  const cancel = (event?: Event) => event && (event.run = undefined);
  const setTimeout = (run: () => void, ms = 0) => World.current.at(World.current.nowMs + Math.max(ms, 1), run);
  function setInterval(run: () => void, ms: number): Event {
    const handle = { run } as Event;
    const tick = () => handle.run && (setTimeout(tick, ms), run());
    setTimeout(tick, ms);
    return handle;
  }
  const setImmediate = (run: () => void) => World.current.at(World.current.nowMs, run);
  Object.assign(globalThis, { setTimeout, setInterval, setImmediate, clearTimeout: cancel, clearInterval: cancel });
}

export function replaceRuntime(): void {
  replaceTimers();
  performance.now = () => World.current.nowMs;
  Date.now = () => Math.floor(START_MS + World.current.nowMs + (World.current.process?.machine.skewMs ?? 0));
  Math.random = () => World.current.random();
  const fill = (bytes: Uint8Array) => (bytes.forEach((_, i) => bytes[i] = 256 * Math.random()), bytes);
  Object.assign(crypto, { getRandomValues: fill, randomUUID: () => fill(new Uint8Array(16)).toHex() });
  const subtle = crypto.subtle as unknown as Record<string, (...args: unknown[]) => Promise<unknown>>;
  for (const name of ["importKey", "exportKey", "getPublicKey", "sign", "verify", "encrypt", "decrypt"]) {
    const real = subtle[name].bind(subtle);
    subtle[name] = (...args) => World.current.adopt(real(...args), CRYPTO_MS);
  }
  // Without this permission, background work stays on the calling thread.
  Object.assign(Deno.permissions, { querySync: () => ({ state: "denied" }) });
}
