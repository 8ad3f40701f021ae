/** What the demo shows. Each scene checks the monitor's verdict, and fails if it is not the one that it should be. */
import { setTimeout as sleep } from "node:timers/promises";
import { SIB1_PERIOD_MS } from "../../../broadcast/freshness.ts";
import { cellNames, parseSib1 } from "../../../broadcast/trust.ts";
import { formatDocument } from "../../../documents.ts";
import { SibauthError } from "../../../errors.ts";
import { broadcast } from "../../../network/feed/client.ts";
import { feedLines } from "../../../network/feed/lines.ts";
import { LEAD_MS } from "../../../network/feed/server.ts";
import { PROOF } from "../../../network/forgery/proof.ts";
import { proveForgery } from "../../../network/forgery/prove.ts";
import { forgeFromShares } from "../../../network/lab/drill.ts";
import { type Lab, STATIONS } from "../../../network/lab/processes.ts";
import { ephemeralNetwork } from "../../../plugins/ephemeral.ts";
import { SchemeRegistry } from "../../../plugins/registry.ts";
import { sign } from "../../../plugins/signer.ts";
import { formatTime } from "../../../rrc/time.ts";

export interface Audience {
  narrate(text: string): void;
  /** One of the monitor's events. */
  show(event: { verdict: string; action: string; slot?: number; reason?: string }): void;
  signal: AbortSignal;
}

/** This is more periods than a station signs ahead, so the last ones must come from another station. */
const PERIODS_AFTER_KILL = 10;
const NOTICE_TRIES = 20, NOTICE_WAIT_MS = 1200;

function failure(cause: string): SibauthError {
  return new SibauthError("no-quorum", `the demo went wrong: ${cause}`, "run it again on a machine that is less busy");
}

/** Starts the monitor. The function that it returns has it hear one message, and gives its verdict. */
function startMonitor(lab: Lab, { show }: Audience): (bytes: Uint8Array, timeMs: number) => Promise<string> {
  const flags = ["--json", "--policy", "strict", "--trust", lab.trust, "--notices", lab.url("authority", "/notices")];
  const monitor = lab.spawn("monitor", ["monitor", ...flags], { stdin: "piped", stdout: "piped" });
  const air = monitor.process.stdin.getWriter(), reader = monitor.process.stdout.getReader({ mode: "byob" });
  const events = feedLines({
    async read(into) {
      const { value } = await reader.read(new Uint8Array(into.length));
      return value?.length ? (into.set(value), value.length) : null;
    },
  });
  return async (bytes, timeMs) => {
    await air.write(new TextEncoder().encode(`${formatTime(timeMs)} ${bytes.toHex()}\n`));
    const { value } = await events.next();
    if (value === undefined) throw failure(`the monitor ended: ${monitor.log}`);
    const event = JSON.parse(value);
    show(event);
    return event.verdict;
  };
}

async function fakeCell(sib1: Uint8Array): Promise<Uint8Array> {
  const scheme = await new SchemeRegistry().load("borg"), nowMs = Date.now();
  const { cell } = await ephemeralNetwork(scheme, cellNames(parseSib1(sib1)), { nowMs });
  return (await Array.fromAsync(sign(cell, sib1, { timeMs: nowMs })))[0].bytes;
}

export async function tell(lab: Lab, sib1: Uint8Array, audience: Audience): Promise<void> {
  const { narrate, signal } = audience;
  narrate(`An authority and three stations start, each in a process with only its own secret. Any two can sign.`);
  await lab.startAll("--stock", "256");
  const hear = startMonitor(lab, audience), fake = await fakeCell(sib1);
  await lab.stocked();

  async function expect(wanted: string, bytes: Uint8Array, timeMs = Date.now()): Promise<void> {
    const verdict = await hear(bytes, timeMs);
    if (verdict !== wanted) throw failure(`the monitor said ${verdict}, not ${wanted}`);
  }
  const air = broadcast(sib1, { sockets: lab.sockets, startMs: Date.now() + LEAD_MS, signal });
  async function onAir(periods: number): Promise<Uint8Array> {
    const { value } = await air.next();
    if (!value?.bytes) throw failure(value ? `a period went unsigned: ${value.trouble}` : "it was interrupted");
    await expect("valid", value.bytes, value.startMs);
    if (periods > 1) await onAir(periods - 1);
    return value.bytes;
  }

  try {
    narrate(`A gNB takes a signed SIB1 from ${STATIONS[0]} every ${SIB1_PERIOD_MS} ms, and a monitor listens.`);
    const recorded = await onAir(4);
    narrate("A fake cell copies the SIB1: unsigned, then signed with keys of its own.");
    await expect("unsigned", sib1);
    await expect("bad-signature", fake);
    narrate("Someone plays back the first SIB1, half a second late.");
    await expect("stale", recorded);
    narrate(`${STATIONS[0]} is killed. The gNB moves to ${STATIONS[1]}, and no period goes unsigned.`);
    await lab.stop(STATIONS[0], "SIGKILL");
    await onAir(PERIODS_AFTER_KILL);
  } finally {
    await air.return(undefined);
  }

  narrate("An attacker who computes discrete logarithms forges a signature, and the monitor accepts it.");
  const shares = STATIONS.slice(1).map((name) => lab.path(`${name}/keys/${lab.keyIds[0]}`));
  const { bytes: forged } = await forgeFromShares(shares, sib1, { timeMs: Date.now() });
  await expect("valid", forged);

  narrate(`${STATIONS[2]} proves the forgery. The authority halts the key, and the monitor fetches the notice.`);
  const inquiry = await proveForgery(shares[1], { broadcast: forged });
  if (!("proof" in inquiry)) throw failure(inquiry.reason);
  const request = { method: "POST", body: formatDocument(PROOF, inquiry.proof) };
  const { error } = await (await fetch(lab.url("authority", "/proofs"), request)).json();
  if (error) throw failure(error);
  for (let tries = 0; tries < NOTICE_TRIES && !signal.aborted; tries++) {
    await sleep(NOTICE_WAIT_MS);
    if (await hear(forged, Date.now()) === "revoked") return;
  }
  throw failure("the monitor did not get the notice");
}
