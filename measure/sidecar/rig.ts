/** The benchmark's processes on loopback: the stand-in NRF, and the proxies before it. */
import { join } from "node:path";
import { SibauthError } from "../../errors.ts";
import { type Address, parseAddress } from "../../platform/address.ts";
import { until } from "../../platform/waiting.ts";
import { type CaAlgorithm, createPki } from "../../sidecar/ca.ts";
import { connectTo } from "../../sidecar/sidecar.ts";
import { TlsConnection } from "../../sidecar/tls/connection.ts";
import { TlsContext } from "../../sidecar/tls/context.ts";
import type { Target } from "./measure.ts";

export interface Keys {
  algorithm: CaAlgorithm;
  caAlgorithm: CaAlgorithm;
}

export const CLASSICAL: Keys = { algorithm: "P-256", caAlgorithm: "P-256" };
export const POST_QUANTUM: Keys = { algorithm: "ML-DSA-65", caAlgorithm: "ML-DSA-65" };

export interface Deployment extends Target {
  /** How many TLS connections it has made so far. */
  handshakes(): Promise<number>;
}

export interface Service {
  process: Deno.ChildProcess;
  /** As in its "listening" event. */
  addresses: Record<string, string>;
}

const LOG_CHARACTERS = 1 << 14;

/** The sum of a metric's series. */
export async function metric({ addresses }: Service, name: string): Promise<number> {
  const lines = (await getText(parseAddress(addresses.http), "/metrics"))
    .matchAll(new RegExp(`^sibauth_${name}(?:{.*})? (\\S+)$`, "gm"));
  return lines.reduce((sum, [, value]) => sum + Number(value), 0);
}

/** With its headers. Unlike `fetch`, it goes through no proxy that the environment names. */
export async function getText(address: Address, path: string): Promise<string> {
  const connection = await connectTo(address);
  await connection.write(new TextEncoder().encode(`GET ${path} HTTP/1.0\r\nHost: localhost\r\n\r\n`));
  return await new Response(connection.readable).text();
}

export class Rig {
  readonly directory: string = Deno.makeTempDirSync({ prefix: "sibauth-" });
  readonly #children: { process: Deno.ChildProcess; ended: Promise<unknown> }[] = [];
  readonly #pkis = new Map<string, Promise<string>>();
  #nrf?: Promise<Service>;
  #context?: TlsContext;
  #stopped = false;

  /** `launch` is the command line that starts sibauth. */
  constructor(private readonly launch: readonly string[]) {}

  pki(keys: Keys): Promise<string> {
    const out = join(this.directory, `${keys.algorithm}-under-${keys.caAlgorithm}`);
    if (!this.#pkis.has(out)) {
      this.#pkis.set(out, createPki({ ...keys, out, names: ["localhost"], nowMs: Date.now() }).then(() => out));
    }
    return this.#pkis.get(out)!;
  }

  nrf(): Promise<Service> {
    return this.#nrf ??= this.pki(CLASSICAL).then((pki) => this.#service("bench", "function", pki));
  }

  /** Starts a program, and waits until `ready` gives something for its log so far. */
  async spawn<T>(words: readonly string[], ready: (log: string) => T): Promise<[Deno.ChildProcess, Awaited<T>]> {
    if (this.#stopped) throw new SibauthError("interrupted", "the benchmark was stopped");
    const [program, ...args] = words;
    const process = new Deno.Command(program, { args, stdin: "null", stdout: "null", stderr: "piped" }).spawn();
    let log = "", over = false, result: Awaited<T> | undefined;
    const ended = (async () => {
      for await (const text of process.stderr.pipeThrough(new TextDecoderStream())) {
        log = (log + text).slice(-LOG_CHARACTERS);
      }
      await process.status;
      over = true;
    })();
    this.#children.push({ process, ended });
    await until(`${program} listens`, async () => over || (result = await ready(log)));
    if (!result) throw new SibauthError("unsupported", `${program} did not start: ${log.trim()}`);
    return [process, result];
  }

  async sidecar(side: "inbound" | "outbound", keys: Keys, upstream: string, ...flags: string[]): Promise<Service> {
    return await this.#service(
      ...[side, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", "--upstream", upstream],
      ...["--pki", await this.pki(keys), ...keys === CLASSICAL ? ["--classical"] : [], ...flags],
    );
  }

  /** Both ends speak TLS themselves, with no proxy between. */
  async native(): Promise<Deployment> {
    const address = parseAddress((await this.nrf()).addresses.tls), pki = await this.pki(CLASSICAL);
    const context = this.#context ??= new TlsContext({ pki, classical: true });
    let handshakes = 0;
    return {
      connect: async () => (handshakes++, TlsConnection.connect(context, await connectTo(address), "localhost")),
      handshakes: () => Promise.resolve(handshakes),
    };
  }

  async pair(keys: Keys, spares = 0): Promise<Deployment & { inbound: Service; outbound: Service }> {
    const inbound = await this.sidecar("inbound", keys, (await this.nrf()).addresses.plain);
    const flags = ["--name", "localhost", "--warm", String(spares)];
    const outbound = await this.sidecar("outbound", keys, inbound.addresses.proxy, ...flags);
    const address = parseAddress(outbound.addresses.proxy);
    return {
      inbound,
      outbound,
      settleMs: spares > 0 ? 10 : 0,
      connect: () => connectTo(address),
      handshakes: () => metric(inbound, "handshakes_total"),
    };
  }

  /** Ends every process, which also ends each request under way. */
  stop(): void {
    this.#stopped = true;
    for (const { process } of this.#children) {
      try {
        process.kill("SIGKILL");
      } catch {
        // It has ended already.
      }
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.stop();
    await Promise.allSettled([...this.#children.map(({ ended }) => ended), ...this.#pkis.values()]);
    this.#context?.close();
    Deno.removeSync(this.directory, { recursive: true });
  }

  async #service(...words: string[]): Promise<Service> {
    const [process, line] = await this.spawn(
      [...this.launch, "sidecar", ...words],
      (log) => /^.*"listening".*\n/m.exec(log)?.[0],
    );
    return { process, addresses: JSON.parse(line!) };
  }
}
