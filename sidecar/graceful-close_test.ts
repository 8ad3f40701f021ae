import assert from "node:assert/strict";
import * as fc from "fast-check";
import { concat } from "../schemes/bytes.ts";
import { gracefulCloseFor } from "./graceful-close.ts";

const bytesOf = (text) => new TextEncoder().encode(text), textOf = (bytes) => new TextDecoder().decode(bytes);
const frame = (type, flags, length) => Uint8Array.of(0, 0, length, type, flags, 0, 0, 0, 1, ...Array(length).fill(7));

Deno.test("GOAWAY goes in once, between frames and outside a header block, however the bytes are cut", () => {
  const units = [[frame(4, 0, 6)], [frame(1, 0, 5), frame(9, 0, 0), frame(9, 4, 3)], [frame(0, 1, 40)]].map(concat);
  const all = concat(units), ends = units.map((_, i) => concat(units.slice(0, i + 1)).length);
  return fc.assert(
    fc.property(fc.nat(all.length), fc.integer({ min: 1, max: 30 }), (drainAt, step) => {
      const closer = gracefulCloseFor(bytesOf("PRI * HTTP/2.0")), sent = [closer.response(all.subarray(0, drainAt))];
      closer.begin();
      sent.push(closer.response(new Uint8Array()));
      for (let at = drainAt; at < all.length; at += step) sent.push(closer.response(all.subarray(at, at + step)));
      const at = ends.find((end) => end >= drainAt), goaway = "000008070000000000" + "7fffffff00000000";
      assert.equal(concat(sent).toHex(), all.subarray(0, at).toHex() + goaway + all.subarray(at).toHex());
    }),
    { seed: 7 },
  );
});

Deno.test("HTTP/2 is idle exactly when it has no stream, however the bytes are cut", () => {
  const on = (id, type, flags, ...payload) => Uint8Array.of(0, 0, payload.length, type, flags, 0, 0, 0, id, ...payload);
  const steps = [
    ["request", bytesOf("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"), true],
    ["response", on(0, 4, 0), true],
    // An answer that ends with a continued block of headers, before its request has ended.
    ["request", on(1, 1, 4, 7), false],
    ["response", on(1, 1, 1, 7), false],
    ["request", on(1, 0, 1, 7, 7, 7, 7, 7, 7, 7), false],
    ["response", on(1, 9, 4), true],
    ["request", on(0, 6, 0, ...Array(8).fill(1)), true],
    // Trailers that cross a reset open no stream.
    ["request", on(3, 1, 4), false],
    ["response", on(3, 3, 0, 0, 0, 0, 8), true],
    ["request", on(3, 1, 5), true],
    // A padded promise outlives the request that caused it.
    ["request", on(5, 1, 5), false],
    ["response", concat([on(5, 5, 12, 1, 0, 0, 0, 2, 0), on(5, 1, 5)]), false],
    ["request", on(2, 3, 0, 0, 0, 0, 8), true],
    // The server's GOAWAY ends the streams above the one that it names.
    ["request", concat([on(7, 1, 5), on(9, 1, 5)]), false],
    ["response", on(0, 7, 0, 0, 0, 0, 7, 0, 0, 0, 0), false],
    ["response", on(7, 1, 5), true],
    ["request", on(11, 1, 5), true],
  ];
  for (let size = 1; size < 30; size++) {
    const closer = gracefulCloseFor(steps[0][1]);
    for (const [i, [way, bytes, isIdle]] of steps.entries()) {
      for (let at = 0; at < bytes.length; at += size) closer[way](bytes.subarray(at, at + size));
      assert.equal(closer.isIdle, isIdle, `step ${i}, in pieces of ${size}`);
    }
    assert.deepEqual(closer.lastBytes(), on(0, 7, 0, 0, 0, 0, 7, 0, 0, 0, 0));
  }
});

Deno.test("HTTP/1.1 is idle only between exchanges, and a body that looks like a head is left alone", () => {
  const decoy = "HTTP/1.1 200 OK\r\n\r\n";
  const exchanges = [
    ["HEAD / HTTP/1.1\r\n\r\n", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n"],
    [
      `PUT / HTTP/1.1\r\ncontent-length: ${decoy.length}\r\n\r\n${decoy}`,
      `HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 201 Made\r\nTransfer-Encoding: chunked\r\n\r\n13;x\r\n${decoy}\r\n0\r\nA: b\r\n\r\n`,
    ],
    ["DELETE / HTTP/1.1\r\n\r\n", "HTTP/1.1 204 Gone\r\n\r\n"],
  ];
  const closer = gracefulCloseFor(bytesOf("HEAD"));
  for (const [request, response] of exchanges) {
    for (const byte of bytesOf(request)) closer.request(Uint8Array.of(byte));
    for (const byte of bytesOf(response)) {
      assert.equal(closer.isIdle, false);
      assert.deepEqual(closer.response(Uint8Array.of(byte)), Uint8Array.of(byte));
    }
    assert.equal(closer.isIdle, true);
  }
  closer.begin();
  closer.request(bytesOf("GET /1 HTTP/1.1\r\n\r\nGET /2 HTTP/1.1\r\n\r\n"));
  const head = `HTTP/1.1 200 OK\r\nContent-Length: ${decoy.length}\r\n`, answer = bytesOf(`${head}\r\n${decoy}`);
  assert.deepEqual(closer.response(answer), answer);
  assert.equal(textOf(closer.response(answer)), `${head}Connection: close\r\n\r\n${decoy}`);
});

Deno.test("what is not HTTP is never changed", () =>
  fc.assert(
    fc.property(
      fc.uint8Array(),
      fc.array(fc.oneof(fc.uint8Array(), fc.constant(bytesOf("\r\n\r\n")))),
      (first, chunks) => {
        const closer = gracefulCloseFor(first);
        closer.begin();
        for (const chunk of chunks) closer.request(chunk), assert.deepEqual(closer.response(chunk), chunk);
      },
    ),
    { seed: 7 },
  ));
