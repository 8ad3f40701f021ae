/** A certificate authority for the core's functions. It needs no OpenSSL. */
import { join } from "node:path";
import { SibauthError } from "../errors.ts";
import { createEntries, exists, makeDirectory, readText, SECRET_MODE, writeNew } from "../platform/files.ts";
import { equal, type Random } from "../schemes/bytes.ts";
import { ecdsa } from "../schemes/chains/ecdsa.ts";
import { eddsa } from "../schemes/chains/eddsa.ts";
import { mlDsa } from "../schemes/chains/webcrypto.ts";
import { issueCertificate, type Issuer, type Name, NO_EXPIRY_MS, type Profile } from "../schemes/x509/certificate.ts";
import { decodePkcs8, encodePkcs8, subjectPublicKey } from "../schemes/x509/keys.ts";
import { fromPem, toPem } from "../schemes/x509/pem.ts";
import { type Certificate, readCertificate } from "../schemes/x509/read-certificate.ts";
import { formatName, parseName } from "./names.ts";
import { isPostQuantum, PKI_FILES } from "./tls/context.ts";

export const CA_ALGORITHMS = ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87", "Ed25519", "P-256"] as const;

export type CaAlgorithm = typeof CA_ALGORITHMS[number];

/** Holds the key that issues, and its chain. A CA above it that was made in the same run is in `parent/` there. */
const CA_DIRECTORY = "do-not-deploy";
const CA_FILES = { key: "ca-key.pem", chain: "ca-chain.pem" };

const DAY_MS = 86_400_000, FILE_BYTES = 1 << 20;
const DEFAULTS = { algorithm: "ML-DSA-65", lifetimeMs: 365 * DAY_MS, caLifetimeMs: 3650 * DAY_MS } as const;
/** A certificate starts this early, for a peer whose clock is behind. */
const SKEW_MS = 300_000;

const PRIMITIVES = {
  "ML-DSA-44": mlDsa(44),
  "ML-DSA-65": mlDsa(65),
  "ML-DSA-87": mlDsa(87),
  "Ed25519": eddsa,
  "P-256": ecdsa,
};

const random: Random = (length) => crypto.getRandomValues(new Uint8Array(length));

export interface PkiRequest {
  out: string;
  nowMs: number;
  /** The function's DNS names and IP addresses. With none, only a CA is made: a root, or one more below `issuer`. */
  names: readonly string[];
  /** By default that of the CA, or ML-DSA-65. */
  algorithm?: CaAlgorithm;
  lifetimeMs?: number;
  /** An earlier `out`, or its CA's directory. Without it, a new root is made. */
  issuer?: string;
  /** How many more CAs to put below the root or the issuer. */
  intermediates?: number;
  /** The kind of key and the lifetime of each CA that is made. */
  caAlgorithm?: CaAlgorithm;
  caLifetimeMs?: number;
}

export interface Pki {
  names: string[];
  /** The kinds of key, from its own up to the root's. */
  chain: string[];
  expiresMs: number;
  /** Where the key of a new CA lies. */
  caDirectory?: string;
}

interface Holder extends Issuer {
  algorithm: CaAlgorithm;
  secret: Uint8Array;
  notAfterMs: number;
  /** From its own certificate up to the root's. */
  chain: Uint8Array[];
}

const isOffered = (algorithm: string): algorithm is CaAlgorithm => Object.hasOwn(PRIMITIVES, algorithm);
const certificatesPem = (chain: readonly Uint8Array[]) => chain.map((each) => toPem("CERTIFICATE", each)).join("");

function readChain(path: string): { chain: Uint8Array[]; first: Certificate & { algorithm: CaAlgorithm } } {
  const text = readText(path, FILE_BYTES), chain = fromPem("CERTIFICATE", text), all = chain.map(readCertificate);
  const [first] = all, isWhole = all.every(Boolean) && chain.length === text.split("-----BEGIN").length - 1;
  if (first && isWhole && isOffered(first.algorithm)) return { chain, first: { ...first, algorithm: first.algorithm } };
  throw new SibauthError("damaged", `${path} is damaged, or not from \`sibauth sidecar ca\``, "restore it from a copy");
}

async function readIssuer(path: string, nowMs: number): Promise<Holder> {
  const home = [path, join(path, CA_DIRECTORY)].find((each) => exists(join(each, CA_FILES.key)));
  if (home === undefined) {
    throw new SibauthError(
      "wrong-key",
      `${path} holds no CA's key`,
      `name the CA's ${CA_DIRECTORY} directory in --issuer`,
    );
  }
  const { chain, first } = readChain(join(home, CA_FILES.chain));
  const [pkcs8 = new Uint8Array()] = fromPem("PRIVATE KEY", readText(join(home, CA_FILES.key), FILE_BYTES));
  const { secret, algorithm } = decodePkcs8(pkcs8);
  const signer = algorithm === first.algorithm ? await PRIMITIVES[first.algorithm].signer(secret) : null;
  if (!signer || !equal(subjectPublicKey({ algorithm, publicKey: signer.publicKey }), first.publicKey)) {
    throw new SibauthError(
      "wrong-key",
      `the key in ${home} is not that of its certificate`,
      "restore both from a copy",
    );
  }
  if (nowMs < first.notBeforeMs || nowMs >= first.notAfterMs) {
    const [from, to] = [first.notBeforeMs, first.notAfterMs].map((ms) => new Date(ms).toISOString());
    throw new SibauthError(
      "expired",
      `the CA in ${home} is valid only from ${from} to ${to}`,
      "check the clock, or make a new CA",
    );
  }
  return { ...first, sign: (message) => signer.sign(message), secret, chain };
}

