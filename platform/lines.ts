import { attempt } from "./files.ts";

const CHUNK_BYTES = 1 << 16;

/** A file's lines, without their ends. One that passes `limit` is given out as far as it was read, and is the last. */
export function* readLines(path: string, limit: number): Generator<string> {
  using file = attempt(`read ${path}`, () => Deno.openSync(path));
  const chunk = new Uint8Array(CHUNK_BYTES), decoder = new TextDecoder();
  let rest = "";
  while (rest.length <= limit) {
    const length = attempt(`read ${path}`, () => file.readSync(chunk));
    if (length === null) break;
    const lines = (rest + decoder.decode(chunk.subarray(0, length), { stream: true })).split("\n");
    rest = lines.pop()!;
    yield* lines;
  }
  if (rest !== "") yield rest;
}
