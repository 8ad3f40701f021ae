import type { Command } from "commander";
import { cellNames, parseSib1 } from "../../broadcast/trust.ts";
import { type Encoding, measureEncoding } from "../../measure/encoding.ts";
import { ephemeralNetwork } from "../../plugins/ephemeral.ts";
import { DEFAULT_SCHEME } from "../../plugins/registry.ts";
import { startsAsSib1 } from "../../rrc/layout.ts";
import { type BudgetFlags, grantsOf, grantTable, limitOf, whatWouldFit, withBudget } from "../budget.ts";
import { conclude, type Context, EXIT } from "../context.ts";
import { atOption, type CommonFlags, examples, type InputFlags, jsonOption, withInput } from "../flags.ts";
import { forEachMessage, readInput } from "../input.ts";
import { Output, report, table } from "../output.ts";

interface Flags extends CommonFlags, InputFlags, BudgetFlags {
  scheme: string;
}

function describe(scheme: string, encoding: Encoding): string {
  const { sib1Bytes, extensionBytes, totalBytes, limitBytes, fits, fragments, fragmentBytes, fields } = encoding;
  const rows = [
    { name: "SIB1", bits: 8 * sib1Bytes },
    { name: "length of the extension", bits: 8 * (totalBytes - sib1Bytes - extensionBytes) },
    ...fields.map(({ name, bits }) => ({ name: `  ${name}`, bits })),
    { name: "total", bits: 8 * totalBytes },
  ].map(({ name, bits }) => [name, bits, bits % 8 === 0 ? bits / 8 : ""]);
  const outcome = fits
    ? `fits, with ${limitBytes - totalBytes} to spare`
    : `does not fit; ${
      fragments
        ? `it takes ${fragments} fragments, in SIB1s of ${fragmentBytes} bytes`
        : "nor is there room for fragments"
    }`;
  return `${
    table([["field", "bits", "bytes"], ...rows], [1, 2])
  }\n\n${scheme}: ${totalBytes} of ${limitBytes} bytes: ${outcome}`;
}

async function run(file: string | undefined, flags: Flags, context: Context): Promise<void> {
  const scheme = await context.schemes.load(flags.scheme), limitBytes = limitOf(flags);
  using output = new Output(flags.output);
  await forEachMessage(readInput(file, flags), output, context, async (item) => {
    if (item.frame !== undefined && !startsAsSib1(item.bytes)) return;
    const sib1 = parseSib1(item.bytes), nowMs = flags.at ?? Date.now();
    const { cell } = await ephemeralNetwork(scheme, cellNames(sib1), { nowMs });
    const encoding = await measureEncoding(cell, sib1, nowMs, limitBytes), grants = grantsOf(encoding, flags);
    if (flags.json) output.json({ scheme: scheme.name, ...encoding, ...grants });
    else output.line(describe(scheme.name, encoding) + (grants.grants ? `\n\n${grantTable(grants)}` : ""));
    if (encoding.fits) return;
    conclude(context, EXIT.refused);
    const advice = await whatWouldFit(sib1, encoding.totalBytes, flags);
    if (!advice) return;
    output.flush();
    report(`hint:  ${advice}`);
  });
}

export function define(command: Command, context: Context): void {
  examples(command, "sibauth encode --scheme borg sib1.hex", "sibauth encode --scheme borg --prbs 15 --json sib1.hex")
    .description("check whether a signed SIB1 fits, field by field and grant by grant; needs no keys")
    .option("--scheme <name>", "the signature scheme", DEFAULT_SCHEME);
  withInput(withBudget(command)).addOption(jsonOption()).addOption(atOption())
    .action((file, flags) => run(file, flags, context));
}
