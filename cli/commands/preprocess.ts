import type { Command } from "commander";
import { Cell } from "../../network/lab/cell.ts";
import { SLOT_LIMIT } from "../../network/slots/batch.ts";
import type { Context } from "../context.ts";
import { atOption, type CommonFlags, examples, integer, jsonOption, storeOption } from "../flags.ts";
import { Output } from "../output.ts";
import { refuseExpired } from "../renewal.ts";

export function define(command: Command, { schemes }: Context): void {
  examples(
    command,
    "sibauth preprocess --key keys/cell --count 4096",
    "sibauth preprocess --key cell --parent /media/amf",
  )
    .description("fill signing slots ahead of time, and register them with the key's parent")
    .requiredOption("--key <dir>", "the cell's key")
    .option("--count <n>", "how many slots; each signature spends one", integer(1, SLOT_LIMIT), 1024)
    .option("--parent <dir>", "the AMF's key (default: where it was at issue)")
    .addOption(storeOption()).addOption(jsonOption()).addOption(atOption())
    .action(async (flags: CommonFlags & { key: string; count: number; parent?: string; store?: string }) => {
      using cell = await Cell.open(flags.key, { schemes, parent: flags.parent, store: flags.store });
      refuseExpired(cell.key, flags.at);
      await cell.preprocess(flags.count);
      const result = { registered: flags.count, stock: cell.stock(), roster: [...cell.stations.keys()] };
      const text = `registered ${result.registered} slots for stations ${
        result.roster.join(", ")
      }; ${result.stock} are ready`;
      new Output().line(flags.json ? JSON.stringify(result) : text).flush();
    });
}
