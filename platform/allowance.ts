/** A token bucket. */
export class Allowance {
  #tokens: number;
  #atMs = performance.now();

  constructor(private readonly perSecond: number, private readonly burst: number) {
    this.#tokens = burst;
  }

  /** False, and nothing spent, where too little is left. */
  spend(amount = 1): boolean {
    const nowMs = performance.now();
    this.#tokens = Math.min(this.burst, this.#tokens + (nowMs - this.#atMs) / 1000 * this.perSecond);
    this.#atMs = nowMs;
    if (this.#tokens < amount) return false;
    this.#tokens -= amount;
    return true;
  }
}
