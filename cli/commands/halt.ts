import { type Command, Option } from "commander";
import { SibauthError } from "../../errors.ts";
import { halt } from "../../network/forgery/halt.ts";
import { Parent } from "../../network/issuer/parent.ts";
import { type Scope, SCOPES } from "../../phone/notices.ts";
import { conclude, type Context, EXIT } from "../context.ts";
import { checkProofFile, warnOfReach, writeNotice } from "../convictions.ts";
import * as flag from "../flags.ts";
import { Output, report } from "../output.ts";

interface Flags extends flag.CommonFlags {
  key: string;
  store?: string;
  scope?: Scope;
}

export function define(command: Command, context: Context): void {
  flag.examples(command, "sibauth halt --key keys/amf -o halt.notice proof")
    .description("check a forgery proof, and issue the notice that stops the key")
    .argument("[proof]", "from `sibauth forgery prove`; standard input if absent or -")
    .requiredOption("--key <dir>", "the AMF's or the root's key")
    .addOption(new Option("--scope <scope>", "what to halt (default: what the attacker can sign for)").choices(SCOPES))
    .addOption(flag.storeOption()).addOption(flag.outputOption()).addOption(flag.jsonOption()).addOption(
      flag.atOption(),
    )
    .action(async (file: string | undefined, flags: Flags) => {
      using output = new Output(flags.output);
      await using parent = await Parent.open(flags.key, context.schemes, flags.store);
      const conviction = await checkProofFile(file, parent.keys.map(({ anchor }) => anchor), context.schemes);
      if (typeof conviction === "string") {
        report(`nothing is halted, as the proof does not hold: ${conviction}`);
        return conclude(context, EXIT.refused);
      }
      try {
        const notice = await halt(parent, conviction, { nowMs: flags.at ?? Date.now(), scope: flags.scope });
        writeNotice(output, notice, flags);
        await warnOfReach(parent, notice);
      } catch (error) {
        if (!(error instanceof SibauthError) || error.reason !== "contradicted") throw error;
        report(`nothing is halted, as ${error.message}\nhint:  ${error.hint}`);
        conclude(context, EXIT.refused);
      }
    });
}
