/**
 * Keys of the Schnorr schemes. A link's public value is its `Q`; a credential is the commitments to the shares.
 *
 * @module
 */
import { encodeIdentity, type KeyPath } from "../../broadcast/identity.ts";
import { SibauthError } from "../../errors.ts";
import * as joint from "../../schemes/borg/joint.ts";
import { checkDealtShare, deal, type GroupKey } from "../../schemes/borg/keys.ts";
import { concat, equal } from "../../schemes/bytes.ts";
import { isSecret, type Point, type Scalar, type Suite, type Verifier } from "../../schemes/group/suite.ts";
import { deriveKey, extract, makeRoot, type Step } from "../../schemes/hierarchy.ts";
import type { Ceremony, IssuedKey, IssueRequest, JointKeygen, Keygen, PublicKey } from "../contract.ts";

/** A key's public side, decoded and ready to check its own signatures. */
export interface OpenKey extends GroupKey {
  verifies: Verifier;
}

export function stepsOf(path: KeyPath): Step[] {
  return path.map((link) => ({ identity: encodeIdentity(link.identity), q: link.publicValue }));
}

export function damagedKey(what: string): SibauthError {
  return new SibauthError("damaged", `${what} is damaged`, "issue a new key");
}

/** Passes a secret on, if the arithmetic can take it. */
export function asSecret(suite: Suite, secret: Uint8Array): Scalar {
  if (!isSecret(suite, secret)) throw damagedKey("the key's secret");
  return secret;
}

/** The keys of one scheme. */
export class Keys {
  readonly #opened = new WeakMap<PublicKey, OpenKey>();

  readonly keygen: Keygen = {
    root: (random) => makeRoot(this.suite, random),
    issue: (request) => this.#issue(request),
    check: (key, secret, station) => this.#check(key, secret, station),
  };

  constructor(readonly suite: Suite, readonly scheme: string, readonly splits: boolean) {
    if (splits) this.keygen.joint = this.#joint();
  }

  open(key: PublicKey): OpenKey {
    const opened = this.#decode(key);
    if (!opened) throw damagedKey("the public part of the key");
    return opened;
  }

  #decode(key: PublicKey): OpenKey | null {
    const known = this.#opened.get(key);
    if (known) return known;
    const { suite, scheme } = this, { anchor, credential, sharing } = key, length = suite.pointLength;
    if (credential.length !== (sharing.threshold - 1) * length || sharing.threshold > sharing.stations) return null;
    const publicKey = deriveKey({ suite, scheme, anchor }, stepsOf(key.path));
    if (!publicKey) return null;
    const coefficients = Array.from(
      { length: sharing.threshold - 1 },
      (_, i) => credential.subarray(i * length, (i + 1) * length),
    );
    const opened = { publicKey, coefficients, verifies: suite.verifier(publicKey) };
    this.#opened.set(key, opened);
    return opened;
  }

  /** A key that is not split is its own only share, so one check serves root, AMF and cell. */
  #check(key: PublicKey, secret: Uint8Array, station: number): boolean {
    const opened = this.#decode(key);
    return opened !== null && station <= key.sharing.stations && checkDealtShare(this.suite, opened, station, secret);
  }

  #joint(): JointKeygen {
    const { suite } = this, one = suite.scalar(1);
    const of = ({ context = new Uint8Array(), sharing }: Partial<Ceremony> & Pick<Ceremony, "sharing">) => ({
      suite,
      context,
      ...sharing,
    });
    return {
      contribute: (ceremony, station, random) => joint.contribute(of(ceremony), station, random),
      isSound: (ceremony, station, commitment) => joint.isSound(of(ceremony), station, commitment),
      isShareOf: (ceremony, commitment, station, share) => joint.isShareOf(of(ceremony), commitment, station, share),
      issue: (request, commitments) => {
        const sums = joint.sumOf(of(request), commitments);
        if (!sums) throw damagedKey("the stations' part of the key");
        const { q, secret } = this.#extract(request, sums[0]);
        return { publicValue: q, credential: concat(sums.slice(1)), term: secret };
      },
      // With the contributors' own coefficients, a share fits the public key only if that holds all their parts.
      assemble: (key, station, { commitments, shares, term }) => {
        const sums = joint.sumOf(of(key), commitments);
        if (!sums || !equal(key.credential, concat(sums.slice(1))) || !suite.isScalar(term)) return null;
        const secret = shares.reduce((sum, share) => suite.mulAdd(share, one, sum), term);
        return this.#check(key, secret, station) ? secret : null;
      },
    };
  }

  #extract(
    { parent, parentSecret, identity, sharing, random }: IssueRequest,
    own?: Point,
  ): { q: Point; secret: Scalar } {
    const { suite, scheme } = this;
    if (sharing.stations !== 1 && !(this.splits && identity.role === "cell")) {
      throw new SibauthError(
        "not-applicable",
        `${scheme} cannot split this key`,
        "only a borg cell key has several stations",
      );
    }
    if (parent.sharing.stations !== 1 || !this.#check(parent, parentSecret, 1)) {
      throw new SibauthError(
        "wrong-key",
        "the parent's secret does not match its public key",
        "check the parent's key files",
      );
    }
    return extract(
      { suite, scheme, anchor: parent.anchor },
      { path: stepsOf(parent.path), secret: parentSecret },
      encodeIdentity(identity),
      random,
      own,
    );
  }

  #issue(request: IssueRequest): IssuedKey {
    const { suite } = this, { sharing, random } = request, { q, secret } = this.#extract(request);
    try {
      const { shares, coefficients } = deal(suite, secret, sharing.threshold, sharing.stations, random);
      return { publicValue: q, credential: concat(coefficients), secrets: shares };
    } finally {
      secret.fill(0);
    }
  }
}
