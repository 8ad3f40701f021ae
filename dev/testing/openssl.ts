/**
 * OpenSSL's command, as a second implementation for tests. They skip without it, unless SIBAUTH_REQUIRE_TOOLS is set.
 *
 * @module
 */
import { spawnSync } from "node:child_process";
import { hasTool } from "./shell.ts";

export interface OpensslResult {
  success: boolean;
  stdout: Uint8Array;
  /** `stdout` as text. */
  text: string;
  stderr: string;
}

/** Runs the `openssl` on the PATH. Throws if there is none. */
export function openssl(args: readonly string[], stdin: Uint8Array | string = ""): OpensslResult {
  const { error, status, stdout, stderr } = spawnSync("openssl", args, { input: stdin });
  if (error) throw error;
  return { success: status === 0, stdout: new Uint8Array(stdout), text: String(stdout), stderr: String(stderr) };
}

function version(): number[] {
  try {
    return /^OpenSSL (\d+)\.(\d+)/.exec(openssl(["version"]).text)?.slice(1).map(Number) ?? [0, 0];
  } catch {
    return [0, 0];
  }
}

const [major, minor] = version();

function atLeast(wantedMajor: number, wantedMinor: number): boolean {
  const present = major > wantedMajor || (major === wantedMajor && minor >= wantedMinor);
  return hasTool(present, `OpenSSL ${wantedMajor}.${wantedMinor} or later is not on the PATH`);
}

/** OpenSSL 3.0 or later, which has raw Ed25519. */
export const hasOpenssl: boolean = atLeast(3, 0);

/** OpenSSL 3.5 or later, which has ML-DSA and ML-KEM. */
export const hasOpenssl35: boolean = atLeast(3, 5);
