/**
 * Keys as SubjectPublicKeyInfo and PKCS #8. A raw P-256 key is a point in either SEC 1 form, with its scalar as the
 * secret. The secret of Ed25519 and of ML-DSA is the seed, and that of SLH-DSA the private key of FIPS 205.
 *
 * @module
 */
import { SibauthError } from "../../errors.ts";
import { uncompressed } from "../chains/ecdsa.ts";
import { type AlgorithmName, ALGORITHMS } from "./algorithms.ts";
import * as der from "./der.ts";

export interface RawPublicKey {
  algorithm: AlgorithmName;
  publicKey: Uint8Array;
}

export interface RawSecret {
  algorithm: AlgorithmName;
  secret: Uint8Array;
}

function identifier(algorithm: AlgorithmName): der.Value {
  const { key, curve } = ALGORITHMS[algorithm];
  return der.sequence(der.oid(key), ...curve ? [der.oid(curve)] : []);
}

/** The content of `subjectPublicKey`. RFC 5480 lets a reader refuse a compressed point. */
export function subjectPublicKey({ algorithm, publicKey }: RawPublicKey): Uint8Array {
  return algorithm === "P-256" && publicKey[0] !== 4 ? uncompressed(publicKey) : publicKey;
}

export function publicKeyInfo(key: RawPublicKey): der.Value {
  return der.sequence(identifier(key.algorithm), der.bits(subjectPublicKey(key)));
}

export function encodeSpki(key: RawPublicKey): Uint8Array {
  return der.encode(publicKeyInfo(key));
}

function wrap({ algorithm, secret }: RawSecret): Uint8Array {
  if (algorithm === "P-256") return der.encode(der.sequence(der.integer(1), der.octets(secret)));
  if (algorithm === "Ed25519") return der.encode(der.octets(secret));
  return algorithm.startsWith("ML-DSA") ? der.encode(der.implicit(0, secret)) : secret;
}

function unwrap(algorithm: AlgorithmName, content: Uint8Array): Uint8Array | undefined {
  if (algorithm.startsWith("SLH-DSA")) return content;
  const value = der.decode(content);
  if (algorithm === "P-256") return der.octetsOf(der.itemsOf(value)[1]);
  if (algorithm === "Ed25519") return der.octetsOf(value);
  // The seed comes alone, or before the expanded key.
  return der.implicitOf(0, value) ?? der.octetsOf(der.itemsOf(value)[0]);
}

export function encodePkcs8(key: RawSecret): Uint8Array {
  return der.encode(der.sequence(der.integer(0), identifier(key.algorithm), der.octets(wrap(key))));
}

export function decodePkcs8(bytes: Uint8Array): RawSecret {
  const [, kind, privateKey] = der.itemsOf(der.decode(bytes));
  const [key, curve] = der.itemsOf(kind).map(der.oidOf), content = der.octetsOf(privateKey);
  if (!key || !content) {
    throw new SibauthError("wrong-key", "the private key is not PKCS #8", "check that the file is whole");
  }
  const names = Object.keys(ALGORITHMS) as AlgorithmName[];
  const algorithm = names.find((name) => ALGORITHMS[name].key === key && ALGORITHMS[name].curve === curve);
  if (!algorithm) {
    const cause = `the private key is of another algorithm (${(curve ?? key).slice(0, 40)})`;
    throw new SibauthError("wrong-key", cause, `use one of ${names.join(", ")}`);
  }
  const secret = unwrap(algorithm, content);
  if (secret?.length !== ALGORITHMS[algorithm].secretBytes) {
    const lack = algorithm.startsWith("ML-DSA") ? "holds no seed" : "is damaged";
    throw new SibauthError("wrong-key", `the ${algorithm} private key ${lack}`, "make another with `openssl genpkey`");
  }
  return { algorithm, secret };
}
