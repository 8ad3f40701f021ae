// Each plugin here breaks one rule of the contract, and must fail the check for that rule.
import assert from "node:assert/strict";
import multisig from "../../dev/testing/multisig-plugin.ts";
import { BadShareError } from "../../errors.ts";
import { library } from "../../plugins/library.ts";
import { SchemeRegistry } from "../../plugins/registry.ts";
import { checkScheme } from "../conformance.ts";

const good = multisig(library), borg = await new SchemeRegistry().load("borg");
const withThreshold = (changes, base = good) => ({ ...base, threshold: { ...base.threshold, ...changes } });
const withFailStop = (changes) => ({ ...good, failStop: { ...good.failStop, ...changes } });
const withJoint = (changes) => ({ ...borg, keygen: { ...borg.keygen, joint: { ...borg.keygen.joint, ...changes } } });
const withCommit = (change) => withThreshold({ commit: (...args) => change(good.threshold.commit(...args)) });

/** A scheme whose `sign` sees the stations through `change`. */
const withStations = (change) => ({
  ...good,
  sign: (key, request) =>
    good.sign(key, { ...request, stations: { ...request.stations, ...change(request.stations) } }),
});

/** A scheme that returns its last signature where `sign` fails and `isHidden` takes the error. */
function hiding(isHidden) {
  let last;
  const sign = (key, request) =>
    good.sign(key, request).then((signed) => last = signed, (error) => isHidden(error) ? last : Promise.reject(error));
  return { ...good, sign };
}

/** A scheme whose `share` takes the message from its `sign`, which works only where both run in one process. */
function sharingMemory() {
  let message;
  return {
    ...withThreshold({ share: (key, request) => good.threshold.share(key, { ...request, message }) }),
    sign: (key, request) =>
      good.sign(key, { ...request, messageFor: (fields) => message = request.messageFor(fields) }),
  };
}

function cachingOnKey() {
  const seen = new WeakSet();
  return {
    ...withThreshold({
      share: (key, request) => seen.has(key) ? good.threshold.share(key, request) : new Uint8Array(),
    }),
    sign: (key, request) => (seen.add(key), good.sign(key, request)),
  };
}

const BROKEN = {
  "claims a threshold that it lacks": [{ ...good, threshold: undefined }, /^its facts.*no `threshold`/],
  "claims to be fail-stop": [{ ...good, failStop: undefined }, /^its facts.*no `failStop`/],
  "denies being fail-stop": [{ ...good, facts: { ...good.facts, failStop: false } }, /^its facts.*is false/],
  "is fail-stop without slots": [
    { ...good, threshold: undefined, facts: { ...good.facts, threshold: false } },
    /^its facts.*to give it commitments/,
  ],
  "fills too few slots": [withCommit((round) => round.slice(0, 8)), /^commitments.*filled 8 slots/],
  "repeats a commitment in a batch": [withCommit((round) => round.map(() => round[0])), /^commitments.*came twice/],
  "repeats a commitment across batches": [
    withThreshold({
      commit(secret, count) {
        let drawn = 0;
        return good.threshold.commit(secret, count, (length) => new Uint8Array(length).fill(drawn++));
      },
    }),
    /^commitments.*came twice/,
  ],
  "has commitments of two lengths": [
    withCommit((round) => round.map((slot, i) => i ? { ...slot, commitment: slot.commitment.slice(1) } : slot)),
    /^commitments.*differ in length/,
  ],
  "leaves its own field out of `threshold.fields`": [
    withThreshold({ fields: ({ path }) => library.amfFields(path) }),
    /^the stations fill.*signers as 3, and `threshold.fields` as undefined/,
  ],
  "has a `threshold.fields` that is right for one set of signers": [
    withThreshold({ fields: ({ path }) => ({ ...library.amfFields(path), signers: 3 }) }),
    /^every set.*station 1 and 3 of a 2-of-3 key could not sign/,
  ],
  "deals station 3 a wrong secret": [
    {
      ...good,
      keygen: {
        ...good.keygen,
        issue(request) {
          const { secrets, ...issued } = good.keygen.issue(request);
          return { ...issued, secrets: secrets.map((secret, i) => i === 2 ? secrets[0] : secret) };
        },
      },
    },
    /^every set.*station 1 and 3 /,
  ],
  "drops the slot's high bits": [
    withStations(({ reserve }) => ({
      reserve: () => reserve().then((slot) => ({ ...slot, number: slot.number & 0xffff })),
    })),
    /^every set/,
  ],
  "hands `share` something through the key object": [cachingOnKey(), /^every set.*could not sign/],
  "hands `share` something through memory": [sharingMemory(), /^a share follows.*another share/],
  "signs on without a share": [hiding(({ message }) => /lacking/.test(message)), /^a missing share.*sent no share/],
  "does not verify its own signature": [
    hiding(({ message }) => /no signature/.test(message)),
    /^a bad share.*returned a signature/,
  ],
  "blames the first station, whichever was at fault": [
    { ...borg, sign: (key, request) => borg.sign(key, request).catch(() => Promise.reject(new BadShareError([1]))) },
    /^a bad share.*station 2 sent an empty share, but the BadShareError names \[1\]/,
  ],
  "takes any contribution and any share": [
    withJoint({ isSound: () => true, isShareOf: () => true }),
    /^a contribution is sound.*another ceremony/,
    /^a contribution promises.*made-up share/,
  ],
  "assembles a secret without a look at the key": [
    withJoint({ assemble: (key, station, parts) => borg.keygen.joint.assemble(key, station, parts) ?? parts.term }),
    /^a station assembles.*a key that the parent dealt/,
  ],
  "disowns every signature": [withFailStop({ isFrom: () => false }), /^a signature is from its.*false for the real/],
  "owns every signature": [withFailStop({ isFrom: () => true }), /^a signature is from its.*did not sign/],
  "looks only at who signed": [
    withFailStop({
      isFrom: (_, commitments, { signature }) =>
        signature.signers === [...commitments.keys()].reduce((bits, station) => bits | 1 << station - 1, 0),
    }),
    /^a signature is from no other nonces.*another commitment/,
    /^the drill's.*takes a forgery for the work of station 1 and 2/,
  ],
  "cannot forge": [
    withFailStop({ forgeFrom: (_key, _secrets, { signature }) => signature }),
    /^the drill's.*gave: bad-signature/,
  ],
};

async function faultsOf(scheme) {
  const results = await Array.fromAsync(checkScheme(scheme));
  return results.filter(({ fault }) => fault !== undefined).map(({ name, fault }) => `${name}: ${fault}`);
}

Deno.test("the multisignature conforms, with and without `failStop`", async () => {
  assert.deepEqual(await faultsOf(good), []);
  assert.deepEqual(await faultsOf({ ...good, failStop: undefined, facts: { ...good.facts, failStop: false } }), []);
});

for (const [flaw, [scheme, ...expected]] of Object.entries(BROKEN)) {
  Deno.test(`a plugin fails that ${flaw}`, async () => {
    const faults = await faultsOf(scheme);
    for (const pattern of expected) assert.ok(faults.some((fault) => pattern.test(fault)), faults.join("\n"));
  });
}
