/** Ringtail's 128-bit set (IACR ePrint 2024/1113). The widths are standard deviations. */

/** Of our encodings: the first byte of every key, state, message and signature. */
export const VERSION = 1;

/** A is ROWS by COLUMNS. */
export const ROWS = 8;
export const COLUMNS = 7;
/** A commitment's columns beside its first. */
export const AUXILIARY = 48;
export const CHALLENGE_WEIGHT = 23;

/** The key, its error, and the auxiliary columns. */
export const SIGMA_E = 6.108187070284607;
/** A commitment's first column. */
export const SIGMA_STAR = 172852667880.27133;
/** The hash that mixes the columns. */
export const SIGMA_U = 163961331.5239387;

/** The low bits dropped from the key (xi) and the commitment (nu), and the moduli that are left. */
export const KEY_SHIFT = 30;
export const KEY_MODULUS = 2 ** 18;
export const COMMITMENT_SHIFT = 29;
export const COMMITMENT_MODULUS = 2 ** 19;

/**
 * (2^45.5)^2, for at most ten signers, whose norm is 2^45.19 give or take 1.2%. It grows with the root of their number:
 * the authors' 2^48.61 is for 1,024.
 */
export const NORM_BOUND_SQUARED = 2n ** 91n;
