/** The figures of `sidecar bench`, from its samples. */
import { CLIENTS, type Mode, type Samples } from "../../measure/sidecar/measure.ts";
import { mean, quantile } from "../../measure/statistics.ts";
import { describeMachine, figure, type Machine } from "./machine.ts";

export const BASELINE = "classical sidecar";
const WARM_RATIO = 1.1, NEW_EXTRA_MS = 5;

export interface Measured extends Samples {
  deployment: string;
  algorithm: string;
  caAlgorithm: string;
  connections: Mode;
  /** As the deployment counted them, over latency and throughput together. */
  handshakes: number;
  judged: boolean;
}

export interface SidecarResult extends Omit<Measured, keyof Samples | "judged"> {
  samples: number;
  medianMs: number;
  q1Ms: number;
  q3Ms: number;
  iqrMs: number;
  p99Ms: number;
  /** The standard deviation over the mean, with no sample left out. */
  coefficientOfVariation: number;
  requestsPerSecond: number;
  /** The ratio of its median to the classical sidecar's. */
  ratio: number;
  extraMs: number;
  /** Null where no target applies. */
  met: boolean | null;
}

export function summarize(all: readonly Measured[]): SidecarResult[] {
  return all.map(({ latenciesMs, rates, judged, ...row }) => {
    const baseline = all.find(({ deployment, connections }) =>
      deployment === BASELINE && connections === row.connections
    )!;
    const [q1Ms, medianMs, q3Ms, p99Ms] = [0.25, 0.5, 0.75, 0.99].map((share) => quantile(latenciesMs, share));
    const baselineMs = quantile(baseline.latenciesMs, 0.5), meanMs = mean(latenciesMs);
    const ratio = medianMs / baselineMs, extraMs = medianMs - baselineMs;
    return {
      ...row,
      samples: latenciesMs.length,
      medianMs,
      q1Ms,
      q3Ms,
      iqrMs: q3Ms - q1Ms,
      p99Ms,
      coefficientOfVariation: Math.sqrt(mean(latenciesMs.map((ms) => (ms - meanMs) ** 2))) / meanMs,
      requestsPerSecond: quantile(rates, 0.5),
      ratio,
      extraMs,
      met: !judged ? null : row.connections === "warm" ? ratio <= WARM_RATIO : extraMs <= NEW_EXTRA_MS,
    };
  });
}

export function sidecarRows(results: readonly SidecarResult[]): string[][] {
  return [
    ["deployment", "CA", "connection", "median, ms", "IQR, ms", "CV", "requests/s", "ratio", "extra, ms", "target"],
    ...results.map((result) => [
      result.deployment,
      result.caAlgorithm,
      result.connections,
      result.medianMs.toFixed(3),
      result.iqrMs.toFixed(3),
      `${Math.round(100 * result.coefficientOfVariation)}%`,
      figure(result.requestsPerSecond),
      result.ratio.toFixed(2),
      result.extraMs.toFixed(3),
      result.met === null ? "" : result.met ? "met" : "missed",
    ]),
  ];
}

export function sidecarNotes(results: readonly SidecarResult[], machine: Machine): string[] {
  const samples = (mode: Mode) => results.find(({ connections }) => connections === mode)!.samples;
  const { OpenSSL: ours, "nginx's OpenSSL": theirs = ours } = machine.versions;
  return [
    `Ratio and extra are against the ${BASELINE}. The targets: ${WARM_RATIO} times warm, ${NEW_EXTRA_MS} ms more new.`,
    "Classical is X25519 with P-256, and post-quantum X25519MLKEM768 with ML-DSA-65; both ends show a certificate.",
    `Each row has ${samples("warm")} (warm) or ${samples("new")} (new) HTTP/2 requests on loopback, taken by turns.`,
    `Throughput is with ${CLIENTS} connections. Without spares, each new connection waits for a full handshake.`,
    ...theirs === ours ? [] : ["nginx runs on another OpenSSL; name its libssl in SIBAUTH_LIBSSL to compare alike."],
    describeMachine(machine),
  ];
}
