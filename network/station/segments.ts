/** The last checkpoints that a station led, with their entries, from which a restored authority gets its log back. */
import { basename, join } from "node:path";
import { type Format, formatDocument, parseDocument } from "../../documents.ts";
import { exists, filesIn, readText } from "../../platform/files.ts";
import { COUNTERSIGNER_SCHEMAS, type CountersignRequest } from "../audit/countersigner.ts";
import { MAX_SEGMENT_BYTES } from "../audit/segment.ts";

/** Two hours of seals at the default interval. */
const KEPT = 12;

const SEGMENT: Format<CountersignRequest> = {
  name: "sibauth-segment",
  title: "a checkpoint with its entries",
  version: 1,
  schema: COUNTERSIGNER_SCHEMAS.countersign.request,
};

function fileOf(keyDirectory: string, number: number): string {
  return join(keyDirectory, "segments", `${number}.json`);
}

/** It is only a spare, so it is not flushed. */
export function keepSegment(keyDirectory: string, request: CountersignRequest): void {
  const { number } = request.signed, folder = join(keyDirectory, "segments");
  Deno.mkdirSync(folder, { recursive: true });
  Deno.writeTextFileSync(fileOf(keyDirectory, number), formatDocument(SEGMENT, request));
  for (const file of filesIn(folder)) if (parseInt(basename(file)) <= number - KEPT) Deno.removeSync(file);
}

export function keptSegment(keyDirectory: string, number: number): CountersignRequest | undefined {
  const file = fileOf(keyDirectory, number);
  return exists(file) ? parseDocument(SEGMENT, readText(file, 2 * MAX_SEGMENT_BYTES), file) : undefined;
}
