/** The deployments of arXiv 2603.28626, each measured with new and with warm connections. */
import { SibauthError } from "../../../errors.ts";
import { measure } from "../../../measure/sidecar/measure.ts";
import { nginxPair } from "../../../measure/sidecar/nginx.ts";
import { CLASSICAL, type Deployment, type Keys, POST_QUANTUM, Rig } from "../../../measure/sidecar/rig.ts";
import { DEFAULTS } from "../../../sidecar/sidecar.ts";
import { ownCommand } from "../../own-command.ts";
import { Progress } from "../../progress.ts";
import { BASELINE, type Measured } from "../../report/sidecar.ts";
import { stopSignal } from "../../service.ts";

interface Plan extends Keys {
  deployment: string;
  /** Whether the targets apply to it. */
  judged: boolean;
  start(): Promise<Deployment>;
}

/** A run that takes this much longer than was asked for is taken to hang. */
const HANG_TIMEOUT_MS = 60_000;

function plans(rig: Rig, nginx?: string): Plan[] {
  const plan = (deployment: string, keys: Keys, start: (keys: Keys) => Promise<Deployment>, judged = false) => (
    { deployment, ...keys, judged, start: () => start(keys) }
  );
  return [
    plan("native TLS", CLASSICAL, () => rig.native()),
    plan(BASELINE, CLASSICAL, (keys) => rig.pair(keys)),
    ...(["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"] as const).map((caAlgorithm) =>
      plan("post-quantum sidecar", { ...POST_QUANTUM, caAlgorithm }, (keys) => rig.pair(keys), true)
    ),
    plan("post-quantum sidecar with spares", POST_QUANTUM, (keys) => rig.pair(keys, DEFAULTS.warm), true),
    ...nginx === undefined ? [] : [
      plan("classical nginx", CLASSICAL, (keys) => nginxPair(rig, nginx, keys)),
      plan("post-quantum nginx", POST_QUANTUM, (keys) => nginxPair(rig, nginx, keys)),
    ],
  ];
}

export async function measureDeployments(timeMs: number, nginx?: string): Promise<Measured[]> {
  const stopped = stopSignal();
  await using rig = new Rig(ownCommand());
  const all = plans(rig, nginx), running: Deployment[] = [], results: Measured[] = [];
  using progress = new Progress(3);
  stopped.addEventListener("abort", () => rig.stop());
  try {
    for (const { deployment, start } of all) {
      progress.show(0, `starting: ${deployment}`);
      running.push(await start());
    }
    for (const [step, connections] of (["warm", "new"] as const).entries()) {
      progress.show(1 + step, `${connections} connections`);
      const count = () => Promise.all(running.map((each) => each.handshakes())), before = await count();
      const watchdog = setTimeout(() => rig.stop(), HANG_TIMEOUT_MS + 2 * all.length * timeMs);
      const samples = await measure(running, connections, timeMs).finally(() => clearTimeout(watchdog));
      const after = await count();
      for (const [i, { start: _, ...plan }] of all.entries()) {
        const handshakes = after[i] - before[i];
        if (connections === "new" && !(handshakes >= samples[i].latenciesMs.length)) {
          throw new Error(`${plan.deployment} made only ${handshakes} handshakes`);
        }
        results.push({ ...plan, connections, handshakes, ...samples[i] });
      }
    }
  } catch (error) {
    if (stopped.aborted) throw new SibauthError("interrupted", "the benchmark was stopped");
    if (error instanceof SibauthError) throw error;
    throw new SibauthError("unsupported", `the benchmark failed: ${(error as Error).message}`, "run it again");
  }
  return results;
}
