import { SibauthError } from "../errors.ts";
import { identityOf, type LocatedKey, parentAtHand, roleOf } from "../network/keys/directory.ts";
import { formatTime } from "../rrc/time.ts";
import { shellWord } from "./output.ts";

function renewal(key: LocatedKey, nowMs: number, at: string): { commands: string[]; out: string } {
  const { directory } = key, found = parentAtHand(key);
  const parentExpired = found !== undefined && nowMs >= (identityOf(found)?.expiresMs ?? Infinity);
  const parent = parentExpired
    ? renewal(found, nowMs, at)
    : { commands: [], out: found?.directory ?? "PARENT-DIRECTORY" };
  const stem = Deno.realPathSync(directory).replace(/-\d{8}T\d{6}$/, "");
  const out = `${stem}-${formatTime(nowMs).slice(0, 19).replace(/[-:]/g, "")}`;
  const words = ["--parent", parent.out, "--like", directory, "--out", out].map(shellWord).join(" ");
  return { commands: [...parent.commands, `sibauth keygen ${roleOf(key)} ${words}${at}`], out };
}

/** The hint renews the key, after its parent where that has expired too. `atMs` is the user's --at. */
export function refuseExpired(key: LocatedKey, atMs?: number): void {
  const expiresMs = identityOf(key)?.expiresMs ?? Infinity, nowMs = atMs ?? Date.now();
  if (nowMs < expiresMs) return;
  const { commands } = renewal(key, nowMs, atMs === undefined ? "" : ` --at ${formatTime(atMs)}`);
  throw new SibauthError(
    "expired",
    `the key in ${key.directory} expired at ${formatTime(expiresMs)}`,
    `renew it with: ${commands.join(" && ")}`,
  );
}
