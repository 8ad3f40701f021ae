/** An auditor's pins: the stations whose word counts. */
import type { Command } from "commander";
import type { TrustAnchor } from "../broadcast/trust.ts";
import { CARD, vacantKey } from "../network/link/cards.ts";
import type { PinnedRoot } from "../phone/certificates.ts";
import { readDocument } from "../platform/documents.ts";
import { MAX_STATIONS } from "../schemes/sharing.ts";
import * as flag from "./flags.ts";

export function withPins(command: Command): Command {
  return command.option(
    "--pin <card>",
    "believe only these stations, by their station.pub; may repeat",
    flag.repeated(String),
  );
}

export function pinned<Root extends TrustAnchor>(
  roots: readonly Root[],
  cards?: readonly string[],
): (Root & PinnedRoot)[] {
  if (!cards) return [...roots];
  const vacant = Array.from({ length: MAX_STATIONS }, (_, i) => vacantKey(i + 1));
  const stationKeys = [...cards.map((file) => readDocument(CARD, file).linkKey), ...vacant];
  return roots.map((root) => ({ ...root, stationKeys }));
}
