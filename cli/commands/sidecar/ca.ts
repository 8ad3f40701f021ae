import { type Command, InvalidArgumentError, Option } from "commander";
import { SibauthError } from "../../../errors.ts";
import { formatTime } from "../../../rrc/time.ts";
import { CA_ALGORITHMS, type CaAlgorithm, createPki, likeness } from "../../../sidecar/ca.ts";
import * as flag from "../../flags.ts";
import { Output, printable, report, shellWord } from "../../output.ts";

interface Flags extends flag.CommonFlags {
  out: string;
  name?: string[];
  like?: string;
  authority?: boolean;
  issuer?: string;
  algorithm?: CaAlgorithm;
  caAlgorithm?: CaAlgorithm;
  intermediates?: number;
  lifetime?: number;
  caLifetime?: number;
}

export function algorithm(text: string): CaAlgorithm {
  const plain = (name: string) => name.toLowerCase().replace(/[-_ ]/g, "");
  const found = CA_ALGORITHMS.find((name) => plain(name) === plain(text));
  if (!found) throw new InvalidArgumentError(`Give one of ${CA_ALGORITHMS.join(", ")}.`);
  return found;
}

async function run(flags: Flags): Promise<void> {
  const { out, authority, intermediates, issuer = flags.like } = flags;
  const model = flags.like === undefined ? undefined : likeness(flags.like), names = flags.name ?? model?.names ?? [];
  if (names.length === 0 && !authority) {
    throw new SibauthError(
      "missing-argument",
      "the certificate needs a name",
      "add --name, or --authority for a CA alone",
    );
  }
  if (issuer !== undefined && !authority && !intermediates && (flags.caAlgorithm ?? flags.caLifetime) !== undefined) {
    throw new SibauthError("not-applicable", "--ca-algorithm and --ca-lifetime are for a new CA", "leave them out");
  }
  const { expiresMs, ...pki } = await createPki({
    out,
    names,
    issuer,
    intermediates,
    nowMs: flags.at ?? Date.now(),
    algorithm: flags.algorithm ?? model?.algorithm,
    lifetimeMs: flags.lifetime,
    caAlgorithm: flags.caAlgorithm ?? (authority ? flags.algorithm : undefined),
    caLifetimeMs: flags.caLifetime ?? (authority ? flags.lifetime : undefined),
  });
  const expiresAt = formatTime(expiresMs);
  const summary = `${out}: ${pki.names.join(", ") || "a CA"}; ${pki.chain.join(" under ")}; until ${expiresAt}`;
  new Output().line(flags.json ? JSON.stringify({ directory: out, ...pki, expiresAt }) : printable(summary)).flush();
  if (pki.caDirectory) report(`${shellWord(pki.caDirectory)} holds the CA's key: keep it off the functions' machines`);
}

export function define(command: Command): void {
  flag.examples(
    command,
    "sibauth sidecar ca --out pki --name localhost",
    "sibauth sidecar ca --issuer pki --out amf --name amf.example --name 10.0.0.5",
    "sibauth sidecar ca --issuer pki --like amf --out amf-renewed",
    "sibauth sidecar ca --authority --algorithm ML-DSA-87 --out root",
  )
    .description("make a function's certificate, under a new CA or an earlier one")
    .requiredOption("-o, --out <dir>", "where ca.pem, cert.pem and key.pem go; nothing is overwritten")
    .option(
      "--name <name>",
      "a DNS name or IP address of the function; may repeat",
      (text, earlier: string[] = []) => [...earlier, ...text.split(",")],
    )
    .option("--algorithm <name>", `${CA_ALGORITHMS.join(", ")} (default: the CA's, or ML-DSA-65)`, algorithm)
    .option("--lifetime <duration>", "how long it lives, within its CA's life (default: 365d)", flag.duration)
    .option("--issuer <dir>", "the CA of an earlier run (default: a new root)")
    .option("--like <dir>", "renew: take the names and algorithm from there, and the CA unless --issuer names it")
    .addOption(
      new Option("--authority", "make a CA alone: a root, or with --issuer an intermediate")
        .conflicts(["name", "like", "caAlgorithm", "caLifetime"]),
    )
    .option("--intermediates <n>", "put so many new CAs below the root or the issuer", flag.integer(0, 4))
    .option("--ca-algorithm <name>", "that of new CAs (default: the issuer's, or --algorithm)", algorithm)
    .option("--ca-lifetime <duration>", "that of new CAs (default: 3650d)", flag.duration)
    .addOption(flag.jsonOption()).addOption(flag.atOption())
    .action(run);
}
