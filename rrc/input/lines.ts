/** Hands a stream of text to a reader as numbered lines. */

import { LineSplitter, type TextEncoding } from "../../text.ts";
import { type ChunkReader, type Items, MAX_SKIPPED_BYTES } from "./items.ts";

export const MAX_LINE_CHARACTERS = 65536;

export interface LineReader {
  line(text: string, number: number): void;
  overlongLine(number: number): void;
  end(): void;
}

export function byLine(encoding: TextEncoding, items: Items, reader: LineReader): ChunkReader {
  const splitter = new LineSplitter(MAX_LINE_CHARACTERS, encoding);
  let number = 0, skippedBytes = 0;
  function read(lines: (string | null)[]): void {
    for (const line of lines) {
      if (items.stopped) return;
      line === null ? reader.overlongLine(++number) : reader.line(line, ++number);
    }
  }
  function push(chunk: Uint8Array): void {
    const lines = splitter.push(chunk);
    read(lines);
    skippedBytes = lines.length > 0 ? 0 : skippedBytes + chunk.length;
    if (skippedBytes > MAX_SKIPPED_BYTES) items.overrun(number, "the line", MAX_SKIPPED_BYTES);
  }
  return { push, end: () => (read(splitter.end()), reader.end()) };
}
