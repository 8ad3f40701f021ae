/** Starts sidecars in this process, before a function that never closes a connection. */
import type { Address } from "../../platform/address.ts";
import { until } from "../../platform/waiting.ts";
import { type InboundOptions, startInbound } from "../../sidecar/inbound.ts";
import { type OutboundOptions, startOutbound } from "../../sidecar/outbound.ts";
import type { Sidecar } from "../../sidecar/sidecar.ts";
import { hasOpenssl35 } from "./openssl.ts";
import { makePki, type PkiOptions } from "./pki.ts";
import { Shell } from "./shell.ts";
import { StubbornClient, StubbornServer } from "./stubborn-http2.ts";

export const LOOPBACK: Address = { hostname: "127.0.0.1", port: 0 };

export class SidecarLab {
  readonly server: StubbornServer = new StubbornServer();
  /** Each log line, as its event and its reason. */
  readonly events: string[] = [];
  readonly ca: string;
  readonly pki: string;
  readonly #shell = new Shell();
  readonly #stops = new Map<Sidecar, Promise<void> | undefined>();
  readonly #clients: Disposable[] = [];
  upstream!: Address;

  private constructor() {
    this.ca = makePki(this.#shell.path("ca"));
    this.pki = this.issue("nf");
  }

  static test(name: string, body: (lab: SidecarLab) => Promise<void>): void {
    Deno.test(name, { ignore: !hasOpenssl35 }, async () => {
      await using lab = new SidecarLab();
      lab.upstream = await lab.server.listen();
      await body(lab);
    });
  }

  issue(directory: string, more?: PkiOptions): string {
    return makePki(this.#shell.path(directory), { issuer: this.ca, names: ["nrf"], ...more });
  }

  inbound(more?: Partial<InboundOptions>): Sidecar {
    return this.#keep(startInbound({ ...this.#common(), upstream: this.upstream, ...more }));
  }

  outbound({ addresses }: Sidecar, more?: Partial<OutboundOptions>): Sidecar {
    return this.#keep(startOutbound({ ...this.#common(), upstream: addresses.proxy, name: "nrf", warm: 0, ...more }));
  }

  routed({ addresses }: Sidecar, more?: Partial<OutboundOptions>): Sidecar {
    const routes = [{ authority: "nrf", name: "nrf", address: addresses.proxy }];
    return this.#keep(startOutbound({ ...this.#common(), routes, ...more }));
  }

  /** A client that has had one answer. */
  async client({ addresses }: Sidecar): Promise<StubbornClient> {
    const client = new StubbornClient(addresses.proxy), id = client.ask();
    this.#clients.push(client);
    await until("the answer has come", () => client.hasAnswer(id));
    return client;
  }

  /** A connection that sends nothing. */
  async silent({ addresses }: Sidecar): Promise<Deno.TcpConn> {
    const connection = await Deno.connect(addresses.proxy);
    this.#clients.push(connection);
    return connection;
  }

  stop(sidecar: Sidecar): Promise<void> {
    const stopped = this.#stops.get(sidecar) ?? sidecar[Symbol.asyncDispose]();
    this.#stops.set(sidecar, stopped);
    return stopped;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const each of [...this.#clients, this.server]) each[Symbol.dispose]();
    await Promise.all([...this.#stops.keys()].map((each) => this.stop(each)));
    this.#shell[Symbol.dispose]();
  }

  #common() {
    const log = (_: string, event: string, fields?: { reason?: unknown }) =>
      void this.events.push(fields?.reason ? `${event}: ${fields.reason}` : event);
    return { listen: LOOPBACK, pki: this.pki, drainMs: 8000, log };
  }

  #keep(sidecar: Sidecar): Sidecar {
    this.#stops.set(sidecar, undefined);
    return sidecar;
  }
}
