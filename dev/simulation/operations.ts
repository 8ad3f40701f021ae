/** What operators do to keys and directories, rightly and wrongly. A run has one of these at most, beside its faults. */
import { cpSync } from "node:fs";
import { rotate } from "../../network/authority/rotation.ts";
import { openAmf } from "../../network/authority/service.ts";
import { STATIONS } from "../../network/lab/processes.ts";
import { exists } from "../../platform/files.ts";
import { pause } from "../../platform/loops.ts";
import { SchemeRegistry } from "../../plugins/registry.ts";
import type { Pick } from "./faults.ts";
import { type Network, TWIN } from "./network.ts";

type Operation = (network: Network, pick: Pick) => Promise<void>;

/** A command is tried until the disk lets it finish. */
function rotating(to: string): Operation {
  return async (network) => {
    for (let isDone = false; !isDone; await pause(500)) {
      const schemes = new SchemeRegistry();
      await using parent = await openAmf(network.path("amf"), schemes);
      isDone = await rotate(parent, network.path(to), schemes, Date.now()).then(() => true, () => false);
    }
  };
}

function copy(network: Network, from: string, to: string): void {
  if (exists(network.path(to))) Deno.removeSync(network.path(to), { recursive: true });
  cpSync(network.path(from), network.path(to), { recursive: true, filter: (path) => !/(-shm|\.sock)$/.test(path) });
}

/** A plain copy is put back, which leaves no mark to say so. */
function restoring(nodes: readonly string[]): Operation {
  return async (network, pick) => {
    const node = pick(nodes), directory = node === "authority" ? "amf" : node;
    copy(network, directory, "backup");
    await pause(pick([500, 3000, 9000]));
    network.kill(node);
    copy(network, "backup", directory);
    network.note(`RESTORE of ${node}`);
    network.start(node);
  };
}

export const OPERATIONS: Record<string, Operation> = {
  "nothing": () => Promise.resolve(),
  "rotation": rotating("next"),
  "root rollover": rotating("rolled"),
  "restored station": restoring(STATIONS),
  "restored authority": restoring(["authority"]),
  async "twin"(network, pick) {
    copy(network, pick(STATIONS), TWIN);
    network.start(TWIN);
    network.startGnb("twin's gnb", [TWIN]);
    await pause(pick([2000, 6000]));
    for (const name of [TWIN, "twin's gnb"]) network.kill(name);
  },
};

export async function operate(network: Network, pick: Pick): Promise<void> {
  const name = pick(Object.keys(OPERATIONS));
  await pause(pick([0, 1000, 3000]));
  network.note(`OPERATION ${name}`);
  await OPERATIONS[name](network, pick);
}
