import { type Address, formatAddress } from "../../platform/address.ts";
import { Channel, LinkError } from "./channel.ts";
import { call, HANDSHAKE_MS, type Recognise, type Self } from "./handshake.ts";
import { checked, type Methods, parse, Refusal, REPLY, type Reply, type Request, send } from "./rpc.ts";

const CALL_MS = 10_000, LAST_LOOK_MS = 10;
const MAX_REFUSAL_CHARACTERS = 500;

/** One connection to a service, made when it is first needed and again after it breaks. */
export class Client<M extends Methods> {
  /** The process that answered last. */
  run?: string;
  readonly #waiting = new Map<number, { resolve(body: unknown): void; reject(error: Error): void }>();
  #channel?: Promise<Channel>;
  #abort = new AbortController();
  #nextId = 0;
  #closed = false;

  constructor(
    readonly address: Address,
    private readonly methods: M,
    private readonly self: Self,
    private readonly recognise: Recognise<unknown>,
  ) {}

  /** Rejects with a `Refusal`, or with a `LinkError` where no answer came. */
  async call<Name extends keyof M & string>(
    method: Name,
    body: Request<M, Name>,
    timeoutMs = CALL_MS,
  ): Promise<Reply<M, Name>> {
    if (this.#closed) throw new LinkError("the link is closed");
    const id = this.#nextId++, reply = Promise.withResolvers<unknown>();
    const giveUp = () => reply.reject(new LinkError(`no answer in ${timeoutMs} ms`));
    // In two steps: if this process was the one that stalled, the answer is waiting to be read.
    let timer = setTimeout(() => timer = setTimeout(giveUp, LAST_LOOK_MS), timeoutMs - LAST_LOOK_MS);
    this.#waiting.set(id, reply);
    (this.#channel ??= this.#connect()).then((channel) => {
      if (this.#waiting.has(id)) send(channel, { id, run: this.self.run, method, body });
    }, reply.reject);
    try {
      return checked(this.methods[method].reply, await reply.promise);
    } finally {
      clearTimeout(timer);
      this.#waiting.delete(id);
    }
  }

  /** Drops the connection, as after a silence: TCP would take minutes to notice a partition. */
  reset(cause = "the connection was dropped"): void {
    this.#abort.abort();
    this.#abort = new AbortController();
    this.#channel = undefined;
    for (const { reject } of this.#waiting.values()) reject(new LinkError(cause));
  }

  close(): void {
    this.#closed = true;
    this.reset();
  }

  async #connect(): Promise<Channel> {
    const { signal } = this.#abort;
    const fail = (error: Error) => signal.aborted || this.reset(`${formatAddress(this.address)}: ${error.message}`);
    const timer = setTimeout(() => fail(new LinkError("it does not answer")), HANDSHAKE_MS);
    try {
      const connection = await Deno.connect({ ...this.address, signal });
      const channel = new Channel(connection);
      if (signal.aborted) channel.close();
      signal.addEventListener("abort", () => channel.close());
      connection.setNoDelay(true);
      await call(channel, this.self, this.recognise);
      this.#listen(channel).catch(fail);
      return channel;
    } catch (error) {
      fail(error as Error);
      throw new LinkError((error as Error).message);
    } finally {
      clearTimeout(timer);
    }
  }

  async #listen(channel: Channel): Promise<never> {
    for (;;) {
      const { id, run, body, refusal } = parse(await channel.receive(), REPLY), waiter = this.#waiting.get(id);
      this.run = run;
      if (refusal === undefined) waiter?.resolve(body);
      else waiter?.reject(new Refusal(refusal.slice(0, MAX_REFUSAL_CHARACTERS)));
    }
  }
}
