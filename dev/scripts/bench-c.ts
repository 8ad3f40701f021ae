/** Reports the C verifier's time on the first test vector, and its size. */
import { execFileSync } from "node:child_process";
import vectors from "../../fixtures/vectors.json" with { type: "json" };
import { buildLibrary, buildProgram, hasSodium } from "../testing/c-verifier.ts";

/** As `make c` builds it. */
const FLAGS = ["-O2", "-fPIC"];

function codeBytes(objects: string[]): number {
  const totals = execFileSync("size", ["--totals", ...objects], { encoding: "utf8" }).trim().split("\n").at(-1)!;
  return Number(totals.trim().split(/\s+/)[3]);
}

function report(directory: string): void {
  const [{ anchors: [name], arrivalMs, message }] = vectors.cases;
  const anchor = vectors.anchors.find((anchor) => anchor.name === name)!.binary;
  const objects = buildLibrary(directory, FLAGS), line = `${new Date(arrivalMs).toISOString()} ${message}`;
  execFileSync(buildProgram(directory, "bench", FLAGS), [anchor, line], { stdio: "inherit" });
  const sizes = {
    "code and tables, -O2": codeBytes(objects),
    "of that, UPER tables": codeBytes([`${directory}/schema.o`]),
    "code and tables, -Os": codeBytes(buildLibrary(directory, ["-Os"])),
  };
  for (const [what, bytes] of Object.entries(sizes)) console.log(`${what.padEnd(22)} ${`${bytes}`.padStart(6)} bytes`);
}

if (hasSodium) {
  const directory = Deno.makeTempDirSync({ prefix: "sibauth-bench-" });
  try {
    report(directory);
  } finally {
    Deno.removeSync(directory, { recursive: true });
  }
} else console.error("The C verifier is not measured: it needs gcc and libsodium's headers.");
