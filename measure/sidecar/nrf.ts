/** A stand-in for the NRF and for a function that asks it: one discovery (TS 29.510, 6.2.3.2), again and again. */
import { closeQuietly, type Stream, writeFully } from "../../platform/stream.ts";
import { bigEndian, concat, equal } from "../../schemes/bytes.ts";
import { acknowledgement, END_HEADERS, END_STREAM, FIELD, field, frame, FrameReader, PREFACE, TYPE } from "./frames.ts";

const REQUEST = concat([
  field(FIELD.get),
  field(FIELD.http),
  field(FIELD.authority, "localhost"),
  field(FIELD.path, "/nnrf-disc/v1/nf-instances?target-nf-type=SMF&requester-nf-type=AMF&dnn=internet"),
  field(FIELD.accept, "application/json"),
  field(FIELD.userAgent, "AMF"),
]);
const RESPONSE = concat([field(FIELD.ok), field(FIELD.contentType, "application/json")]);

export const SEARCH_RESULT: Uint8Array = new TextEncoder().encode(JSON.stringify({
  validityPeriod: 3600,
  nfInstances: [{
    nfInstanceId: "6f1c2a54-0b7e-4d39-9a41-c58e3d7b2f10",
    nfType: "SMF",
    nfStatus: "REGISTERED",
    plmnList: [{ mcc: "001", mnc: "01" }],
    sNssais: [{ sst: 1, sd: "000001" }],
    fqdn: "smf.5gc.mnc001.mcc001.3gppnetwork.org",
    nfServices: ["nsmf-pdusession", "nsmf-event-exposure"].map((serviceName, i) => ({
      serviceInstanceId: String(i),
      serviceName,
      versions: [{ apiVersionInUri: "v1", apiFullVersion: "1.2.0" }],
      scheme: "http",
      nfServiceStatus: "REGISTERED",
      ipEndPoints: [{ ipv4Address: "192.0.2.2", transport: "TCP", port: 8000 }],
    })),
  }],
}));

/** The client gives the connection this much more room at its start, and again whenever that is used up. */
const WINDOW_BYTES = 2 ** 24;
const MORE_ROOM = frame(TYPE.windowUpdate, 0, 0, bigEndian(WINDOW_BYTES, 4));

/** Gives every request on a connection the same answer. It does not heed flow control, so it is for no other use. */
export async function answerDiscoveries(stream: Stream): Promise<void> {
  const reader = new FrameReader(stream, PREFACE.length);
  try {
    for (let out = [frame(TYPE.settings, 0, 0)], frames; (frames = await reader.read()); out = []) {
      for (const each of frames) {
        out.push(...acknowledgement(each));
        if (each.type > TYPE.headers || !(each.flags & END_STREAM)) continue;
        out.push(
          frame(TYPE.headers, END_HEADERS, each.id, RESPONSE),
          frame(TYPE.data, END_STREAM, each.id, SEARCH_RESULT),
        );
      }
      await writeFully(stream, concat(out));
    }
    await stream.closeWrite();
  } finally {
    closeQuietly(stream);
  }
}

/** One HTTP/2 connection, with one request at a time. */
export class Consumer {
  readonly #reader: FrameReader;
  /** Goes out with the next request. */
  #owed = [PREFACE, frame(TYPE.settings, 0, 0), MORE_ROOM];
  #id = -1;
  #usedBytes = 0;

  constructor(private readonly stream: Stream) {
    this.#reader = new FrameReader(stream);
  }

  /** Rejects unless the whole answer comes, byte for byte. */
  async discover(): Promise<void> {
    const id = this.#id += 2, body = [];
    const request = frame(TYPE.headers, END_STREAM | END_HEADERS, id, REQUEST);
    await writeFully(this.stream, concat([...this.#owed.splice(0), request]));
    for (let ended = false; !ended;) {
      const frames = await this.#reader.read();
      if (!frames || frames.some(({ type }) => type === TYPE.reset || type === TYPE.goaway)) {
        throw new Error("the connection ended before the answer");
      }
      for (const each of frames) {
        this.#owed.push(...acknowledgement(each));
        if (each.id !== id || each.type > TYPE.headers) continue;
        if (each.type === TYPE.data) body.push(each.payload);
        ended ||= !!(each.flags & END_STREAM);
      }
    }
    if (!equal(concat(body), SEARCH_RESULT)) throw new Error("the answer is not the NRF's");
    if ((this.#usedBytes += SEARCH_RESULT.length) < WINDOW_BYTES) return;
    this.#usedBytes -= WINDOW_BYTES;
    this.#owed.push(MORE_ROOM);
  }

  /** Waits for the other end to close too, so that this work does not fall into the next sample. */
  async [Symbol.asyncDispose](): Promise<void> {
    try {
      await this.stream.closeWrite();
      while (await this.#reader.read());
    } catch {
      // Every answer has been checked by now.
    } finally {
      closeQuietly(this.stream);
    }
  }
}
