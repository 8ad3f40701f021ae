/** Reads each line as a whole input of its own, so that it gives exactly one item and waits for no other line. */

import type { InputFormat, Items } from "./items.ts";
import type { LineReader } from "./lines.ts";
import { TextReader } from "./text.ts";

export class EachLineReader implements LineReader {
  constructor(private readonly items: Items, private readonly format?: InputFormat) {}

  line(text: string, line: number): void {
    const before = this.items.count, reader = new TextReader(this.items, this.format);
    reader.line(text, line);
    reader.end();
    if (this.items.count > before) return;
    this.items.malformed(line, "the line holds no message", "send one message on each line");
  }

  overlongLine(line: number): void {
    new TextReader(this.items, this.format).overlongLine(line);
  }

  end(): void {}
}
