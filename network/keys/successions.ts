/** The successions that a key directory keeps: how its root follows from earlier roots. */
import { basename, join } from "node:path";
import type { TrustAnchor } from "../../broadcast/trust.ts";
import { formatDocument } from "../../documents.ts";
import { sameAnchor, SUCCESSION, type Succession, withSuccessions } from "../../phone/succession.ts";
import type { TrustedRoot } from "../../phone/verifier.ts";
import { readDocument } from "../../platform/documents.ts";
import { exists, filesIn, makeDirectory, replaceFile } from "../../platform/files.ts";

/** The statement that names the directory's own root. */
export const SUCCESSION_FILE = "succession";
/** The statements before that one, numbered from the first. */
export const EARLIER_DIRECTORY = "earlier-successions";

/** The oldest first. */
export function readSuccessions(directory: string): Succession[] {
  const earlier = filesIn(join(directory, EARLIER_DIRECTORY)).sort((a, b) => Number(basename(a)) - Number(basename(b)));
  return [...earlier, join(directory, SUCCESSION_FILE)].filter(exists).map((file) => readDocument(SUCCESSION, file));
}

/** Takes them as `readSuccessions` gives them. */
export function writeSuccessions(directory: string, successions: readonly Succession[]): void {
  for (const [i, succession] of successions.entries()) {
    const isLast = i === successions.length - 1;
    if (!isLast) makeDirectory(join(directory, EARLIER_DIRECTORY));
    const name = isLast ? SUCCESSION_FILE : join(EARLIER_DIRECTORY, String(i + 1));
    replaceFile(join(directory, name), formatDocument(SUCCESSION, succession));
  }
}

/** A key's own root, and the roots before it. The key's own directories are believed about which root came first. */
export function rootsOf(anchor: TrustAnchor, directories: readonly string[]): Promise<TrustedRoot[]> {
  const successions = directories.flatMap(readSuccessions);
  const first = successions.map(({ predecessor }) => predecessor)
    .find((root) => ![anchor, ...successions.map(({ successor }) => successor)].some((each) => sameAnchor(each, root)));
  return withSuccessions(first ? [anchor, first] : [anchor], successions);
}
