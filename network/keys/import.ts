/** Takes a private key that another program made. */
import { SibauthError } from "../../errors.ts";
import { readText } from "../../platform/files.ts";
import { warnIfExposed } from "../../platform/secrets.ts";
import type { Scheme } from "../../plugins/contract.ts";

const MAX_PEM_BYTES = 1 << 16;

/** The secret in a PKCS #8 file, if it suits the scheme. Undefined where no file is named. */
export async function importSecret(scheme: Scheme, path?: string): Promise<Uint8Array | undefined> {
  if (path === undefined) return undefined;
  const { standardKeys, name } = scheme;
  if (!standardKeys?.signer) {
    const hint = "leave out --import, or use a scheme such as ecdsa-cert, eddsa-cert or ml-dsa";
    throw new SibauthError("not-applicable", `the secrets of ${name} have no PKCS #8 form`, hint);
  }
  const { fromPem } = await import("../../schemes/x509/pem.ts"),
    { decodePkcs8 } = await import("../../schemes/x509/keys.ts");
  const blocks = fromPem("PRIVATE KEY", readText(path, MAX_PEM_BYTES));
  warnIfExposed(path);
  if (blocks.length !== 1) {
    throw new SibauthError(
      "wrong-key",
      `${path} must hold one unencrypted PKCS #8 key as PEM, and holds ${blocks.length}`,
      "`openssl pkey -in FILE -out key.pem` converts and decrypts a private key",
    );
  }
  const { algorithm, secret } = decodePkcs8(blocks[0]);
  if (algorithm !== standardKeys.algorithm) {
    const cause = `the key in ${path} is for ${algorithm}, but ${name} uses ${standardKeys.algorithm}`;
    throw new SibauthError("wrong-key", cause, "use a key of the scheme's algorithm");
  }
  return secret;
}
