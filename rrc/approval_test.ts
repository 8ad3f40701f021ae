import assert from "node:assert/strict";
import { corpus } from "../dev/testing/corpus.ts";
import { dissect, hasTshark } from "../dev/testing/tshark.ts";
import { approvalForm, isWarning, statedTimeMs } from "./approval.ts";
import { flipBit } from "./bits.ts";
import { encodeSib1, EXAMPLE_SIBS, exampleSi, exampleSib1, labSib1 } from "./example.ts";
import { encodeSi, labSibs } from "./example-si.ts";
import { parseMessage, withExtension } from "./message.ts";

const form = (bytes) => approvalForm(parseMessage(bytes)).toHex();
const entry = (types, more = {}) => ({
  siBroadcastStatus: "broadcasting",
  siPeriodicity: "rf16",
  sibMappingInfo: types.map((number) => ({ type: `sibType${number}` })),
  ...more,
});
const scheduling = (schedulingInfoList, more = {}, nonCriticalExtension = undefined) =>
  encodeSib1({
    ...labSib1(),
    siSchedulingInfo: { schedulingInfoList, siWindowLength: "s20", ...more },
    nonCriticalExtension,
  });

const TAIL = {
  posSiSchedulingInfo: {
    posSchedulingInfoList: [
      { posSiPeriodicity: "rf64", posSiBroadcastStatus: "broadcasting", posSibMappingInfo: [{ posSibType: "1-1" }] },
    ],
  },
  nonCriticalExtension: {
    nonCriticalExtension: {
      hyperSfn: 0x155,
      siSchedulingInfo: {
        schedulingInfoList2: [
          entry([], { siWindowPosition: 2, sibMappingInfo: [{ sibType: { type1: "sibType19" } }] }),
        ],
      },
      nonCriticalExtension: { nonCriticalExtension: { n3cSupport: "true" } },
    },
  },
};
const rich = scheduling([entry([2, 3]), entry([4])], { systemInformationAreaId: 5 }, TAIL);

/** The copies with one bit flipped that keep the form. */
function unnoticedFlips(bytes) {
  const original = form(bytes), found = [];
  for (let bit = 0; bit < 8 * bytes.length; bit++) {
    const copy = bytes.slice();
    flipBit(copy, bit);
    let message;
    try {
      message = parseMessage(copy);
    } catch {
      continue;
    }
    if (approvalForm(message).toHex() === original) found.push(copy);
  }
  return found;
}

Deno.test("every bit counts but those of hyperSFN, the broadcast statuses and SIB9's time", () => {
  assert.equal(unnoticedFlips(exampleSib1()).length, 0);
  assert.equal(unnoticedFlips(rich).length, 10 + 4);
  assert.deepEqual(EXAMPLE_SIBS.map((sib) => unnoticedFlips(exampleSi(sib)).length), [0, 0, 0, 0, 0, 0, 0, 39]);
});

Deno.test("tshark names the bits that do not count", { ignore: !hasTshark }, async () => {
  const real = corpus.map(({ hex }) => parseMessage(Uint8Array.fromHex(hex)).bytes);
  const groups = [rich, ...real].map((bytes) => [bytes, ...unnoticedFlips(bytes)]);
  const read = await dissect(groups.flat()), names = new Set();
  for (const group of groups) {
    const [original, ...changed] = read.splice(0, group.length);
    for (const { fields } of changed) {
      fields.forEach((field, i) => field === original.fields[i] || names.add(field.replace(/(_r1\d)?=.*/, "")));
    }
  }
  assert.deepEqual([...names].sort(), ["nr-rrc.hyperSFN", "nr-rrc.posSI_BroadcastStatus", "nr-rrc.si_BroadcastStatus"]);
});

Deno.test("scheduling a warning changes no form", () => {
  const plain = form(exampleSib1()), withSib2 = form(scheduling([entry([2])]));
  assert.equal(form(exampleSib1({ schedules: ["sib6", "sib7", "sib8"] })), plain);
  assert.equal(form(scheduling([entry([8], { siPeriodicity: "rf8" })], { siWindowLength: "s80" })), plain);
  assert.equal(form(scheduling([entry([6]), entry([7, 2]), entry([8])])), withSib2);
  assert.notEqual(withSib2, plain);
});

