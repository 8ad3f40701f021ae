/** Fits a hint to the command that prints it. The library words its hints without knowing which command runs. */

/** Flags inside backticks belong to the command that is quoted there. */
function flagsIn(text: string): string[] {
  return text.replace(/`.*?`|sibauth [a-z].*/g, "").match(/(?<![\w/.'-])--[a-z][a-z\d-]*/g) ?? [];
}

/** Leaves out each step of the hint that needs a flag which is not among `flags`. Undefined if no step is left. */
export function fitHint(hint: string, flags: readonly string[]): string | undefined {
  const fits = (step: string) => flagsIn(step).every((flag) => flags.includes(flag));
  if (fits(hint)) return hint;
  const steps = hint.split("; ").map((step) => step.split(", or ").filter(fits).join(", or "));
  return steps.filter(Boolean).join("; ") || undefined;
}
