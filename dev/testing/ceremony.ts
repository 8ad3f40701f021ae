/** A key's ceremony without any service, for tests that need a key before they start one. */
import { deal } from "../../network/authority/dealing.ts";
import { enrolledStations } from "../../network/authority/enrolment.ts";
import { cellPlans } from "../../network/authority/plans.ts";
import { openAmf } from "../../network/authority/service.ts";
import { type Lab, STATIONS } from "../../network/lab/processes.ts";
import { StationDirectory } from "../../network/station/directory.ts";
import { systemRandom } from "../../plugins/random.ts";
import { SchemeRegistry } from "../../plugins/registry.ts";

/** Has the lab's stations make the first key of each cell, as of `nowMs`. */
export async function makeKeys(lab: Lab, nowMs: number = Date.now()): Promise<void> {
  const schemes = new SchemeRegistry();
  await using amf = await openAmf(lab.path("amf"), schemes);
  const cards = await enrolledStations(amf.registry);
  const stations = await Promise.all(STATIONS.map((name) => StationDirectory.open(lab.path(name))));
  for (const station of stations) station.peers = [...cards.values()];
  for (const plan of await cellPlans(amf.registry)) {
    const session = systemRandom(32).toHex(), invitation = { ...plan, session, scheme: amf.key.scheme.name };
    const contributions = await Promise.all(stations.map((station) => station.contribute(invitation, schemes)));
    lab.keyIds.push((await deal(amf, plan, cards, { number: 1, nowMs, made: { session, contributions } }))!.keyId);
  }
}
