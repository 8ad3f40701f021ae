/** Hands a stream of text to a reader as numbered lines. */

import { LineSplitter, type TextEncoding } from "../../text.ts";
import type { ChunkReader } from "./items.ts";

export const MAX_LINE_CHARACTERS = 65536;

export interface LineReader {
  line(text: string, number: number): void;
  overlongLine(number: number): void;
  end(): void;
}

export function byLine(encoding: TextEncoding, reader: LineReader): ChunkReader {
  const splitter = new LineSplitter(MAX_LINE_CHARACTERS, encoding);
  let number = 0;
  function read(lines: (string | null)[]): void {
    for (const line of lines) line === null ? reader.overlongLine(++number) : reader.line(line, ++number);
  }
  return { push: (chunk) => read(splitter.push(chunk)), end: () => (read(splitter.end()), reader.end()) };
}
