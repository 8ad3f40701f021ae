/** A station's state, for `/healthz` and `/metrics`. */
import { describeCells } from "../../broadcast/identity.ts";
import type { Sample } from "../../platform/telemetry.ts";
import { formatTime } from "../../rrc/time.ts";
import type { Stream } from "../feed/server.ts";
import type { Member } from "../link/peer.ts";
import { sizeOf } from "../slots/runs.ts";
import type { Group } from "./group.ts";

export interface KeyHealth {
  cell: string;
  key: string;
  expiresAt: string;
  state: "ready" | "halted" | "no-quorum" | "no-slots";
  /** The slots that the stations that are up can sign in, with no word from the authority. */
  stock: number;
  /** Those of them that all these stations hold, so that they outlast the loss of any. */
  commonStock: number;
  /** By name, with the reason. */
  leftOut: Record<string, string>;
}

export interface StationHealth {
  /** It has a key, each of its cells has one that is ready, and no feed has stopped. */
  healthy: boolean;
  name: string;
  authority: "up" | "down";
  peers: Record<string, "up" | "down">;
  keys: KeyHealth[];
  feeds: { cell: string; message: string; state: string; reason?: string }[];
}

function keyHealth(group: Group): KeyHealth {
  const { own } = group, up = group.up(), stock = sizeOf(group.stock());
  const faults = group.all().map((station) => [group.nameOf(station), group.faultOf(station)]);
  return {
    cell: group.name,
    key: own.id,
    expiresAt: formatTime(own.identity.expiresMs),
    state: own.halted ? "halted" : up.length < group.threshold ? "no-quorum" : stock > 0 ? "ready" : "no-slots",
    stock,
    commonStock: Math.min(stock, sizeOf(group.stock(up, up.length))),
    leftOut: Object.fromEntries(faults.filter(([, reason]) => reason)),
  };
}

export function stationHealth(
  station: { name: string; authorityIsUp: boolean; peers: Member[]; groups: Group[]; streams: Stream[] },
): StationHealth {
  const keys = station.groups.map(keyHealth), cells = [...Map.groupBy(keys, ({ cell }) => cell).values()];
  return {
    healthy: cells.length > 0 && cells.every((own) => own.some(({ state }) => state === "ready")) &&
      station.streams.every(({ stopped }) => !stopped),
    name: station.name,
    authority: station.authorityIsUp ? "up" : "down",
    peers: Object.fromEntries(station.peers.map(({ name, isUp }) => [name, isUp ? "up" : "down"])),
    keys,
    feeds: station.streams.map(({ cells, message, stopped }) => ({
      cell: describeCells(cells),
      message: message.kind,
      state: stopped?.code ?? "signing",
      reason: stopped?.message,
    })),
  };
}

export function stationGauges({ authority, peers, keys, feeds }: StationHealth): Sample[] {
  return [
    ["authority_up", {}, Number(authority === "up")],
    ["feeds_stopped", {}, feeds.filter(({ state }) => state !== "signing").length],
    ...Object.entries(peers).map(([station, state]): Sample => ["peer_up", { station }, Number(state === "up")]),
    ...keys.flatMap(({ cell, key, stock, state, expiresAt }): Sample[] => {
      const labels = { cell, key: key.slice(0, 12) };
      return [
        ["key_ready", labels, Number(state === "ready")],
        ["stock_slots", labels, stock],
        ["key_expiry_seconds", labels, Date.parse(expiresAt) / 1000],
      ];
    }),
  ];
}
