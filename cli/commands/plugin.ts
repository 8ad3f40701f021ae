import type { Command } from "commander";
import { checkScheme } from "../../measure/conformance.ts";
import { loadPlugin } from "../../plugins/loader.ts";
import { conclude, type Context, EXIT } from "../context.ts";
import { atOption, type CommonFlags, examples, jsonOption } from "../flags.ts";
import { Output, printable } from "../output.ts";

export function define(command: Command, context: Context): void {
  const example = "sibauth plugin check ./my-scheme.ts";
  examples(command, example).description("test a scheme of your own");
  examples(command.command("check"), example)
    .description("run the conformance suite on a plugin")
    .argument("<file>", "the plugin")
    .addOption(jsonOption()).addOption(atOption().hideHelp())
    .action(async (file: string, flags: CommonFlags) => {
      const scheme = await loadPlugin(file), output = new Output();
      for await (const { name, fault } of checkScheme(scheme)) {
        if (flags.json) output.json({ plugin: file, scheme: scheme.name, check: name, passed: !fault, fault });
        else {output.line(
            printable(fault ? `FAILED  ${scheme.name}: ${name}: ${fault}` : `ok      ${scheme.name}: ${name}`),
          );}
        output.flush();
        if (fault) conclude(context, EXIT.refused);
      }
    });
}
