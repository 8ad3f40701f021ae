/** The most memory that a running process has held, as Linux reports it. Undefined once the process has exited. */
export function peakMb(pid: number): number | undefined {
  try {
    return Number(/VmHWM:\s*(\d+)/.exec(Deno.readTextFileSync(`/proc/${pid}/status`))![1]) / 1024;
  } catch {
    return undefined;
  }
}
