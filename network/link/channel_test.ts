import assert from "node:assert/strict";
import { authoritySigner } from "../../phone/certificates.ts";
import { Outbox } from "../../platform/stream.ts";
import { bigEndian, equal } from "../../schemes/bytes.ts";
import { Channel } from "./channel.ts";
import { answer, call } from "./handshake.ts";

/** Two connected channels, and the first one's socket. */
async function pair(stack) {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const sockets = await Promise.all([Deno.connect(listener.addr), listener.accept()]);
  return [...sockets.map((socket) => stack.adopt(new Channel(socket), (channel) => channel.close())), sockets[0]];
}

Deno.test("each link has proofs of its own, and each direction its own key", async () => {
  using stack = new DisposableStack();
  const signer = await authoritySigner(new Uint8Array(32)), signed = new Set(), keys = [];
  const sign = (bytes) => (signed.add(bytes.toHex()), signer.sign(bytes));
  const self = { credential: signer.publicKey, signer: { sign } }, knows = (key) => ({ peer: "self", key });
  for (let i = 0; i < 2; i++) {
    const [near, far] = await pair(stack), useKeys = near.useKeys.bind(near);
    near.useKeys = (...both) => (keys.push(both), useKeys(...both));
    await Promise.all([call(near, self, knows), answer(far, self, knows)]);
  }
  assert.equal(signed.size, 4);
  assert.ok(!equal(...keys[0]));
});

Deno.test("a stranger's large frame is refused unread, and a reader that falls behind is dropped", async () => {
  using stack = new DisposableStack();
  const [, far, socket] = await pair(stack);
  await socket.write(bigEndian(1 << 20, 4));
  await socket.closeWrite();
  await assert.rejects(far.receive(), /over the limit/);

  let closed = 0;
  const outbox = new Outbox({ write: () => new Promise(() => {}), close: () => closed++ }, 10);
  assert.deepEqual([6, 4, 1].map((length) => (outbox.send(new Uint8Array(length)), closed)), [0, 0, 1]);
});
