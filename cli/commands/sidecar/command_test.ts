import assert from "node:assert/strict";
import { hasOpenssl35 } from "../../../dev/testing/openssl.ts";
import { hasProgram, Shell } from "../../../dev/testing/shell.ts";
import { freePorts } from "../../../platform/waiting.ts";

const ignore = !hasOpenssl35 || !["nghttpd", "h2load", "curl"].every(hasProgram);

/** Runs a script in which `pair` starts both sidecars: $OUT leads to $IN, and that to $NF. */
async function withPair(script) {
  using shell = new Shell();
  const [nf, inbound, outbound] = freePorts(3);
  return await shell.ok(`
    NF=${nf} IN=${inbound} OUT=${outbound}
    trap 'kill -9 $(jobs -p) 2>/dev/null || true' EXIT
    await() { for _ in $(seq 600); do "$@" 2>/dev/null && return; sleep 0.05; done; echo "never: $*" >&2; cat *.log >&2; false; }
    start() { sibauth sidecar $1 --listen $2 --upstream $3 --pki pki 2>$1.log & await grep -q listening $1.log; }
    pair() { start inbound $IN 127.0.0.1:$NF; inbound=$!; start outbound $OUT localhost:$IN; outbound=$!; }
    h2() { curl -sS --fail --noproxy '*' --http2-prior-knowledge "$@"; }
    sibauth sidecar ca --out pki --name localhost >/dev/null 2>&1
    ${script}`);
}

Deno.test("real HTTP/2 programs pass NRF requests and 100 MB through the pair unchanged", { ignore }, async () => {
  const { out } = await withPair(`
    mkdir -p www/nnrf-disc/v1; echo '{"nfInstances":[]}' > www/nnrf-disc/v1/nf-instances
    head -c 100000000 /dev/urandom > big
    nghttpd --no-tls --echo-upload -a 127.0.0.1 -d www $NF & pair
    await h2 -o /dev/null http://127.0.0.1:$NF/nnrf-disc/v1/nf-instances
    discover="http://127.0.0.1:$OUT/nnrf-disc/v1/nf-instances?target-nf-type=SMF&requester-nf-type=AMF"
    h2 "$discover"
    h2 -X PUT -d '{"nfType":"AMF"}' -H content-type:application/json http://127.0.0.1:$OUT/nnrf-nfm/v1/nf-instances/1
    h2 -T big http://127.0.0.1:$OUT/big | cmp - big
    h2load -n 2000 -c 8 -m 10 "$discover"`);
  assert.match(out, /^\{"nfInstances":\[\]\}\n\{"nfType":"AMF"\}/);
  assert.match(out, /2000 succeeded, 0 failed/);
});

Deno.test("s_server sees ML-KEM and ML-DSA from the outbound side", { ignore }, async () => {
  const { out } = await withPair(`
    openssl s_server -accept 127.0.0.1:$IN -cert pki/cert.pem -key pki/key.pem -CAfile pki/ca.pem -Verify 2 \\
      -verify_return_error -www >server.log 2>&1 & await grep -q ACCEPT server.log
    start outbound $OUT 127.0.0.1:$IN
    curl -sS --noproxy '*' -m 20 http://127.0.0.1:$OUT/`);
  assert.match(out, /(Shared|Negotiated TLS1.3) groups?: X25519MLKEM768/);
  assert.match(out, /Peer signature type: mldsa65/);
});

for (const side of ["inbound", "outbound"]) {
  Deno.test(
    `SIGTERM to the ${side} side lets slow requests finish, and ends kept connections`,
    { ignore },
    async () => {
      await withPair(`
      mkdir www; head -c 30000000 /dev/urandom > www/big; echo small > www/small
      nghttpd --no-tls -a 127.0.0.1 -d www $NF & pair
      await h2 -o /dev/null http://127.0.0.1:$NF/small
      h2 --limit-rate 15M -o got http://127.0.0.1:$OUT/big & slow=$!
      h2load -D 60 --rps 20 -c 1 --log-file=requests http://127.0.0.1:$OUT/small >/dev/null 2>&1 &
      await test -s got
      kill $${side}; wait $${side}; wait $slow
      cmp got www/big; grep -q '"exited"' ${side}.log; ! grep '"cut"' ${side}.log`);
    },
  );
}

const CROWD = "for _ in $(seq 1100); do exec {fd}<>/dev/tcp/127.0.0.1/$PORT; done; touch crowded; exec sleep 600";

for (const [side, port] of [["inbound", "$IN"], ["outbound", "$OUT"]]) {
  Deno.test(
    `the ${side} side serves callers and reloads amid more connections than it has files`,
    { ignore },
    async () => {
      const { out } = await withPair(`
      mkdir www; echo served > www/small; nghttpd --no-tls -a 127.0.0.1 -d www $NF &
      await h2 -o /dev/null http://127.0.0.1:$NF/small
      start() {
        (ulimit -n 1024; exec sibauth sidecar $1 --listen $2 --upstream $3 --pki pki --http 0 2>$1.log) &
        await grep -q listening $1.log
      }
      pair; (ulimit -Sn 2048; PORT=${port}; ${CROWD}) & await test -e crowded
      h2 -m 5 http://127.0.0.1:$OUT/small
      kill -HUP $${side}; await grep -q reloaded ${side}.log
      kill $${side}; wait $${side}; cat ${side}.log`);
      assert.match(out, /^served\n.*"maxConnections":384.*"exited"/s);
      assert.doesNotMatch(out, /many open files|"cut"/);
    },
  );
}

Deno.test("with no file left, accepting and reloading fail and then recover", {
  ignore: ignore || !hasProgram("prlimit"),
}, async () => {
  const { out } = await withPair(`
    mkdir www; echo served > www/small; nghttpd --no-tls -a 127.0.0.1 -d www $NF & pair
    await h2 -o /dev/null http://127.0.0.1:$OUT/small
    prlimit --pid $inbound --nofile=3:; kill -HUP $inbound
    exec 9<>/dev/tcp/127.0.0.1/$IN
    await grep -q 'reload-failed.*too many open files' inbound.log; await grep -q 'refused.*many open files' inbound.log
    prlimit --pid $inbound --nofile=1024:
    await grep -q '"reloaded"' inbound.log; await h2 http://127.0.0.1:$OUT/small`);
  assert.equal(out, "served\n");
});

Deno.test("without OpenSSL 3.5 the sidecar says what to install, and the rest works", async () => {
  using shell = new Shell();
  const without = "export SIBAUTH_LIBSSL=$PWD/none.so";
  await shell.exits(
    2,
    `${without}; sibauth sidecar inbound --listen 0 --upstream 1 --pki pki`,
    /needs OpenSSL 3.5.*\nhint: +install it/,
  );
  await shell.ok(`${without}; sibauth sidecar ca --out pki --name localhost; sibauth encode sib1.hex`);
});
