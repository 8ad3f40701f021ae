/** A gNB and a phone for tests of the running network. */
import assert from "node:assert/strict";
import type { TrustAnchor } from "../../broadcast/trust.ts";
import type { Verdict } from "../../broadcast/verdict.ts";
import { broadcast, type Period } from "../../network/feed/client.ts";
import { feedLines } from "../../network/feed/lines.ts";
import { LEAD_MS } from "../../network/feed/signer.ts";
import { readTrustAnchor } from "../../network/keys/trust.ts";
import type { Lab } from "../../network/lab/processes.ts";
import { Verifier } from "../../phone/verifier.ts";
import { until } from "../../platform/waiting.ts";
import type { SchemeRegistry } from "../../plugins/registry.ts";

/** Takes a cell's SIB1s from the lab's stations, and verifies each at the start of its period. */
export class Air {
  readonly periods: (Period & { found?: Verdict })[] = [];
  readonly #stop = new AbortController();
  readonly #done: Promise<void>;

  /** The phone trusts the lab's root, unless `anchors` are given. */
  constructor(
    lab: Lab,
    sib1: Uint8Array,
    now: () => number = Date.now,
    schemes?: SchemeRegistry,
    anchors?: TrustAnchor[],
  ) {
    const phone = new Verifier({ anchors: anchors ?? [readTrustAnchor(lab.trust)], schemes }), { signal } = this.#stop;
    this.#done = (async () => {
      for await (const period of broadcast(sib1, { sockets: lab.sockets, startMs: now() + LEAD_MS, signal, now })) {
        const [found] = period.bytes ? await phone.receive({ bytes: period.bytes, arrivalMs: period.startMs }) : [];
        this.periods.push({ ...period, found });
      }
    })();
  }

  /** Lets so many periods pass. The default outlasts what was signed ahead. */
  pass(count = 9): Promise<void> {
    const wanted = this.periods.length + count;
    return until(`${count} periods have passed`, () => this.periods.length >= wanted);
  }

  /** Every period so far was valid, each in a slot of its own. */
  assertNoGap(): void {
    assert.ok(this.periods.length > 0);
    const gaps = this.periods.filter(({ found }) => found?.verdict !== "valid");
    assert.deepEqual(gaps.map(({ trouble, found }) => trouble ?? found?.reason), []);
    const slots = this.periods.map(({ found }) => `${found!.path![1].publicValue.toHex()} ${found!.slot}`);
    assert.equal(new Set(slots).size, slots.length);
  }

  [Symbol.asyncDispose](): Promise<void> {
    this.#stop.abort();
    return this.#done;
  }
}

/** A connection to a feed, line by line. */
export async function openFeed(path: string) {
  const connection = await Deno.connect({ transport: "unix", path }), lines = feedLines(connection);
  return {
    say: (line: string): Promise<number> => connection.write(new TextEncoder().encode(`${line}\n`)),
    /** Passes over other lines. */
    async hear(pattern: RegExp): Promise<string[]> {
      for (let left = 200; left > 0; left--) {
        const { value } = await lines.next();
        assert.ok(value, `the feed closed before ${pattern}`);
        if (pattern.test(value)) return value.split(" ");
      }
      assert.fail(`the feed never said ${pattern}`);
    },
    [Symbol.dispose]: (): void => connection.close(),
  };
}
