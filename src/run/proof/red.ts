import {
  getSourceName,
  isCaughtByAssertion,
  judgeRed,
  keepPassing,
  limitHollowTime,
  type TestGroup,
  type TestRun,
} from "../../core/evidence/index.ts";
import type { RedResult } from "../../core/records/index.ts";
import type { Oid } from "../../platform/git/index.ts";
import type { TestEvidence } from "../gates/evidence.ts";
import type { GateInput } from "../gates/gate.ts";
import { readTaskFiles, type TaskWork } from "./change.ts";
import { commitHollow, commitTestsAlone } from "./hollow.ts";
import { canRunMutants, runMutants } from "./mutants.ts";
import { locateTests } from "./test-files.ts";

/** A criterion, or the tests that a task with no criteria adds. */
export interface RedSubject {
  id: string;
  tests: TestGroup;
  preserves: boolean;
}

/** The usual few mutants may all miss the lines of one criterion, so this many times more are tried for it. */
const MORE_MUTANTS = 3;

/** Runs the subjects' tests once without the task's code. `ran` is false if they could not even be started. */
export async function showRed(input: GateInput, evidence: TestEvidence, subjects: RedSubject[]) {
  const results = new Map<string, RedResult>();
  if (subjects.length === 0) return { results, ran: true };
  const { session, record } = input;
  const work = { input, evidence, files: await readTaskFiles(input) };
  const hollow = subjects.every(({ preserves }) => preserves)
    ? { commit: await commitTestsAlone(session.repo, record.base, work.files), isHollowed: false, leftOut: [] }
    : await commitHollow(session.repo, record.base, work.files);
  const run = await testSubjects(work, hollow.commit, subjects);

  const passed: RedSubject[] = [];
  for (const subject of subjects.filter(({ preserves }) => !preserves)) {
    const result = judgeRed(subject.tests, run, hollow.leftOut);
    const isInCode = result.red !== "red shown" && (await hasTestsInCode(work, subject.tests));
    results.set(subject.id, isInCode ? { red: "red not shown", why: "in the code" } : result);
    if (!isInCode && result.why === "passed") passed.push(subject);
  }
  // Without criteria a pass is no fault, so nothing has to excuse it.
  if (hollow.isHollowed && evidence.obligations.due.length > 0) {
    for (const { id } of await findLucky(work, passed)) results.set(id, { red: "red not shown", why: "lucky" });
  }
  const preserving = subjects.filter(({ preserves }) => preserves);
  for (const [id, result] of await judgePreserved(work, preserving, run)) results.set(id, result);
  return { results, ran: run.ran };
}

const locateSubjects = (work: TaskWork, subjects: RedSubject[]) =>
  locateTests(
    work,
    subjects.map(({ tests }) => tests),
  );

async function testSubjects(work: TaskWork, commit: Oid, subjects: RedSubject[]): Promise<TestRun> {
  const { input, evidence } = work;
  const request = { ...evidence.request, commit };
  const files = await locateSubjects(work, subjects);
  const { timeout } = input.session.config.test;
  const timeoutMs = Math.min(limitHollowTime(evidence.run.durationMs ?? timeout), timeout);
  return input.tester.testFiles(request, { files, timeoutMs });
}

/** An honest test passes on a hollow if it expects nothing, zero or false. Its assertions still catch a mutant. */
async function findLucky(work: TaskWork, subjects: RedSubject[]): Promise<Set<RedSubject>> {
  const { input, evidence } = work;
  const lucky = new Set<RedSubject>();
  if (subjects.length === 0 || !canRunMutants(input, evidence)) return lucky;
  const count = input.session.config.test.mutants * MORE_MUTANTS;
  const testFiles = await locateSubjects(work, subjects);
  for await (const { run, control } of runMutants(work, testFiles, count)) {
    const catchers = subjects.filter(({ tests }) => isCaughtByAssertion(keepPassing(tests, control), run));
    for (const subject of catchers) lucky.add(subject);
    if (lucky.size === subjects.length) break;
  }
  return lucky;
}

/** A hollow, or running some files alone, may break what the base does. So a failure is confirmed on the base itself. */
async function judgePreserved({ input, evidence, files }: TaskWork, subjects: RedSubject[], first: TestRun) {
  const { session, tester, record } = input;
  const holds = ({ tests }: RedSubject, run: TestRun) => {
    const states = tests.findIn(run).map(({ state }) => state);
    return states.includes("passed") && !states.includes("failed");
  };
  const run = subjects.every((subject) => holds(subject, first))
    ? first
    : await tester.testOnce({ ...evidence.request, commit: await commitTestsAlone(session.repo, record.base, files) });
  const why = files.some(({ role }) => role === "test") ? "not preserved" : "in the code";
  return subjects.map((subject): [string, RedResult] => [
    subject.id,
    holds(subject, first) || holds(subject, run) ? { red: "preserved" } : { red: "red not shown", why },
  ]);
}

/** Tests in the same file as the code, as Rust has them, are missing without the code, or have their old text. */
async function hasTestsInCode({ input, files }: TaskWork, { passing }: TestGroup): Promise<boolean> {
  const signatures = passing.map(({ name }) => `fn ${getSourceName(name)}(`);
  for (const { path, after } of files.filter(({ role }) => role === "source" || role === "other")) {
    if (passing.some(({ origin }) => origin === path)) return true;
    const text = after && path.endsWith(".rs") ? await input.session.repo.objects.readText(after.id) : "";
    if (signatures.some((signature) => text.includes(signature))) return true;
  }
  return false;
}
