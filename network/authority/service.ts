/** The AMF's service. All its state is in the registry, so any number can run on one PostgreSQL store. */
import { pathId } from "../../broadcast/identity.ts";
import { formatDocument, parseDocument, toJson } from "../../documents.ts";
import { SibauthError } from "../../errors.ts";
import { NOTICE, noticeId } from "../../phone/notices.ts";
import type { Address } from "../../platform/address.ts";
import { Allowance } from "../../platform/allowance.ts";
import { Clock } from "../../platform/clock.ts";
import { textWithin } from "../../platform/files.ts";
import { type HttpServer, serveHttp } from "../../platform/http.ts";
import { Loops } from "../../platform/loops.ts";
import { type Logger, type Sample, Telemetry } from "../../platform/telemetry.ts";
import { SchemeRegistry } from "../../plugins/registry.ts";
import { halt } from "../forgery/halt.ts";
import { checkProof, MAX_PROOF_BYTES, PROOF } from "../forgery/proof.ts";
import { Parent } from "../issuer/parent.ts";
import { identityOf, roleOf } from "../keys/directory.ts";
import { Notices } from "../keys/notices.ts";
import { type Card, stationId } from "../link/cards.ts";
import { AUTHORITY_METHODS, type AuthorityMethods } from "../link/protocol.ts";
import { Server } from "../link/server.ts";
import { listTerms, type Term } from "./dealing.ts";
import { enrolledStations } from "./enrolment.ts";
import { authorityHandlers } from "./handlers.ts";
import { type Known, Renewals } from "./renewal.ts";

export interface AuthorityOptions {
  /** For stations. */
  listen: Address;
  /** For health, metrics, notices and proofs. */
  http?: Address;
  /** A new address for its PostgreSQL store. */
  store?: string;
  schemes?: SchemeRegistry;
  log?: Logger;
  now?: () => number;
}

const REFRESH_MS = 500, PROBE_MS = 2000;

/** The document that a running authority keeps writing, which shows that its store takes writes. */
const HEARTBEAT = ["heartbeat", "authority"] as const;

/** Whether an authority has been running on this registry a moment ago. */
export async function isServed({ registry }: Parent): Promise<boolean> {
  return Math.abs(Date.now() - Number(await registry.get(...HEARTBEAT))) < 2 * PROBE_MS;
}

/** Opens an AMF's key, if it is one that the services can work with. */
export async function openAmf(
  directory: string,
  schemes: SchemeRegistry,
  store?: string,
  access?: "read",
): Promise<Parent> {
  const parent = await Parent.open(directory, schemes, store, access), { scheme } = parent.key;
  if (roleOf(parent.key) === "amf" && scheme.threshold) return parent;
  await parent.registry.close();
  throw scheme.threshold
    ? new SibauthError("wrong-key", `${directory} is not an AMF's key`, "name the AMF's directory, such as keys/amf")
    : new SibauthError(
      "unsupported",
      `${scheme.name} has no stations`,
      "`sibauth schemes` lists the threshold schemes",
    );
}

export class Authority {
  readonly telemetry: Telemetry;
  readonly #loops: Loops;
  readonly #now: () => number;
  readonly #renewals: Renewals;
  readonly #proofs = new Allowance(2, 10);
  #link?: Server<AuthorityMethods, string>;
  #http?: HttpServer;
  #cards = new Map<string, Card>();
  #terms = new Map<string, Term>();
  #notices: Notices;
  /** Why the store cannot be read, and why it cannot be written. */
  readonly #storeFaults = new Map<string, string>();

  private constructor(readonly parent: Parent, private readonly options: AuthorityOptions) {
    this.telemetry = new Telemetry(options.log);
    this.#loops = new Loops(({ message }) => this.telemetry.log("error", "fault", { reason: message }));
    const clock = new Clock(options.now);
    this.#now = clock.now;
    this.#renewals = new Renewals(parent, clock, this.telemetry);
    this.#notices = new Notices([parent.key.anchor]);
  }

  /** Serves the AMF whose key is in `directory`. Stop it with `await using`. */
  static async start(directory: string, options: AuthorityOptions): Promise<Authority> {
    const parent = await openAmf(directory, options.schemes ?? new SchemeRegistry(), options.store);
    const authority = new Authority(parent, options);
    try {
      await authority.#start();
      return authority;
    } catch (error) {
      await authority[Symbol.asyncDispose]();
      throw error;
    }
  }

