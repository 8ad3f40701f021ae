import type { Command } from "commander";
import { prune } from "../../network/station/pruning.ts";
import { formatTime } from "../../rrc/time.ts";
import { announce } from "../convictions.ts";
import * as flag from "../flags.ts";

interface Flags extends flag.CommonFlags {
  dir: string;
  olderThan: number;
  archive?: string[];
  dryRun?: boolean;
}

async function run(flags: Flags): Promise<void> {
  const { olderThan: olderThanMs, archive: archives, dryRun = false } = flags, nowMs = flags.at ?? Date.now();
  for await (const { keyId, cell, expiresMs, kept } of prune(flags.dir, { olderThanMs, nowMs, archives, dryRun })) {
    const expiresAt = expiresMs && formatTime(expiresMs),
      key = `key ${keyId.slice(0, 16)}${cell ? ` of cell ${cell}` : ""}`;
    announce({
      json: { keyId, cell, expiresAt, action: kept ? "keep" : "remove", reason: kept, dryRun },
      summary: kept ? `kept ${key}: ${kept}` : `${dryRun ? "would remove" : "removed"} ${key}`,
    }, flags);
  }
}

export function definePrune(command: Command): void {
  command.requiredOption("--older-than <duration>", "how long ago a key must have expired; at least 1d", flag.duration)
    .option("--archive <file>", "an audit archive that shows what is sealed; may repeat", flag.repeated(String))
    .option("--dry-run", "only say what would be removed")
    .addOption(flag.jsonOption()).addOption(flag.atOption())
    .action(run);
}
