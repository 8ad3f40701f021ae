/** Passes each HTTP/1.1 request of the function to its peer, on a connection that is kept for the next. */
import * as http from "node:http";
import type { Duplex } from "node:stream";
import { Exchange, type Routing } from "./exchange.ts";
import { type Field, pairsOf, valuesOf, without } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import type { Link } from "./link.ts";
import { Problem } from "./problem.ts";
import { API_ROOT, splitUri } from "./routes.ts";

const HOP_BY_HOP = ["connection", "keep-alive", "proxy-connection", "proxy-authorization", "upgrade"];
const KEEP_ALIVE_MARGIN_MS = 1000;
/** Without these, the next hop would read a body as another message. */
const FRAMING = ["content-length", "transfer-encoding"];

function endToEnd(fields: Field[]): Field[] {
  const named = valuesOf(fields, "connection").flatMap((value) => value.toLowerCase().split(/\s*,\s*/));
  return without(fields, [...HOP_BY_HOP, ...named.filter((name) => !FRAMING.includes(name))]);
}

/** Returns a function that serves one connection. No port is opened. */
export function http1Server(routing: Routing): (socket: Duplex) => void {
  const server = http.createServer({ maxHeaderSize: LIMITS.headerBytes, requireHostHeader: false });
  Object.assign(server, { httpAllowHalfOpen: true, keepAliveTimeout: 0, maxHeadersCount: 0 });
  // Deno closes each connection after one answer unless its server is listening.
  Object.defineProperty(server, "listening", { value: true });
  const queues = new WeakMap<Duplex, { last: Promise<void>; length: number }>();
  // Pipelined requests take turns, since a later one may depend on an earlier.
  const enqueue = (request: http.IncomingMessage, response: http.ServerResponse) => {
    const queue = queues.get(request.socket)!;
    if (++queue.length > LIMITS.streams) return void request.socket.destroy();
    queue.last = queue.last.then(() => forward(request, response, new Exchange(routing))).then(() => {
      queue.length--;
    });
  };
  const refuse = (socket: Duplex, problem: Problem) => {
    if (!socket.writable || queues.get(socket)!.length > 0) return void socket.destroy();
    const { status, headers, body } = new Exchange(routing).failed(problem);
    const line = `HTTP/1.1 ${status} ${http.STATUS_CODES[status]}`;
    const fields = Object.entries(headers).map((field) => field.join(": "));
    socket.end([line, ...fields, "Connection: close", "", body].join("\r\n"));
  };
  server.on("request", enqueue).on("checkContinue", enqueue).on("checkExpectation", enqueue);
  server.on("connect", (_, socket) => refuse(socket, Problem.tunnel()));
  server.on("clientError", ({ code }: Error & { code?: string }, socket) => {
    refuse(
      socket,
      code === "HPE_HEADER_OVERFLOW"
        ? new Problem(431, `the headers take over ${LIMITS.headerBytes} bytes`)
        : new Problem(400, "this is neither HTTP/1.1 nor plain HTTP/2", "INVALID_MSG_FORMAT"),
    );
  });
  return (socket) => {
    queues.set(socket, { last: Promise.resolve(), length: 0 });
    server.emit("connection", socket);
  };
}

async function forward(request: http.IncomingMessage, response: http.ServerResponse, exchange: Exchange) {
  if (request.socket.destroyed) return;
  try {
    const fields = pairsOf(request.rawHeaders), hosts = valuesOf(fields, "host"), absolute = splitUri(request.url!);
    if (hosts.length > 1 || !absolute && !/^(\/|\*$)/.test(request.url!)) {
      throw new Problem(400, "the request needs one Host, and a path or an http URI", "INVALID_MSG_FORMAT");
    }
    const { link, authority, path, isLastHop } = exchange.choose({
      method: request.method!,
      authority: absolute?.authority ?? hosts[0] ?? "",
      path: absolute ? absolute.path.replace(/^\/?/, "/") : request.url!,
      apiRoots: valuesOf(fields, API_ROOT),
    });
    const kept = without(endToEnd(fields), ["host", ...isLastHop ? [API_ROOT] : []]);
    await deliver(request, response, exchange, link, path, [["Host", authority], ...kept]);
  } catch (error) {
    const { status, headers, body } = exchange.failed(error);
    if (response.headersSent) response.destroy();
    else response.writeHead(status, http.STATUS_CODES[status], headers).end(body);
  }
  exchange.stopWaiting();
  request.unpipe().resume();
}

/** Never tries twice: HTTP/1.1 has no way to say that a request was not processed. */
async function deliver(
  request: http.IncomingMessage,
  response: http.ServerResponse,
  exchange: Exchange,
  link: Link,
  path: string,
  fields: Field[],
): Promise<void> {
  const socket = await link.borrow();
  if (request.socket.destroyed) return (link.giveBack(socket, 0), exchange.wasReset());
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  // Node's own pool would choose connections by the request's host.
  const agent = { keepAlive: true, addRequest: (each: http.ClientRequest) => each.onSocket(socket as never) };
  let peer: http.ClientRequest, keepMs = LIMITS.idleMs, isFree = false;
  const free = () => (isFree = true, link.giveBack(socket, keepMs));
  try {
    const { method } = request, maxHeaderSize = LIMITS.headerBytes;
    peer = http.request({ agent: agent as never, method, path, headers: fields.flat(), maxHeaderSize });
  } catch (error) {
    socket.destroy();
    throw new Problem(400, (error as Error).message, "INVALID_MSG_FORMAT");
  }
  peer.maxHeadersCount = 0;
  socket.once("free", free);
  exchange.awaitAnswer((problem) => (reject(problem), socket.destroy()));
  response.on("close", () => {
    if (!response.headersSent) exchange.wasReset();
    if (!isFree && !(response.writableEnded && peer.writableEnded)) socket.destroy();
    resolve();
  });
  peer.on("error", (error) => response.headersSent || reject(error));
  peer.on("close", () => response.headersSent || reject(new Error("it closed the connection")));
  peer.on("continue", () => response.writeContinue());
  peer.on("response", (answer) => {
    const fields = pairsOf(answer.rawHeaders),
      [, seconds] = /timeout=(\d+)/.exec(`${answer.headers["keep-alive"]}`) ?? [];
    // Close an idle connection before the peer does, or a request could be sent just as the peer closes it.
    if (seconds) keepMs = Math.min(keepMs, Number(seconds) * 1000 - KEEP_ALIVE_MARGIN_MS);
    try {
      const kept = without(endToEnd(fields), request.httpVersion === "1.0" ? ["transfer-encoding", "trailer"] : []);
      response.sendDate = false;
      response.writeHead(answer.statusCode!, answer.statusMessage, kept.flat());
    } catch (error) {
      return (reject(error), socket.destroy());
    }
    exchange.answered();
    answer.on("error", () => response.destroy());
    carry(answer, response);
  });
  if (request.headers.expect) peer.flushHeaders();
  carry(request.on("data", () => exchange.progress()), peer);
  await promise;
}

function carry(from: http.IncomingMessage, to: http.OutgoingMessage): void {
  from.on("end", () => {
    try {
      to.addTrailers(pairsOf(from.rawTrailers));
      to.end();
    } catch (error) {
      to.destroy(error as Error);
    }
  }).pipe(to, { end: false });
}
