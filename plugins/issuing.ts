import { SibauthError } from "../errors.ts";
import { isSharing, MAX_STATIONS } from "../schemes/sharing.ts";
import type { IssueRequest, PublicKey, Scheme, Sharing } from "./contract.ts";

export { MAX_STATIONS };

export const UNSHARED: Sharing = { threshold: 1, stations: 1 };

/** So that the whole header stays below the 255 bytes that its length in the signed bytes can state. */
export const MAX_FIELDS = 32;

export function rootKey(anchor: Uint8Array): PublicKey {
  return { anchor, path: [], sharing: UNSHARED, credential: new Uint8Array() };
}

/** How a cell's key is split: as asked, or 2 of 3 where the scheme can. */
export function sharingFor(scheme: Scheme, wanted?: Sharing): Sharing {
  if (!wanted) return scheme.facts.threshold ? { threshold: 2, stations: 3 } : UNSHARED;
  const { threshold, stations } = wanted;
  if (!isSharing({ threshold, stations })) {
    throw new SibauthError(
      "out-of-range",
      `a key cannot be split ${threshold} of ${stations}`,
      `t of n needs 1 <= t <= n <= ${MAX_STATIONS}`,
    );
  }
  if (stations > 1 && !scheme.facts.threshold) {
    throw new SibauthError("not-applicable", `${scheme.name} has one signer`, "leave out --threshold, or use borg");
  }
  return wanted;
}

function optionsFor(scheme: Scheme, given: Readonly<Record<string, number>>): Record<string, number> {
  const known = Object.entries(scheme.options ?? {});
  const unknown = Object.keys(given).find((name) => !known.some(([option]) => option === name));
  if (unknown !== undefined) {
    const hint = known.length > 0 ? `its options are ${known.map(([name]) => name).join(", ")}` : "it has none";
    throw new SibauthError("not-found", `${scheme.name} has no option ${JSON.stringify(unknown)}`, hint);
  }
  return Object.fromEntries(known.map(([name, option]) => [name, given[name] ?? option.default]));
}

/** Has a scheme issue a key, and checks each dealt secret as its holder would. */
export async function issueKey(
  scheme: Scheme,
  request: IssueRequest,
): Promise<{ key: PublicKey; secrets: Uint8Array[] }> {
  const { parent, identity, sharing } = request;
  const { publicValue, credential, secrets } = await scheme.keygen.issue({
    ...request,
    options: optionsFor(scheme, request.options),
  });
  const key = { anchor: parent.anchor, path: [...parent.path, { identity, publicValue }], sharing, credential };
  if (secrets.length !== sharing.stations) {
    throw new SibauthError("plugin", `${scheme.name} dealt ${secrets.length} secrets to ${sharing.stations} stations`);
  }
  for (const [i, secret] of secrets.entries()) {
    if (await scheme.keygen.check?.(key, secret, i + 1) === false) {
      throw new SibauthError(
        "damaged",
        `the secret dealt to station ${i + 1} does not belong to its key`,
        "check the parent's key",
      );
    }
  }
  return { key, secrets };
}

/** Has a scheme issue the key that its stations made together. Each of `secrets` is only the parent's term. */
export function issueJointKey(
  scheme: Scheme,
  request: IssueRequest,
  commitments: readonly Uint8Array[],
): { key: PublicKey; secrets: Uint8Array[] } {
  const { parent, identity, sharing } = request, options = optionsFor(scheme, request.options);
  const { publicValue, credential, term } = scheme.keygen.joint!.issue({ ...request, options }, commitments);
  const key = { anchor: parent.anchor, path: [...parent.path, { identity, publicValue }], sharing, credential };
  return { key, secrets: Array.from({ length: sharing.stations }, () => term) };
}
