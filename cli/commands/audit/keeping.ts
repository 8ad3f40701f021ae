/** The audit commands that need the keys: seal and export. */
import { pathId } from "../../../broadcast/identity.ts";
import { formatDocument } from "../../../documents.ts";
import { SibauthError } from "../../../errors.ts";
import { exportArchive } from "../../../network/audit/archive.ts";
import { CHECKPOINT, termsOf } from "../../../network/audit/checkpoint.ts";
import { ParentCountersigner } from "../../../network/audit/countersigner.ts";
import { nameStations } from "../../../network/audit/lookup.ts";
import { StationParticipant } from "../../../network/audit/participant.ts";
import { seal } from "../../../network/audit/seal.ts";
import { Parent } from "../../../network/issuer/parent.ts";
import { parentDirectory, readKeyRecord, roleOf } from "../../../network/keys/directory.ts";
import { Cell } from "../../../network/lab/cell.ts";
import type { Context } from "../../context.ts";
import type * as flag from "../../flags.ts";
import { counted, Output, report } from "../../output.ts";
import { headJson } from "./words.ts";

interface KeyFlags extends flag.CommonFlags {
  key: string;
  parent?: string;
  store?: string;
}

export async function runSeal(flags: KeyFlags, { schemes }: Context): Promise<void> {
  if (flags.output === "-") {
    throw new SibauthError("bad-value", "the checkpoint needs a file of its own", "name one in -o");
  }
  using copy = flags.output === undefined ? undefined : new Output(flags.output);
  using cell = await Cell.open(flags.key, { schemes, evenIfHalted: true });
  termsOf(cell.key);
  await using parent = await openParent(flags, schemes);
  const now = () => flags.at ?? Date.now(), { lineage } = cell.key;
  const participants = [...cell.stations.values()].map(({ key, store }) => new StationParticipant(key, store, { now }));
  const sealed = await seal(cell.key, participants, new ParentCountersigner(parent), { nowMs: now() });
  const known = { lineage, checkpoint: sealed.last }, { number, size, attestations } = sealed.last;
  copy?.text(formatDocument(CHECKPOINT, known)).commit();

  const stations = attestations.map(({ station }) => station);
  const text = `sealed checkpoint ${number} with ${nameStations(stations)}: ` +
    `${counted(sealed.entries, "new entry", "new entries")}, ${size} in all`;
  new Output().line(flags.json ? JSON.stringify({ ...headJson(known), added: sealed.entries, stations }) : text)
    .flush();
  for (const [station, why] of sealed.absent) report(`note: station ${station} has yet to attest its records: ${why}`);
  if (sealed.more) report("note: records are left over; seal again");
}

/** Opens the parent whose registry has the logs of this key, or of its children. */
function openParent(flags: KeyFlags, schemes: Context["schemes"], access?: "read"): Promise<Parent> {
  const key = readKeyRecord(flags.key);
  const directory = roleOf(key) === "cell"
    ? flags.parent ?? parentDirectory({ ...key, directory: flags.key })
    : flags.key;
  return Parent.open(directory, schemes, flags.store, access).catch((error) => {
    if (!(error instanceof SibauthError) || error.code !== "key" || directory === flags.key) throw error;
    throw new SibauthError("no-key", error.message, "the cell's AMF keeps the log; name its directory in --parent");
  });
}

export async function runExport(flags: KeyFlags, { schemes }: Context): Promise<void> {
  const key = readKeyRecord(flags.key), isCell = roleOf(key) === "cell";
  if (isCell) termsOf(key);
  await using parent = await openParent(flags, schemes, "read");
  const paths = isCell ? [key.lineage.path] : await parent.registry.keys();
  // It refuses a key that it did not issue, whose archive would otherwise look empty.
  if (isCell) await new ParentCountersigner(parent).last(key);
  using output = new Output(flags.output);
  for await (const piece of exportArchive(parent.registry, paths)) output.text(piece);
  output.commit();
  for (const path of paths) if (await parent.registry.lastCheckpoint(pathId(path))) return;
  report("note: the archive is empty, as nothing is sealed; `sibauth audit seal` signs a checkpoint");
}
