/** Two nginx proxies in the sidecars' place, with the same certificates and group. They parse HTTP/2 as it passes. */
import { join } from "node:path";
import { SibauthError } from "../../errors.ts";
import { freePorts } from "../../platform/waiting.ts";
import { connectTo } from "../../sidecar/sidecar.ts";
import { CLASSICAL, type Deployment, getText, type Keys, type Rig } from "./rig.ts";

const at = (port: number) => ({ hostname: "127.0.0.1", port });

export function nginxVersions(program: string): { nginx: string; "nginx's OpenSSL": string } {
  let text = "";
  try {
    text = new TextDecoder().decode(new Deno.Command(program, { args: ["-V"], stdin: "null" }).outputSync().stderr);
  } catch {
    // The check below reports that nginx did not run.
  }
  // If nginx runs with another OpenSSL than it was built with, it prints the running version last.
  const nginx = /nginx\/(\S+)/.exec(text)?.[1], openssl = [...text.matchAll(/with OpenSSL (\S+)/g)].at(-1)?.[1];
  if (nginx && openssl) return { nginx, "nginx's OpenSSL": openssl };
  throw new SibauthError(
    "bad-value",
    `${program} is not an nginx with OpenSSL`,
    "name nginx 1.25.1 or later with OpenSSL 3.5 or later, such as conda-forge's",
  );
}

/** Each side has one port that dials its upstream for every request, and one that keeps those connections. */
export async function nginxPair(rig: Rig, program: string, keys: Keys): Promise<Deployment> {
  const pki = await rig.pki(keys), nrf = (await rig.nrf()).addresses.plain;
  const file = (name: string) => JSON.stringify(join(pki, name));
  const [outNew, outWarm, inNew, inWarm, status] = freePorts(5);
  const group = keys === CLASSICAL ? "X25519" : "X25519MLKEM768";
  // Started by root, it looks for a group that Debian lacks, though a lone process never changes its user.
  const user = Deno.build.os === "linux" && Deno.statSync(rig.directory).uid === 0 ? "user root;" : "";
  const kept = "keepalive 64; keepalive_requests 1000000000;";

  async function start(port: number, servers: string): Promise<void> {
    const home = join(rig.directory, `nginx-${port}`), path = join(home, "nginx.conf");
    Deno.mkdirSync(home);
    Deno.writeTextFileSync(
      path,
      `${user} daemon off; master_process off; pid pid; error_log stderr; events {}
      http {
        ${["client_body", "proxy", "fastcgi", "scgi", "uwsgi"].map((each) => `${each}_temp_path ${each};`).join(" ")}
        access_log off; http2 on; keepalive_requests 1000000000;
        ${servers}
      }`,
    );
    await rig.spawn([program, "-e", "stderr", "-p", home, "-c", path], async () => {
      (await connectTo(at(port))).close();
      return true;
    });
  }
  await start(
    status,
    `ssl_protocols TLSv1.3; ssl_ecdh_curve ${group}; ssl_session_tickets off; ssl_verify_client on;
    ssl_certificate ${file("cert.pem")}; ssl_certificate_key ${file("key.pem")};
    ssl_client_certificate ${file("ca.pem")}; ssl_conf_command NumTickets 0;
    upstream kept { server ${nrf}; ${kept} }
    server { listen 127.0.0.1:${inNew} ssl; location / { grpc_pass grpc://${nrf}; } }
    server { listen 127.0.0.1:${inWarm} ssl; location / { grpc_pass grpc://kept; } }
    server { listen 127.0.0.1:${status}; location / { stub_status; } }`,
  );
  await start(
    outNew,
    `grpc_ssl_protocols TLSv1.3; grpc_ssl_conf_command Groups ${group}; grpc_ssl_session_reuse off;
    grpc_ssl_certificate ${file("cert.pem")}; grpc_ssl_certificate_key ${file("key.pem")};
    grpc_ssl_trusted_certificate ${file("ca.pem")}; grpc_ssl_verify on; grpc_ssl_name localhost;
    upstream kept { server 127.0.0.1:${inWarm}; ${kept} }
    server { listen 127.0.0.1:${outNew}; location / { grpc_pass grpcs://127.0.0.1:${inNew}; } }
    server { listen 127.0.0.1:${outWarm}; location / { grpc_pass grpcs://kept; } }`,
  );
  return {
    connect: (mode) => connectTo(at(mode === "new" ? outNew : outWarm)),
    handshakes: async () => Number(/handled requests\s+(\d+)/.exec(await getText(at(status), "/"))?.[1]),
  };
}
