/** A service's plain HTTP side. It carries no secret, and nothing that is believed without a signature. */
import { createServer, type IncomingMessage } from "node:http";
import { finished } from "node:stream/promises";
import { Acceptor } from "./acceptor.ts";
import { type Address, formatAddress, listening } from "./address.ts";
import { socketOver } from "./duplex.ts";
import { Loops } from "./loops.ts";
import type { Sample, Telemetry } from "./telemetry.ts";

/** By method and path, as in "GET /notices". */
export type Routes = Record<string, (request: Request) => Response | Promise<Response>>;

export interface Health {
  /** Whether it is ready to do its job. */
  healthy: boolean;
  /** Why not. */
  reasons?: string[];
  /** False once only a restart can help. */
  alive?: boolean;
}

export interface Observable {
  telemetry: Telemetry;
  health(): Health;
  gauges(): Sample[];
}

export interface HttpServer {
  address: Address;
  close(): Promise<void>;
}

/** Each connection serves one request, within this time. */
const MAX_CONNECTIONS = 64, CONNECTION_MS = 15_000;

function observing(service: Observable): Routes {
  const answer = (question: "alive" | "ready") => () => {
    const found = service.health(), health = { alive: true, ready: found.healthy, ...found };
    return Response.json(health, { status: health[question] ? 200 : 503 });
  };
  return {
    "GET /healthz": answer("ready"),
    "GET /readyz": answer("ready"),
    "GET /livez": answer("alive"),
    "GET /metrics": async () => {
      const gauges: Sample[] = [
        ...service.gauges(),
        ["ready", {}, Number(service.health().healthy)],
        ["resident_memory_bytes", {}, Deno.memoryUsage().rss],
      ];
      const headers = { "content-type": "text/plain; version=0.0.4" };
      return new Response(await service.telemetry.exposition(gauges), { headers });
    },
  };
}

async function respond(routes: Routes, incoming: IncomingMessage): Promise<Response> {
  const { method } = incoming, url = new URL(incoming.url!, "http://service");
  const route = routes[`${method} ${url.pathname}`];
  if (!route) return Response.json({ error: "no such route", routes: Object.keys(routes) }, { status: 404 });
  // What a route leaves unread is dropped, so that the client gets to read the answer.
  const body = method === "GET" ? null : ReadableStream.from(incoming.iterator({ destroyOnReturn: false }));
  return await route(new Request(url, { method, body }));
}

export function serveHttp(address: Address, service: Observable, more: Routes = {}): HttpServer {
  const routes = { ...more, ...observing(service) };
  const report = ({ message }: Error) => service.telemetry.refused({ reason: message }), loops = new Loops(report);
  const server = createServer((incoming, outgoing) =>
    loops.run((async () => {
      const response = await respond(routes, incoming).catch((error) => {
        report(error);
        return Response.json({ error: "it failed; its log says why" }, { status: 500 });
      });
      const body = await response.bytes();
      await finished(incoming.resume());
      outgoing.writeHead(response.status, { ...Object.fromEntries(response.headers), connection: "close" }).end(body);
    })())
  );
  const listener = listening(formatAddress(address), () => Deno.listen(address));
  const acceptor = new Acceptor(listener, {
    maxStrangers: MAX_CONNECTIONS,
    patienceMs: CONNECTION_MS,
    serve: (connection) =>
      new Promise((resolve) => server.emit("connection", socketOver(connection).on("close", resolve))),
  });
  loops.run(acceptor.run((work) => loops.run(work)));
  return { address: listener.addr, close: () => (acceptor.close(), loops.stop()) };
}
