/** Times a checkpoint, and `audit verify` on a synthetic day and on ten. Linux only; needs 3 GB of temporary space. */
import { SIB1_PERIOD_MS } from "../../broadcast/freshness.ts";
import { ARCHIVE_END, ARCHIVE_START, formatSegment } from "../../network/audit/archive.ts";
import {
  attestationStatement,
  countersignatureStatement,
  hashOf,
  headOf,
  quorumOf,
  termsOf,
} from "../../network/audit/checkpoint.ts";
import { ParentCountersigner } from "../../network/audit/countersigner.ts";
import { recordsDigest } from "../../network/audit/entry.ts";
import { StationParticipant } from "../../network/audit/participant.ts";
import { seal } from "../../network/audit/seal.ts";
import { buildSegment, hashRecords } from "../../network/audit/segment.ts";
import { Cell } from "../../network/lab/cell.ts";
import { createLab } from "../../network/lab/keygen.ts";
import { writeAll } from "../../platform/files.ts";
import { systemRandom } from "../../plugins/random.ts";
import { sign } from "../../plugins/signer.ts";
import { exampleSib1 } from "../../rrc/example.ts";
import type { QuorumName } from "../../schemes/quorum/quorum.ts";
import { quantile } from "../statistics.ts";
import { peakMb } from "./memory.ts";

const DAY_ENTRIES = 540_000;
const MINUTE_ENTRIES = 60_000 / SIB1_PERIOD_MS;
const CHECKPOINT_ENTRIES = 10 * MINUTE_ENTRIES;

const binary = Deno.realPathSync(Deno.args[0]);
const directory = Deno.makeTempDirSync();
const startMs = Date.now();

async function lab(name: QuorumName): Promise<Cell> {
  await createLab(exampleSib1(), { out: `${directory}/${name}`, nowMs: startMs, audit: { name } });
  const cell = await Cell.open(`${directory}/${name}/cell`);
  await Array.fromAsync(sign(cell, exampleSib1(), { timeMs: startMs }));
  return cell;
}

/** The median time to seal a minute of real signatures, with every station and the AMF in this process. */
async function checkpointMs(cell: Cell): Promise<number> {
  await using parent = await cell.openParent();
  const participants = [...cell.stations.values()].map(({ key, store }) => new StationParticipant(key, store));
  const samples = [];
  for (let minute = 1; minute <= 5; minute++) {
    await cell.preprocess(1024);
    await Array.fromAsync(sign(cell, exampleSib1(), { timeMs: Date.now() + minute * 60_000, count: MINUTE_ENTRIES }));
    const beforeMs = performance.now();
    await seal(cell.key, participants, new ParentCountersigner(parent), { nowMs: Date.now(), graceMs: 0 });
    samples.push(performance.now() - beforeMs);
  }
  return quantile(samples, 0.5);
}

/** Entries of random bytes, as long as a real one's, under real attestations and signatures. */
async function writeArchive(cell: Cell, path: string, count: number): Promise<void> {
  await using parent = await cell.openParent();
  using file = Deno.createSync(path);
  const write = (text: string) => writeAll(file, new TextEncoder().encode(text));
  const log = cell.key, quorum = await quorumOf(log), { publicKey } = termsOf(log).audit, signers = [1, 2];
  const real = cell.stations.get(1)!.store.database.get<{ message: number; extension: number }>(
    "SELECT length(message) AS message, length(extension) AS extension FROM shares",
  )!;
  const members = signers.map((station) => ({
    publicKey,
    station,
    secret: cell.stations.get(station)!.key.auditSecret!,
  }));
  write(ARCHIVE_START);
  for (let head = headOf(log); head.size < count;) {
    const records = Array.from({ length: Math.min(CHECKPOINT_ENTRIES, count - head.size) }, (_, i) => {
      const slot = head.size + i, bytes = crypto.getRandomValues(new Uint8Array(real.message + real.extension));
      const message = bytes.subarray(0, real.message), extension = bytes.subarray(real.message);
      return { slot, timeMs: startMs + slot * SIB1_PERIOD_MS, signers, message, extension };
    });
    const coversUntilMs = records.at(-1)!.timeMs + SIB1_PERIOD_MS;
    const testimonies = [];
    for (const { number: station, key } of cell.stations.values()) {
      const own = signers.includes(station) ? records : [], fromSeq = head.progress[station - 1].seq;
      const digest = recordsDigest(await hashRecords(own));
      const terms = { station, fromSeq, toSeq: fromSeq + own.length, digest, coversUntilMs };
      const signature = await key.authority.sign(attestationStatement(log, head, terms));
      testimonies.push({ attestation: { ...terms, signature }, records: own });
    }
    const { draft, entries } = await buildSegment(head, testimonies, coversUntilMs), message = hashOf(log, draft);
    const begun = await Promise.all(members.map((member) => quorum.round1(member, signers, systemRandom)));
    const first = new Map(signers.map((station, i) => [station, begun[i].sent])), second = new Map();
    for (const [i, member] of members.entries()) {
      second.set(member.station, await quorum.round2(member, begun[i].state, first, message));
    }
    const signed = { ...draft, signature: await quorum.combine(publicKey, first, second, message) };
    const countersignature = await parent.key.authority.sign(countersignatureStatement(log, signed));
    write(formatSegment(log.lineage, { ...signed, countersignature }, entries));
    head = headOf(log, draft);
  }
  write(ARCHIVE_END);
}

async function verifySeconds(cell: Cell, count: number): Promise<number> {
  const { name } = termsOf(cell.key).audit, path = `${directory}/archive`;
  await writeArchive(cell, path, count);
  const args = ["audit", "verify", "--json", "--trust", `${directory}/${name}/root.pub`, path];
  const beforeMs = performance.now(), child = new Deno.Command(binary, { args, stdout: "piped" }).spawn();
  let peak = 0;
  const watch = setInterval(() => peak = Math.max(peak, peakMb(child.pid) ?? 0), 20);
  const { success, stdout } = await child.output(), seconds = (performance.now() - beforeMs) / 1000;
  clearInterval(watch);
  const printed = new TextDecoder().decode(stdout);
  if (!success || JSON.parse(printed).entries !== count) throw new Error(`the archive did not verify: ${printed}`);
  const size = `${(Deno.statSync(path).size / 2 ** 20).toFixed(0)} MB`;
  console.log(`${count} entries, ${name}, ${size}: ${seconds.toFixed(1)} s, peak ${peak.toFixed(0)} MB (cap 256)`);
  return seconds;
}

try {
  using ringtail = await lab("ringtail");
  console.log(`a (2,3) Ringtail checkpoint: ${(await checkpointMs(ringtail)).toFixed(0)} ms (target 2000)`);
  await verifySeconds(ringtail, DAY_ENTRIES);
  // Ten days of Ringtail take ten minutes to sign, and add only a fixed cost to each checkpoint.
  using mlDsa = await lab("ml-dsa");
  const day = await verifySeconds(mlDsa, DAY_ENTRIES), ten = await verifySeconds(mlDsa, 10 * DAY_ENTRIES);
  console.log(`ten days take ${(ten / day).toFixed(1)} times as long as one (target 15; a day's is 60 s)`);
} finally {
  Deno.removeSync(directory, { recursive: true });
}
