import assert from "node:assert/strict";
import * as fc from "fast-check";
import { decodeHeader, encodeHeader } from "../../broadcast/header.ts";
import { HOUR_MS } from "../../broadcast/identity.ts";
import { signedBytes } from "../../broadcast/signed-bytes.ts";
import { cellNames, parseSib1 } from "../../broadcast/trust.ts";
import { corpus } from "../../dev/testing/corpus.ts";
import { Shell } from "../../dev/testing/shell.ts";
import { dissect, hasTshark } from "../../dev/testing/tshark.ts";
import { Verifier } from "../../phone/verifier.ts";
import { exampleSib1 } from "../../rrc/example.ts";
import { buildSib9, parseMessage, withExtension } from "../../rrc/message.ts";
import { bcchDlSchMessage } from "../../rrc/schema/bcch.ts";
import { encode } from "../../rrc/uper.ts";
import { mac, walk } from "../../schemes/tesla/chain.ts";
import { ephemeralNetwork } from "../ephemeral.ts";
import { sign } from "../signer.ts";
import emulsion from "./emulsion.ts";
import { Listener, MAX_WAITING } from "./listener.ts";
import { COMPANION_FIELDS, FIELDS } from "./sending.ts";
import tf5 from "./tf5.ts";

/** The start of a chain of 32 intervals of 160 ms. */
const NOW_MS = Math.ceil(Date.UTC(2030, 0, 15, 9, 50) / 5120) * 5120;
const SIB1 = exampleSib1();
const OTHER_SI = encode(bcchDlSchMessage, {
  message: {
    c1: {
      systemInformation: {
        criticalExtensions: { systemInformation: { sibTypeAndInfo: [{ sib9: {} }, { sib9: {} }] } },
      },
    },
  },
});

function networkFor(scheme, options = { "chain-length": 32 }, sib1 = SIB1) {
  // Short of an hour before a whole one, so that emulsion's short epochs stay within its limit.
  const nowMs = Date.UTC(2030, 0, 15, 9, 50);
  return ephemeralNetwork(scheme, cellNames(parseSib1(sib1)), { nowMs, lifetimeMs: HOUR_MS, options });
}

const sib1s = (run) => run.filter(({ kind }) => kind === "sib1");
const names = (verdicts) => verdicts.map(({ verdict }) => verdict);
const extensionOf = ({ bytes }) => parseMessage(bytes).extension.slice();
const carrying = (sent, extension, message = SIB1) => (
  { ...sent, bytes: withExtension(parseMessage(message), extension) }
);

function altered(sent, fromEnd) {
  const extension = extensionOf(sent);
  extension[extension.length - fromEnd] ^= 1;
  return carrying(sent, extension, sent.kind === "sib1" ? SIB1 : buildSib9());
}

