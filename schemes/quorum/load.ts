import type { Quorum, QuorumName } from "./quorum.ts";

export async function loadQuorum(name: QuorumName): Promise<Quorum> {
  return name === "ringtail"
    ? (await import("../ringtail/ringtail.ts")).ringtail
    : (await import("./mldsa.ts")).mlDsaQuorum;
}
