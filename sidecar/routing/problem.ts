import { STATUS_CODES } from "node:http";

export interface ProblemAnswer {
  status: number;
  headers: Record<string, string>;
  body: string;
}

/** An answer of the sidecar's own: a ProblemDetails (TS 29.571), with a cause from TS 29.500 where one fits. */
export class Problem extends Error {
  constructor(readonly status: number, detail: string, readonly code?: string) {
    super(detail);
  }

  /** Anything else that goes wrong is the peer's doing: it sent what is not HTTP, or its connection failed. */
  static from(error: unknown): Problem {
    if (error instanceof Problem) return error;
    const { message, code = "" } = error as Error & { code?: string };
    return /^HPE_|^ERR_HTTP2_ERROR$/.test(code)
      ? new Problem(502, `the peer's answer is malformed: ${message}`)
      : Problem.unreachable(`the peer gave no answer: ${message}`);
  }

  static unreachable(detail: string): Problem {
    return new Problem(504, detail, "TARGET_NF_NOT_REACHABLE");
  }

  static tunnel(): Problem {
    return new Problem(501, "the sidecar opens no tunnels; send the request itself");
  }

  /** TIMED_OUT_REQUEST would be wrong: it says that the client's own deadline had passed (TS 29.500, 6.11.2). */
  static late(waitedMs: number): Problem {
    return Problem.unreachable(`the peer was silent for ${waitedMs / 1000} s`);
  }

  /** `Server` tells the function that the error is a proxy's, and not its peer's (TS 29.500, 6.10.8.2). */
  answerFrom(ownName = "sibauth"): ProblemAnswer {
    const { status, message: detail, code: cause } = this;
    return {
      status,
      headers: { "Content-Type": "application/problem+json", "Server": `SCP-${ownName}` },
      body: JSON.stringify({ title: STATUS_CODES[status], status, detail, cause }),
    };
  }
}
