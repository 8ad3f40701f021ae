import type { Telemetry } from "../../platform/telemetry.ts";
import type { Link } from "./link.ts";
import { Problem, type ProblemAnswer } from "./problem.ts";
import type { Choice, Routes, Target } from "./routes.ts";

export interface Routing {
  routes: Routes<Link>;
  telemetry: Telemetry;
  answerMs: number;
  ownName?(): string | undefined;
}

/** One request's route, its time-out and its metrics, in either version of HTTP. */
export class Exchange {
  readonly #startMs = performance.now();
  #route = "none";
  #timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly routing: Routing) {}

  choose(target: Target): Choice<Link> {
    const choice = this.routing.routes.choose(target);
    this.#route = choice.label;
    return choice;
  }

  awaitAnswer(onLate: (problem: Problem) => void): void {
    const { answerMs } = this.routing;
    this.stopWaiting();
    this.#timer = setTimeout(() => onLate(Problem.late(answerMs)), answerMs);
  }

  /** Restarts the time-out, because more of the request has been sent. */
  progress(): void {
    (this.#timer as { refresh(): void } | undefined)?.refresh();
  }

  stopWaiting(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  answered(): void {
    this.#count("answered");
    this.routing.telemetry.time("answer_seconds", (performance.now() - this.#startMs) / 1000);
  }

  wasReset(): void {
    this.#count("reset");
  }

  retried(): void {
    this.routing.telemetry.count("retries_total", { route: this.#route });
  }

  /** Counts and logs the failure, and gives the answer for it. */
  failed(error: unknown): ProblemAnswer {
    const problem = Problem.from(error);
    this.#count(this.#route === "none" ? "refused" : "failed");
    this.routing.telemetry.refused({ route: this.#route, status: problem.status, reason: problem.message });
    return problem.answerFrom(this.routing.ownName?.());
  }

  #count(outcome: string): void {
    this.stopWaiting();
    this.routing.telemetry.count("requests_total", { route: this.#route, outcome });
  }
}
