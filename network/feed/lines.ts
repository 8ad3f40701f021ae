/** What both ends of the gNB feed share. */

export const FEED_GREETING = "SIBAUTH-FEED 1";
const MAX_LINE_BYTES = 4096;

/** Ends when the connection does, or at a line that is too long. */
export async function* feedLines(connection: Pick<Deno.Conn, "read">): AsyncGenerator<string> {
  const buffer = new Uint8Array(MAX_LINE_BYTES), decoder = new TextDecoder("latin1");
  for (let rest = ""; rest.length <= MAX_LINE_BYTES;) {
    const length = await connection.read(buffer).catch(() => null);
    if (length === null) return;
    const lines = (rest + decoder.decode(buffer.subarray(0, length))).split(/\r?\n/);
    rest = lines.pop()!;
    yield* lines.filter(Boolean);
  }
}
