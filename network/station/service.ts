/** A station as a process: one share of each of many cells' keys. */
import { join } from "node:path";
import { toJson } from "../../documents.ts";
import { SibauthError } from "../../errors.ts";
import { describeNotice, noticeId } from "../../phone/notices.ts";
import { type Address, parseAddress } from "../../platform/address.ts";
import { attempt } from "../../platform/files.ts";
import { type HttpServer, serveHttp } from "../../platform/http.ts";
import { Loops } from "../../platform/loops.ts";
import { type Logger, type Sample, Telemetry } from "../../platform/telemetry.ts";
import { SchemeRegistry } from "../../plugins/registry.ts";
import { formatTime } from "../../rrc/time.ts";
import { Feed, type Order, type SignedPeriod } from "../feed/server.ts";
import { identityOf, openHolder, openKeyDirectory, RETENTION_MS } from "../keys/directory.ts";
import { Notices, NOTICES_DIRECTORY, saveNotice } from "../keys/notices.ts";
import { AuthorityLink } from "../link/authority-link.ts";
import { type Card, stationId } from "../link/cards.ts";
import { type Member, ownMember, Peer } from "../link/peer.ts";
import { STATION_METHODS, type StationMethods } from "../link/protocol.ts";
import { Server } from "../link/server.ts";
import { Approvals } from "./approvals.ts";
import { Cosigner, type StationContext } from "./cosigner.ts";
import { StationDirectory } from "./directory.ts";
import { Group } from "./group.ts";
import { stationHandlers } from "./handlers.ts";
import { stationGauges, type StationHealth, stationHealth } from "./health.ts";
import { signOrder } from "./ordering.ts";
import { Sealer } from "./sealing.ts";
import { Stock } from "./stock.ts";

export interface StationOptions {
  /** The AMF's services, tried in turn. */
  authorities: readonly Address[];
  /** By default the address on its card. */
  listen?: Address;
  /** For health and metrics. */
  http?: Address;
  /** The gNB's socket. By default `feed.sock` in its directory. */
  feed?: string;
  /** How many slots to keep ready for each key. */
  stock?: number;
  sealEveryMs?: number;
  schemes?: SchemeRegistry;
  log?: Logger;
  now?: () => number;
}

/** Eleven minutes of SIB1s. */
export const DEFAULT_STOCK = 4096;
export const DEFAULT_SEAL_EVERY_MS = 600_000;
const SYNC_MS = 500, POLL_MS = 250, FILL_MS = 50;

interface HeldKey {
  group: Group;
  stock: Stock;
  sealer: Sealer;
}

export class StationService {
  readonly telemetry: Telemetry;
  readonly now: () => number;
  readonly #context: StationContext;
  readonly #loops: Loops;
  readonly #authority: AuthorityLink;
  readonly #keys = new Map<string, HeldKey>();
  readonly #peers = new Map<string, Peer>();
  /** Keys on disk that it could not open, which it must not be dealt again. */
  readonly #damaged = new Set<string>();
  readonly #handlers = stationHandlers(() => this.groups, (station) => this.#memberOf(station) !== undefined);
  readonly #own: { id: string; member: Member };
  #lock?: Deno.FsFile;
  #link?: Server<StationMethods, string>;
  #http?: HttpServer;
  #feed?: Feed;
  #authorityIsUp = false;

  private constructor(readonly directory: StationDirectory, private readonly options: StationOptions) {
    const { anchor, card, path, self } = directory, { schemes = new SchemeRegistry() } = options;
    const telemetry = this.telemetry = new Telemetry(options.log), now = this.now = options.now ?? Date.now;
    this.#context = { approvals: new Approvals(path), notices: new Notices([anchor]), schemes, telemetry, now };
    this.#loops = new Loops(({ message }) => telemetry.log("error", "fault", { reason: message }));
    this.#authority = new AuthorityLink(options.authorities, self, anchor, now);
    this.#own = { id: stationId(card.linkKey), member: ownMember(card, this.#handlers) };
  }

  /** Runs the station whose directory this is. Stop it with `await using`. */
  static async start(directory: string, options: StationOptions): Promise<StationService> {
    const service = new StationService(await StationDirectory.open(directory), options);
    try {
      await service.#start();
      return service;
    } catch (error) {
      await service[Symbol.asyncDispose]();
      throw error;
    }
  }