for (const scheme of [tf5, emulsion]) {
  const { cell, anchor } = await networkFor(scheme);
  const test = (name, body, ignore = false) => Deno.test(`${scheme.name}: ${name}`, { ignore }, body);
  const send = (options, message = SIB1, key = cell) =>
    Array.fromAsync(sign(key, message, { timeMs: NOW_MS, ...options }));
  /** Where a SIB1's disclosed key starts, from the end. */
  const KEY = 48;

  /** Verdicts in the order given, each with the arrival time of the message that brought it about. */
  const hear = async (run, options = {}) => {
    const phone = new Verifier({ anchors: [anchor], ...options }), verdicts = [];
    for (const sent of run) {
      const decided = await phone.receive({ arrivalMs: sent.timeMs, ...sent, sent });
      verdicts.push(...decided.map((verdict) => ({ ...verdict, decidedMs: sent.timeMs })));
    }
    return [...verdicts, ...phone.finish()];
  };
  const on = (verdicts, sent) => verdicts.find(({ reception }) => reception.sent === sent);
  const allValid = async (run) => assert.deepEqual(names(await hear(run)), run.map(() => "valid"));

  test("a SIB1 waits for its key, and stays pending without it", async () => {
    const run = await send({ count: 6 }), verdicts = await hear(run);
    for (const sent of sib1s(run)) assert.ok(on(verdicts, sent).decidedMs >= sent.timeMs + 320);
    assert.equal(on(verdicts, run[0]).decidedMs, NOW_MS + 320);
    const cut = (await hear(run.slice(0, -1))).filter(({ message }) => message === "sib1");
    assert.deepEqual(names(cut), ["valid", "valid", "valid", "valid", "pending", "pending"]);
  });

  test("every message of a run is valid, at any start and period and across chains", async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.integer({ min: 0, max: 6000 }),
        fc.constantFrom(20, 160, 640, 5120, 20480),
        fc.integer({ min: 1, max: 40 }),
        async (offsetMs, periodMs, count) =>
          allValid(await send({ timeMs: NOW_MS + offsetMs, periodMs, count: periodMs > 640 ? 2 : count })),
      ),
      { seed: 1, numRuns: 25 },
    );
  });

  test("fragments are safe until the last has arrived", async () => {
    const limitBytes = SIB1.length + (scheme === tf5 ? 40 : 90);
    for (const periodMs of [20, 160]) {
      const run = await send({ timeMs: NOW_MS + 4800, count: 3, periodMs, limitBytes, fragment: true });
      assert.ok(sib1s(run).length >= 6);
      const verdicts = await hear(run);
      assert.deepEqual([...new Set(names(verdicts))], ["valid"]);
      assert.equal(verdicts.filter(({ message }) => message === "sib1").length, 3);
    }
  });

  test("radio binding holds, and other system information is signed too", async () => {
    const radio = { pci: 1, arfcn: 632628 }, first = await send({ radio });
    const run = [...first, ...await send({ radio, timeMs: NOW_MS + 480, count: 3 }, OTHER_SI)];
    await allValid(run.map((sent) => ({ ...sent, radio })));
    const relayed = run.map((sent) => ({ ...sent, radio: { ...radio, pci: 2 } }));
    const verdicts = await hear(relayed),
      contents = relayed.filter(({ bytes }) => parseMessage(bytes).extension[8] & 8 ^ 8);
    assert.equal(contents.length, 4);
    for (const sent of contents) assert.notEqual(on(verdicts, sent).verdict, "valid");
  });

  test("a MAC made with a disclosed key is rejected, though it is correct", async () => {
    const run = await send({ count: 4, windowMs: 60_000 }), [first, , third] = sib1s(run);
    const sib1 = SIB1.with(2, SIB1[2] ^ 4), extension = extensionOf(first);
    const message = signedBytes(extension.subarray(0, 10), undefined, sib1);
    extension.set(mac(extensionOf(third).slice(-48, -32), [message, extension.slice(-48, -16)]), extension.length - 16);
    const forged = carrying(third, extension, sib1);

    const early = { ...forged, timeMs: NOW_MS };
    assert.equal(on(await hear([early, ...run]), early).verdict, "valid");
    for (const heard of [[...run.slice(0, run.indexOf(third)), forged, run.at(-1)], [forged, run.at(-1)]]) {
      assert.match(on(await hear(heard), forged).reason, /after its MAC's key was disclosed/);
    }
    // A clock that is slower than it admits is still caught where the key was heard.
    assert.match(on(await hear([...run, early]), early).reason, /already been heard/);
  });

  test("the safety test counts clock error, and needs an arrival time", async () => {
    const run = await send({}),
      verdictWith = async (delayMs, toleranceMs) => {
        const late = run.map((sent) => ({ ...sent, arrivalMs: sent.timeMs + delayMs }));
        return on(await hear(late, { toleranceMs }), late[0]).verdict;
      };
    assert.equal(await verdictWith(219, 100), "valid");
    assert.equal(await verdictWith(220, 100), "stale");
    assert.equal(await verdictWith(0, 320), "stale");
    const recording = await hear(run.map((sent) => ({ ...sent, arrivalMs: "signed" })));
    assert.deepEqual(names(recording), run.map(() => "pending"));
  });

  test("a phone may join anywhere and lose anything but the end", async () => {
    const run = await send({ timeMs: NOW_MS + 2560, count: 40 }), last = run.slice(-2);
    const kept = fc.array(fc.boolean(), { minLength: run.length, maxLength: run.length });
    await fc.assert(
      fc.asyncProperty(fc.nat(run.length - 2), kept, (start, kept) => {
        const heard = [...run.slice(0, -2).filter((_, i) => i >= start && kept[i]), ...last];
        return allValid(heard.slice(heard.findIndex(({ kind }) => kind === "sib1")));
      }),
      { seed: 2, numRuns: 30 },
    );
  });

  test("SIB1s alone carry a phone from chain to chain", async () => {
    const run = await send({ count: 100 });
    await allValid([...run.slice(0, 2), ...sib1s(run.slice(2)), run.at(-1)]);
  });

  test("forgeries are rejected and harm no genuine message", async () => {
    const run = await send({ timeMs: NOW_MS + 4000, count: 12 });
    const forgeries = run.map((sent) =>
      (sent.kind === "sib1" ? [1, 20, KEY] : [1, 100]).map((at) => altered(sent, at))
    );
    const verdicts = await hear(run.flatMap((sent, i) => [...forgeries[i], sent]));
    for (const sent of run) assert.equal(on(verdicts, sent).verdict, "valid");
    for (const sent of forgeries.flat()) assert.equal(on(verdicts, sent).verdict, "bad-signature");
  });

  test("a companion's extension vouches for no other content", async () => {
    const run = await send({}), moved = carrying(run.at(-1), extensionOf(run.at(-1)), OTHER_SI);
    assert.equal(on(await hear([run[0], moved]), moved).verdict, "bad-signature");
  });

  test("a flood cannot make more than a fixed number wait", async () => {
    const [sent] = await send({}), phone = new Verifier({ anchors: [anchor] }), early = [];
    for (let i = 0; i < MAX_WAITING + 5; i++) early.push(...await phone.receive({ ...sent, arrivalMs: NOW_MS }));
    assert.deepEqual(names(early), Array(5).fill("pending"));
    assert.equal(phone.finish().length, MAX_WAITING);
  });

  test("a schedule out of bounds is refused", async () => {
    for (const options of [{ "chain-length": 8193 }, { delay: 0 }, { "interval-ms": 15 }]) {
      await assert.rejects(networkFor(scheme, options), /no TESLA schedule/);
    }
  });

  test("tshark decodes the SIB1s and SIB9s", async () => {
    const run = await send({ count: 2 }), dissections = await dissect(run.map(({ bytes }) => bytes));
    assert.ok(run.some(({ kind }) => kind === "si"));
    for (const [i, { malformed, fields }] of dissections.entries()) {
      assert.ok(!malformed);
      const octets = extensionOf(run[i]).toHex().match(/../g).join(":");
      assert.ok(fields.includes(`nr-rrc.lateNonCriticalExtension=${octets}`));
    }
  }, !hasTshark);

  test("the commands sign and verify with default flags", async () => {
    using shell = await Shell.withKeys(`--scheme ${scheme.name} --lifetime 1h`);
    for (const flags of ["", "--count 12"]) {
      const script =
        `sibauth sign --key keys/cell ${flags} sib1.hex | tee air | sibauth verify --trust keys/root.pub --json`;
      const { json } = await shell.ok(script);
      assert.deepEqual(names(json), shell.read("air").trim().split("\n").map(() => "valid"));
    }
  });
}

