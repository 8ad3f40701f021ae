import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Shell } from "../../dev/testing/shell.ts";
import { MAX_ANSWER_BYTES } from "./notice-sources.ts";
import { NoticeWatch } from "./notice-watch.ts";
import { Notices } from "./notices.ts";
import { readTrustAnchor } from "./trust.ts";

const { anchor, notice } = await (async () => {
  using shell = await Shell.withKeys("--scheme schnorr-hibs");
  await shell.ok("sibauth revoke --key keys/amf --for sib1.hex -o notice");
  const notice = JSON.stringify(JSON.parse(shell.read("notice")));
  return { anchor: readTrustAnchor(shell.path("keys/root.pub")), notice };
})();

async function until(condition) {
  for (let tries = 0; !condition(); tries++) {
    assert.ok(tries < 6000, `never came true: ${condition}`);
    await sleep(5);
  }
}

Deno.test("a directory is read again, and a bad file in it is reported once and hides no other", async () => {
  using shell = new Shell();
  const notices = new Notices([anchor]), warnings = [], directory = shell.path("notices");
  const start = () => NoticeWatch.start(notices, [directory], ({ message }) => warnings.push(message), 5);
  await assert.rejects(start, /no such file/);
  Deno.mkdirSync(directory);
  using _watch = await start();
  shell.write("notices/a", notice.slice(0, 500));
  await until(() => warnings.length > 0);
  shell.write("notices/b", notice);
  await until(() => notices.all.length === 1);
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /notices\/a is damaged/);
  await assert.rejects(start, /is damaged/);
});

Deno.test("each outage of a URL is reported once, and polling goes on", async () => {
  const notices = new Notices([anchor]), warnings = [], paths = [];
  let answer = () => new Response(null, { status: 302, headers: { location: "/elsewhere" } });
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    paths.push(new URL(request.url).pathname);
    return answer();
  });
  const url = `http://127.0.0.1:${server.addr.port}/notices?token=secret`;
  using _watch = await NoticeWatch.start(notices, [url], ({ message }) => warnings.push(message), 5);
  async function serve(body, status = 200) {
    answer = () => new Response(body, { status });
    const polls = paths.length + 3;
    await until(() => paths.length >= polls);
  }
  await serve("down", 503);
  await serve("");
  await serve(new Uint8Array(MAX_ANSWER_BYTES + 1));
  assert.equal(notices.all.length, 0);
  await serve(`<html>\n${notice}\n`);
  await serve("");
  assert.equal(notices.all.length, 1);
  assert.deepEqual([...new Set(paths)], ["/notices"]);
  assert.equal(warnings.length, 3);
  assert.match(warnings.join("\n"), /redirects.*\n.*over \d+ bytes\nline 1 of .* is not a halting notice/);
  assert.doesNotMatch(warnings.join(), /secret/);
});
