/** The kinds of failure that a caller may want to tell apart. */
export type ErrorCode =
  /** An argument or flag is missing, or outside its range. */
  | "usage"
  /** The input is not a message that can be read. */
  | "malformed"
  /** The input is well formed, but of a kind that is not handled. */
  | "unsupported"
  /** The signed message would be longer than the cell can carry. */
  | "does-not-fit"
  /** The message's lateNonCriticalExtension is taken. */
  | "extension-in-use"
  /** The message is from another cell than the key is for. */
  | "other-cell"
  /** The key has expired, or would before the last message is signed. */
  | "expired"
  /** A key or trust anchor is damaged, or not for this use. */
  | "key"
  /** A notice has halted the key. */
  | "halted"
  /** Too few stations, or no slot, to sign with. */
  | "no-quorum"
  /** A station gave a share that does not check. */
  | "bad-share"
  /** A plugin breaks the contract. */
  | "plugin"
  /** A file or database could not be read or written. */
  | "storage";

/** What happened, where the code is `usage` or `key`. Any other code says that already, and is its own reason. */
export type ErrorReason =
  | ErrorCode
  | "out-of-range"
  | "bad-value"
  | "missing-argument"
  | "not-applicable"
  | "no-input"
  | "not-found"
  | "taken"
  | "interrupted"
  | "sealed"
  | "wrong-key"
  | "no-key"
  | "damaged"
  | "newer-format"
  | "uncertified"
  | "contradicted"
  | "out-of-time"
  | "no-slots"
  | "locked";

/** The code of each such reason. */
const CODES: Record<Exclude<ErrorReason, ErrorCode>, ErrorCode> = {
  "out-of-range": "usage",
  "bad-value": "usage",
  "not-applicable": "usage",
  "missing-argument": "usage",
  "interrupted": "usage",
  "not-found": "usage",
  "no-input": "usage",
  "taken": "usage",
  "sealed": "usage",
  "out-of-time": "key",
  "wrong-key": "key",
  "no-key": "key",
  "uncertified": "key",
  "contradicted": "key",
  "damaged": "key",
  "newer-format": "key",
  "no-slots": "key",
  "locked": "key",
};

/** A refusal: `message` names the cause and `hint` the next step. Neither ever holds a secret. */
export class SibauthError extends Error {
  /** The name of its class. */
  override readonly name: string = "SibauthError";
  /** The kind of failure. */
  readonly code: ErrorCode;
  /** What happened, for a program to branch on. */
  readonly reason: ErrorReason;
  /** What to do next. */
  readonly hint?: string;

  /** The code follows from the reason. */
  constructor(reason: ErrorReason, message: string, hint?: string) {
    super(message);
    this.code = CODES[reason as keyof typeof CODES] ?? reason;
    this.reason = reason;
    this.hint = hint;
  }
}

/** Signing failed through the fault of known stations. */
export class BadShareError extends SibauthError {
  /** The name of its class. */
  override readonly name: string = "BadShareError";

  /** `stations` are the numbers of those at fault. */
  constructor(readonly stations: number[], part: "signature share" | "commitment" = "signature share") {
    const who = `${stations.length === 1 ? "station" : "stations"} ${stations.join(", ")}`;
    super("bad-share", `${who} gave a bad ${part}`, `sign without ${who}; if it goes on, issue the cell a new key`);
  }
}
