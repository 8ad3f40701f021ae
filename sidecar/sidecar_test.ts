import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { hasOpenssl35 } from "../dev/testing/openssl.ts";
import { makePki } from "../dev/testing/pki.ts";
import { Shell } from "../dev/testing/shell.ts";
import { closeQuietly, writeFully } from "../platform/stream.ts";
import { until } from "../platform/waiting.ts";
import { startInbound } from "./inbound.ts";
import { startOutbound } from "./outbound.ts";
import { TlsConnection } from "./tls/connection.ts";
import { TlsContext } from "./tls/context.ts";
import { cString, openSsl } from "./tls/library.ts";

const listen = { hostname: "127.0.0.1", port: 0 };
const test = (name, body) =>
  Deno.test(name, { ignore: !hasOpenssl35 }, async () => {
    await using stack = new AsyncDisposableStack();
    await body(bench(stack));
  });

/** A CA, and a function that reads to the end, then sends it all back. It never reads from one that says "stall". */
function bench(stack) {
  const shell = stack.use(new Shell()), refusals = [], reached = [], open = [];
  const ca = makePki(shell.path("ca"));
  const issue = (name, more) => makePki(shell.path(name), { issuer: ca, names: [name], ...more });
  const listener = stack.use(Deno.listen(listen));
  stack.defer(() => open.forEach(closeQuietly));
  (async () => {
    for await (const connection of listener) {
      open.push(connection);
      (async () => {
        const chunks = [];
        for (let buffer, n; (n = await connection.read(buffer = new Uint8Array(65536))) !== null;) {
          if (chunks.push(buffer.subarray(0, n)) === 1) {
            reached.push(new TextDecoder().decode(chunks[0].subarray(0, 5)));
          }
          if (reached.at(-1) === "stall" && chunks.length === 1) return;
        }
        for (const chunk of chunks) await writeFully(connection, chunk);
        connection.close();
      })().catch(() => {});
    }
  })();
  const common = { listen, drainMs: 0, log: (_, event, fields) => event === "refused" && refusals.push(fields.reason) };
  return {
    shell,
    ca,
    issue,
    refusals,
    reached,
    open,
    inbound: (pki, more) => stack.use(startInbound({ ...common, pki, upstream: listener.addr, ...more })),
    outbound: (pki, { addresses }, more) =>
      stack.use(startOutbound({ ...common, pki, upstream: addresses.proxy, name: "nrf", warm: 0, ...more })),
  };
}

/** Sends, half-closes, and reads the answer. Empty if the connection is refused. */
async function exchange({ addresses }, text = "hello") {
  const connection = await Deno.connect(addresses.proxy);
  await writeFully(connection, new TextEncoder().encode(text));
  await connection.closeWrite();
  return await new Response(connection.readable).text().catch(() => "");
}

test("bytes and a half-close cross the pair, at each level and through an intermediate", async (lab) => {
  const intermediate = makePki(lab.shell.path("middle"), { issuer: lab.ca, algorithm: "ML-DSA-87" });
  const inbound = lab.inbound(lab.issue("nrf"), { allow: [".core.example"] });
  for (const level of [44, 65, 87]) {
    const pki = lab.issue(`amf${level}.core.example`, { issuer: intermediate, algorithm: `ML-DSA-${level}` });
    const text = "0123456789".repeat(30_000);
    assert.equal(await exchange(lab.outbound(pki, inbound, { warm: 1 }), text), text);
    assert.match(await inbound.telemetry.exposition([]), new RegExp(`group="X25519MLKEM768",key="ML-DSA-${level}"`));
  }
  assert.deepEqual(lab.refusals, []);
});

test("a bad peer is refused by either side, and no byte reaches the function", async (lab) => {
  const otherCa = makePki(lab.shell.path("other-ca"));
  const weak = makePki(lab.shell.path("weak-ca"), { issuer: lab.ca, algorithm: "ED25519" });
  const nrf = lab.issue("nrf"), amf = lab.issue("amf"), names = ["nrf", "amf"];
  // A new one for each peer, since one logs a refusal that repeats only once.
  const inbound = () => lab.inbound(nrf, { allow: ["smf", "amf"] });
  for (
    const [pki, cause, more] of [
      [lab.issue("foreign", { names, issuer: otherCa, trusts: lab.ca }), /unable to get local issuer/],
      [lab.issue("old", { names, expired: true }), /expired/],
      [lab.issue("udm"), /hostname mismatch/],
      // The name in the subject counts for nothing.
      [makePki(lab.shell.path("x/amf"), { issuer: lab.ca, names: ["udm"] }), /hostname mismatch/],
      [makePki(lab.shell.path("y/amf"), { issuer: lab.ca }), /hostname mismatch/],
      [lab.issue("under-weak", { names, issuer: weak }), /not post-quantum throughout/],
      [lab.issue("classical", { names, algorithm: "ED25519" }), /key share|shared|handshake failure/, {
        classical: true,
      }],
    ]
  ) {
    for (const pair of [() => lab.outbound(pki, inbound(), more), () => lab.outbound(amf, lab.inbound(pki, more))]) {
      lab.refusals.length = 0;
      assert.equal(await exchange(pair()), "");
      await until(`a refusal says ${cause}`, () => cause.test(lab.refusals.join()));
    }
  }
  assert.deepEqual(lab.open, []);
  assert.equal(await exchange(lab.outbound(amf, inbound())), "hello");
  assert.throws(() => lab.inbound(lab.shell.path("classical")), /not post-quantum/);
});

