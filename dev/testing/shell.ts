/** Runs sibauth as a user does: from a shell, in a directory of its own. */
import assert from "node:assert/strict";

export interface Outcome {
  code: number;
  out: string;
  err: string;
  /** Each line of `out`, as JSON. */
  // deno-lint-ignore no-explicit-any
  readonly json: any[];
}

export const PROJECT: string = new URL("../..", import.meta.url).pathname;

/** The built binary where SIBAUTH_BIN names it, as under `make test`; otherwise the source. */
export const SIBAUTH: string[] = Deno.env.has("SIBAUTH_BIN")
  ? [Deno.env.get("SIBAUTH_BIN")!]
  : [Deno.execPath(), "run", "-A", "--quiet", "--no-check", "--config", `${PROJECT}deno.json`, `${PROJECT}cli/main.ts`];
const LAUNCH = SIBAUTH.map((word) => `"${word}"`).join(" ");

/** Returns `present`, so that tests can skip without an outside tool. With SIBAUTH_REQUIRE_TOOLS set, they fail. */
export function hasTool(present: boolean, lack: string): boolean {
  if (!present && Deno.env.get("SIBAUTH_REQUIRE_TOOLS")) throw new Error(`SIBAUTH_REQUIRE_TOOLS is set, but ${lack}`);
  return present;
}

export function hasProgram(name: string): boolean {
  const { success } = new Deno.Command("sh", { args: ["-c", 'command -v "$0"', name] }).outputSync();
  return hasTool(success, `${name} is missing`);
}

export class Shell {
  readonly directory: string = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "sibauth-test-" }));

  /** The directory starts with `sib1.hex`, the lab cell's. `$FIXTURES` names the others. */
  constructor() {
    Deno.mkdirSync(this.path(".bin"));
    Deno.writeTextFileSync(this.path(".bin/sibauth"), `#!/bin/sh\nexec ${LAUNCH} "$@"\n`, { mode: 0o755 });
    Deno.copyFileSync(`${PROJECT}fixtures/lab.hex`, this.path("sib1.hex"));
  }

  /** A shell in which `keys/` is a lab for `sib1.hex`. */
  static async withKeys(flags = ""): Promise<Shell> {
    const shell = new Shell();
    await shell.ok(`sibauth keygen --for sib1.hex --out keys ${flags}`);
    return shell;
  }

  path(name: string): string {
    return `${this.directory}/${name}`;
  }

  read(name: string): string {
    return Deno.readTextFileSync(this.path(name));
  }

  write(name: string, content: string | Uint8Array): void {
    Deno.writeFileSync(this.path(name), typeof content === "string" ? new TextEncoder().encode(content) : content);
  }

  spawn(script: string, stdin: "null" | "piped" = "null"): Deno.ChildProcess {
    return new Deno.Command("bash", {
      args: ["-eo", "pipefail", "-c", script],
      cwd: this.directory,
      env: { PATH: `${this.path(".bin")}:${Deno.env.get("PATH")}`, FIXTURES: `${PROJECT}fixtures`, NO_COLOR: "1" },
      stdin,
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  }

  async run(script: string): Promise<Outcome> {
    const { code, stdout, stderr } = await this.spawn(script).output();
    const out = new TextDecoder().decode(stdout), err = new TextDecoder().decode(stderr);
    assert.doesNotMatch(err, /^\s+at |Uncaught|please report it/m, `${script}\n${err}`);
    return {
      code,
      out,
      err,
      get json() {
        return out.split("\n").filter(Boolean).map((line) => JSON.parse(line));
      },
    };
  }

  /** Runs a script that must end with this code, and with `says` somewhere in what it prints. */
  async exits(code: number, script: string, says?: RegExp): Promise<Outcome> {
    const outcome = await this.run(script), printed = `${outcome.out.slice(-2000)}${outcome.err.slice(-2000)}`;
    assert.equal(outcome.code, code, `${script}\nended with ${outcome.code}, not ${code}:\n${printed}`);
    if (says) assert.match(outcome.out + outcome.err, says);
    return outcome;
  }

  ok(script: string, says?: RegExp): Promise<Outcome> {
    return this.exits(0, script, says);
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.directory, { recursive: true });
  }
}

/** The slowest tests run only on request, so that CI stays within its time. */
export const skipsSlow: boolean = !Deno.env.get("SIBAUTH_SLOW_TESTS");
