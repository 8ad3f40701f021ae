/** Is a broadcast in the log? */
import { subjectOf } from "../../broadcast/epoch.ts";
import { asFirstPeriod } from "../../broadcast/epoch.ts";
import { decodeHeader } from "../../broadcast/header.ts";
import { type KeyPath, pathId } from "../../broadcast/identity.ts";
import type { TrustAnchor } from "../../broadcast/trust.ts";
import { equal } from "../../schemes/bytes.ts";
import { TOKEN_BYTES } from "../../schemes/hash-chain.ts";
import { readArchive } from "./archive.ts";
import { type KnownCheckpoint, type Progress, termsOf } from "./checkpoint.ts";
import type { EntryLine } from "./entry.ts";

/** A signature that was heard. */
export interface Sought {
  path: KeyPath;
  slot: number;
  /** The signed bytes. */
  message: Uint8Array;
  /** Whole, where it came in fragments. */
  extension: Uint8Array;
}

export interface Finding {
  verdict: "logged" | "unlogged" | "undecided";
  reason: string;
  /** The entries that hold it. */
  indexes: number[];
}

/** What the entries of one slot say of one signature. */
class Tally {
  /** For each set of signers that an entry names, those who attest the finished signature. */
  readonly #claims = new Map<string, { signers: number[]; holders: Set<number> }>();
  /** Those who gave a share for the message and had seen no signature. It may have been in flight. */
  readonly #open = new Set<number>();
  readonly #indexes: number[] = [];

  constructor(readonly sought: Sought) {}

  add({ index, signers, holders, message, extension }: EntryLine): void {
    if (!equal(message, this.sought.message)) return;
    for (const holder of holders) extension ? this.#open.delete(holder) : this.#open.add(holder);
    // An epoch's message holds the tip of its chain, whose holder may have found two tokens that lead to it.
    const end = subjectOf(message) ? -TOKEN_BYTES : undefined;
    if (!extension || !equal(extension.subarray(0, end), this.sought.extension.subarray(0, end))) return;
    const claim = this.#claims.get(signers.join()) ?? { signers, holders: new Set() };
    for (const holder of holders) claim.holders.add(holder);
    this.#claims.set(signers.join(), claim);
    this.#indexes.push(index);
  }

  finding(log?: { threshold: number; progress: Progress[] }): Finding {
    const found = (verdict: Finding["verdict"], reason: string) => ({ verdict, reason, indexes: this.#indexes });
    if (!log) return found("undecided", "the archive has no checkpoint of its key");
    const claims = [...this.#claims.values()];
    const whole = claims.find(({ signers, holders }) => signers.every((signer) => holders.has(signer)));
    if (whole) return found("logged", `attested by ${nameStations(whole.signers)}`);

    const { signedAtMs } = decodeHeader(this.sought.extension);
    const holds = (station: number) => this.#open.has(station) || claims.some(({ holders }) => holders.has(station));
    const deniers = log.progress.flatMap(({ coversUntilMs }, i) =>
      signedAtMs < coversUntilMs && !holds(i + 1) ? [i + 1] : []
    );
    // Any t signers include one of any n - t + 1 stations.
    if (deniers.length > log.progress.length - log.threshold) {
      return found("unlogged", `the records of ${nameStations(deniers)} cover its signing time and lack it`);
    }
    if (claims.length > 0) {
      const silent = claims[0].signers.filter((signer) => !claims[0].holders.has(signer));
      return found("undecided", `its entry is not attested by ${nameStations(silent)}`);
    }
    if (this.#open.size > 0) return found("undecided", "its shares are logged, and no finished signature yet");
    return found("undecided", "too few stations have sealed their records past its signing time");
  }
}

export function nameStations(stations: readonly number[]): string {
  return `station${stations.length === 1 ? "" : "s"} ${stations.join(", ")}`;
}

/** Checks the whole archive in one pass, and gives a finding for each signature. */
export async function lookUp(
  archivePath: string,
  anchors: readonly TrustAnchor[],
  sought: readonly Sought[],
  known: readonly KnownCheckpoint[] = [],
): Promise<Finding[]> {
  const tallies = sought.map((each) => ({
    id: pathId(each.path),
    tally: new Tally({ ...each, extension: asFirstPeriod(each.message, each.extension) }),
  }));
  const bySlot = Map.groupBy(tallies, ({ tally }) => tally.sought.slot);
  const logs = new Map<string, { threshold: number; progress: Progress[] }>();
  for await (const { log, id, checkpoint, entries } of readArchive(archivePath, anchors, known)) {
    logs.set(id, { threshold: termsOf(log).threshold, progress: checkpoint.progress });
    for (const entry of entries) {
      for (const wanted of bySlot.get(entry.slot) ?? []) if (wanted.id === id) wanted.tally.add(entry);
    }
  }
  return tallies.map(({ id, tally }) => tally.finding(logs.get(id)));
}

/** True only if every signer that its entry names attests it. Throws where the archive does not check. */
export async function isLogged(
  archivePath: string,
  anchor: TrustAnchor,
  path: KeyPath,
  entry: { slot: number; message: Uint8Array; extension: Uint8Array },
): Promise<boolean> {
  const [{ verdict }] = await lookUp(archivePath, [anchor], [{ ...entry, path }]);
  return verdict === "logged";
}
