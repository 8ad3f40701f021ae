/** How a root names its successor. */
import { DAY_MS } from "../../broadcast/identity.ts";
import type { TrustAnchor } from "../../broadcast/trust.ts";
import { formatDocument } from "../../documents.ts";
import { SibauthError } from "../../errors.ts";
import { SUCCESSION, successionStatement, withSuccessions } from "../../phone/succession.ts";
import { formatTime } from "../../rrc/time.ts";
import { roleOf } from "../keys/directory.ts";
import { saveNotice } from "../keys/notices.ts";
import { readSuccessions, rootsOf, writeSuccessions } from "../keys/successions.ts";
import type { Parent } from "./parent.ts";

const DEFAULT_MOVE_IN_MS = 7 * DAY_MS;

/** Signs the succession, and puts it and the old root's notices into the new root's `directory`. */
export async function nameSuccessor(
  old: Parent,
  successor: TrustAnchor,
  directory: string,
  { nowMs, movesAtMs = nowMs + DEFAULT_MOVE_IN_MS }: { nowMs: number; movesAtMs?: number },
): Promise<void> {
  const { key, registry } = old, notices = await old.notices();
  if (roleOf(key) !== "root") {
    throw new SibauthError("wrong-key", `${key.directory} is not a root's key`, "only a root names the next root");
  }
  notices.refuseHalted(key, "name a successor");
  if (!(movesAtMs >= nowMs) || Number.isNaN(new Date(movesAtMs).getTime())) {
    throw new SibauthError(
      "out-of-range",
      `cells must move at a date from ${formatTime(nowMs)} on`,
      "try --move-in 7d",
    );
  }
  const terms = { predecessor: key.anchor, successor, issuedMs: nowMs, movesAtMs };
  const succession = { ...terms, signature: await key.authority.sign(successionStatement(terms)) };
  // A statement that verifiers would refuse must not use up the root's one succession.
  await withSuccessions(await rootsOf(key.anchor, [key.directory]), [succession]);
  writeSuccessions(directory, [...readSuccessions(key.directory), succession]);
  for (const notice of notices.all) saveNotice(directory, notice);
  if (await registry.create("succession", "successor", formatDocument(SUCCESSION, succession))) return;
  throw new SibauthError(
    "taken",
    `${key.directory} has named a successor already, and verifiers refuse a root that names two`,
    "have that successor name the next root; if it is lost, phones need a new root.pub",
  );
}
