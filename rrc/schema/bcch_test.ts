import assert from "node:assert/strict";
import * as fc from "fast-check";
import { corpus } from "../../dev/testing/corpus.ts";
import { dissect, hasTshark } from "../../dev/testing/tshark.ts";
import type { Shape } from "../asn1.ts";
import { BitReader } from "../bits.ts";
import { encodeSib1, EXAMPLE_SIBS, exampleSi, type Sib1Value } from "../example.ts";
import { encodeSi, labSibs, type SiValue } from "../example-si.ts";
import { buildSib9, parseMessage, withExtension, withoutExtension } from "../message.ts";
import { decode, encode } from "../uper.ts";
import { bcchDlSchMessage, sib1, systemInformationIes } from "./bcch.ts";

/** Groups that no release defines yet, so that tshark too passes over them by their length. */
const unknownAdditions = fc.uint8Array({ minLength: 1, maxLength: 3 }).map((
  octets,
) => [...Array(30).fill(null), octets]);

function arbitrary(type: Shape): fc.Arbitrary<unknown> {
  switch (type.kind) {
    case "null":
      return fc.constant(null);
    case "integer":
      return fc.oneof(fc.integer({ min: type.min, max: type.max }), fc.constantFrom(type.min, type.max));
    case "enumerated":
      return fc.constantFrom(...type.names);
    case "bitString":
      return fc.integer({ min: 0, max: 2 ** type.size - 1 });
    case "sequenceOf":
      return fc.array(arbitrary(type.element), { minLength: type.min, maxLength: Math.min(type.max, type.min + 2) });
    case "choice":
      return fc.oneof(...type.alternatives.map(({ name, type }) => fc.record({ [name]: arbitrary(type) })));
    case "sequence": {
      const fields = type.fields.filter(({ type }) => type.kind !== "notModelled" && type.kind !== "octetString");
      const members = Object.fromEntries(
        fields.map((
          { name, type, optional },
        ) => [name, optional ? fc.option(arbitrary(type), { nil: undefined, freq: 4 }) : arbitrary(type)]),
      );
      if (type.extensible) {
        members.additions = fc.oneof({ arbitrary: fc.constant(undefined), weight: 7 }, unknownAdditions);
      }
      return fc.record(members);
    }
    default:
      throw new Error(`no values are made for ${type.kind}`);
  }
}

/** The dotted path of every field and alternative that a type has. */
function branchesOf(type: Shape, path = ""): string[] {
  if (type.kind === "sequenceOf") return branchesOf(type.element, path);
  const members = type.kind === "sequence" ? type.fields : type.kind === "choice" ? type.alternatives : [];
  return members.filter((member) => member.type.kind !== "notModelled")
    .flatMap(({ name, type }) => [`${path}.${name}`, ...branchesOf(type, `${path}.${name}`)]);
}

function collectBranches(value: unknown, found: Set<string>, path = ""): void {
  if (Array.isArray(value)) return value.forEach((element) => collectBranches(element, found, path));
  if (typeof value !== "object" || value === null) return;
  for (const [name, member] of Object.entries(value)) {
    if (member !== undefined) collectBranches(member, found.add(`${path}.${name}`), `${path}.${name}`);
  }
}

const values = await fc.sample(fc.noBias(arbitrary(sib1)), { seed: 38331, numRuns: 400 }) as Sib1Value[];
for (const value of values) value.cellAccessRelatedInfo.plmnIdentityInfoList[0].plmnIdentityList[0].mcc ??= [0, 0, 1];
const messages = values.map(encodeSib1);
const markerOf = (i: number): Uint8Array => Uint8Array.of(0, 0xc0, 0xde, i >> 8, i & 0xff);

Deno.test("the random SIB1s take every branch of the schema", () => {
  const found = new Set([".lateNonCriticalExtension"]);
  collectBranches(values, found);
  assert.deepEqual(branchesOf(sib1).filter((branch) => !found.has(branch)), []);
});

Deno.test("splicing gives what encoding the field gives, and each message's end is found", () => {
  messages.forEach((bytes, i) => {
    const signed = withExtension(parseMessage(Uint8Array.from([...bytes, 0, 0])), markerOf(i));
    assert.deepEqual(signed, encodeSib1({ ...values[i], lateNonCriticalExtension: markerOf(i) }));
    assert.deepEqual(withoutExtension(parseMessage(signed)), bytes);
  });
});

Deno.test("real SIB1s encode back to their bytes", { ignore: corpus.length === 0 }, () => {
  for (const { hex, messageBytes } of corpus) {
    const value = decode(bcchDlSchMessage, new BitReader(Uint8Array.fromHex(hex)));
    assert.equal(encode(bcchDlSchMessage, value).toHex(), hex.slice(0, messageBytes * 2));
  }
});

