/** The audit commands that need only an archive and a trust anchor. */
import { cellOf, pathId } from "../../../broadcast/identity.ts";
import type { Radio } from "../../../broadcast/radio.ts";
import type { TrustAnchor } from "../../../broadcast/trust.ts";
import { STANDING, type Verdict } from "../../../broadcast/verdict.ts";
import { formatDocument } from "../../../documents.ts";
import { SibauthError } from "../../../errors.ts";
import { ARCHIVE_FORMAT, readArchive, verifyArchive } from "../../../network/audit/archive.ts";
import { CHECKPOINT, type KnownCheckpoint } from "../../../network/audit/checkpoint.ts";
import { checkConsistency, CONSISTENCY_PROOF, proveConsistency } from "../../../network/audit/consistency.ts";
import { LogFault } from "../../../network/audit/fault.ts";
import { lookUp, type Sought } from "../../../network/audit/lookup.ts";
import { checkInclusion, INCLUSION_PROOF, proveInclusion } from "../../../network/audit/proof.ts";
import { readRoots } from "../../../network/keys/trust.ts";
import type { Lineage } from "../../../phone/certificates.ts";
import { Verifier } from "../../../phone/verifier.ts";
import { formatOfFile, readDocument } from "../../../platform/documents.ts";
import { formatTime } from "../../../rrc/time.ts";
import { conclude, type Context, EXIT } from "../../context.ts";
import * as flag from "../../flags.ts";
import { placeJson, readCells, readToEnd } from "../../input.ts";
import { counted, Output, printable, report } from "../../output.ts";
import { pinned } from "../../pins.ts";
import type { Heard } from "../../verdicts.ts";
import { verifyBatch } from "../../verification.ts";
import { entryJson, entryText, headJson, logJson, logText } from "./words.ts";

interface ArchiveFlags extends flag.CommonFlags {
  trust: string[];
  pin?: string[];
  known?: string[];
}

interface Selection {
  cell?: number;
  log?: string;
}

function selects({ cell, log = "" }: Selection, { path }: Lineage): boolean {
  return pathId(path).startsWith(log.toLowerCase()) && cellOf(path).cells.some(({ nci }) => nci === (cell ?? nci));
}

interface Reading {
  anchors: TrustAnchor[];
  known: KnownCheckpoint[];
  output: Output;
}

async function readKnown(path: string, anchors: readonly TrustAnchor[]): Promise<KnownCheckpoint[]> {
  const format = formatOfFile(path);
  if (format === INCLUSION_PROOF.name) return [readDocument(INCLUSION_PROOF, path)];
  if (format === CONSISTENCY_PROOF.name) return [readDocument(CONSISTENCY_PROOF, path)];
  if (format !== ARCHIVE_FORMAT) return [readDocument(CHECKPOINT, path)];
  return await verifyArchive(path, anchors).catch((error) => {
    throw error instanceof LogFault
      ? new SibauthError("uncertified", `${path} is of no use: ${error.detail}`, error.hint)
      : error;
  });
}

/** A log that does not check is a result, not a failure to run. It goes to standard output, and no file is written. */
async function reading(
  flags: ArchiveFlags,
  context: Context,
  work: (reading: Reading) => Promise<void>,
): Promise<void> {
  const anchors = pinned(await readRoots(flags.trust), flags.pin);
  const known = (await Promise.all((flags.known ?? []).map((path) => readKnown(path, anchors)))).flat();
  using output = new Output(flags.output);
  try {
    await work({ anchors, known, output });
    output.commit();
  } catch (error) {
    if (!(error instanceof LogFault)) throw error;
    output.flush();
    const { fault: verdict, detail: reason } = error;
    new Output().line(flags.json ? JSON.stringify({ verdict, reason }) : `${verdict}: ${reason}`).flush();
    conclude(context, EXIT.refused);
  }
}

export function runVerify(file: string, flags: ArchiveFlags, context: Context): Promise<void> {
  return reading(flags, context, async ({ anchors, known, output }) => {
    const format = formatOfFile(file);
    if (flags.known && format?.endsWith("-proof")) {
      throw new SibauthError("not-applicable", "--known needs a whole archive", "leave it out for a proof");
    }
    if (format === INCLUSION_PROOF.name) {
      const proof = readDocument(INCLUSION_PROOF, file);
      await checkInclusion(anchors, proof);
      if (flags.json) output.json({ verdict: "included", ...headJson(proof), ...entryJson(proof.entry) });
      else output.line(`included: ${logText(proof.lineage)}, ${entryText(proof.entry)}`);
      return;
    }
    if (format === CONSISTENCY_PROOF.name) {
      const proof = readDocument(CONSISTENCY_PROOF, file), { lineage, older, checkpoint } = proof;
      await checkConsistency(anchors, proof);
      const since = headJson({ lineage, checkpoint: older });
      const growth = `from ${older.size} entries (root ${older.root.toHex()}) to ${checkpoint.size}`;
      if (flags.json) output.json({ verdict: "consistent", ...headJson(proof), since });
      else output.line(`consistent: ${logText(lineage)} only grew ${growth}`);
      return;
    }
    const logs = await verifyArchive(file, anchors, known);
    for (const log of logs) {
      const { size, number, timeMs } = log.checkpoint;
      const content = `${counted(size, "entry", "entries")} in ${counted(number, "checkpoint")}`;
      if (flags.json) output.json({ verdict: "intact", ...headJson(log) });
      else output.line(`intact: ${logText(log.lineage)}, ${content}, sealed at ${formatTime(timeMs)}`);
    }
    if (logs.length > 0) return;
    const verdict = "undecided", reason = "the archive holds no checkpoint";
    output.line(flags.json ? JSON.stringify({ verdict, reason }) : `${verdict}: ${reason}`);
    conclude(context, EXIT.undecided);
  });
}

