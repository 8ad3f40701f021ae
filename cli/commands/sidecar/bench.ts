import { type Command, InvalidArgumentError } from "commander";
import { startFunction } from "../../../measure/sidecar/function.ts";
import { openSsl, textAt } from "../../../sidecar/tls/library.ts";
import * as flag from "../../flags.ts";
import { Output, printable, table } from "../../output.ts";
import { serve } from "../../service.ts";

interface Flags extends flag.CommonFlags {
  time?: number;
  html?: string;
  nginx?: string;
}

const VERSION_STRING = 6, LONGEST_MS = 60_000;

function time(text: string): number {
  const ms = flag.duration(text);
  if (ms > LONGEST_MS) throw new InvalidArgumentError("Give at most 60s.");
  return ms;
}

async function run({ time = 2000, nginx, ...flags }: Flags): Promise<void> {
  // Loaded only here, to keep them out of a running sidecar.
  const { measureDeployments } = await import("./deployments.ts"),
    { nginxVersions } = await import("../../../measure/sidecar/nginx.ts");
  const { sidecarNotes, sidecarRows, summarize } = await import("../../report/sidecar.ts");
  const machine = (await import("../../report/machine.ts")).thisMachine(), { sibauth, deno } = machine.versions;
  const OpenSSL = textAt(openSsl().OpenSSL_version(VERSION_STRING));
  machine.versions = { sibauth, deno, OpenSSL, ...nginx === undefined ? {} : nginxVersions(nginx) };
  using output = new Output(flags.output);
  using page = flags.html === undefined ? undefined : new Output(flags.html);

  const results = summarize(await measureDeployments(time, nginx));
  page?.text((await import("../../report/sidecar-page.ts")).sidecarPage(results, machine)).commit();
  if (flags.json) results.forEach((result) => output.json({ ...result, machine }));
  else if (flags.html !== "-") {
    output.line(table(sidecarRows(results), [3, 4, 5, 6, 7, 8])).line("");
    for (const note of sidecarNotes(results, machine)) output.line(printable(note));
  }
  output.commit();
}

export function define(command: Command): void {
  flag.examples(command, "sibauth sidecar bench", "sibauth sidecar bench --nginx nginx --html sidecar.html")
    .description("time native TLS, a classical sidecar pair and a post-quantum one, on loopback")
    .option("--time <duration>", "how long to sample each row (default: 2s)", time)
    .option("--nginx <program>", "also time a pair of nginx proxies")
    .option("--html <file>", "also write a page with plots")
    .addOption(flag.jsonOption()).addOption(flag.outputOption()).addOption(flag.atOption().hideHelp())
    .action(run);
  command.command("function", { hidden: true }).description("the stand-in NRF that the benchmark starts")
    .argument("<pki>").action((pki: string) => serve(() => Promise.resolve(startFunction(pki))));
}
