/** What the authority serves to anyone over HTTP: its notices, and a place to bring proofs. */
import { pathId } from "../../broadcast/identity.ts";
import { formatDocument, parseDocument } from "../../documents.ts";
import { SibauthError } from "../../errors.ts";
import { NOTICE, noticeId } from "../../phone/notices.ts";
import { Allowance } from "../../platform/allowance.ts";
import { textWithin } from "../../platform/files.ts";
import type { Routes } from "../../platform/http.ts";
import type { SchemeRegistry } from "../../plugins/registry.ts";
import { halt } from "../forgery/halt.ts";
import { checkProofUnder, MAX_PROOF_BYTES, PROOF } from "../forgery/proof.ts";
import type { Desk } from "./handlers.ts";

function refuse(status: number, error: string): Response {
  return Response.json({ error }, { status });
}

/** Anyone may bring a proof, since it stands on its own. */
async function takeProof(
  { parent, known, now, telemetry }: Desk,
  text: string,
  schemes: SchemeRegistry,
): Promise<Response> {
  const proof = parseDocument(PROOF, text, "the body"), { notices } = known();
  const conviction = await checkProofUnder(parent.keys.map(({ anchor }) => anchor), proof, schemes);
  if (typeof conviction === "string") return refuse(422, `the proof does not hold: ${conviction}`);
  const { path, finding } = conviction, { anchor } = parent.over(path).key;
  if (!notices.reasonFor(anchor, path)) {
    const notice = await halt(parent, conviction, { nowMs: now() });
    await parent.registry.put("proof", noticeId(notice), formatDocument(PROOF, proof));
    await notices.add(notice);
    telemetry.log("warn", "halted", { key: pathId(path), finding });
  }
  return Response.json({ finding, halted: notices.reasonFor(anchor, path) });
}

export function authorityRoutes(desk: Desk, schemes: SchemeRegistry): Routes {
  const proofs = new Allowance(2, 10);
  return {
    "GET /notices"() {
      const lines = desk.known().notices.all.map((each) =>
        JSON.stringify(JSON.parse(formatDocument(NOTICE, each))) + "\n"
      );
      return new Response(lines.join(""), { headers: { "content-type": "application/jsonl" } });
    },
    async "POST /proofs"(request) {
      if (!proofs.spend()) return refuse(429, "too many proofs; try again in a second");
      const text = await textWithin(request.body, MAX_PROOF_BYTES);
      if (text === undefined) return refuse(413, `a proof has at most ${MAX_PROOF_BYTES} bytes`);
      return await takeProof(desk, text, schemes).catch((error) => {
        if (!(error instanceof SibauthError) || error.code === "storage") throw error;
        return refuse(error.reason === "contradicted" ? 422 : 400, error.message);
      });
    },
  };
}
