import {
  hasCollapsed,
  isProgram,
  isRed,
  isSuiteFile,
  isTestFile,
  listPassed,
  matchReportedSuites,
  type TestRun,
} from "../../core/evidence/index.ts";
import { hasResult } from "../../core/rules/index.ts";
import { listIds } from "../../lib/index.ts";
import type { FileDiff } from "../../platform/git/index.ts";
import type { TestRequest } from "../tester.ts";
import type { GateInput } from "./gate.ts";

// Most tasks are gated by the test files that they change, and leave the whole suite to the merge queue. Whatever those
// files cannot settle is judged on the whole suite instead, so the shortcut never raises or hides a finding.

const MOST_OWN_FILES = 100;

/** Runs the changed test files on the base and on the work. Returns undefined where only the whole suite can tell. */
export async function testOwnFiles(input: GateInput, request: TestRequest, diffs: FileDiff[]) {
  const { tester, record } = input;
  const tests = diffs.filter(({ path, oldPath }) => isTestFile(path) || isTestFile(oldPath));
  const edited = tests.filter(({ before }) => before);
  const programs = tests.filter(({ path }) => isProgram(path));
  // Beside files that are named as tests, a new one that is not is a helper.
  const hasSuiteNames = programs.some(({ path }) => isSuiteFile(path));
  const files = programs
    .filter(({ path, before }) => before || isSuiteFile(path) || !hasSuiteNames)
    .map(({ path }) => path);
  const isInPlace = edited.every(({ path, oldPath, after }) => after && path === oldPath && isProgram(path));
  // Data that comes without a program is read by tests that are not known here.
  const isPlain = isInPlace && (files.length > 0 || tests.length === 0);
  // Rust keeps tests in the files of the code.
  const hasRust = diffs.some(({ path }) => path.endsWith(".rs"));
  if (!mayTestOwnFiles(input) || !isPlain || hasRust || files.length > MOST_OWN_FILES) return undefined;
  // The declared change is then to other tests, and its ruling has to come before the review that checks it.
  if (record.declaredChanges.length > 0 && edited.length === 0) return undefined;

  const editedFiles = edited.map(({ path }) => path);
  const before =
    edited.length > 0 ? await tester.testOwn({ ...request, commit: record.base }, { files: editedFiles }) : undefined;
  // Any test may use a helper.
  const hasHelper = !editedFiles.every(matchReportedSuites(before?.cases ?? []));
  if (before && (hasHelper || before.cases.length === 0 || isRed(before, request.tolerated))) return undefined;

  const run = await tester.testOwn(request, { files, withChecks: true });
  const baseRun = before ?? { ...run, broken: undefined, cases: [], failedCommands: [], written: [] };
  return isConclusive(baseRun, run, request, files) ? { request, run, baseRun } : undefined;
}

function mayTestOwnFiles({ snapshot, record }: GateInput): boolean {
  const { canChoose, broken } = snapshot.record?.baseline ?? {};
  // Rework and existing work are proven by tests that may be anywhere.
  const isNewWork = record.kind === "task" && record.generation === 1 && !record.existing;
  const isRuledOut = record.needsSuite || (hasResult(record, "tests") && !record.ownTestsOnly);
  return Boolean(canChoose) && !broken && isNewWork && !isRuledOut;
}

function isConclusive(baseRun: TestRun, run: TestRun, { tolerated }: TestRequest, files: string[]): boolean {
  if (!run.ran) return true;
  if (hasCollapsed(run) || run.unreported?.length || run.otherCauses?.length) return false;
  if (isRed(run, tolerated)) return true;
  const passing = new Set(listIds(listPassed(run)));
  const hasRun = files.length === 0 || (run.canChoose && run.cases.length > 0);
  return hasRun && !run.written?.length && listPassed(baseRun).every(({ id }) => passing.has(id));
}
