import { SibauthError } from "../../../errors.ts";

export const PASSWORD_VARIABLE = "SIBAUTH_STORE_PASSWORD";

/** What may be shown of a store's URL. */
export interface Address {
  /** Hosts and database, with no user and no parameters. */
  name: string;
  holdsPassword: boolean;
  /** Takes the passwords out of another program's message. */
  redact(text: string): string;
}

const HOST = String.raw`(?:\[[0-9a-f:.]+\]|[\w.%-]*)(?::\d{1,5})?`;
// Strict, because the driver would read part of an unescaped password as a host or a database, and quote it.
const STORE_URL = new RegExp(
  String.raw`^postgres(?:ql)?://(?:[^:/?#]*(?::([^/?#]*))?@)?(${HOST}(?:,${HOST})*)(/[\w.%~+$-]*)?(?:\?([^@#]*))?$`,
  "i",
);

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** `otherPassword` is one that comes from outside the URL, and must not be shown either. */
export function parseAddress(url: string, otherPassword = ""): Address {
  const match = /[\s\p{Cc}]/u.test(url) ? null : STORE_URL.exec(url);
  if (!match) {
    throw new SibauthError(
      "bad-value",
      "the store's address is not a PostgreSQL URL",
      "write postgres://USER@HOST:PORT/DATABASE, and percent-encode any / ? # @ or space inside a part",
    );
  }
  const [, password = "", hosts, database = "", query] = match;
  const parameters = new URLSearchParams(query);
  const secrets = [password, decoded(password), ...parameters.getAll("password")].filter((secret) => secret !== "");
  return {
    name: `postgres://${hosts || encodeURIComponent(parameters.get("host") ?? "")}${database}`,
    holdsPassword: secrets.length > 0,
    redact: (text) =>
      [...secrets, otherPassword].filter(Boolean).reduce((rest, secret) => rest.replaceAll(secret, "***"), text),
  };
}
