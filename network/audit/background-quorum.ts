import { loadQuorum } from "../../schemes/quorum/load.ts";
import type { Quorum, QuorumName } from "../../schemes/quorum/quorum.ts";

// Imported late, so that the bundle gives the threads' entry point a file of its own.
const workers = () => import("../slots/workers.ts");

/** A quorum that signs on other threads: a round of Ringtail takes about as long as a SIB1's period. */
export function backgroundQuorum(name: QuorumName): Quorum {
  return {
    deal: async (...args) => (await loadQuorum(name)).deal(...args),
    round1: async (member, signers) => (await workers()).inBackground("round1", name, member, signers),
    round2: async (...args) => (await workers()).inBackground("round2", name, ...args),
    combine: async (...args) => (await workers()).inBackground("combine", name, ...args),
    verify: async (...args) => (await loadQuorum(name)).verify(...args),
  };
}
