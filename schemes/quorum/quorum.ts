import type { Random } from "../bytes.ts";

/** Each signer's message of one round, by station number. */
export type Round = ReadonlyMap<number, Uint8Array>;

/** One station's part of a quorum's key. */
export interface Member {
  publicKey: Uint8Array;
  station: number;
  secret: Uint8Array;
}

/** A post-quantum signature that takes t of n stations, with dealt keys and two rounds. Stations count from 1. */
export interface Quorum {
  /** The public key fixes the threshold. */
  deal(threshold: number, stations: number, random: Random): Promise<{ publicKey: Uint8Array; secrets: Uint8Array[] }>;
  /** Present where the stations' own ML-DSA-65 keys make the quorum's, so that nothing is dealt. */
  own?: {
    publicKey(threshold: number, keys: readonly Uint8Array[]): Uint8Array;
    secret(seed: Uint8Array): Uint8Array;
  };
  /** Needs no message. `state` is secret, and good for one second round: using it twice gives the share away. */
  round1(member: Member, signers: readonly number[], random: Random): Promise<{ state: Uint8Array; sent: Uint8Array }>;
  /** `first` has every signer's first round, its own included. */
  round2(member: Member, state: Uint8Array, first: Round, message: Uint8Array): Promise<Uint8Array>;
  /** Returns a signature only if it verifies. */
  combine(publicKey: Uint8Array, first: Round, second: Round, message: Uint8Array): Promise<Uint8Array>;
  /** False for any bytes that are not a signature. */
  verify(publicKey: Uint8Array, message: Uint8Array, signature: Uint8Array): Promise<boolean>;
}

/** The schemes with which a quorum of stations can sign an audit log. */
export const QUORUM_NAMES = ["ringtail", "ml-dsa"] as const;

/** A scheme that can sign an audit log. */
export type QuorumName = typeof QUORUM_NAMES[number];
