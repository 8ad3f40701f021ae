import { SibauthError } from "../errors.ts";
import { AtomicFile, storageError, writeAll } from "../platform/files.ts";
import { EXIT, type ExitCode } from "./context.ts";
import { fitHint } from "./hints.ts";

const FLUSH_CHARACTERS = 1 << 16;
const encoder = new TextEncoder();

/** Shows control and direction characters as escapes, so that no file name or input can drive the terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}]/gu,
    (character) => character === "\n" ? character : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A word that a POSIX shell reads back as it is. */
export function shellWord(text: string): string {
  return /^[\w./:,=+@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** A stream that another process may have made non-blocking. */
function patient(stream: { writeSync(bytes: Uint8Array): number }): { writeSync(bytes: Uint8Array): number } {
  return {
    writeSync(bytes) {
      try {
        return stream.writeSync(bytes);
      } catch (error) {
        if (!(error instanceof Deno.errors.WouldBlock)) throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
        return 0;
      }
    },
  };
}

/** Writes a line to standard error. */
export function report(text: string): void {
  try {
    writeAll(patient(Deno.stderr), encoder.encode(printable(text) + "\n"));
  } catch {
    // Standard error is closed. The exit code still reports the failure.
  }
}

/** The flags of the command that runs, once it is known. */
export const running: { flags?: string[] } = {};

/** Prints a failure with its next step, and returns its exit code. `where` is as in "line 3". */
export function reportError(error: unknown, where?: string): ExitCode {
  const known = error instanceof SibauthError;
  const message = error instanceof Error ? error.message : String(error);
  let hint = known ? error.hint : "this is a fault in sibauth or in a plugin; please report it";
  if (hint && running.flags) hint = fitHint(hint, running.flags);
  report(`error: ${where ? `${where}: ` : ""}${message}${hint ? `\nhint:  ${hint}` : ""}`);
  return known && (error.code === "does-not-fit" || error.code === "extension-in-use") ? EXIT.refused : EXIT.failed;
}

/** A command's results: standard output, or a file that appears only on `commit`. */
export class Output {
  readonly #file?: AtomicFile;
  #text = "";

  constructor(path?: string) {
    if (path !== undefined && path !== "-" && path !== "/dev/stdout") this.#file = new AtomicFile(path);
  }

  get isFile(): boolean {
    return this.#file !== undefined;
  }

  get isTerminal(): boolean {
    return !this.#file && Deno.stdout.isTerminal();
  }

  text(text: string): this {
    this.#text += text;
    if (this.#text.length > FLUSH_CHARACTERS) this.flush();
    return this;
  }

  line(text: string): this {
    return this.text(text + "\n");
  }

  json(value: unknown): this {
    return this.line(JSON.stringify(value));
  }

  bytes(bytes: Uint8Array): void {
    this.flush();
    this.#write(bytes);
  }

  flush(): void {
    const text = this.#text;
    this.#text = "";
    if (text) this.#write(encoder.encode(text));
  }

  commit(): void {
    this.flush();
    this.#file?.commit();
  }

  [Symbol.dispose](): void {
    this.#file?.[Symbol.dispose]();
  }

  #write(bytes: Uint8Array): void {
    if (this.#file) return this.#file.write(bytes);
    try {
      writeAll(patient(Deno.stdout), bytes);
    } catch (error) {
      if (!(error instanceof Deno.errors.BrokenPipe)) throw storageError("write to standard output", error);
      throw new SibauthError("storage", "cannot write to standard output: the pipe was closed before the end");
    }
  }
}

/** Columns padded to one width. Those whose index is in `right` are set to the right. */
export function table(rows: readonly (readonly (string | number)[])[], right: readonly number[] = []): string {
  const cells = rows.map((row) => row.map((cell) => printable(String(cell))));
  const widths = cells[0].map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  const pad = (cell: string, column: number) =>
    right.includes(column) ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  return cells.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

/** A number with its noun, as in "1 frame" or "2 frames". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}
