/** Certificates made by OpenSSL, so that the sidecar is not tested on its own CA alone. */
import assert from "node:assert/strict";
import { openssl } from "./openssl.ts";

export interface PkiOptions {
  /** The directory of the one that issues it. Without it, it is a root. */
  issuer?: string;
  /** The root that it trusts, where that is not its issuer's. */
  trusts?: string;
  /** DNS names. Without any, it is a CA. */
  names?: string[];
  algorithm?: string;
  expired?: boolean;
  /** When it expires, to the second. */
  expiresMs?: number;
}

/** Writes `ca.pem`, `cert.pem` with its chain, and `key.pem`. Returns the directory. */
export function makePki(directory: string, options: PkiOptions = {}): string {
  const { issuer, trusts = issuer, names = [], algorithm = "ML-DSA-65", expired, expiresMs } = options;
  const read = (home: string, name: string) => Deno.readTextFileSync(`${home}/${name}.pem`);
  Deno.mkdirSync(directory, { recursive: true });
  const extensions = names.length > 0
    ? ["basicConstraints=CA:FALSE", `subjectAltName=${names.map((name) => `DNS:${name}`)}`]
    : ["basicConstraints=critical,CA:TRUE"];
  const made = openssl([
    ...["req", "-x509", "-config", "/dev/null", "-noenc", "-newkey", algorithm, "-keyout", `${directory}/key.pem`],
    ...["-subj", `/CN=${directory.split("/").at(-1)}`, ...extensions.flatMap((each) => ["-addext", each])],
    ...issuer ? ["-CA", `${issuer}/cert.pem`, "-CAkey", `${issuer}/key.pem`] : [],
    ...expired ? ["-not_before", "20200101000000Z", "-not_after", "20200102000000Z"] : [],
    ...expiresMs ? ["-not_after", new Date(expiresMs).toISOString().replace(/[-:T]|\.\d+/g, "")] : [],
  ]);
  assert.ok(made.success, made.stderr);
  const intermediates = issuer && read(issuer, "cert") !== read(issuer, "ca") ? read(issuer, "cert") : "";
  Deno.writeTextFileSync(`${directory}/cert.pem`, made.text + intermediates);
  Deno.writeTextFileSync(`${directory}/ca.pem`, trusts ? read(trusts, "ca") : made.text);
  return directory;
}