  get addresses(): { link: Address; http?: Address } {
    return { link: this.#link!.address, http: this.#http?.address };
  }

  health(): { healthy: boolean; reasons: string[]; store: string; stations: number; keys: number; halted?: string } {
    const { anchor, lineage } = this.parent.key, halted = this.#notices.reasonFor(anchor, lineage.path);
    const expired = this.#now() >= identityOf(this.parent.key)!.expiresMs ? "the AMF's key has expired" : undefined;
    const reasons = [...new Set([...this.#storeFaults.values(), halted, expired, this.#renewals.clockTrouble])]
      .filter((reason) => reason !== undefined);
    return {
      healthy: reasons.length === 0,
      reasons,
      store: this.#storeFaults.size === 0 ? "up" : "down",
      stations: this.#cards.size,
      keys: this.#terms.size,
      halted,
    };
  }

  gauges(): Sample[] {
    return [
      ["store_up", {}, Number(this.#storeFaults.size === 0)],
      ["stations", {}, this.#cards.size],
      ["keys", {}, this.#terms.size],
      ["notices", {}, this.#notices.all.length],
      ["amf_key_expiry_seconds", {}, identityOf(this.parent.key)!.expiresMs / 1000],
    ];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([this.#link?.close(), this.#http?.close(), this.#loops.stop()]);
    await this.parent.registry.close();
  }

  get #known(): Known {
    return { cards: this.#cards, terms: this.#terms, notices: this.#notices };
  }

  async #start(): Promise<void> {
    const { key } = this.parent, { listen, http } = this.options;
    await this.#refresh();
    this.#link = new Server({
      address: listen,
      methods: AUTHORITY_METHODS,
      handlers: authorityHandlers({
        parent: this.parent,
        renewals: this.#renewals,
        telemetry: this.telemetry,
        now: this.#now,
        known: () => this.#known,
        refresh: () => this.#refresh(),
      }),
      self: {
        credential: new TextEncoder().encode(toJson(key.lineage)),
        signer: key.authority,
        run: crypto.randomUUID(),
      },
      recognise: (linkKey) =>
        Promise.resolve(this.#cards.has(stationId(linkKey)) ? { peer: stationId(linkKey), key: linkKey } : undefined),
      onRefusal: this.telemetry.refused,
    });
    this.#http = http && serveHttp(http, this, {
      "GET /notices": () => {
        const lines = this.#notices.all.map((each) => JSON.stringify(JSON.parse(formatDocument(NOTICE, each))) + "\n");
        return new Response(lines.join(""), { headers: { "content-type": "application/jsonl" } });
      },
      "POST /proofs": (request) => this.#takeProof(request),
    });
    this.#watchStore("store", REFRESH_MS, async () => {
      await this.#refresh();
      await this.#renewals.run(this.#known);
    });
    this.#watchStore("disk", PROBE_MS, () => this.parent.registry.put(...HEARTBEAT, `${Date.now()}`));
  }

  #watchStore(task: string, everyMs: number, work: () => Promise<void>): void {
    const failed = (error: Error) => Promise.reject((this.#storeFaults.set(task, error.message), error));
    const round = () => work().then(() => this.#storeFaults.delete(task), failed);
    this.#loops.every(everyMs, () => this.telemetry.watching(task, round));
  }

  async #refresh(): Promise<void> {
    const { registry } = this.parent;
    this.#cards = await enrolledStations(registry);
    this.#terms = new Map((await listTerms(registry)).map((term) => [term.keyId, term]));
    this.#notices = await this.parent.notices();
  }

  /** Anyone may bring a proof, since it stands on its own. */
  async #takeProof(request: Request): Promise<Response> {
    const refuse = (status: number, error: string) => Response.json({ error }, { status });
    if (!this.#proofs.spend()) return refuse(429, "too many proofs; try again in a second");
    const text = await textWithin(request.body, MAX_PROOF_BYTES), { parent } = this, { anchor } = parent.key;
    if (text === undefined) return refuse(413, `a proof has at most ${MAX_PROOF_BYTES} bytes`);
    try {
      const proof = parseDocument(PROOF, text, "the body");
      const conviction = await checkProof(anchor, proof, this.options.schemes);
      if (typeof conviction === "string") return refuse(422, `the proof does not hold: ${conviction}`);
      if (!this.#notices.reasonFor(anchor, conviction.path)) {
        const notice = await halt(parent, conviction, { nowMs: this.#now() });
        await parent.registry.put("proof", noticeId(notice), formatDocument(PROOF, proof));
        await this.#notices.add(notice);
        this.telemetry.log("warn", "halted", { key: pathId(conviction.path), finding: conviction.finding });
      }
      return Response.json({ finding: conviction.finding, halted: this.#notices.reasonFor(anchor, conviction.path) });
    } catch (error) {
      if (!(error instanceof SibauthError) || error.code === "storage") throw error;
      return refuse(400, error.message);
    }
  }
}
