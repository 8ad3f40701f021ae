import { SibauthError } from "../errors.ts";

export interface Address {
  hostname: string;
  port: number;
}

/** As in "10.0.0.1:7101" or "[::1]:7101". A port alone is on loopback. */
export function parseAddress(text: string): Address {
  const [, bracketed, plain, port] = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]*)):)?(\d{1,5})$/i.exec(text.trim()) ?? [];
  if (port === undefined || Number(port) > 65535) {
    throw new SibauthError(
      "bad-value",
      `${JSON.stringify(text)} is not an address`,
      "write HOST:PORT, as in 127.0.0.1:7101",
    );
  }
  return { hostname: bracketed || plain || "127.0.0.1", port: Number(port) };
}

export function formatAddress({ hostname, port }: Address): string {
  return `${hostname.includes(":") ? `[${hostname}]` : hostname}:${port}`;
}

/** Starts a listener, and turns the system's refusal into ours. */
export function listening<T>(where: string, start: () => T): T {
  try {
    return start();
  } catch (error) {
    const cause = error instanceof Deno.errors.AddrInUse ? "it is in use" : (error as Error).message;
    throw new SibauthError("taken", `cannot listen on ${where}: ${cause}`, "stop what holds it, or choose another");
  }
}
