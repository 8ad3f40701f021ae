import type { Command } from "commander";
import { Lab } from "../../../network/lab/processes.ts";
import { exampleSib1 } from "../../../rrc/example.ts";
import { examples, jsonOption } from "../../flags.ts";
import { Output, printable, report } from "../../output.ts";
import { ownCommand } from "../../own-command.ts";
import { stopSignal } from "../../service.ts";
import { tell } from "./story.ts";

export function define(command: Command): void {
  examples(command, "sibauth demo", "sibauth demo --json")
    .description("run a small network on loopback, attack it, and stop")
    .addOption(jsonOption())
    .action(async ({ json }: { json?: boolean }) => {
      const sib1 = exampleSib1(), output = new Output(), signal = stopSignal();
      await using lab = await Lab.create({ sib1s: [sib1], launch: ownCommand });
      await tell(lab, sib1, {
        signal,
        narrate: (text) => json ? report(`# ${text}`) : output.line(`\n# ${text}`).flush(),
        show(event) {
          const { verdict, action, slot, reason = `slot ${slot}` } = event;
          if (json) output.json(event).flush();
          else output.line(printable(`${verdict.padEnd(13)}  ${action.padEnd(6)}  ${reason}`)).flush();
        },
      });
    });
}
