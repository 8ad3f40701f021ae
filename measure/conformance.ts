/** What every scheme must do, built in or not. It finds broken plumbing and missing bindings; it proves no security. */
import type { Awaitable, Scheme } from "../plugins/contract.ts";
import { FAIL_STOP_CHECKS } from "./conformance/fail-stop.ts";
import { JOINT_CHECKS } from "./conformance/joint.ts";
import { SIGNATURE_CHECKS } from "./conformance/signatures.ts";
import { expect, messageOf, Subject } from "./conformance/subject.ts";
import { THRESHOLD_CHECKS } from "./conformance/threshold.ts";

/** The outcome of one conformance check. */
export interface CheckResult {
  /** What was checked. */
  name: string;
  /** Why it failed. Undefined where it passed. */
  fault?: string;
}

function resultOf(name: string, check: () => Awaitable<unknown>): Promise<CheckResult> {
  return Promise.try(check).then(() => ({ name }), (error) => ({ name, fault: messageOf(error) }));
}

/** A scheme may have `threshold` and not claim it: its one signer then uses slots. */
function checkFacts({ facts, threshold, failStop }: Scheme): void {
  expect(!facts.threshold || !!threshold, "`facts.threshold` is true, but there is no `threshold`");
  expect(!facts.failStop || !!failStop, "`facts.failStop` is true, but there is no `failStop`");
  expect(!failStop || facts.failStop, "there is a `failStop`, but `facts.failStop` is false");
  expect(!failStop || !!threshold, "there is a `failStop`, but no `threshold` to give it commitments");
}

/** Runs the suite. A check that throws has failed, and the rest go on. */
export async function* checkScheme(scheme: Scheme): AsyncGenerator<CheckResult> {
  const { facts, threshold, failStop } = scheme;
  if (facts.threshold || facts.failStop || threshold || failStop) {
    yield await resultOf("its facts agree with what it offers", () => checkFacts(scheme));
  }
  let subject: Subject;
  const start = await resultOf("it issues keys and signs", async () => subject = await Subject.make(scheme));
  yield start;
  if (start.fault !== undefined) return;
  const checks = {
    ...SIGNATURE_CHECKS,
    ...threshold && THRESHOLD_CHECKS,
    ...threshold && scheme.keygen.joint && JOINT_CHECKS,
    ...threshold && failStop && FAIL_STOP_CHECKS,
  };
  for (const [name, check] of Object.entries(checks)) yield await resultOf(name, () => check(subject));
}
