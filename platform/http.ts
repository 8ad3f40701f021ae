/** A service's plain HTTP side. It carries no secret, and nothing that is believed without a signature. */
import { type Address, formatAddress, listening } from "./address.ts";
import type { Sample, Telemetry } from "./telemetry.ts";

/** By method and path, as in "GET /notices". */
export type Routes = Record<string, (request: Request) => Response | Promise<Response>>;

export interface Observable {
  telemetry: Telemetry;
  health(): { healthy: boolean };
  gauges(): Sample[];
}

export interface HttpServer {
  address: Address;
  close(): Promise<void>;
}

export function serveHttp(address: Address, service: Observable, more: Routes = {}): HttpServer {
  const routes: Routes = {
    ...more,
    "GET /healthz": () => {
      const health = service.health();
      return Response.json(health, { status: health.healthy ? 200 : 503 });
    },
    "GET /metrics": async () => {
      const gauges: Sample[] = [...service.gauges(), ["resident_memory_bytes", {}, Deno.memoryUsage().rss]];
      const headers = { "content-type": "text/plain; version=0.0.4" };
      return new Response(await service.telemetry.exposition(gauges), { headers });
    },
  };
  const stop = new AbortController();
  function onError(error: unknown): Response {
    service.telemetry.refused({ reason: (error as Error).message });
    return Response.json({ error: "it failed; its log says why" }, { status: 500 });
  }
  const server = listening(
    formatAddress(address),
    () =>
      Deno.serve({ ...address, signal: stop.signal, onListen() {}, onError }, (request) => {
        const route = routes[`${request.method} ${new URL(request.url).pathname}`];
        return route?.(request) ??
          Response.json({ error: "no such route", routes: Object.keys(routes) }, { status: 404 });
      }),
  );
  return { address: server.addr, close: () => (stop.abort(), server.finished) };
}
