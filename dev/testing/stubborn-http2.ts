/** HTTP/2 ends that ignore GOAWAY and never close first, as Open5GS and an idle libcurl do. */
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { Address } from "../../platform/address.ts";

export const [DATA, HEADERS, SETTINGS, PING, GOAWAY] = [0, 1, 4, 6, 7];
const END_STREAM = 1, ACK = 1, END_HEADERS = 4, PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

export interface Frame {
  type: number;
  flags: number;
  id: number;
  payload: Buffer;
}

function frame(type: number, flags: number, id: number, payload: Uint8Array = Buffer.alloc(0)): Buffer {
  const head = Buffer.from([0, 0, 0, type, flags, 0, 0, 0, 0]);
  head.writeUIntBE(payload.length, 0, 3);
  head.writeUInt32BE(id, 5);
  return Buffer.concat([head, payload]);
}

function onFrames(socket: Socket, skipBytes: number, take: (frame: Frame) => void): void {
  let held = Buffer.alloc(0);
  socket.on("error", () => {}).on("data", (chunk: Buffer) => {
    held = Buffer.concat([held, chunk]);
    while (held.length >= skipBytes + 9 && held.length >= skipBytes + 9 + held.readUIntBE(skipBytes, 3)) {
      const bytes = held.subarray(skipBytes), end = 9 + bytes.readUIntBE(0, 3), [type, flags] = bytes.subarray(3);
      [held, skipBytes] = [bytes.subarray(end), 0];
      if ((type === SETTINGS || type === PING) && !(flags & ACK)) {
        socket.write(frame(type, ACK, 0, type === PING ? bytes.subarray(9, end) : undefined));
      }
      take({ type, flags, id: bytes.readUInt32BE(5), payload: bytes.subarray(9, end) });
    }
  });
}

export class StubbornServer implements Disposable {
  readonly sockets: Socket[] = [];
  /** The connections that have spoken, and that the other side has not ended. */
  readonly open: Set<Socket> = new Set();
  /** By default each request gets a 200 at once. */
  onRequest = (answer: (body?: Buffer) => void): void => answer();
  readonly #server = createServer({ allowHalfOpen: true }, (socket) => {
    this.sockets.push(socket);
    socket.once("data", (first) => {
      this.open.add(socket);
      if (first.includes(PREFACE)) socket.write(frame(SETTINGS, 0, 0));
    });
    for (const event of ["end", "close"]) socket.on(event, () => this.open.delete(socket));
    onFrames(socket, PREFACE.length, ({ type, id }) => {
      if (type !== HEADERS) return;
      this.onRequest((body = Buffer.alloc(0)) => {
        socket.write(frame(HEADERS, END_HEADERS, id, Buffer.of(0x88)));
        for (let at = 0; at < body.length; at += 16_384) {
          socket.write(frame(DATA, 0, id, body.subarray(at, at + 16_384)));
        }
        socket.write(frame(DATA, END_STREAM, id));
      });
    });
  });

  async listen(port = 0): Promise<Address> {
    await once(this.#server.listen(port, "127.0.0.1"), "listening");
    return { hostname: "127.0.0.1", port: (this.#server.address() as AddressInfo).port };
  }

  [Symbol.dispose](): void {
    this.#server.close();
    for (const socket of this.sockets) socket.destroy();
  }
}

export class StubbornClient implements Disposable {
  readonly frames: Frame[] = [];
  readonly socket: Socket;
  hasEnded = false;
  readonly #pings: ReturnType<typeof setInterval>;
  #nextId = 1;

  constructor({ hostname, port }: Address) {
    this.socket = connect({ host: hostname, port, allowHalfOpen: true });
    for (const event of ["end", "close"]) this.socket.on(event, () => this.hasEnded = true);
    this.socket.write(Buffer.concat([Buffer.from(PREFACE), frame(SETTINGS, 0, 0)]));
    onFrames(this.socket, 0, (each) => this.frames.push(each));
    this.#pings = setInterval(() => this.socket.write(frame(PING, 0, 0, Buffer.alloc(8))), 100);
  }

  /** Sends `GET http://nrf/`, and returns its stream's number. */
  ask(): number {
    const id = this.#nextId;
    this.#nextId += 2;
    this.socket.write(frame(HEADERS, END_HEADERS | END_STREAM, id, Buffer.from("\x82\x86\x84\x01\x03nrf", "latin1")));
    return id;
  }

  stopPinging(): void {
    clearInterval(this.#pings);
  }

  hasAnswer(id: number): boolean {
    return this.frames.some((each) => each.id === id && each.type <= HEADERS && each.flags & END_STREAM);
  }

  [Symbol.dispose](): void {
    this.stopPinging();
    this.socket.destroy();
  }
}
