/** What the conformance checks share: a scheme with keys in memory, and a phone that hears it. */
import { decodeFragment, fragment, joinFragments } from "../../broadcast/fragments.ts";
import type { CellName, KeyPath } from "../../broadcast/identity.ts";
import { cellNames, parseSib1, type TrustAnchor } from "../../broadcast/trust.ts";
import type { Verdict } from "../../broadcast/verdict.ts";
import { Verifier } from "../../phone/verifier.ts";
import type { Scheme } from "../../plugins/contract.ts";
import { type EphemeralNetwork, ephemeralNetwork } from "../../plugins/ephemeral.ts";
import { SchemeRegistry } from "../../plugins/registry.ts";
import { sign, type SigningKey, type SignOptions, type Transmission } from "../../plugins/signer.ts";
import { variantOf } from "../../plugins/variant.ts";
import { exampleSib1 } from "../../rrc/example.ts";
import { parseMessage, withExtension } from "../../rrc/message.ts";

/** Checks by name. A check fails by throwing. */
export type Checks = Record<string, (subject: Subject) => void | Promise<void>>;

export const NOW_MS: number = Date.UTC(2030, 0, 15, 9, 30);
export const SIB1: Uint8Array = exampleSib1();
export const CELLS: CellName[] = cellNames(parseSib1(SIB1));

/** A scheme with its keys, and one signed SIB1. */
export class Subject {
  constructor(readonly scheme: Scheme, readonly network: EphemeralNetwork, readonly run: Transmission[]) {}

  static async make(scheme: Scheme): Promise<Subject> {
    const network = await ephemeralNetwork(scheme, CELLS, { nowMs: NOW_MS });
    return new Subject(scheme, network, await broadcast(network.cell, { timeMs: NOW_MS }));
  }

  /** A new phone's verdicts on the SIB1s of a run. */
  async hear(run: Transmission[], anchor: TrustAnchor = this.network.anchor): Promise<Verdict[]> {
    const schemes = new SchemeRegistry([this.scheme]);
    const phone = new Verifier({ anchors: [anchor], schemes });
    const verdicts: Verdict[] = [];
    for (const { bytes, timeMs } of run) verdicts.push(...await phone.receive({ bytes, arrivalMs: timeMs }));
    return [...verdicts, ...phone.finish()].filter((verdict) => verdict.message === "sib1");
  }

  async accepts(run: Transmission[], what: string, anchor?: TrustAnchor): Promise<void> {
    const [first] = await this.hear(run, anchor);
    expect(first?.verdict === "valid", `${what} gave: ${first?.verdict}`);
  }

  async refuses(run: Transmission[], what: string, anchor?: TrustAnchor): Promise<void> {
    const verdicts = await this.hear(run, anchor);
    expect(verdicts.length > 0, `${what} got no verdict`);
    expect(verdicts.every(({ verdict }) => verdict !== "valid"), `${what} was accepted`);
  }

  get #contents(): Uint8Array[] {
    return this.run.filter(({ kind }) => kind === "sib1").map(({ bytes }) => parseMessage(bytes).extension!);
  }

  get extension(): Uint8Array {
    const contents = this.#contents;
    return contents.length === 1 ? contents[0] : joinFragments(contents.map(decodeFragment))!;
  }

  /** The run with another extension of the same length, or another SIB1. */
  rebuilt(extension: Uint8Array, sib1: Uint8Array = SIB1): Transmission[] {
    const { length: count } = this.#contents;
    const contents = count === 1
      ? [extension]
      : fragment(extension, { count, dataBytes: Math.ceil(extension.length / count) });
    return this.run.map((sent) =>
      sent.kind === "sib1" ? { ...sent, bytes: withExtension(parseMessage(sib1), contents.shift()!) } : sent
    );
  }

  /** What a key signs when it pretends to be the key at `path`. */
  impersonate(key: SigningKey, path: KeyPath): Promise<Transmission[]> {
    const { scheme } = this, real = key.publicKey;
    const liar = variantOf(scheme, {
      sign: (_, request) => scheme.sign(real, request),
      bodyBytes: (_, carrier) => scheme.bodyBytes(real, carrier),
      companions: (_, run) => scheme.companions?.(real, run) ?? [],
    });
    return broadcast({ ...key, scheme: liar, publicKey: { ...real, path } }, { timeMs: NOW_MS });
  }
}

export function broadcast(key: SigningKey, options: SignOptions): Promise<Transmission[]> {
  return Array.fromAsync(sign(key, SIB1, { fragment: true, ...options }));
}

export function expect(holds: boolean, fault: string): void {
  if (!holds) throw new Error(fault);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
