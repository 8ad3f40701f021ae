/** Builds the C client of the feed. Tests skip without gcc, unless SIBAUTH_REQUIRE_TOOLS is set. */
import { spawnSync } from "node:child_process";
import { hasProgram, PROJECT } from "./shell.ts";

const SOURCES = `${PROJECT}examples/gnb`;
const FLAGS = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-O1", "-g"];
const SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"];

export const hasGcc: boolean = hasProgram("gcc");

let sanitizers: string[] | undefined;

/** They need their libraries, and a kernel that lets them run. */
function findSanitizers(directory: string): string[] {
  const probe = `${directory}/sanitizer-probe`;
  const built = spawnSync("gcc", [...SANITIZERS, "-x", "c", "-o", probe, "-"], {
    input: "int main(void) { return 0; }",
  });
  return built.status === 0 && spawnSync(probe).status === 0 ? SANITIZERS : [];
}

/** Builds a program of examples/gnb into `directory`, with sanitizers where they work, and returns its path. */
export function buildGnb(directory: string, program: "gnb" | "feed_test" = "gnb"): string {
  sanitizers ??= findSanitizers(directory);
  const path = `${directory}/${program}`, sources = [`${SOURCES}/${program}.c`, `${SOURCES}/sibauth_feed.c`];
  const { status, stderr } = spawnSync("gcc", [...FLAGS, ...sanitizers, "-o", path, ...sources]);
  if (status !== 0) throw new Error(`gcc did not build ${program}:\n${stderr}`);
  return path;
}
