import { SibauthError } from "../../errors.ts";

export type FaultName =
  | "changed"
  | "dropped"
  | "inserted"
  | "reordered"
  | "fork"
  | "cut-short"
  | "no-quorum"
  | "not-countersigned"
  | "untrusted";

/** A log that does not check. Any other error means that the check could not run. */
export class LogFault extends SibauthError {
  constructor(readonly fault: FaultName, readonly detail: string) {
    super("malformed", `the audit log does not check (${fault}): ${detail}`, "compare it with another copy");
  }
}