/** A new key and its certificate, which ends no later than its parent's. Without a parent it signs itself. */
async function certify(algorithm: CaAlgorithm, name: Name, profile: Profile, parent?: Holder): Promise<Holder> {
  if (parent && isPostQuantum(parent.algorithm) !== isPostQuantum(algorithm)) {
    throw new SibauthError(
      "not-applicable",
      `${algorithm} under a CA with ${parent.algorithm} would mix post-quantum and classical keys in one chain`,
      "use ML-DSA throughout, or Ed25519 and P-256 throughout for the baseline",
    );
  }
  const primitive = PRIMITIVES[algorithm], secret = await primitive.generate(random);
  const signer = (await primitive.signer(secret))!;
  const self = { algorithm, name, publicKey: signer.publicKey, sign: (message: Uint8Array) => signer.sign(message) };
  const notAfterMs = Math.floor(Math.min(profile.notAfterMs, parent?.notAfterMs ?? NO_EXPIRY_MS) / 1000) * 1000;
  const certificate = await issueCertificate(self, parent ?? self, { ...profile, notAfterMs }, random);
  return { ...self, secret, notAfterMs, chain: [certificate, ...parent?.chain ?? []] };
}

function writeKey(path: string, holder: Holder): void {
  writeNew(path, toPem("PRIVATE KEY", encodePkcs8(holder)), SECRET_MODE);
}

function validity(nowMs: number, lifetimeMs: number): Pick<Profile, "notBeforeMs" | "notAfterMs"> {
  if (!(lifetimeMs >= 1000)) {
    throw new SibauthError("out-of-range", "a certificate lives for 1s or more", "give it longer");
  }
  if (!(nowMs >= 0 && nowMs < NO_EXPIRY_MS)) {
    throw new SibauthError("out-of-range", "the time is not from 1970 to 9999");
  }
  return { notBeforeMs: nowMs - SKEW_MS, notAfterMs: nowMs + lifetimeMs };
}

/** What a renewal keeps of the certificate in a directory. */
export function likeness(directory: string): { names: string[]; algorithm: CaAlgorithm } {
  const path = join(directory, PKI_FILES.certificate), { first } = readChain(path);
  if (first.altNames.length === 0) throw new SibauthError("wrong-key", `${path} names no function`, "use --name");
  return { names: first.altNames.map(formatName), algorithm: first.algorithm };
}

/** Writes `ca.pem`, a function's `cert.pem` and `key.pem`, and the keys of new CAs. It overwrites nothing. */
export async function createPki(request: PkiRequest): Promise<Pki> {
  const { out, nowMs, intermediates = 0, lifetimeMs = DEFAULTS.lifetimeMs } = request;
  const names = [
    ...new Set(
      request.names.map(parseName).map(formatName)
        .flatMap((name) => name === "localhost" ? [name, "127.0.0.1", "::1"] : [name]),
    ),
  ];
  let holder = request.issuer === undefined ? undefined : await readIssuer(request.issuer, nowMs);
  const caAlgorithm = request.caAlgorithm ?? holder?.algorithm ?? request.algorithm ?? DEFAULTS.algorithm;
  const caLifetimeMs = request.caLifetimeMs ?? Math.max(lifetimeMs, DEFAULTS.caLifetimeMs);

  const authorities: Holder[] = [], count = intermediates + Number(!holder || names.length === 0);
  while (authorities.length < count) {
    // A name of its own, so that an old CA and a new one can stand in one ca.pem.
    const name: Name = [["CN", `sibauth ${holder ? "intermediate" : "root"} CA ${random(6).toHex()}`]];
    const profile: Profile = { ...validity(nowMs, caLifetimeMs), ca: {}, keyUsage: ["keyCertSign", "cRLSign"] };
    authorities.unshift(holder = await certify(caAlgorithm, name, profile, holder));
  }
  // RFC 5280 bounds a common name at 64 characters. Peers go by the alternative names alone.
  const last = names.length === 0 ? holder! : await certify(
    request.algorithm ?? caAlgorithm,
    [["CN", names[0].slice(0, 64)]],
    {
      ...validity(nowMs, lifetimeMs),
      keyUsage: ["digitalSignature"],
      extendedKeyUsage: ["serverAuth", "clientAuth"],
      altNames: names.map(parseName),
    },
    holder,
  );

  await createEntries(out, [...Object.values(PKI_FILES), CA_DIRECTORY], (staging) => {
    writeNew(join(staging, PKI_FILES.ca), certificatesPem(last.chain.slice(-1)));
    if (names.length > 0) {
      writeNew(join(staging, PKI_FILES.certificate), certificatesPem(last.chain.slice(0, -1)));
      writeKey(join(staging, PKI_FILES.key), last);
    }
    for (const [depth, authority] of authorities.entries()) {
      const home = join(staging, CA_DIRECTORY + "/parent".repeat(depth));
      makeDirectory(home);
      writeKey(join(home, CA_FILES.key), authority);
      writeNew(join(home, CA_FILES.chain), certificatesPem(authority.chain));
    }
    return Promise.resolve();
  });
  return {
    names,
    chain: last.chain.map((each) => readCertificate(each)!.algorithm),
    expiresMs: last.notAfterMs,
    caDirectory: count > 0 ? join(out, CA_DIRECTORY) : undefined,
  };
}
