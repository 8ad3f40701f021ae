import type { Command } from "commander";
import { type Identity, sameCells, sameHolder } from "../../broadcast/identity.ts";
import { cellNames, parseSib1 } from "../../broadcast/trust.ts";
import { SibauthError } from "../../errors.ts";
import { Parent } from "../../network/issuer/parent.ts";
import { revoke } from "../../network/issuer/revocation.ts";
import { identityOf, readKeyRecord } from "../../network/keys/directory.ts";
import type { Context } from "../context.ts";
import { writeNotice } from "../convictions.ts";
import * as flag from "../flags.ts";
import { nci, plmn } from "../identities.ts";
import { readFirst } from "../input.ts";
import { Output } from "../output.ts";

interface Flags extends flag.CommonFlags, flag.InputFlags {
  key: string;
  store?: string;
  for?: string;
  like?: string;
  nci?: number;
  amfId?: number;
  plmn?: string;
}

async function targetOf(flags: Flags): Promise<(identity: Identity) => boolean> {
  if ([flags.for, flags.like, flags.nci, flags.amfId].filter((each) => each !== undefined).length !== 1) {
    throw new SibauthError(
      "missing-argument",
      "revoke needs one of --for, --like, --nci and --amf-id",
      "name one cell or AMF",
    );
  }
  if (flags.like !== undefined) {
    const model = identityOf(readKeyRecord(flags.like));
    return (identity) => model !== undefined && sameHolder(identity, model);
  }
  if (flags.for !== undefined) {
    const cells = cellNames(parseSib1(await readFirst(flags.for, flags)));
    return (identity) => identity.role === "cell" && sameCells(identity.cells, cells);
  }
  const inPlmn = (named: { plmn: string }) => named.plmn === (flags.plmn ?? named.plmn);
  return (identity) =>
    identity.role === "amf"
      ? identity.amfId === flags.amfId && inPlmn(identity)
      : identity.cells.some((cell) => cell.nci === flags.nci && inPlmn(cell));
}

export function define(command: Command, context: Context): void {
  flag.examples(
    command,
    "sibauth revoke --key keys/amf --for sib1.hex -o cell.notice",
    "sibauth revoke --key keys/root --amf-id 0x020040 -o amf.notice",
  );
  flag.withInputFlags(command)
    .description("halt every key of a cell or an AMF, without a proof")
    .requiredOption("--key <dir>", "the key that issued them")
    .option("--for <file>", "the cell of this SIB1")
    .option("--like <dir>", "the cell or AMF of this key")
    .option("--nci <hex>", "the cell with this NR cell identity", nci)
    .option("--amf-id <n>", "the AMF with this identifier", flag.integer(0, 2 ** 24 - 1))
    .option("--plmn <mcc-mnc>", "narrows --nci or --amf-id to one PLMN", plmn)
    .addOption(flag.storeOption()).addOption(flag.outputOption()).addOption(flag.jsonOption()).addOption(
      flag.atOption(),
    )
    .action(async (flags: Flags) => {
      const isTarget = await targetOf(flags);
      using output = new Output(flags.output);
      await using parent = await Parent.open(flags.key, context.schemes, flags.store);
      writeNotice(output, await revoke(parent, isTarget, flags.at ?? Date.now()), flags);
    });
}
