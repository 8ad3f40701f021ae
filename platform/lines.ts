/** The lines of a file or of a connection. */
import { LineSplitter } from "../text.ts";
import { chunksOf } from "./files.ts";
import type { Stream } from "./stream.ts";

/** A line that passes the limit is given as null. */
export function* fileLines(path: string, maxCharacters: number): Generator<string | null> {
  const splitter = new LineSplitter(maxCharacters);
  for (const chunk of chunksOf(path)) yield* splitter.push(chunk);
  yield* splitter.end();
}

/** Passes over empty lines. Ends when the connection does, or at a line that is too long. */
export async function* connectionLines(
  connection: Pick<Stream, "read">,
  maxCharacters: number,
): AsyncGenerator<string> {
  const splitter = new LineSplitter(maxCharacters), buffer = new Uint8Array(maxCharacters);
  for (let length; (length = await connection.read(buffer).catch(() => null)) !== null;) {
    for (const line of splitter.push(buffer.subarray(0, length))) {
      if (line === null) return;
      if (line !== "") yield line;
    }
  }
}
