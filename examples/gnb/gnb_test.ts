import assert from "node:assert/strict";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { buildGnb, hasGcc } from "../../dev/testing/gnb.ts";
import { Shell } from "../../dev/testing/shell.ts";

const test = (name, fn) => Deno.test({ name, ignore: !hasGcc, fn });

/** A feed that answers a SIB1 line with what `answer` gives, and hangs up if told to. */
async function mockFeed(path, answer, { hangUp = false } = {}) {
  const server = createServer((socket) => {
    socket.write("SIBAUTH-FEED 1\n");
    createInterface({ input: socket }).on("error", () => {}).once("line", async (line) => {
      const [, tag, start, hex] = /^SIB1 (\d+) (\d+) ([\da-f]+)$/.exec(line);
      socket[hangUp ? "end" : "write"]((await answer(tag, Number(start), hex)).join("\n") + "\n");
    });
  });
  await new Promise((resolve) => server.listen(path, resolve));
  return { [Symbol.asyncDispose]: () => new Promise((resolve) => server.close(resolve)) };
}

/** Each period's "signature" is the SIB1, the station's mark and the period's number. */
const periods = (mark, ...numbers) => (tag, start, hex) =>
  numbers.map((k) => `SIGNED ${tag} ${start + 160 * k} ${hex}${mark}0${k}`);

test("the library keeps to the feed's rules", async () => {
  using shell = new Shell();
  buildGnb(shell.directory, "feed_test");
  await shell.ok("./feed_test", /^passed$/m);
});

test("gnb loses no period to a missing, a stopped and a dying station", async () => {
  using shell = new Shell();
  buildGnb(shell.directory);
  let startMs;
  await using _stopped = await mockFeed(shell.path("stopped"), (tag, start) => {
    startMs = start;
    return [`STOPPED ${tag} no-quorum two are down`];
  });
  await using _dying = await mockFeed(shell.path("dying"), periods("aa", 0, 1), { hangUp: true });
  await using _sound = await mockFeed(shell.path("sound"), periods("bb", 0, 1, 2, 3, 4, 5));
  const { out, err } = await shell.ok("./gnb C0ffee 4 missing stopped dying sound");
  const lines = ["aa00", "aa01", "bb02", "bb03"].map((end, k) =>
    `${new Date(startMs + 160 * k).toISOString()} c0ffee${end}\n`
  );
  assert.deepEqual({ out, err }, { out: lines.join(""), err: "" });
});

test("gnb reports an unsigned period, and sends no other period's bytes in it", async () => {
  using shell = new Shell();
  buildGnb(shell.directory);
  const answer = (tag, ...rest) => [...periods("aa", 0, 2)(tag, ...rest), `STOPPED ${tag} halted by a notice`];
  await using _feed = await mockFeed(shell.path("feed"), answer);
  const { out, err } = await shell.exits(1, "./gnb c0 3 feed");
  assert.deepEqual(out.match(/c0\w+$/gm), ["c0aa00", "c0aa02"]);
  assert.match(err, /^\S+Z unsigned: feed: halted by a notice\n1 of 3 periods were unsigned\n$/);
  const options = ["--speed 0", "--speed nan", "--window 2s", "--window 160", "--repeats 1.5", "--fast 1"];
  const bad = ["", "c 1 feed", "c0 0 feed", "c0 1x feed", `c0 1 ${"x".repeat(200)}`];
  for (const args of [...bad, ...options.map((option) => `${option} c0 1 feed`)]) {
    await shell.exits(2, `./gnb ${args}`, /usage: gnb/);
  }
});

test("verify reads what gnb prints", async () => {
  using shell = await Shell.withKeys();
  buildGnb(shell.directory);
  const signed = (await shell.ok("sibauth sign --key keys/cell --window 10m sib1.hex")).out.trim();
  await using _feed = await mockFeed(shell.path("feed"), (tag, start) => [`SIGNED ${tag} ${start} ${signed}`]);
  await shell.ok(`./gnb ${"00".repeat(80)} 1 feed | sibauth verify --trust keys/root.pub`, /^valid/);
});

/** A feed that keeps signing 960 ms ahead. A period's "signature" is its start, as 12 hex digits. */
async function runningFeed(path, answerClock = () => "") {
  const clocks = [];
  const server = createServer((socket) => {
    socket.write("SIBAUTH-FEED 1\n");
    createInterface({ input: socket }).on("error", () => {}).on("line", (line) => {
      const [word, first, second] = line.split(" ");
      if (word === "CLOCK") return clocks.push(Number(first)), socket.write(answerClock());
      let startMs = Number(second);
      const timer = setInterval(() => {
        for (; startMs < Date.now() + 960 && socket.writable; startMs += 160) {
          socket.write(`SIGNED ${first} ${startMs} ${startMs.toString(16).padStart(12, "0")}\n`);
        }
      }, 10);
      socket.on("close", () => clearInterval(timer));
    });
  });
  await new Promise((resolve) => server.listen(path, resolve));
  return { clocks, [Symbol.asyncDispose]: () => new Promise((resolve) => server.close(resolve)) };
}

for (const [speed, count] of [[0.3, 4], [5.4, 60]]) {
  test(`at ${speed} times the wall clock, latched periods are fresh and keep their bytes`, async () => {
    using shell = new Shell();
    buildGnb(shell.directory);
    await using feed = await runningFeed(shell.path("feed"));
    const { out } = await shell.ok(`./gnb --speed ${speed} --window 2000 --repeats 8 c0 ${count} feed`);
    const sent = out.trim().split("\n").map((line) => line.split(" "));
    assert.equal(sent.length, 8 * count);
    for (const [k, [time, hex]] of sent.entries()) {
      const ageMs = Date.parse(time) - parseInt(hex, 16);
      assert.ok(ageMs >= 0 && ageMs < (k % 8 ? 2000 : 160), `transmission ${k} is ${ageMs} ms old`);
      assert.equal(hex, sent[k - k % 8][1]);
    }
    assert.ok(feed.clocks.length >= 2 && feed.clocks.length < 30, `${feed.clocks.length} CLOCK lines`);
    for (const ms of feed.clocks) assert.ok(sent.some(([, hex]) => parseInt(hex, 16) === ms));
  });
}

for (const [speed, count, side] of [[0.3, 5, "behind"], [5.4, 20, "ahead of"]]) {
  test(`at ${speed} times the wall clock, counted frames get a warning before a period is lost`, async () => {
    using shell = new Shell();
    buildGnb(shell.directory);
    await using feed = await runningFeed(shell.path("feed"), () => "ERROR expected SIB1 TAG START HEX\n");
    const { err } = await shell.exits(1, `./gnb --speed ${speed} --repeats 8 c0 ${2 * count} feed`);
    assert.match(err, new RegExp(`^\\S+ warning: clock drift: the radio is \\d+ ms ${side} the wall clock`));
    assert.doesNotMatch(err, /expected/);
    assert.ok(feed.clocks.length >= 1 && feed.clocks.length <= 3, "CLOCK stops once it is refused");
  });
}

test("gnb passes on what a station says of its clock", async () => {
  using shell = new Shell();
  buildGnb(shell.directory);
  await using _feed = await runningFeed(shell.path("feed"), () => "DRIFT -1700 the window nears its end\n");
  await shell.ok("./gnb --window 2000 c0 6 feed", /warning: the window nears its end/);
});
