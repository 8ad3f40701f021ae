// Epochs on the air, from running stations and from `gnb run`.
import assert from "node:assert/strict";
import { pathId } from "../../broadcast/identity.ts";
import { cellNames, parseSib1 } from "../../broadcast/trust.ts";
import { readTrustAnchor } from "../../network/keys/trust.ts";
import { STATIONS } from "../../network/lab/processes.ts";
import { Approvals } from "../../network/station/approvals.ts";
import { Verifier } from "../../phone/verifier.ts";
import { exists } from "../../platform/files.ts";
import { until } from "../../platform/waiting.ts";
import { exampleSi, exampleSib1 } from "../../rrc/example.ts";
import { parseMessage } from "../../rrc/message.ts";
import { openFeed } from "../testing/air.ts";
import { network } from "../testing/network.ts";
import { Shell } from "../testing/shell.ts";

const SIB1 = exampleSib1(), CHANGED = exampleSib1({ barred: true }), SIB9 = exampleSi("sib9");

/** Signs a SIB1, changes it in mid-epoch, and halts the key in the middle of the next. */
async function changeAndHalt(socket, trust, halt) {
  using feed = await openFeed(socket);
  async function slotsOf(tag, count) {
    const slots = new Set();
    for (let i = 0; i < count; i++) {
      const [, , time, hex] = await feed.hear(new RegExp(`^SIGNED ${tag} `));
      const phone = new Verifier({ anchors: [readTrustAnchor(trust)] });
      const [{ verdict, slot }] = await phone.receive({ bytes: Uint8Array.fromHex(hex), arrivalMs: +time });
      assert.equal(verdict, "valid");
      slots.add(slot);
    }
    return [...slots];
  }
  await feed.say(`SIB1 1 ${Date.now() + 320} ${SIB1.toHex()}`);
  const before = await slotsOf(1, 8), changedMs = Date.now();
  await feed.say(`SIB1 2 ${changedMs + 640} ${CHANGED.toHex()}`);
  const [, , firstMs] = await feed.hear(/^SIGNED 2 /);
  assert.ok(Math.max(+firstMs, Date.now()) - changedMs < 1000);
  const after = await slotsOf(2, 4);
  assert.deepEqual([before.length, after.length, before[0] === after[0]], [1, 1, false]);
  await halt();
  await feed.hear(/^STOPPED 2 halted/);
  assert.ok(Date.now() - changedMs < 9000, "the chain ran to the end of its epoch");
}

Deno.test("gnb run signs once an epoch, starts another for a changed SIB1, and stops a halted key's chain", async () => {
  using shell = await Shell.withKeys("--scheme borg-epoch --audit ml-dsa");
  const feeder = shell.spawn("exec sibauth gnb run --key keys/cell --socket feed.sock 2>log");
  try {
    await until("it listens", () => exists(shell.path("feed.sock")));
    const halt = () => shell.ok("sibauth revoke --key keys/amf --for sib1.hex -o notice");
    await changeAndHalt(shell.path("feed.sock"), shell.path("keys/root.pub"), halt);
  } finally {
    feeder.kill();
    await feeder.output();
  }
});

Deno.test("stations refuse a bad epoch, renew a key that is running out, and feed epochs until it is halted", async () => {
  function prepare(lab) {
    for (const name of STATIONS) {
      const approvals = new Approvals(lab.path(name));
      approvals.approve(parseMessage(CHANGED), {});
      approvals.approve(parseMessage(SIB9), { cells: cellNames(parseSib1(SIB1)) });
    }
  }
  await using net = await network({ scheme: "borg-epoch", prepare });
  using shell = new Shell();
  const { lab } = net, [{ own }] = net.stations[0].groups, tip = new Uint8Array(16);
  const ask = (periods, aheadMs, message = SIB1) => {
    const timeMs = 10 * Math.round((Date.now() + aheadMs) / 10), slot = own.unspent[0][0];
    return own.share(2, { slot, signers: [1, 2], timeMs, windowMs: 200, message, epoch: { tip, periods } });
  };
  await assert.rejects(ask(256, 0), /allows no epoch of 256/);
  await assert.rejects(ask(64, 2500), /from its clock/);
  await assert.rejects(ask(64, 0, exampleSi("sib9", { timeMs: Date.now() })), /for one period/);

  // The authority says that three quarters of the slots are gone, and an empty vault makes the station ask it.
  const { registry } = net.authority.parent, nextSlot = registry.nextSlot.bind(registry);
  registry.nextSlot = async (path) => Math.max(await nextSlot(path), pathId(path) === own.id ? 49_152 : 0);
  own.discardBelow(2 ** 16);
  await until("the key is renewed", () => net.stations[0].groups[1]?.stock().length);
  assert.equal(net.events.find(({ event }) => event === "replacing").cause, "few-slots");

  await changeAndHalt(
    lab.sockets[0],
    lab.trust,
    () => shell.ok(`sibauth revoke --key ${lab.path("amf")} --for sib1.hex -o notice`),
  );
});
