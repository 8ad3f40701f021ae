import { type Command, InvalidArgumentError, Option } from "commander";
import type { Address } from "../../../platform/address.ts";
import { startInbound } from "../../../sidecar/inbound.ts";
import { startOutbound } from "../../../sidecar/outbound.ts";
import { parseRoute, type Route } from "../../../sidecar/routing/router.ts";
import { DEFAULTS, type Sidecar, type SidecarOptions } from "../../../sidecar/sidecar.ts";
import * as flag from "../../flags.ts";
import { log } from "../../log.ts";
import { address, httpOption, serve } from "../../service.ts";
import * as bench from "./bench.ts";
import * as ca from "./ca.ts";

interface Flags {
  listen: Address;
  upstream: Address;
  pki: string;
  http?: Address;
  classical?: boolean;
  maxConnections?: number;
  idleTimeout?: number;
  drainTimeout?: number;
  alpn?: string;
  allow?: string[];
  name?: string;
  route?: Route[];
  warm?: number;
}

const PROTOCOLS = ["h2", "http/1.1"];

function route(text: string): Route {
  try {
    return parseRoute(text);
  } catch (error) {
    throw new InvalidArgumentError((error as Error).message);
  }
}

function run(flags: Flags, start: (common: Omit<SidecarOptions, "alpn">) => Sidecar): Promise<void> {
  const { listen, pki, http, classical, maxConnections, idleTimeout: idleMs, drainTimeout: drainMs } = flags;
  return serve(() => {
    const sidecar = start({ listen, pki, http, classical, maxConnections, idleMs, drainMs, log });
    Deno.addSignalListener("SIGHUP", () => sidecar.reload(true));
    return Promise.resolve(sidecar);
  });
}

export function define(command: Command): void {
  flag.examples(
    command.description("post-quantum TLS for the core's service interfaces"),
    "sibauth sidecar ca --out pki --name localhost",
    "sibauth sidecar inbound --listen 127.0.0.1:8443 --upstream 127.0.0.1:8000 --pki pki",
    "sibauth sidecar outbound --listen 127.0.0.1:9000 --upstream localhost:8443 --pki pki",
  );
  const side = (name: string, description: string) =>
    command.command(name).description(description)
      .requiredOption("--listen <host:port>", "where it takes connections", address)
      .requiredOption("--pki <dir>", "holds ca.pem, cert.pem and key.pem; reloaded when they change, and on SIGHUP")
      .option("--classical", "the baseline: X25519 with Ed25519 or P-256, and nothing post-quantum")
      .addOption(httpOption("/healthz and /metrics"))
      .option("--max-connections <n>", `refuse more (default: ${DEFAULTS.maxConnections})`, flag.integer(1, 2 ** 20))
      .option("--idle-timeout <duration>", "close a connection on which nothing moves (default: 10m)", flag.duration)
      .option("--drain-timeout <duration>", "how long requests may finish after SIGTERM (default: 30s)", flag.duration);

  ca.define(command.command("ca"));
  side("inbound", "take TLS from peers, for a function that speaks plain HTTP")
    .requiredOption("--upstream <host:port>", "the function", address)
    .option(
      "--allow <name>",
      "admit only peers with this DNS name, or in this .domain; may repeat (default: any of the CA's)",
      (text, earlier: string[] = []) => [...earlier, ...text.split(",")],
    )
    .addOption(new Option("--alpn <protocol>", "the one protocol that the function speaks").choices(PROTOCOLS))
    .action((flags: Flags) => {
      const { upstream, allow, alpn } = flags;
      return run(flags, (common) => startInbound({ ...common, upstream, allow, alpn: alpn ? [alpn] : PROTOCOLS }));
    });
  side("outbound", "carry a function's plain HTTP to its peers over TLS")
    .option("--upstream <host:port>", "the peer's inbound sidecar; with --route, for all other requests", address)
    .option("--name <name>", "the name that its certificate must have (default: its host)")
    .option(
      "--route <authority=host:port[,name]>",
      "send requests for that authority there; may repeat",
      flag.repeated(route),
    )
    .option("--warm <n>", `spare connections, without --route (default: ${DEFAULTS.warm})`, flag.integer(0, 1024))
    .addOption(new Option("--alpn <protocol>", "announce this to --upstream, without --route").choices(PROTOCOLS))
    .action((flags: Flags) => {
      const { upstream, name, route: routes, warm, alpn } = flags;
      return run(flags, (common) => startOutbound({ ...common, upstream, name, routes, warm, alpn }));
    });
  bench.define(command.command("bench"));
}
