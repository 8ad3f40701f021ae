/** What every scheme must do, built in or not. It finds broken plumbing and missing bindings; it proves no security. */
import { decodeFragment, fragment, joinFragments } from "../broadcast/fragments.ts";
import { decodeFields, headerBytes } from "../broadcast/header.ts";
import { cellOf, DAY_MS, HOUR_MS, type KeyPath, pathId } from "../broadcast/identity.ts";
import { cellNames, parseSib1, type TrustAnchor } from "../broadcast/trust.ts";
import type { Verdict } from "../broadcast/verdict.ts";
import { Verifier } from "../phone/verifier.ts";
import type { Scheme } from "../plugins/contract.ts";
import { type EphemeralNetwork, ephemeralNetwork } from "../plugins/ephemeral.ts";
import { seededUniform, systemRandom } from "../plugins/random.ts";
import { SchemeRegistry } from "../plugins/registry.ts";
import { sign, type SigningKey, type SignOptions, type Transmission } from "../plugins/signer.ts";
import { exampleSib1 } from "../rrc/example.ts";
import { parseMessage, withExtension } from "../rrc/message.ts";
import { concat, equal } from "../schemes/bytes.ts";

/** The outcome of one conformance check. */
export interface CheckResult {
  /** What was checked. */
  name: string;
  /** Why it failed. Undefined where it passed. */
  fault?: string;
}

const NOW_MS = Date.UTC(2030, 0, 15, 9, 30);
const SIB1 = exampleSib1();
const Q_RX_LEV_MIN_BIT = 21;
const CELLS = cellNames(parseSib1(SIB1));
/** A short extension has one bit of each byte flipped, and a long one this many bits. */
const MAX_FLIPS = 64;

/** A scheme with its keys, and one signed SIB1. */
class Subject {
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
    const liar: Scheme = Object.assign(
      Object.create(scheme),
      {
        sign: (_, request) => scheme.sign(real, request),
        bodyBytes: (_, carrier) => scheme.bodyBytes(real, carrier),
        companions: (_, run) => scheme.companions?.(real, run) ?? [],
      } satisfies Partial<Scheme>,
    );
    return broadcast({ ...key, scheme: liar, publicKey: { ...real, path } }, { timeMs: NOW_MS });
  }
}

function broadcast(key: SigningKey, options: SignOptions): Promise<Transmission[]> {
  return Array.fromAsync(sign(key, SIB1, { fragment: true, ...options }));
}

function expect(holds: boolean, fault: string): void {
  if (!holds) throw new Error(fault);
}

function flipped(bytes: Uint8Array, bit: number): Uint8Array {
  return bytes.map((byte, i) => i === bit >> 3 ? byte ^ 0x80 >> (bit & 7) : byte);
}

const CHECKS: Record<string, (subject: Subject) => void | Promise<void>> = {
  async "each SIB1 of a broadcast verifies once, under the key that signed it"(subject) {
    const { cell } = subject.network;
    const verdicts = await subject.hear(await broadcast(cell, { timeMs: NOW_MS + HOUR_MS, count: 2 }));
    const heard = verdicts.map(({ verdict, reason }) => reason ? `${verdict} (${reason})` : verdict).join(", ");
    expect(heard === "valid, valid", `two SIB1s gave: ${heard || "no verdict"}`);
    expect(
      verdicts.every(({ path }) => pathId(path!) === pathId(cell.publicKey.path)),
      "the verdict names another key",
    );
    const [single] = await subject.hear(subject.rebuilt(subject.extension));
    expect(single?.verdict === "valid", `a single SIB1 gave: ${single?.verdict}`);
  },

  "decode undoes encode, and refuses other lengths"({ scheme, extension }) {
    const fields = decodeFields(extension, scheme.fields), body = extension.subarray(headerBytes(scheme.fields));
    const signature = scheme.decode(body, fields);
    expect(signature !== null, "decode refuses what encode gave");
    expect(equal(concat(Object.values(scheme.encode(signature))), body), "encoding again gives other bytes");
    for (const other of [body.subarray(0, -1), concat([body, Uint8Array.of(0)]), new Uint8Array()]) {
      expect(scheme.decode(other, fields) === null, `decode takes ${other.length} bytes, as well as ${body.length}`);
    }
  },

  "an altered SIB1 is rejected": (subject) =>
    subject.refuses(
      subject.rebuilt(subject.extension, flipped(SIB1, Q_RX_LEV_MIN_BIT)),
      "a SIB1 with another q-RxLevMin",
    ),

  async "a flipped bit of the extension is rejected"(subject) {
    const { extension, scheme } = subject, uniform = seededUniform(1);
    const header = headerBytes(scheme.fields), body = extension.length - header, flips = Math.min(body, MAX_FLIPS);
    const bytes = [
      ...Array.from({ length: header }, (_, i) => i),
      ...Array.from({ length: flips }, (_, i) => header + Math.round(i * (body - 1) / Math.max(flips - 1, 1))),
    ];
    for (const bit of bytes.map((byte) => 8 * byte + Math.floor(8 * uniform()))) {
      await subject.refuses(subject.rebuilt(flipped(extension, bit)), `the extension with bit ${bit} flipped`);
    }
  },

  async "arbitrary bytes are rejected, without an exception"(subject) {
    const { extension, scheme } = subject, uniform = seededUniform(2), header = headerBytes(scheme.fields);
    for (const fill of [() => 0, () => 255, () => 256 * uniform(), () => 256 * uniform()]) {
      await subject.refuses(subject.rebuilt(extension.map((byte, i) => i < header ? byte : fill())), "a made-up body");
    }
  },

  async "another root's trust anchor accepts nothing"(subject) {
    const { publicKey } = await subject.scheme.keygen.root(systemRandom);
    await subject.refuses(subject.run, "a SIB1 under another root", { ...subject.network.anchor, publicKey });
  },

  async "a key signs for no other cell"(subject) {
    const { issue, cell } = subject.network;
    const neighbour = await issue([{ ...CELLS[0], nci: CELLS[0].nci + 1 }]);
    const path = neighbour.publicKey.path.with(-1, {
      ...neighbour.publicKey.path.at(-1)!,
      identity: cellOf(cell.publicKey.path),
    });
    await subject.refuses(await subject.impersonate(neighbour, path), "a SIB1 signed by a neighbour's key");
  },

  async "a key cannot put off its own expiry"(subject) {
    const { cell } = subject.network, { path } = cell.publicKey, identity = cellOf(path);
    for (const laterMs of [HOUR_MS, DAY_MS]) {
      const link = { ...path.at(-1)!, identity: { ...identity, expiresMs: identity.expiresMs + laterMs } };
      await subject.refuses(await subject.impersonate(cell, path.with(-1, link)), "a SIB1 with a later expiry");
    }
  },
};

/** Runs the suite. A check that throws has failed, and the rest go on. */
export async function* checkScheme(scheme: Scheme): AsyncGenerator<CheckResult> {
  const faultOf = (error: unknown) => error instanceof Error ? error.message : String(error);
  const name = "it issues keys and signs";
  let subject: Subject;
  try {
    subject = await Subject.make(scheme);
  } catch (error) {
    return yield { name, fault: faultOf(error) };
  }
  yield { name };
  for (const [name, check] of Object.entries(CHECKS)) {
    yield await Promise.try(check, subject).then(() => ({ name }), (error) => ({ name, fault: faultOf(error) }));
  }
}
