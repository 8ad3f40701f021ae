/** Takes links from known peers, and answers their requests within limits. */
import type * as v from "valibot";
import { SibauthError } from "../../errors.ts";
import { Acceptor } from "../../platform/acceptor.ts";
import { type Address, formatAddress, listening } from "../../platform/address.ts";
import { Allowance } from "../../platform/allowance.ts";
import { Channel, ConnectionClosed, LinkError, MAX_FRAME_BYTES } from "./channel.ts";
import { answer, HANDSHAKE_MS, type Recognise, type Self } from "./handshake.ts";
import { checked, type Handlers, type Methods, parse, Refusal, REQUEST, send } from "./rpc.ts";

const IDLE_MS = 60_000;
const MAX_HANDSHAKES_PER_HOST = 16, MAX_HANDSHAKES = 128, MAX_HOSTS = 1024;
/** Of one peer over all its links, so that one that is hacked cannot fill the memory. */
export const MAX_LINKS = 4, MAX_IN_FLIGHT = 512, MAX_BYTES_IN_FLIGHT: number = 4 * MAX_FRAME_BYTES;

export interface ServerOptions<M extends Methods, Peer> {
  address: Address;
  methods: M;
  handlers: Handlers<M, Peer>;
  self: Self;
  recognise: Recognise<Peer>;
  /** Throws a `Refusal` where this process of the peer is not to be served. */
  checkRun?(peer: Peer, run: string): void;
  /** A connection that never became a link, or a request that got no for an answer. */
  onRefusal(refusal: { from: string; method?: string; reason: string }): void;
}

/** What one peer has open. Its requests stay on it until they end, even if their link does not. */
interface Load {
  links: Channel[];
  requests: number;
  bytes: number;
}

export class Server<M extends Methods, Peer extends string> {
  readonly address: Address;
  readonly #acceptor: Acceptor<Deno.TcpConn>;
  readonly #channels = new Set<Channel>();
  /** By host, so that a stranger cannot take the peers' share. */
  readonly #hosts = new Map<string, { handshakes: number; allowance: Allowance }>();
  readonly #loads = new Map<Peer, Load>();
  readonly #work = new Set<Promise<unknown>>();

  constructor(private readonly options: ServerOptions<M, Peer>) {
    const listener = listening(formatAddress(options.address), () => Deno.listen(options.address));
    this.address = listener.addr;
    this.#acceptor = new Acceptor(listener, {
      maxStrangers: MAX_HANDSHAKES,
      patienceMs: HANDSHAKE_MS,
      serve: (connection, admit) => this.#serve(connection, admit),
    });
    this.#track(this.#acceptor.run((work) => this.#track(work)));
  }

  /** Resolves once no handler is running. */
  async close(): Promise<void> {
    this.#acceptor.close();
    while (this.#work.size > 0) await Promise.allSettled(this.#work);
  }

  #track(work: Promise<unknown>): void {
    this.#work.add(work);
    work.catch(() => {}).finally(() => this.#work.delete(work));
  }

  async #shakeHands(channel: Channel, from: string): Promise<Peer> {
    if (this.#hosts.size > MAX_HOSTS) this.#hosts.clear();
    const host = this.#hosts.get(from) ?? { handshakes: 0, allowance: new Allowance(20, 100) };
    this.#hosts.set(from, host);
    if (host.handshakes >= MAX_HANDSHAKES_PER_HOST || !host.allowance.spend()) {
      throw new LinkError("too many connections");
    }
    host.handshakes++;
    try {
      return await answer(channel, this.options.self, this.options.recognise);
    } finally {
      host.handshakes--;
    }
  }

  /** The oldest link makes room: it may be what a partition left behind. */
  #join(peer: Peer, channel: Channel): Load {
    const load = this.#loads.get(peer) ?? { links: [], requests: 0, bytes: 0 };
    this.#loads.set(peer, load);
    load.links = [...load.links.filter((link) => this.#channels.has(link)), channel];
    if (load.links.length > MAX_LINKS) load.links.shift()!.close();
    return load;
  }

  async #serve(connection: Deno.TcpConn, admit: () => void): Promise<void> {
    const channel = new Channel(connection), from = connection.remoteAddr.hostname;
    const requests = new Allowance(4000, 4000), state = { heard: true };
    const idle = setInterval(() => state.heard ? state.heard = false : channel.close(), IDLE_MS);
    this.#channels.add(channel);
    try {
      connection.setNoDelay(true);
      const peer = await this.#shakeHands(channel, from), load = this.#join(peer, channel);
      admit();
      for (;;) {
        const frame = await channel.receive(), { length } = frame;
        if (!requests.spend() || load.requests >= MAX_IN_FLIGHT || load.bytes + length > MAX_BYTES_IN_FLIGHT) {
          throw new Refusal("too many requests");
        }
        const request = parse(frame, REQUEST);
        state.heard = true;
        load.requests++;
        load.bytes += length;
        this.#track(this.#handle(channel, request, peer, from).finally(() => (load.requests--, load.bytes -= length)));
      }
    } catch (error) {
      if (!(error instanceof ConnectionClosed)) this.options.onRefusal({ from, reason: (error as Error).message });
    } finally {
      clearInterval(idle);
      this.#channels.delete(channel);
    }
  }

  async #handle(
    channel: Channel,
    { id, run: caller, method, body }: v.InferOutput<typeof REQUEST>,
    peer: Peer,
    from: string,
  ) {
    const { methods, handlers, onRefusal } = this.options,
      known = Object.hasOwn(methods, method),
      { run } = this.options.self;
    try {
      if (!known) throw new Refusal("there is no such method");
      if (caller) this.options.checkRun?.(peer, caller);
      send(channel, { id, run, body: await handlers[method](checked(methods[method].request, body), peer) });
    } catch (error) {
      const reason = (error as Error).message, meant = error instanceof Refusal || error instanceof SibauthError;
      onRefusal({ from, method: known ? method : undefined, reason });
      send(channel, { id, run, refusal: meant ? reason : "it failed; its log says why" });
    }
  }
}
