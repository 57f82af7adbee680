import {
  getSourceName,
  isProgram,
  isSuiteFile,
  listOrigins,
  matchReportedSuites,
  type TestCase,
  type TestGroup,
} from "../../core/evidence/index.ts";
import { listIds, unique } from "../../lib/index.ts";
import { grepFiles } from "../../platform/git/index.ts";
import type { TaskWork } from "./change.ts";
import { groupAddedTests, groupCriterionTests } from "./groups.ts";

const MOST_SEARCHED_NAMES = 200;

/** Lists the files that hold the groups' passing tests. */
export async function locateTests(work: TaskWork, groups: TestGroup[]): Promise<string[]> {
  const { session, record } = work.input;
  const tests = groups.flatMap(({ passing }) => passing);
  const origins = [...listOrigins(tests)];
  const entries = await Promise.all(origins.map((path) => session.repo.objects.findEntry(record.head, path)));
  const known = new Set(origins.filter((_, i) => entries[i]?.mode.startsWith("100")));
  const others = tests.filter(({ origin }) => !known.has(origin ?? ""));
  return unique([...known, ...(others.length > 0 ? await guessFiles(work, others) : [])]);
}

/** Go and the JVM report no files. A new test is in one that the task changed, and an older one is found by its name. */
async function guessFiles({ input: { session, record }, evidence, files }: TaskWork, tests: TestCase[]) {
  const added = new Set(listIds(evidence.addedTests));
  const names = unique(tests.filter(({ id }) => !added.has(id)).map(({ name }) => getSourceName(name)));
  const patterns = names.filter((name) => /^\w+$/.test(name)).map((name) => ` ${name}\\(`);
  const found =
    patterns.length > 0 ? await grepFiles(session.repo, record.head, patterns.slice(0, MOST_SEARCHED_NAMES), []) : [];
  const own = listChangedTestFiles(files);
  return [...(own.some(isSuiteFile) ? own.filter(isSuiteFile) : own.filter(isProgram)), ...found.filter(isSuiteFile)];
}

const listChangedTestFiles = (files: TaskWork["files"]) =>
  files.filter(({ role, after }) => role === "test" && after).map(({ path }) => path);

/** A task's tests are those of its criteria, those that it adds, and any others in the test files that it changes. */
export async function locateOwnTests(work: TaskWork): Promise<string[]> {
  const { evidence, files } = work;
  const { obligations, run } = evidence;
  const groups = [...obligations.due.map((id) => groupCriterionTests(evidence, id)), groupAddedTests(evidence)];
  const located = await locateTests(work, groups);
  return unique([...located, ...listChangedTestFiles(files).filter(matchReportedSuites(run.cases))]);
}
