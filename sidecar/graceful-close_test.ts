import assert from "node:assert/strict";
import * as fc from "fast-check";
import { concat } from "../schemes/bytes.ts";
import { farewellFor } from "./graceful-close.ts";

const bytesOf = (text) => new TextEncoder().encode(text), textOf = (bytes) => new TextDecoder().decode(bytes);
const frame = (type, flags, length) => Uint8Array.of(0, 0, length, type, flags, 0, 0, 0, 1, ...Array(length).fill(7));

Deno.test("GOAWAY goes in once, between frames and outside a header block, however the bytes are cut", () => {
  const units = [[frame(4, 0, 6)], [frame(1, 0, 5), frame(9, 0, 0), frame(9, 4, 3)], [frame(0, 1, 40)]].map(concat);
  const all = concat(units), ends = units.map((_, i) => concat(units.slice(0, i + 1)).length);
  return fc.assert(
    fc.property(fc.nat(all.length), fc.integer({ min: 1, max: 30 }), (drainAt, step) => {
      const farewell = farewellFor(bytesOf("PRI * HTTP/2.0")), sent = [farewell.response(all.subarray(0, drainAt))];
      farewell.begin();
      sent.push(farewell.response(new Uint8Array()));
      for (let at = drainAt; at < all.length; at += step) sent.push(farewell.response(all.subarray(at, at + step)));
      const at = ends.find((end) => end >= drainAt), goaway = "000008070000000000" + "7fffffff00000000";
      assert.equal(concat(sent).toHex(), all.subarray(0, at).toHex() + goaway + all.subarray(at).toHex());
    }),
    { seed: 7 },
  );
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
  const farewell = farewellFor(bytesOf("HEAD"));
  for (const [request, response] of exchanges) {
    for (const byte of bytesOf(request)) farewell.request(Uint8Array.of(byte));
    for (const byte of bytesOf(response)) {
      assert.equal(farewell.isIdle, false);
      assert.deepEqual(farewell.response(Uint8Array.of(byte)), Uint8Array.of(byte));
    }
    assert.equal(farewell.isIdle, true);
  }
  farewell.begin();
  farewell.request(bytesOf("GET /1 HTTP/1.1\r\n\r\nGET /2 HTTP/1.1\r\n\r\n"));
  const head = `HTTP/1.1 200 OK\r\nContent-Length: ${decoy.length}\r\n`, answer = bytesOf(`${head}\r\n${decoy}`);
  assert.deepEqual(farewell.response(answer), answer);
  assert.equal(textOf(farewell.response(answer)), `${head}Connection: close\r\n\r\n${decoy}`);
});

Deno.test("what is not HTTP is never changed", () =>
  fc.assert(
    fc.property(
      fc.uint8Array(),
      fc.array(fc.oneof(fc.uint8Array(), fc.constant(bytesOf("\r\n\r\n")))),
      (first, chunks) => {
        const farewell = farewellFor(first);
        farewell.begin();
        for (const chunk of chunks) farewell.request(chunk), assert.deepEqual(farewell.response(chunk), chunk);
      },
    ),
    { seed: 7 },
  ));
