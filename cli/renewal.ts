import { SibauthError } from "../errors.ts";
import { exists, inside } from "../platform/files.ts";
import {
  identityOf,
  KEY_FILE,
  type KeyDirectory,
  type KeyRecord,
  readKeyRecord,
  roleOf,
} from "../network/keys/directory.ts";
import { formatTime } from "../rrc/time.ts";
import { shellWord } from "./output.ts";

/** The directory of a key's parent, if it is where it was at issue. */
function parentOf(directory: string, key: KeyRecord): string | undefined {
  if (key.parent === undefined || !exists(inside(inside(directory, key.parent), KEY_FILE))) return undefined;
  return Deno.realPathSync(inside(directory, key.parent));
}

function renewal(directory: string, nowMs: number, at: string): { commands: string[]; out: string } {
  const key = readKeyRecord(directory);
  const found = parentOf(directory, key);
  const parentExpired = found !== undefined && nowMs >= (identityOf(readKeyRecord(found))?.expiresMs ?? Infinity);
  const parent = parentExpired ? renewal(found, nowMs, at) : { commands: [], out: found ?? "PARENT-DIRECTORY" };
  const stem = Deno.realPathSync(directory).replace(/-\d{8}T\d{6}$/, "");
  const out = `${stem}-${formatTime(nowMs).slice(0, 19).replace(/[-:]/g, "")}`;
  const words = ["--parent", parent.out, "--like", directory, "--out", out].map(shellWord).join(" ");
  return { commands: [...parent.commands, `sibauth keygen ${roleOf(key)} ${words}${at}`], out };
}

/** The command that renews an expired key, after its parent where that has expired too. `atMs` is the user's --at. */
function renewalCommand(directory: string, atMs?: number): string {
  return renewal(directory, atMs ?? Date.now(), atMs === undefined ? "" : ` --at ${formatTime(atMs)}`).commands.join(
    " && ",
  );
}

export function refuseExpired(key: Pick<KeyDirectory, "directory" | keyof KeyRecord>, atMs?: number): void {
  const expiresMs = identityOf(key)?.expiresMs ?? Infinity;
  if ((atMs ?? Date.now()) < expiresMs) return;
  throw new SibauthError(
    "expired",
    `the key in ${key.directory} expired at ${formatTime(expiresMs)}`,
    `renew it with: ${renewalCommand(key.directory, atMs)}`,
  );
}