  get addresses(): { link: Address; http?: Address; feed: string } {
    return { link: this.#link!.address, http: this.#http?.address, feed: this.#feed!.path };
  }

  get groups(): Group[] {
    return Array.from(this.#keys.values(), ({ group }) => group);
  }

  health(): StationHealth {
    return stationHealth({
      name: this.directory.card.name,
      authorityIsUp: this.#authorityIsUp,
      peers: [...this.#peers.values()],
      groups: this.groups.filter(({ own }) => own.identity.expiresMs > this.now()),
      streams: this.#feed?.streams ?? [],
    });
  }

  gauges(): Sample[] {
    return stationGauges(this.health());
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const stopped = this.#loops.stop();
    for (const each of [this.#feed, this.#authority, ...this.#peers.values()]) each?.close();
    await Promise.all([stopped, this.#link?.close(), this.#http?.close()]);
    for (const { own } of this.groups) own[Symbol.dispose]();
    this.#keys.clear();
    this.#lock?.[Symbol.dispose]();
  }

  async #start(): Promise<void> {
    const { directory, options, telemetry } = this, { approvals, notices } = this.#context;
    const lockPath = join(directory.path, "lock");
    this.#lock = attempt(`lock ${lockPath}`, () => Deno.openSync(lockPath, { write: true, create: true }));
    if (!this.#lock.tryLockSync(true)) {
      throw new SibauthError("taken", `a station is running in ${directory.path} already`, "stop that one first");
    }
    await notices.addNew(join(directory.path, NOTICES_DIRECTORY));
    approvals.reload();
    for (const keyId of directory.keyIds()) await this.#open(keyId);

    this.#link = new Server({
      address: options.listen ?? parseAddress(directory.card.address),
      methods: STATION_METHODS,
      handlers: this.#handlers,
      self: directory.self,
      recognise: (key) => Promise.resolve(this.#peers.has(stationId(key)) ? { peer: stationId(key), key } : undefined),
      onRefusal: telemetry.refused,
    });
    this.#setPeers(directory.peers);
    this.#http = options.http && serveHttp(options.http, this);
    const signer = { telemetry, now: this.now, sign: (order: Order, timeMs: number) => this.#sign(order, timeMs) };
    this.#feed = await Feed.open(options.feed ?? join(directory.path, "feed.sock"), signer, this.#loops);

    this.#loops.every(POLL_MS, async () => {
      await telemetry.watching("approvals", () => approvals.reload());
      await telemetry.watching("notices", () => notices.refresh());
    });
    this.#loops.every(SYNC_MS, async () => {
      this.#authorityIsUp = await telemetry.watching("authority", () => this.#sync());
    });
    // One batch at a time, but a cell that has run dry waits for no other.
    this.#loops.every(FILL_MS, () => this.#stocks().find((stock) => stock.wanted() > 0)?.fill());
    this.#loops.every(FILL_MS, () => Promise.all(this.#stocks().map((stock) => stock.isUrgent() && stock.fill())));
    this.#loops.every(POLL_MS, () => this.#sealAndRetire());
  }

  async #sign(order: Order, timeMs: number): Promise<SignedPeriod> {
    const began = performance.now();
    const signed = await signOrder(this.groups, this.#context.approvals, order, timeMs);
    this.telemetry.time("signing_seconds", (performance.now() - began) / 1000);
    return signed;
  }

  #memberOf(station: string): Member | undefined {
    return station === this.#own.id ? this.#own.member : this.#peers.get(station);
  }

  #stocks(): Stock[] {
    const live = ({ own }: Group) => own.identity.expiresMs > this.now() && !own.halted;
    return [...this.#keys.values()].flatMap(({ group, stock }) => live(group) ? [stock] : []);
  }

  /** One damaged key must not stop the other cells. */
  async #open(keyId: string): Promise<void> {
    const { directory, telemetry } = this,
      { stock = DEFAULT_STOCK, sealEveryMs = DEFAULT_SEAL_EVERY_MS } = this.options;
    const opened = await telemetry.watching("key", async () => {
      const key = await openKeyDirectory(directory.keyDirectory(keyId), this.#context.schemes);
      const { expiresMs } = identityOf(key)!;
      if (this.now() > expiresMs + RETENTION_MS) return;
      const own = new Cosigner(await openHolder(key), directory.membershipOf(keyId), this.#context);
      const group = new Group(own, (station) => this.#memberOf(station), telemetry);
      const sealer = new Sealer(group, this.#authority, sealEveryMs);
      this.#keys.set(keyId, { group, sealer, stock: new Stock(group, this.#authority, stock) });
      telemetry.log("info", "key", { cell: group.name, key: keyId, number: own.number, until: formatTime(expiresMs) });
    }, { key: keyId });
    if (!opened) this.#damaged.add(keyId);
  }

  async #sync(): Promise<void> {
    const { directory } = this, { notices, schemes } = this.#context;
    const have = { keys: [...this.#keys.keys(), ...this.#damaged], notices: notices.all.map(noticeId) };
    const news = await this.#authority.call("sync", have);
    for (const notice of news.notices) {
      if (!await notices.add(notice, "a notice from the authority")) continue;
      saveNotice(directory.path, notice);
      this.telemetry.log("warn", "notice", { notice: describeNotice(notice) });
    }
    if (this.#setPeers(news.peers)) directory.peers = news.peers;
    for (const delivery of news.deliveries) await this.#open(await directory.install(delivery, schemes));
  }

  /** Makes these its peers. True if that changed anything. */
  #setPeers(cards: readonly Card[]): boolean {
    const wanted = new Map(cards.map((card) => [stationId(card.linkKey), card]));
    wanted.delete(this.#own.id);
    const gone = [...this.#peers].filter(([id, { card }]) => toJson(card) !== toJson(wanted.get(id) ?? null));
    for (const [id, peer] of gone) this.#peers.delete(id), peer.close();
    const fresh = this.#loops.signal.aborted ? [] : [...wanted].filter(([id]) => !this.#peers.has(id));
    for (const [id, card] of fresh) {
      const peer = new Peer(card, this.directory.self, this.telemetry);
      this.#peers.set(id, peer);
      this.#loops.every(POLL_MS, () => this.#poll(id, peer), () => peer.isClosed);
    }
    return gone.length + fresh.length > 0;
  }

  async #poll(id: string, peer: Peer): Promise<void> {
    const status = new Map((await peer.poll() ?? []).map((entry) => [entry.key, entry]));
    for (const [keyId, { group, stock }] of this.#keys) {
      const station = group.own.membership.members.indexOf(id) + 1, entry = status.get(keyId);
      if (station === 0) continue;
      group.hear(station, entry);
      if (entry) this.#loops.run(stock.catchUp(station, entry.batches));
    }
  }

  async #sealAndRetire(): Promise<void> {
    for (const [keyId, { group, sealer }] of this.#keys) {
      if (this.#loops.signal.aborted) return;
      await sealer.sealIfDue(this.now());
      if (this.now() <= group.own.identity.expiresMs + RETENTION_MS) continue;
      this.#keys.delete(keyId);
      group.own[Symbol.dispose]();
    }
  }
}
