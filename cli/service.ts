/** What the commands that run until they are stopped have in common. */
import { InvalidArgumentError, Option } from "commander";
import { type Address, formatAddress, parseAddress } from "../platform/address.ts";
import { operator } from "../platform/secrets.ts";
import { flushLog, log } from "./log.ts";

export function address(text: string): Address {
  try {
    return parseAddress(text);
  } catch {
    throw new InvalidArgumentError("Give HOST:PORT, as in 127.0.0.1:7101.");
  }
}

export function httpOption(serves: string): Option {
  return new Option("--http <host:port>", `serve ${serves} here`).argParser(address);
}

/** Aborts on SIGTERM or SIGINT. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of ["SIGTERM", "SIGINT"] as const) Deno.addSignalListener(name, () => stop.abort());
  return stop.signal;
}

interface Service extends AsyncDisposable {
  addresses: Record<string, Address | string | undefined>;
}

/** Runs a service until a signal comes, and lets it finish what it is writing. */
export async function serve(start: () => Promise<Service>): Promise<void> {
  const signal = stopSignal();
  operator.warn = (reason) => log("warn", "warning", { reason });
  try {
    await using service = await start();
    const where = Object.entries(service.addresses)
      .map(([name, at]) => [name, typeof at === "object" ? formatAddress(at) : at]);
    log("info", "listening", Object.fromEntries(where));
    if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve));
  } finally {
    await flushLog();
  }
  log("info", "exited");
  await flushLog();
}
