/** What both ends of the gNB feed share. */
import { connectionLines } from "../../platform/lines.ts";
import type { Stream } from "../../platform/stream.ts";

export const FEED_GREETING = "SIBAUTH-FEED 1";
const MAX_LINE_BYTES = 4096;

export function feedLines(connection: Pick<Stream, "read">): AsyncGenerator<string> {
  return connectionLines(connection, MAX_LINE_BYTES);
}