interface Answer {
  verdict: string;
  reason?: string;
  line?: number;
  frame?: number;
  slot?: number;
  signedAt?: string;
}

export function runCheck(
  archive: string,
  file: string | undefined,
  flags: ArchiveFlags & flag.InputFlags & Partial<Radio> & { sib1?: string },
  context: Context,
): Promise<void> {
  return reading(flags, context, async ({ anchors, known, output }) => {
    const { schemes } = context;
    const listening = { at: "signed", radio: flag.radioOf(flags), cells: await readCells(flags.sib1) } as const;
    for (const { scheme } of anchors) await schemes.load(scheme);
    const verifier = new Verifier<Heard>({ anchors, schemes });
    const answers: Answer[] = [], sought = new Map<Answer, Sought>();

    function note({ verdict, reason, scheme, path, slot, signedAtMs, content, reception }: Verdict<Heard>): void {
      const signedAt = signedAtMs === undefined ? undefined : formatTime(signedAtMs);
      const answer = { verdict, reason, ...placeJson(reception.item), slot, signedAt };
      answers.push(answer);
      if (verdict !== "valid") {
        return conclude(context, STANDING[verdict] === "rejected" ? EXIT.refused : EXIT.undecided);
      }
      if (slot === undefined) {
        throw new SibauthError(
          "unsupported",
          `${scheme} keeps no audit log`,
          "only a scheme with stations, such as borg, does",
        );
      }
      sought.set(answer, { path: path!, slot, message: content!.signed, extension: content!.extension });
    }

    for await (const batch of readToEnd(file, flags)) await verifyBatch(verifier, batch, listening, note);
    verifier.finish().forEach(note);

    const findings = await lookUp(archive, anchors, [...sought.values()], known);
    for (const [i, answer] of [...sought.keys()].entries()) {
      Object.assign(answer, findings[i]);
      conclude(context, { logged: EXIT.done, unlogged: EXIT.refused, undecided: EXIT.undecided }[findings[i].verdict]);
    }
    for (const answer of answers) {
      const { verdict, reason, line, frame, slot } = answer;
      const where = (frame ? `frame ${frame}` : `line ${line}`) + (slot === undefined ? "" : `, slot ${slot}`);
      output.line(flags.json ? JSON.stringify(answer) : printable(`${verdict}: ${where}: ${reason}`));
    }
    if (findings.some(({ verdict }) => verdict === "undecided")) {
      report("hint:  seal with every station at hand, then export again");
    }
  });
}

export function runList(
  archive: string,
  flags: ArchiveFlags & Selection & { from?: number; until?: number },
  context: Context,
): Promise<void> {
  const { from = 0, until = Infinity } = flags;
  return reading(flags, context, async ({ anchors, known, output }) => {
    for await (const { log: { lineage }, checkpoint, entries } of readArchive(archive, anchors, known)) {
      if (!selects(flags, lineage)) continue;
      const json = { ...logJson(lineage), checkpoint: checkpoint.number }, text = logText(lineage);
      for (const entry of entries.filter(({ timeMs }) => timeMs >= from && timeMs < until)) {
        output.line(flags.json ? JSON.stringify({ ...json, ...entryJson(entry) }) : `${text}, ${entryText(entry)}`);
      }
    }
  });
}

export function runProof(
  archive: string,
  flags: ArchiveFlags & Selection & { index?: number; since?: string },
  context: Context,
): Promise<void> {
  return reading(flags, context, async ({ anchors, known, output }) => {
    if ((flags.index === undefined) === (flags.since === undefined)) {
      throw new SibauthError("missing-argument", "proof needs --index or --since", "name one of the two");
    }
    const older = flags.since === undefined ? undefined : readDocument(CHECKPOINT, flags.since);
    const selection = older ? { log: pathId(older.lineage.path) } : flags;
    const logs = (await verifyArchive(archive, anchors, older ? [...known, older] : known))
      .filter(({ lineage }) => selects(selection, lineage));
    if (logs.length !== 1) {
      const hint = "choose one with --cell or --log; `sibauth audit verify` names them";
      throw new SibauthError("missing-argument", `${archive} holds ${logs.length} such logs`, hint);
    }
    output.text(
      older
        ? formatDocument(CONSISTENCY_PROOF, await proveConsistency(archive, anchors, logs[0], older.checkpoint))
        : formatDocument(INCLUSION_PROOF, await proveInclusion(archive, anchors, logs[0], flags.index!)),
    );
  });
}
