/** BLS on BLS12-381, signatures in G1. Each message is hashed after its signer's key, which defeats rogue keys. */
import { bls12_381 } from "@noble/curves/bls12-381.js";
import { SibauthError } from "../../errors.ts";
import { concat, equal } from "../bytes.ts";
import type { Primitive, Statement, Verifier } from "./primitive.ts";

const { G1, G2, fields: { Fp12, Fr }, shortSignatures, utils } = bls12_381;
const CIPHERSUITE = "BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_AUG_";

type Lines = ReturnType<typeof utils.calcPairingPrecomputes>;
let baseLines: Lines | undefined;

/** Only the canonical encoding of a point of the subgroup, and not its zero. */
function decode<P extends { is0(): boolean; toBytes(): Uint8Array }>(
  group: { fromBytes(bytes: Uint8Array): P },
  bytes: Uint8Array,
): P | null {
  try {
    const point = group.fromBytes(bytes);
    return !point.is0() && equal(point.toBytes(), bytes) ? point : null;
  } catch {
    return null;
  }
}

function hash({ publicKey, message }: Statement): typeof G1.Point.BASE {
  return shortSignatures.hash(concat([publicKey, message]), CIPHERSUITE);
}

function millerLoop(pairs: [Lines, typeof G1.Point.BASE][]): typeof Fp12.ONE {
  return bls12_381.millerLoopBatch(pairs.map(([lines, point]) => {
    const { x, y } = point.toAffine();
    return [lines, x, y];
  }));
}

/** The statements' part of the pairing product is computed once, so a later message costs two pairings. */
function verifier(statements: readonly Statement[], publicKey: Uint8Array): Verifier | null {
  const keys = [publicKey, ...statements.map((statement) => statement.publicKey)].map((key) => decode(G2.Point, key));
  if (keys.includes(null)) return null;
  const [own, ...others] = keys.map((key) => utils.calcPairingPrecomputes(key!));
  const fixed = millerLoop(statements.map((statement, i) => [others[i], hash(statement)]));
  return (message, signature) => {
    const sum = decode(G1.Point, signature);
    if (!sum) return false;
    baseLines ??= utils.calcPairingPrecomputes(G2.Point.BASE);
    const product = millerLoop([[own, hash({ publicKey, message })], [baseLines, sum.negate()]]);
    return Fp12.eql(Fp12.finalExponentiate(Fp12.mul(fixed, product)), Fp12.ONE);
  };
}

export const bls: Primitive = {
  publicKeyBytes: 96,
  signatureBytes: 48,
  generate: (random) => utils.randomSecretKey(random(48)),
  signer(secret) {
    if (secret.length !== 32 || !Fr.isValidNot0(BigInt(`0x${secret.toHex()}`))) return null;
    const publicKey = shortSignatures.getPublicKey(secret).toBytes();
    return { publicKey, sign: (message) => shortSignatures.sign(hash({ publicKey, message }), secret).toBytes() };
  },
  verifier: (publicKey) => verifier([], publicKey),
  aggregation: {
    add: (signatures) =>
      signatures.map((bytes) => {
        const point = decode(G1.Point, bytes);
        if (!point) throw new SibauthError("damaged", "the key's BLS certificate is damaged", "issue a new key");
        return point;
      }).reduce((a, b) => a.add(b)).toBytes(),
    verifier,
  },
};
