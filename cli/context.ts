import type { SchemeRegistry } from "../plugins/registry.ts";

export const EXIT = { done: 0, refused: 1, failed: 2, undecided: 3 } as const;

export type ExitCode = typeof EXIT[keyof typeof EXIT];

/** What a command is given, and where it leaves its exit code. */
export interface Context {
  schemes: SchemeRegistry;
  exitCode: ExitCode;
}

const GRAVITY: readonly ExitCode[] = [EXIT.done, EXIT.undecided, EXIT.refused, EXIT.failed];

/** Sets the exit code, unless an earlier message of the stream set a more serious one. */
export function conclude(context: Context, code: ExitCode): void {
  if (GRAVITY.indexOf(code) > GRAVITY.indexOf(context.exitCode)) context.exitCode = code;
}
