/** Wrong clocks and bad disks for real processes. It needs Linux and gcc. */
import { execFileSync } from "node:child_process";
import { PROJECT } from "./shell.ts";

export interface Settings {
  skewSeconds?: number;
  fsyncMs?: number;
  isDiskFull?: boolean;
}

export class Faults {
  readonly #directory = Deno.makeTempDirSync({ prefix: "sibauth-faults-" });

  constructor() {
    const flags = ["-shared", "-fPIC", "-O2", "-Wall", "-Wextra", "-Werror"];
    execFileSync("gcc", [...flags, "-o", `${this.#directory}/faults.so`, `${PROJECT}dev/testing/faults.c`]);
  }

  /** The words to put before a node's command. */
  prefix(node: string): string[] {
    Deno.writeFileSync(`${this.#directory}/${node}`, new Uint8Array(12), { append: true });
    return ["env", `LD_PRELOAD=${this.#directory}/faults.so`, `FAULTS=${this.#directory}/${node}`];
  }

  /** Takes effect at once. What is not named is sound again. */
  set(nodes: readonly string[], { skewSeconds = 0, fsyncMs = 0, isDiskFull = false }: Settings = {}): void {
    for (const node of nodes) {
      // The file is mapped, so it must not be cut short even for a moment.
      using file = Deno.openSync(`${this.#directory}/${node}`, { write: true });
      file.writeSync(new Uint8Array(Int32Array.of(skewSeconds, fsyncMs, Number(isDiskFull)).buffer));
    }
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.#directory, { recursive: true });
  }
}