test("s_client sees ML-KEM and ML-DSA, and is refused without them or without a certificate", async (lab) => {
  const { port } = lab.inbound(lab.issue("nrf")).addresses.proxy, { shell } = lab;
  lab.issue("amf");
  lab.issue("curve", { algorithm: "ED25519" });
  const client = (flags) =>
    shell.run(`(echo hello; sleep 0.3) | openssl s_client -connect 127.0.0.1:${port} -CAfile amf/ca.pem ${flags}`);
  const own = "-cert amf/cert.pem -key amf/key.pem";
  for (
    const flags of ["", `${own} -groups X25519:P-256`, `${own} -tls1_2`, "-cert curve/cert.pem -key curve/key.pem"]
  ) {
    assert.match((await client(flags)).err, /alert/);
  }
  assert.deepEqual(lab.open, []);
  for (const group of ["X25519MLKEM768", "MLKEM768"]) {
    const { out } = await client(`${own} -groups ${group} -alpn spdy,http/1.1,h2 -verify_hostname nrf`);
    for (const line of [`group: ${group}`, "signature type: mldsa65", "ALPN protocol: h2", "Verification: OK"]) {
      assert.ok(out.includes(line), `${line}\n${out}`);
    }
    assert.doesNotMatch(out, /Session Ticket/);
  }
  assert.deepEqual(lab.reached, ["hello", "hello"]);
});

test("a stalled, silent or vanished peer harms no other, and the limits hold", async (lab) => {
  const inbound = lab.inbound(lab.issue("nrf")), amf = lab.issue("amf"), outbound = lab.outbound(amf, inbound);
  using _silent = await Deno.connect(inbound.addresses.proxy);
  const stalled = await Deno.connect(outbound.addresses.proxy), block = new Uint8Array(1 << 20);
  block.set(new TextEncoder().encode("stall"));
  let megabytes = 0;
  const flooding = (async () => {
    for (; megabytes < 200; megabytes++) await writeFully(stalled, block);
  })().catch(() => {});
  await until(
    "the flood is held back",
    async (before = megabytes) => (await sleep(300), before > 0 && before === megabytes),
  );
  assert.ok(megabytes < 200);
  assert.equal(await exchange(outbound), "hello");
  stalled.close();
  await flooding;
  lab.open.forEach(closeQuietly);
  await until("the dead connection is forgotten", () => outbound.health().connections === 0);

  const narrow = lab.outbound(amf, inbound, { maxConnections: 1, idleMs: 200 });
  using idle = await Deno.connect(narrow.addresses.proxy);
  await exchange(narrow).catch(() => {});
  assert.match(lab.refusals.join(), /1 connections are open/);
  assert.equal(await idle.read(new Uint8Array(1)), null);
  await until("there is room again", async () => await exchange(narrow) === "hello");
});

test("new certificates are taken up, bad ones are not, and an open connection lives on", async (lab) => {
  const nrf = lab.issue("nrf"), inbound = lab.inbound(nrf), outbound = lab.outbound(lab.issue("amf"), inbound);
  const open = await Deno.connect(outbound.addresses.proxy);
  await open.write(new TextEncoder().encode("early"));
  await until("it has got through", () => lab.reached.length === 1);
  Deno.writeTextFileSync(`${nrf}/key.pem`, lab.shell.read("amf/key.pem"));
  inbound.reload();
  assert.equal(await exchange(outbound), "hello");
  lab.issue("nrf", { algorithm: "ML-DSA-87" });
  await until("the files are noticed", () => inbound.health().key === "ML-DSA-87");
  assert.equal(await exchange(outbound), "hello");
  assert.match(await outbound.telemetry.exposition([]), /key="ML-DSA-87"\} 1/);
  await open.closeWrite();
  assert.equal(await new Response(open.readable).text(), "early");
});

test("spare connections never reach the function, and one that the peer closed is not used", async (lab) => {
  const inbound = lab.inbound(lab.issue("nrf"), { idleMs: 100 });
  const outbound = lab.outbound(lab.issue("amf"), inbound, { warm: 2 });
  await until(
    "spares were closed and made again",
    async () => /handshakes_total.* [4-9]$/m.test(await inbound.telemetry.exposition([])),
  );
  assert.deepEqual(lab.open, []);
  assert.equal(await exchange(outbound), "hello");
});

test("an error that another call left in OpenSSL's queue ends no connection", async (lab) => {
  const inbound = lab.inbound(lab.issue("nrf")), context = new TlsContext({ pki: lab.issue("amf") });
  const connect = async (name) => TlsConnection.connect(context, await Deno.connect(inbound.addresses.proxy), name);
  await assert.rejects(connect(""), /not a name/);
  const tls = await connect("nrf");
  await tls.write(Uint8Array.of(1));
  await tls.closeWrite();
  assert.equal(openSsl().SSL_CTX_load_verify_file(context.pointer, cString(lab.shell.path("missing"))), 0);
  assert.equal(await tls.read(new Uint8Array(1024)), 1);
  for (const each of [tls, context]) each.close();
});

test("the classical baseline is TLS 1.3 too", async (lab) => {
  const { port } = lab.inbound(lab.issue("nrf", { algorithm: "ED25519" }), { classical: true }).addresses.proxy;
  const { err } = await lab.shell.run(`openssl s_client -connect 127.0.0.1:${port} -tls1_2 < /dev/null`);
  assert.match(err, /alert protocol version/);
});
