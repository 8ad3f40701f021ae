/**
 * TESLA under a post-quantum root, after Darzi et al. (arXiv 2606.30542). The layout is ours.
 *
 * @module
 */
import { decodeHeader } from "../../broadcast/header.ts";
import { Recent } from "../../broadcast/recent.ts";
import { signedBytes } from "../../broadcast/signed-bytes.ts";
import { buildSib9 } from "../../rrc/message.ts";
import { equal } from "../../schemes/bytes.ts";
import { KEY_BYTES, MAC_BYTES } from "../../schemes/tesla/chain.ts";
import { chainOf, decodeSchedule, disclosedAt, intervalAt, type Schedule } from "../../schemes/tesla/schedule.ts";
import type { Claim, Decision, Finding, Receiver, Scheme } from "../contract.ts";
import { CERTIFICATE_BYTES, certificateOf, certificateParts, isCertified, keygen } from "./epochs.ts";
import { Listener, NO_ARRIVAL, OFF_CHAIN, sourceOf } from "./listener.ts";
import {
  chainEndsMs,
  closingMs,
  COMPANION_FIELDS,
  FIELDS,
  macInterval,
  scheduleOf,
  scheduleOptions,
  senderOf,
  type Tag,
  tagFor,
} from "./sending.ts";

/**
 * With a tag, the certificate is that of the MAC's epoch, and the link is the last key of the epoch before the
 * disclosed key's. A companion only discloses a key, with the certificate of that key's epoch.
 */
type Signature = { certificate: Uint8Array } & (Tag | { key: Uint8Array });

const COMPANION_BYTES = CERTIFICATE_BYTES + KEY_BYTES;
const TAGGED_BYTES = COMPANION_BYTES + KEY_BYTES + MAC_BYTES;
const CACHED_CERTIFICATES = 1024;

const UNCERTIFIED: Finding = {
  verdict: "bad-signature",
  reason: "the root's signature does not verify for this cell, epoch and chain",
};
const NOT_EMPTY: Finding = { verdict: "bad-signature", reason: "it has no MAC, and is not an empty SIB9" };

const EMPTY_SIB9 = buildSib9();
const HEADER_AT = signedBytes(new Uint8Array(), undefined, new Uint8Array()).length;
const ANY_RADIO = { pci: 0, arfcn: 0 };

/** Anyone can copy a disclosed key, so a companion that carries only a key must have no content. */
function isEmptySib9({ message }: Claim<Signature>): boolean {
  const header = message.subarray(HEADER_AT, HEADER_AT + message[HEADER_AT - 1]);
  const radio = decodeHeader(header).radioBound ? ANY_RADIO : undefined;
  const contentAt = signedBytes(header, radio, new Uint8Array()).length;
  return equal(message.subarray(contentAt), signedBytes(header, radio, EMPTY_SIB9).subarray(contentAt));
}

function receiver(root: Uint8Array): Receiver<Signature> {
  const listener = new Listener<Signature>();
  /** Each source's last certificate that verified. */
  const certified = new Recent<string, { epoch: number; certificate: Uint8Array }>(CACHED_CERTIFICATES);

  function receive(claim: Claim<Signature>): Decision<Signature>[] | Promise<Decision<Signature>[]> {
    if (claim.arrivalMs === undefined) return [{ claim, finding: NO_ARRIVAL }];
    const { signature, signedAtMs, cell } = claim, { certificate } = signature;
    const { keyId, anchor } = certificateParts(certificate);
    // Certificates can be replayed, so each key of a cell has a session of its own.
    const source = `${sourceOf(claim)} ${keyId.toHex()}`;
    if (!("mac" in signature) && !isEmptySib9(claim)) return [{ claim, finding: NOT_EMPTY }];
    const schedule = decodeSchedule(certificate)!, disclosed = disclosedAt(schedule, signedAtMs);
    const interval = "mac" in signature ? intervalAt(schedule, signedAtMs) + claim.fields.lead : disclosed;
    const epoch = chainOf(schedule, interval), known = certified.get(source);
    if (known?.epoch !== epoch || !equal(known.certificate, certificate)) {
      return isCertified(root, cell, epoch, certificate).then((holds) => {
        if (!holds) return [{ claim, finding: UNCERTIFIED }];
        certified.set(source, { epoch, certificate: new Uint8Array(certificate) });
        return receive(claim);
      });
    }

    const { keys, valid } = listener.open(source, [{ identity: cell, publicValue: new Uint8Array(keyId) }], schedule);
    keys.trustAnchor(epoch, anchor);
    if (!("mac" in signature)) {
      const finding = keys.offer(disclosed, signature.key) ? valid : OFF_CHAIN;
      return [...listener.release(source), { claim, finding }];
    }
    const closed = closedBy(schedule, disclosed);
    const bridged = !keys.has(closed) && keys.offer(closed, signature.link) ? listener.release(source) : [];
    return [...bridged, ...listener.hear(source, claim, signature)];
  }

  return { receive, finish: () => listener.finish() };
}

/** The last interval of the epoch before a disclosed key's. */
function closedBy(schedule: Schedule, disclosed: number): number {
  return chainOf(schedule, disclosed) * schedule.length - 1;
}

const scheme: Scheme<Signature> = {
  name: "emulsion",
  id: 6,
  summary: "TESLA under the root's MAYO-2 signature, which each SIB1 carries",
  facts: {
    securityBits: 128,
    postQuantum: true,
    threshold: false,
    failStop: false,
    delayed: true,
    experimental: true,
  },
  levels: 1,
  fields: FIELDS,
  options: scheduleOptions(4096),
  keygen,

  sign(key, request) {
    const sender = senderOf(key, request.secret), { schedule } = sender;
    const disclosed = disclosedAt(schedule, request.timeMs);
    if (request.companion) {
      const certificate = certificateOf(key, chainOf(schedule, disclosed));
      return { fields: COMPANION_FIELDS, signature: { certificate, key: sender.key(disclosed) } };
    }
    const certificate = certificateOf(key, chainOf(schedule, macInterval(schedule, request)));
    const { fields, tag } = tagFor(sender, request, sender.lastKey(chainOf(schedule, disclosed) - 1));
    return { fields, signature: { certificate, ...tag } };
  },

  companions(key, { firstMs, lastMs }) {
    const schedule = scheduleOf(key);
    return [...chainEndsMs(schedule, firstMs, lastMs), closingMs(schedule, lastMs)];
  },

  verify: receiver,
  bodyBytes: (_, { companion }) => companion ? COMPANION_BYTES : TAGGED_BYTES,

  encode(signature): Record<string, Uint8Array> {
    const parts = { ...certificateParts(signature.certificate), key: signature.key };
    return "mac" in signature ? { ...parts, previousKey: signature.link, mac: signature.mac } : parts;
  },

  decode(body, { companion, lead }) {
    if (body.length !== (companion ? COMPANION_BYTES : TAGGED_BYTES) || !decodeSchedule(body)) return null;
    let at = 0;
    const take = (length: number) => body.subarray(at, at += length);
    const certificate = take(CERTIFICATE_BYTES), key = take(KEY_BYTES);
    if (companion) return lead === 0 ? { certificate, key } : null;
    return { certificate, key, link: take(KEY_BYTES), mac: take(MAC_BYTES) };
  },
};

export default scheme;
