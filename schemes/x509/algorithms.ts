/** The signature algorithms that have a standard ASN.1 form, by their object identifiers. */

export interface Algorithm {
  key: string;
  curve?: string;
  /** Where it is not the key's. */
  signature?: string;
  secretBytes: number;
}

/** The standard algorithms whose keys can be imported and exported. */
export type AlgorithmName = "P-256" | "Ed25519" | "ML-DSA-44" | "ML-DSA-65" | "ML-DSA-87" | "SLH-DSA-SHA2-128s";

export const ALGORITHMS: Readonly<Record<AlgorithmName, Algorithm>> = {
  "P-256": {
    key: "1.2.840.10045.2.1",
    curve: "1.2.840.10045.3.1.7",
    signature: "1.2.840.10045.4.3.2",
    secretBytes: 32,
  },
  "Ed25519": { key: "1.3.101.112", secretBytes: 32 },
  "ML-DSA-44": { key: "2.16.840.1.101.3.4.3.17", secretBytes: 32 },
  "ML-DSA-65": { key: "2.16.840.1.101.3.4.3.18", secretBytes: 32 },
  "ML-DSA-87": { key: "2.16.840.1.101.3.4.3.19", secretBytes: 32 },
  "SLH-DSA-SHA2-128s": { key: "2.16.840.1.101.3.4.3.20", secretBytes: 64 },
};