Deno.test("nothing else can ride along with a warning", () => {
  const siRequestConfig = { siRequestResources: [{ raPreambleStartIndex: 1 }] };
  const forms = [
    exampleSib1(),
    exampleSib1({ schedules: ["sib8"], nci: 2 }),
    exampleSib1({ schedules: ["sib8"], barred: true }),
    exampleSib1({ schedules: ["sib8"], hyperSfn: 0 }),
    scheduling([entry([8, 2])]),
    scheduling([entry([8, 2], { siPeriodicity: "rf512" })]),
    scheduling([entry([8, 2])], { siWindowLength: "s5" }),
    scheduling([entry([8, 9])]),
    scheduling([entry([8])], { systemInformationAreaId: 0 }),
    scheduling([entry([8])], { siRequestConfig }),
    scheduling([entry([8])], { siRequestConfigSul: siRequestConfig }),
    scheduling([entry([8])], { additions: [Uint8Array.of(0)] }),
    // Positioning SIBs are scheduled by the same window.
    scheduling([entry([8])], {}, TAIL),
    scheduling([entry([8])], { siWindowLength: "s5" }, TAIL),
  ].map(form);
  assert.equal(new Set(forms).size, forms.length);
});

Deno.test("zero padding does not count, and other trailing bits and an extension do", () => {
  for (const bytes of [exampleSib1(), rich, exampleSi("sib2")]) {
    assert.equal(form(Uint8Array.of(...bytes, 0, 0)), form(bytes));
    const others = [[1], [0, 1], [2]].map((more) => Uint8Array.of(...bytes, ...more));
    assert.equal(new Set([bytes, ...others, withExtension(parseMessage(bytes), Uint8Array.of(0))].map(form)).size, 5);
  }
});

Deno.test("a tail of a later release counts bit for bit, and hyperSFN before it still does not", () => {
  const tailed = (more) => {
    const release17 = { hyperSfn: 3, nonCriticalExtension: { nonCriticalExtension: more } };
    return encodeSib1({
      ...labSib1(),
      nonCriticalExtension: { nonCriticalExtension: { nonCriticalExtension: release17 } },
    });
  };
  // The presence bit of the next release follows that of n3c-Support.
  const known = tailed({}), marked = tailed({ n3cSupport: "true" });
  const octet = known.findIndex((value, i) => value !== marked[i]);
  const later = Uint8Array.of(...known, 0xa5, 0x5a);
  flipBit(later, 8 * octet + Math.clz32(known[octet] ^ marked[octet]) - 24 + 1);
  assert.equal(parseMessage(Uint8Array.of(...later, 0)).messageBytes, later.length + 1);
  assert.equal(unnoticedFlips(later).length, 10);
  assert.equal(form(Uint8Array.of(...later, 0)), form(later));
});

Deno.test("a warning is SIB6, SIB7 or SIB8 and nothing else", () => {
  const warns = (bytes) => isWarning(parseMessage(bytes));
  assert.deepEqual(EXAMPLE_SIBS.filter((sib) => warns(exampleSi(sib))), ["sib6", "sib7", "sib8"]);
  assert.ok(warns(Uint8Array.of(...exampleSi(["sib6", "sib7"]), 0)));
  const tailed = exampleSi("sib6");
  flipBit(tailed, 4);
  const others = [exampleSi(["sib8", "sib4"]), exampleSib1({ schedules: ["sib8"] }), tailed];
  assert.deepEqual([...others, Uint8Array.of(...exampleSi("sib6"), 1)].filter(warns), []);
});

Deno.test("the one time that approval leaves open is the one that is stated", () => {
  const at = (timeInfoUtc) => ({ sib9: { timeInfo: { timeInfoUtc } } });
  const message = (...sibTypeAndInfo) => encodeSi({ sibTypeAndInfo });
  // 1970 began 2,208,988,800 seconds after 1900 (RFC 868).
  assert.equal(statedTimeMs(parseMessage(message({ sib2: labSibs().sib2 }, { sib9: {} }, at(220898880001)))), 10);
  assert.equal(statedTimeMs(parseMessage(exampleSi("sib9", { timeMs: 1e12 + 19 }))), 1e12 + 10);
  for (const bytes of [exampleSib1(), exampleSi("sib8"), message({ sib9: {} })]) {
    assert.equal(statedTimeMs(parseMessage(bytes)), undefined);
  }
  assert.equal(form(message(at(1), at(2))), form(message(at(3), at(2))));
  assert.notEqual(form(message(at(1), at(2))), form(message(at(1), at(3))));
});
