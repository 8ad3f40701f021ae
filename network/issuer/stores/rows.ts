/** What the stores share, so that they answer alike. */
import type { KeyPath } from "../../../broadcast/identity.ts";
import { validate } from "../../../documents.ts";
import { SibauthError } from "../../../errors.ts";
import { keyPath } from "../../../phone/certificates.ts";
import type { SlotState } from "./contract.ts";

export function parsePath(text: string): KeyPath {
  const damaged = () => new SibauthError("damaged", "the registry is damaged: it holds a key path that cannot be read");
  let value;
  try {
    value = JSON.parse(text);
  } catch {
    throw damaged();
  }
  return validate(keyPath, value, damaged);
}

/** A void slot is stored as a batch of one with no receipt, so that one test for overlap covers both. */
export function stateOf(row: { real: number | boolean } | undefined): SlotState {
  return row === undefined ? "free" : row.real ? "registered" : "void";
}

/** PostgreSQL cannot store a NUL, and UTF-8 would turn half a surrogate pair into another text. */
export function checkValues(values: readonly (string | number | null)[]): void {
  for (const value of values) {
    if (typeof value === "string" && (value.includes("\0") || !value.isWellFormed())) {
      throw new SibauthError("malformed", "a registry takes only Unicode text with no NUL");
    }
    if (typeof value === "number" && !(Number.isSafeInteger(value) && value >= 0)) {
      throw new SibauthError("malformed", `${value} is not a slot or checkpoint number`);
    }
  }
}
