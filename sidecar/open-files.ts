/** How many connections the process's limit of open files has room for. */

const LIBC: Record<string, [name: string, resource: number]> = {
  linux: ["libc.so.6", 7],
  darwin: ["libSystem.B.dylib", 8],
};
/** Kept for certificates, spare connections, probes and the HTTP side: this share of the limit, within these bounds. */
const RESERVE = { share: 1 / 4, least: 48, most: 1024 };

/** Infinity where the system does not say. */
function limitOfOpenFiles(): number {
  try {
    const [name, resource] = LIBC[Deno.build.os], limits = new BigUint64Array(2);
    const libc = Deno.dlopen(name, { getrlimit: { parameters: ["i32", "buffer"], result: "i32" } });
    const result = libc.symbols.getrlimit(resource, limits);
    libc.close();
    return result === 0 ? Number(limits[0]) : Infinity;
  } catch {
    return Infinity;
  }
}

export function roomForConnections(): number {
  const limit = limitOfOpenFiles(), reserve = Math.min(Math.max(limit * RESERVE.share, RESERVE.least), RESERVE.most);
  // Each connection takes one file towards the client and one towards the server.
  return Math.max(1, Math.floor((limit - reserve) / 2));
}
