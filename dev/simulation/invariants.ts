/** What must hold, whatever went wrong. Each check throws where it does not. */
import assert from "node:assert/strict";
import { asFirstPeriod } from "../../broadcast/epoch.ts";
import { pathId } from "../../broadcast/identity.ts";
import type { TrustAnchor } from "../../broadcast/trust.ts";
import { exportArchive } from "../../network/audit/archive.ts";
import { lookUp, type Sought } from "../../network/audit/lookup.ts";
import { denySignature, proveForgery } from "../../network/forgery/prove.ts";
import type { Suspect } from "../../network/forgery/suspect.ts";
import { openRegistry } from "../../network/issuer/registry.ts";
import { STATIONS } from "../../network/lab/processes.ts";
import { Station } from "../../network/slots/station.ts";
import { Verifier } from "../../phone/verifier.ts";
import { exists } from "../../platform/files.ts";
import type { Network } from "./network.ts";

/** A broadcast that verified. */
export interface Genuine extends Sought {
  suspect: Suspect;
}

/** Watches every share that leaves any station, until it is disposed of. `twice` lists the slots that gave two. */
export function watchShares(): Disposable & { twice: string[] } {
  const { share } = Station.prototype, given = new Set<string>(), twice: string[] = [];
  Station.prototype.share = async function (request) {
    const result = await share.call(this, request);
    const name = `station ${this.number} in slot ${request.slot} of ${pathId(this.key.lineage.path)}`;
    if (given.size === given.add(name).size) twice.push(name);
    return result;
  };
  return { twice, [Symbol.dispose]: () => void (Station.prototype.share = share) };
}

/** Every period that was signed verifies, and no slot has two signatures. */
export async function verifyHeard({ heard }: Network, anchors: TrustAnchor[]): Promise<Genuine[]> {
  const phone = new Verifier({ anchors }), genuine = new Map<string, Genuine>();
  const signatures = new Map<string, string>();
  for (const { bytes, startMs, atMs } of heard) {
    if (!bytes) continue;
    const [{ verdict, reason, path, slot, content }] = await phone.receive({ bytes, arrivalMs: startMs });
    assert.equal(verdict, "valid", `the SIB1 sent at ${atMs} ms is ${verdict}: ${reason}`);
    const name = `slot ${slot} of ${pathId(path!)}`, { signed: message, extension } = content!;
    const signature = message.toHex() + asFirstPeriod(message, extension).toHex();
    assert.ok(signatures.getOrInsert(name, signature) === signature, `${name} signed twice`);
    genuine.set(bytes.toHex(), { path: path!, slot: slot!, message, extension, suspect: { broadcast: bytes } });
  }
  return [...genuine.values()];
}

/** Why each broadcast that the authority's archive does not show as logged is not. */
export async function missingFromLog(network: Network, anchors: TrustAnchor[], genuine: Genuine[]): Promise<string[]> {
  const registry = await openRegistry(network.path("amf")), archive = network.path("archive");
  const pieces = await Array.fromAsync(exportArchive(registry, await registry.keys()));
  await registry.close();
  Deno.writeTextFileSync(archive, pieces.join(""));
  return (await lookUp(archive, anchors, genuine)).flatMap(({ verdict, reason }, i) =>
    verdict === "logged" ? [] : [`slot ${genuine[i].slot} of ${pathId(genuine[i].path)} is ${verdict}: ${reason}`]
  );
}

/** Asks the AMF and each station, with all the denials that the stations will give. */
export async function refuseToFrame(network: Network, { path, slot, suspect }: Genuine): Promise<void> {
  const stations = STATIONS.map((name) => network.path(`${name}/keys/${pathId(path)}`)).filter(exists), denials = [];
  for (const station of stations) denials.push(await denySignature(station, suspect));
  const options = { denials: denials.filter((denial) => typeof denial !== "string") };
  for (const witness of [network.path("amf"), ...stations]) {
    const { finding } = await proveForgery(witness, suspect, options);
    assert.ok(finding === "genuine" || finding === "undecided", `${witness} finds slot ${slot} ${finding}`);
  }
}