Deno.test("emulsion fits the 76-byte SIB1 in one message", { ignore: corpus.length === 0 }, async () => {
  const sib1 = Uint8Array.fromHex(corpus.find(({ messageBytes }) => messageBytes === 76).hex);
  const { cell } = await networkFor(emulsion, {}, sib1);
  const sent = sib1s(await Array.fromAsync(sign(cell, sib1, { timeMs: NOW_MS })));
  assert.equal(sent.length, 1);
  assert.ok(sent[0].bytes.length <= 372);
});

Deno.test("the signature on a bootstrap or an epoch covers each of its parts, its cell and its time", async () => {
  for (const scheme of [tf5, emulsion]) {
    const { cell, anchor } = await networkFor(scheme);
    const sent = (await Array.fromAsync(sign(cell, SIB1, { timeMs: NOW_MS + 1600 }))).at(-1);
    const { cells } = parseSib1(SIB1), phone = new Verifier({ anchors: [anchor] });
    const verdictOn = async (heard, more) =>
      (await phone.receive({ ...heard, arrivalMs: heard.timeMs, cells, ...more })).at(-1).verdict;
    const changed = (edit) => {
      const extension = extensionOf(sent);
      return edit(extension), carrying(sent, extension, buildSib9());
    };
    // After the genuine one, so that what the phone remembers is tried too. The body starts at 10.
    assert.equal(await verdictOn(sent), "valid");
    for (const at of [11, 25, 40, 55]) {
      assert.equal(await verdictOn(changed((extension) => extension[at] ^= 1)), "bad-signature");
    }
    assert.equal(await verdictOn(sent, { cells: [{ ...cells[0], nci: 7 }] }), "bad-signature");
    const timeMs = sent.timeMs + 5120, header = { ...decodeHeader(extensionOf(sent)), signedAtMs: timeMs };
    const moved = changed((extension) => extension.set(encodeHeader(header, FIELDS, COMPANION_FIELDS)));
    assert.equal(await verdictOn({ ...moved, timeMs }), "bad-signature");
  }
});

Deno.test("a cell's other key starts a session of its own", () => {
  const listener = new Listener(), schedule = { intervalMs: 160, delay: 2, length: 32 };
  const open = (n) => listener.open("cell", [{ publicValue: Uint8Array.of(n) }], schedule);
  assert.equal(open(1), open(1));
  assert.notEqual(open(1), open(2));
});

Deno.test("sessions that a copied certificate opens evict none under which a MAC has verified", () => {
  const listener = new Listener(), schedule = { intervalMs: 160, delay: 2, length: 32 }, key = new Uint8Array(16);
  const open = (source) => listener.open(source, [{ publicValue: Uint8Array.of(1) }], schedule);
  const session = open("cell"), message = Uint8Array.of(1), old = walk(key, 2);
  const claim = { message, signedAtMs: 800, arrivalMs: 800, toleranceMs: 0, fields: { lead: 0 } };
  listener.hear("cell", claim, { key: old, link: key, mac: mac(key, [message, old, key]) });
  session.keys.trustKey(5, key);
  assert.equal(listener.release("cell")[0].finding.verdict, "valid");
  for (let radio = 0; radio < 2000; radio++) open(`${radio}`);
  assert.equal(open("cell"), session);
});
