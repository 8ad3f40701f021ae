// Each role on a host of its own: a network namespace, joined to the others by a bridge in one more.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { Lab, STATIONS } from "../../network/lab/processes.ts";
import { until } from "../../platform/waiting.ts";
import { exampleSib1 } from "../../rrc/example.ts";
import { Air } from "../testing/air.ts";
import { SIBAUTH } from "../testing/shell.ts";

const NODES = ["authority", ...STATIONS], SIB1 = exampleSib1();
const space = (node) => `sibauth-${Deno.pid}-${node}`;
const hostOf = (node) => `192.0.2.${NODES.indexOf(node) + 1}`;

function ip(...args) {
  const { status, stdout, stderr } = spawnSync("ip", args);
  assert.equal(status, 0, `ip ${args.join(" ")}: ${stderr}`);
  return String(stdout);
}

const canMakeHosts = spawnSync("ip", ["netns", "add", space("probe")]).status === 0;
if (canMakeHosts) ip("netns", "delete", space("probe"));

function makeHosts(stack) {
  for (const node of ["switch", ...NODES]) {
    ip("netns", "add", space(node));
    stack.defer(() => void ip("netns", "delete", space(node)));
  }
  ip("-n", space("switch"), "link", "add", "name", "switch", "up", "type", "bridge");
  for (const node of NODES) {
    ip(
      "-n",
      space("switch"),
      "link",
      "add",
      "name",
      node,
      "type",
      "veth",
      "peer",
      "name",
      "eth0",
      "netns",
      space(node),
    );
    ip("-n", space("switch"), "link", "set", "dev", node, "master", "switch", "up");
    ip("-n", space(node), "address", "add", `${hostOf(node)}/24`, "dev", "eth0");
    for (const device of ["eth0", "lo"]) ip("-n", space(node), "link", "set", "dev", device, "up");
  }
}

// Off the bridge, a host's packets vanish and nobody is told.
const cut = (node) => ip("-n", space("switch"), "link", "set", "dev", node, "nomaster");
const join = (node) => ip("-n", space("switch"), "link", "set", "dev", node, "master", "switch");

Deno.test("any one host may be cut off; a cell without a majority stops, and resumes", {
  ignore: !canMakeHosts && !Deno.env.get("SIBAUTH_REQUIRE_TOOLS"),
}, async () => {
  await using stack = new AsyncDisposableStack();
  makeHosts(stack);
  const launch = (node) => ["ip", "netns", "exec", space(node), ...SIBAUTH];
  const lab = stack.use(await Lab.create({ sib1s: [SIB1], launch, hostOf, audit: { name: "ml-dsa" } }));
  lab.health = (node) =>
    JSON.parse(ip("netns", "exec", space(node), "curl", "-s", "--noproxy", "*", lab.url(node, "/healthz")));
  await lab.startAll("--stock", "512");
  await lab.stocked(512);
  const air = stack.use(new Air(lab, SIB1));
  await air.pass(1);

  // The leader's partner, the leader, the next leader's partner, and the authority.
  for (const node of ["south", "north", "west", "authority"]) {
    cut(node);
    await air.pass(14);
    join(node);
    await lab.stocked();
  }
  air.assertNoGap();

  for (const node of ["north", "south"]) cut(node);
  await until("signing stops", () => /^no-quorum/.test(air.periods.at(-1).trouble));
  join("north");
  await until("signing resumes", () => air.periods.at(-1).found?.verdict === "valid");
});
