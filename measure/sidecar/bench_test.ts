import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http2";
import { hasProgram } from "../../dev/testing/shell.ts";
import { connectTo } from "../../sidecar/sidecar.ts";
import { CLIENTS, load, measure } from "./measure.ts";
import { answerDiscoveries, Consumer, SEARCH_RESULT } from "./nrf.ts";

function standIn() {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 }), served = [];
  const done = (async () => {
    for await (const connection of listener) served.push(answerDiscoveries(connection).catch(() => {}));
  })();
  return {
    served,
    port: listener.addr.port,
    connect: () => connectTo(listener.addr),
    [Symbol.asyncDispose]: () => (listener.close(), Promise.all([done, ...served])),
  };
}

Deno.test("nghttp understands the stand-in NRF", { ignore: !hasProgram("nghttp") }, async () => {
  await using nrf = standIn();
  const { stdout } = await new Deno.Command("nghttp", { args: [`http://127.0.0.1:${nrf.port}/`] }).output();
  assert.deepEqual(stdout, SEARCH_RESULT);
});

Deno.test("node:http2 understands the consumer, which takes no answer but the right one", async () => {
  const paths = [], answers = [SEARCH_RESULT, SEARCH_RESULT, SEARCH_RESULT.with(9, 0)];
  const server = createServer((request, response) => (paths.push(request.url), response.end(answers.shift())));
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    await using consumer = new Consumer(await connectTo({ hostname: "127.0.0.1", port: server.address().port }));
    await consumer.discover();
    await consumer.discover();
    await assert.rejects(consumer.discover(), /not the NRF's/);
    assert.match(paths[1], /^\/nnrf-disc\/v1\/nf-instances\?target-nf-type=SMF/);
  } finally {
    await new Promise((resolve) => server.close(resolve));
  }
});

Deno.test("a new request has a connection of its own, warm ones share, and all get as many turns", async () => {
  await using nrf = standIn();
  await load(nrf, "new", (begun) => begun < 20);
  assert.equal(nrf.served.length, 20);
  await load(nrf, "warm", (begun) => begun < 100);
  assert.equal(nrf.served.length, 20 + CLIENTS);
  const [first, second] = await measure([nrf, nrf], "warm", 10);
  assert.ok(first.latenciesMs.length >= 5 && first.rates.every((rate) => rate > 0));
  assert.equal(first.latenciesMs.length, second.latenciesMs.length);
});
