/** The names in a function's certificate, as people write them. */
import { isIP } from "node:net";
import { SibauthError } from "../errors.ts";
import type { AltName } from "../schemes/x509/certificate.ts";

const DNS_NAME = /^(?=.{1,253}$)(\*\.)?((?!-)[\w-]{1,63}(?<!-)\.)*(?!-|\d+$)[\w-]{1,63}(?<!-)$/;

const canonicalIpv6 = (text: string) => new URL(`http://[${text}]`).hostname.slice(1, -1);

export function parseName(text: string): AltName {
  const name = text.trim().toLowerCase().replace(/^\[(.*)\]$/, "$1").replace(/\.$/, "");
  if (isIP(name) === 4) return { ip: Uint8Array.from(name.split("."), Number) };
  if (isIP(name) === 6 && !name.includes("%")) {
    const [head, tail = ""] = canonicalIpv6(name).split("::")
      .map((half) => half.split(":").map((group) => group.padStart(4, "0")).join(""));
    return { ip: Uint8Array.fromHex(head + tail.padStart(32 - head.length, "0")) };
  }
  if (DNS_NAME.test(name)) return { dns: name };
  throw new SibauthError(
    "bad-value",
    `${JSON.stringify(text)} is neither a DNS name nor an IP address`,
    "write it in ASCII and without a port, as in amf.example or 10.0.0.1",
  );
}

export function formatName(name: AltName): string {
  if (!("ip" in name)) return "dns" in name ? name.dns : name.uri;
  return name.ip.length === 16 ? canonicalIpv6(name.ip.toHex().replace(/.{4}(?!$)/g, "$&:")) : name.ip.join(".");
}
