/** Usage: run.ts [SECONDS [TARGET [SEED]]]. Fuzzes each target, or one, for so long. */
import { fuzz } from "./target.ts";
import { TARGETS } from "./targets.ts";

const [seconds = "60", only, seed = String(Math.floor(Math.random() * 2 ** 40))] = Deno.args;
const SLOW_MS = 5000;
if (only && !(only in TARGETS)) throw new Error(`the targets are ${Object.keys(TARGETS).join(", ")}`);

for (const [name, target] of Object.entries(TARGETS)) {
  if (only && only !== name) continue;
  let endMs: number | undefined;
  const goOn = () => performance.now() < (endMs ??= performance.now() + 1000 * Number(seconds));
  const { tries, refused, slowestMs, faults } = await fuzz(target, Number(seed), goOn);
  const memory = `${Math.round(Deno.memoryUsage().rss / 2 ** 20)} MB`;
  console.log(
    `${name}: ${tries} tries, ${refused} refused, ${faults.size} faults; slowest ${
      Math.round(slowestMs)
    } ms; ${memory}`,
  );
  for (const { seed, error } of faults.values()) console.log(`  seed ${seed}: ${error.stack?.slice(0, 600)}`);
  if (faults.size > 0 || slowestMs > SLOW_MS) Deno.exitCode = 1;
}
