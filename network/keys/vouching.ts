/** How a home root makes a voucher. */
import { DAY_MS, HOUR_MS } from "../../broadcast/identity.ts";
import type { TrustAnchor } from "../../broadcast/trust.ts";
import { SibauthError } from "../../errors.ts";
import { type Voucher, voucherStatement } from "../../phone/vouchers.ts";
import { equal } from "../../schemes/bytes.ts";
import { type Holder, type KeyDirectory, roleOf } from "./directory.ts";
import { noticesAtHand } from "./notices.ts";

const DEFAULT_LIFETIME_MS = 30 * DAY_MS;
/** One voucher cannot be withdrawn, so it must run out. */
const MAX_LIFETIME_MS = 366 * DAY_MS;

export interface VouchOptions {
  nowMs: number;
  lifetimeMs?: number;
  /** By default, all that the visited root names. */
  plmns?: readonly string[];
}

export function refuseUnlessRoot(key: KeyDirectory): void {
  if (roleOf(key) === "root") return;
  throw new SibauthError(
    "wrong-key",
    `${key.directory} is not a root's key`,
    "only a root vouches, as with --key keys/root",
  );
}

export async function vouch(home: Holder, visited: TrustAnchor, options: VouchOptions): Promise<Voucher> {
  const { nowMs, lifetimeMs = DEFAULT_LIFETIME_MS, plmns = visited.plmns } = options;
  refuseUnlessRoot(home);
  if (!(lifetimeMs >= HOUR_MS && lifetimeMs <= MAX_LIFETIME_MS)) {
    throw new SibauthError("out-of-range", "a voucher lives from 1 hour to 366 days", "try --lifetime 30d");
  }
  if (equal(visited.publicKey, home.anchor.publicKey)) {
    throw new SibauthError(
      "bad-value",
      "the visited root has the home root's own key",
      "name the visited network's root.pub",
    );
  }
  for (const plmn of plmns) {
    if (home.anchor.plmns.includes(plmn)) {
      throw new SibauthError("bad-value", `${plmn} is the home root's own PLMN`, "name only the others, with --plmn");
    }
    if (!visited.plmns.includes(plmn)) {
      throw new SibauthError(
        "bad-value",
        `the visited root does not speak for ${plmn}`,
        `it names ${visited.plmns.join(", ")}`,
      );
    }
  }
  (await noticesAtHand(home)).refuseHalted(home, "vouch");
  const terms = { visited: { ...visited, plmns: [...new Set(plmns)] }, issuedMs: nowMs, expiresMs: nowMs + lifetimeMs };
  return { ...terms, signature: await home.authority.sign(voucherStatement(home.anchor, terms)) };
}
