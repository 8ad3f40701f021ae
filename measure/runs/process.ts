/** What `sibauth bench` cannot see from inside: start-up, and the memory and rate of a long stream. Linux only. */
import { quantile } from "../statistics.ts";
import { peakMb } from "./memory.ts";

const BLOCK_LINES = 1000;

const binary = Deno.realPathSync(Deno.args[0]);
const directory = Deno.makeTempDirSync();
Deno.chdir(directory);

function elapsedMs(program: string, args: string[]): number {
  const startMs = performance.now();
  const { success, stderr } = new Deno.Command(program, { args }).outputSync();
  if (!success) throw new Error(new TextDecoder().decode(stderr));
  return performance.now() - startMs;
}

function startUp(): void {
  Deno.writeTextFileSync("empty.js", "");
  const runs = Array.from({ length: 41 }, () => ({
    emptyMs: elapsedMs(Deno.execPath(), ["run", "--no-config", "empty.js"]),
    verifyMs: elapsedMs(binary, ["verify", "--trust", "keys/root.pub", "one.hex"]),
  }));
  const [emptyMs, verifyMs] = (["emptyMs", "verifyMs"] as const).map((name) =>
    quantile(runs.map((run) => run[name]), 0.5)
  );
  console.log(
    `one verify: ${verifyMs.toFixed(1)} ms, ${(verifyMs / emptyMs).toFixed(2)} times an empty script's ${
      emptyMs.toFixed(1)
    } ms`,
  );
}

/** Pipes one block of signed SIB1s through `verify` again and again. It keeps no verdicts, so it checks each. */
async function stream(lines: number): Promise<void> {
  const block = Deno.readFileSync("run.txt"), startMs = performance.now();
  const child = new Deno.Command(binary, {
    args: ["verify", "--trust", "keys/root.pub"],
    stdin: "piped",
    stdout: "null",
  }).spawn();
  const input = child.stdin.getWriter();
  for (let sent = 0; sent < lines; sent += BLOCK_LINES) await input.write(block);
  const peak = peakMb(child.pid)!;
  await input.close();
  if (!(await child.status).success) throw new Error("a line was not valid");
  console.log(
    `${lines} lines: ${(1000 * (performance.now() - startMs) / lines).toFixed(1)} µs each, peak ${peak.toFixed(0)} MB`,
  );
}

try {
  for (
    const command of [
      "example -o sib1.hex",
      "keygen --for sib1.hex --out keys",
      `sign --key keys/cell --count ${BLOCK_LINES} -o run.txt sib1.hex`,
      "sign --key keys/cell -o one.hex sib1.hex",
    ]
  ) elapsedMs(binary, command.split(" "));
  startUp();
  for (const lines of [50_000, Number(Deno.args[1] ?? 1_000_000)]) await stream(lines);
} finally {
  Deno.removeSync(directory, { recursive: true });
}
