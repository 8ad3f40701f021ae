/** The signer's side of the gNB feed. docs/reference/feed.md is its specification. */
import { Acceptor } from "../../platform/acceptor.ts";
import { listening } from "../../platform/address.ts";
import { attempt, exists } from "../../platform/files.ts";
import type { Loops } from "../../platform/loops.ts";
import { closeQuietly } from "../../platform/stream.ts";
import { Session } from "./session.ts";
import type { FeedSigner, Series } from "./signer.ts";

const MAX_CONNECTIONS = 1024;
/** Connections that have handed nothing over. */
const MAX_SILENT = 256, SILENT_MS = 60_000;

export class Feed {
  readonly #acceptor: Acceptor<Deno.Conn>;
  readonly #sessions = new Set<Session>();

  private constructor(readonly path: string, signer: FeedSigner, loops: Loops) {
    const listener = listening(path, () => Deno.listen({ transport: "unix", path }));
    // Whoever can connect can have approved messages and warnings signed.
    attempt(`protect ${path}`, () => Deno.chmodSync(path, 0o660));
    this.#acceptor = new Acceptor<Deno.Conn>(listener, {
      maxStrangers: MAX_SILENT,
      patienceMs: SILENT_MS,
      serve: async (connection, admit) => {
        if (this.#sessions.size >= MAX_CONNECTIONS) return signer.telemetry.refused({ reason: "the feed is full" });
        const session = new Session(connection, signer, loops);
        this.#sessions.add(session);
        await session.run(admit).finally(() => this.#sessions.delete(session));
      },
    });
    loops.run(this.#acceptor.run((work) => loops.run(work)));
  }

  /** Takes over a socket that a killed station left behind, and no other file. */
  static async open(path: string, signer: FeedSigner, loops: Loops): Promise<Feed> {
    if (exists(path) && Deno.lstatSync(path).isSocket) {
      await Deno.connect({ transport: "unix", path }).then(closeQuietly, () => Deno.removeSync(path));
    }
    return new Feed(path, signer, loops);
  }

  get streams(): Series[] {
    return [...this.#sessions].flatMap(({ streams }) => [...streams]);
  }

  close(): void {
    this.#acceptor.close();
    if (exists(this.path)) Deno.removeSync(this.path);
  }
}