Deno.test("tshark finds the extension where we put it, and no other change", { ignore: !hasTshark }, async () => {
  const real = corpus.map((row) => parseMessage(Uint8Array.fromHex(row.hex))).filter((message) => !message.extension);
  const plain = [...messages, buildSib9(), ...real.map((message) => message.bytes)];
  const [before, after] = await Promise.all([
    dissect(plain),
    dissect(plain.map((bytes, i) => withExtension(parseMessage(bytes), markerOf(i)))),
  ]);
  after.forEach(({ malformed, fields }, i) => {
    const marker = `nr-rrc.lateNonCriticalExtension=${markerOf(i).toHex().match(/../g)!.join(":")}`;
    assert.ok(!malformed && fields.includes(marker), `message ${i}`);
    assert.deepEqual(fields.filter((field) => field !== marker), before[i].fields);
  });
});

Deno.test("tshark reads the fields after the extension as we wrote them", { ignore: !hasTshark }, async () => {
  (await dissect(messages)).forEach(({ fields }, i) => {
    const release17 = values[i].nonCriticalExtension?.nonCriticalExtension?.nonCriticalExtension;
    const barred = release17?.cellBarredNtn;
    const expected = barred === undefined ? undefined : `nr-rrc.cellBarredNTN_r17=${barred === "barred" ? 0 : 1}`;
    assert.equal(fields.find((field) => field.startsWith("nr-rrc.cellBarredNTN_r17")), expected, `message ${i}`);
  });
});

const siValues = await fc.sample(fc.noBias(arbitrary(systemInformationIes)), {
  seed: 38331,
  numRuns: 600,
}) as SiValue[];
for (const [i, sib] of siValues.flatMap((value) => value.sibTypeAndInfo).entries()) {
  if (i % 2 && !sib.sib2) Object.values(sib)[0].lateNonCriticalExtension = Uint8Array.of(7);
  // tshark reads a warning's text once its last segment has come, and would fault a random one.
  const segment = {
    warningMessageSegment: labSibs().sib8.warningMessageSegment,
    warningMessageSegmentType: "notLastSegment",
  };
  if (sib.sib7 ?? sib.sib8) Object.assign(sib.sib7 ?? sib.sib8, segment);
  if (sib.sib8 && i % 3) sib.sib8.warningAreaCoordinatesSegment = Uint8Array.of(1, 2, 3);
}

/** Each integer, and the index of each enumerated value, in the order of encoding. */
function numbersOf(type: Shape, value): number[] {
  if (value === undefined) return [];
  if (type.kind === "integer") return [value];
  if (type.kind === "enumerated") return [type.names.indexOf(value)];
  if (type.kind === "sequenceOf") return value.flatMap((element) => numbersOf(type.element, element));
  const members = type.kind === "sequence" ? type.fields : type.kind === "choice" ? type.alternatives : [];
  // tshark shows timeInfoUTC as a date.
  return members.filter(({ name }) => name !== "timeInfoUtc").flatMap(({ name, type }) => numbersOf(type, value[name]));
}

Deno.test("the random SIB2s to SIB9s take every branch of the schema, and the end of each is found", () => {
  const found = new Set([".lateNonCriticalExtension"]);
  collectBranches(siValues, found);
  assert.deepEqual(branchesOf(systemInformationIes).filter((branch) => !found.has(branch)), []);
  siValues.forEach((value, i) => {
    const signed = withExtension(parseMessage(Uint8Array.from([...encodeSi(value), 0, 0])), markerOf(i));
    assert.deepEqual(signed, encodeSi({ ...value, lateNonCriticalExtension: markerOf(i) }));
  });
});

Deno.test("tshark reads SIB2 to SIB9 as we wrote them, then the extension", { ignore: !hasTshark }, async () => {
  const signed = siValues.map((value, i) => withExtension(parseMessage(encodeSi(value)), markerOf(i)));
  (await dissect(signed)).forEach(({ malformed, fields }, i) => {
    assert.ok(!malformed, `message ${i}`);
    assert.equal(fields.at(-1), `nr-rrc.lateNonCriticalExtension=${markerOf(i).toHex().match(/../g)!.join(":")}`);
    const shown = fields.map((field) => field.split("=")[1]);
    let at = 0;
    for (const number of numbersOf(systemInformationIes, siValues[i])) {
      at = shown.indexOf(String(number), at) + 1;
      assert.ok(at > 0, `message ${i} lacks ${number}: ${fields}`);
    }
  });
});

Deno.test("tshark reads each example, and the text of the warnings", { ignore: !hasTshark }, async () => {
  const examples = EXAMPLE_SIBS.map((sib) => exampleSi(sib, { text: "Flood drill" }));
  // The coding scheme comes after the text, so tshark can read a warning only when it is repeated.
  const read = (await dissect([...examples, ...examples])).slice(examples.length);
  assert.deepEqual(read.filter(({ malformed }) => malformed), []);
  const worded = EXAMPLE_SIBS.filter((_, i) => read[i].fields.some((field) => field.endsWith("=Flood drill")));
  assert.deepEqual(worded, ["sib7", "sib8"]);
});
