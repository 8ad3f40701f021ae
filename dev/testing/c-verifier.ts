/** Builds the C verifier. Tests skip without gcc or libsodium, unless SIBAUTH_REQUIRE_TOOLS is set. */
import { spawnSync } from "node:child_process";
import { hasGcc } from "./gnb.ts";
import { hasTool, PROJECT } from "./shell.ts";

export const SOURCES = `${PROJECT}integrations/verifier`;
export const LIBRARY = [
  "anchor",
  "epoch",
  "extension",
  "identity",
  "message",
  "schema",
  "signature",
  "uper",
  "verdict",
];

const FLAGS = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"];
// Under some kernels, a position-independent program is now and then loaded over the address sanitizer's own memory.
const SANITIZERS = [
  "-fsanitize=address,undefined",
  "-fno-sanitize-recover=all",
  ...Deno.build.os === "linux" ? ["-no-pie"] : [],
];

/** Whether a program that calls libsodium builds with these flags, and runs. */
function works(what: string, flags: string[]): boolean {
  const directory = Deno.makeTempDirSync({ prefix: "sibauth-test-" }), probe = `${directory}/probe`;
  const input =
    "#include <sodium.h>\nint main(void) { return sodium_init() + crypto_core_ed25519_scalarbytes() != 32; }";
  const built = spawnSync("gcc", [...flags, "-x", "c", "-o", probe, "-", "-lsodium"], { input });
  const ran = built.status === 0 && spawnSync(probe).status === 0;
  Deno.removeSync(directory, { recursive: true });
  return hasTool(ran, `gcc cannot use ${what}:\n${built.stderr}`);
}

export const hasSodium: boolean = hasGcc && works("libsodium", []);

/** The sanitizers' flags, or none where they lack their libraries or a kernel that lets them run. */
export function sanitizers(): string[] {
  return works("the sanitizers", SANITIZERS) ? SANITIZERS : [];
}

function gcc(directory: string, args: string[]): void {
  const { status, stderr } = spawnSync("gcc", [...FLAGS, ...args], { cwd: directory });
  if (status !== 0) throw new Error(`gcc did not build the C verifier:\n${stderr}`);
}

/** Compiles the library into `directory`, and returns its object files. */
export function buildLibrary(directory: string, flags: string[]): string[] {
  gcc(directory, [...flags, "-c", ...LIBRARY.map((name) => `${SOURCES}/${name}.c`)]);
  return LIBRARY.map((name) => `${directory}/${name}.o`);
}

/** Links a program with the library that is in `directory`, and returns its path. */
export function buildProgram(directory: string, name: "verify" | "driver_test" | "bench", flags: string[]): string {
  const objects = LIBRARY.map((name) => `${name}.o`);
  gcc(directory, [...flags, "-o", name, `${SOURCES}/${name}.c`, `${SOURCES}/line.c`, ...objects, "-lsodium"]);
  return `${directory}/${name}`;
}
