import { posix } from "node:path";
import {
  type BrokenTest,
  type FileEdit,
  findBrokenTests,
  getSourceName,
  hasCollapsed,
  listFailures,
  listOrigins,
  listPassed,
  listWords,
  matchReportedSuites,
  selectMissing,
  type TestCase,
  type TestRun,
} from "../../../core/evidence/index.ts";
import { listIds, unique } from "../../../lib/index.ts";
import { commitOverlay, type Oid } from "../../../platform/git/index.ts";
import type { TestEvidence } from "../evidence.ts";
import type { GateInput } from "../gate.ts";
import { followsChange, leaveOutNewData, restoreTests, type TestChanges } from "./test-changes.ts";

interface Rerun {
  broken: BrokenTest[];
  /** Every test that the earlier text reported. */
  cases: TestCase[];
}

/** Runs the earlier text of the `suspects` against the new code. An `expected` failure is not reported. */
export async function rerunEarlierTests(
  input: GateInput,
  evidence: TestEvidence,
  changes: TestChanges,
  suspects: FileEdit[],
  expected: ReadonlySet<string>,
): Promise<Rerun> {
  const { tester, record } = input;
  const { repo } = input.session;
  const { request, baseRun } = evidence;
  const commit = await commitOverlay(repo, record.head, restoreTests(changes, false));
  const commitFollowing = () => commitOverlay(repo, record.head, restoreTests(changes, true));
  if (baseRun.cases.length === 0) return rerunUnreported(input, evidence, suspects, [commit, await commitFollowing()]);

  const files = chooseFiles(suspects, matchReportedSuites(baseRun.cases));
  const run = async (at: Oid, chosen: string[] = []) =>
    at === record.head ? evidence.run : tester.testFiles({ ...request, commit: at }, { files: chosen });
  const first = await run(commit, files);
  const wasAsked = matchAsked(suspects, files, listOrigins(baseRun.cases));
  const failed = findBrokenTests(baseRun, first, wasAsked).filter(({ test }) => !expected.has(test.id));
  if (failed.length === 0) return { broken: [], cases: first.cases };

  // A test that walks a folder of cases also meets the new ones, which its earlier text was never asked to pass.
  const withoutData = await commitOverlay(repo, commit, leaveOutNewData(changes));
  const excused = withoutData === commit ? undefined : findCleared(failed, baseRun, await run(withoutData, files));
  const broken = failed.filter((entry) => !excused?.has(entry));

  // The second run follows what has moved. Where nothing has, it is the repeat that any failure gets.
  const following = await commitFollowing();
  const hasMoved = (await repo.objects.resolveTree(following)) !== (await repo.objects.resolveTree(commit));
  // A test that ran and failed is not cleared by pointing it at other code.
  const doubtful = broken.filter(({ isUnloaded }) => isUnloaded || !hasMoved);
  if (doubtful.length === 0) return { broken, cases: first.cases };
  const newPaths = new Map(changes.edits.filter(followsChange).map(({ oldPath, path }) => [oldPath, path]));
  const movedFiles = files?.map((file) => newPaths.get(file) ?? file);
  const cleared = findCleared(doubtful, baseRun, await run(following, movedFiles));
  return {
    broken: broken.filter((entry) => !cleared.has(entry)),
    cases: [...first.cases, ...doubtful.map(({ test }) => test)],
  };
}

/** Finds the broken tests that another run shows to be whole. */
function findCleared(broken: BrokenTest[], baseRun: TestRun, run: TestRun): Set<BrokenTest> {
  const tests = broken.map(({ test }) => test);
  const [passedBefore, failing] = [new Set(listPassed(baseRun)), new Set(listIds(listFailures(run)))];
  const unproven = new Set(selectMissing(tests, baseRun, listPassed(run)));
  return new Set(broken.filter(({ test }) => (passedBefore.has(test) ? !unproven.has(test) : !failing.has(test.id))));
}

/** The earlier text of a test need not satisfy the checks. */
const isRedForTests = (run: TestRun) => hasCollapsed(run) || listFailures(run).length > 0;

/** Returns undefined for the whole suite, since any test may use a helper or a fixture. */
function chooseFiles(suspects: FileEdit[], holdsTests: (path: string) => boolean): string[] | undefined {
  const files = suspects.map(({ oldPath }) => {
    const owner = oldPath.replace(/__snapshots__\/([^/]+)\.snap$|([^/]+)\.snapshot$/, "$1$2");
    return holdsTests(owner) && posix.extname(owner) !== ".rs" ? owner : undefined;
  });
  return files.every((file) => file !== undefined) ? unique(files) : undefined;
}

/** Where a report names packages or classes in place of files, a file's tests are known by their names. */
function matchAsked(suspects: FileEdit[], files: string[] | undefined, origins: ReadonlySet<string>) {
  if (!files) return () => true;
  const chosen = new Set(files);
  const words = new Set(
    suspects.flatMap(({ oldPath, before = "" }) => (origins.has(oldPath) ? [] : listWords(before))),
  );
  return ({ origin = "", name }: TestCase) => chosen.has(origin) || words.has(getSourceName(name));
}

/** Without results by test, the exit code speaks for all the files that were put back. */
async function rerunUnreported(
  { tester, record }: GateInput,
  { request }: TestEvidence,
  suspects: FileEdit[],
  commits: Oid[],
) {
  const intact: Rerun = { broken: [], cases: [] };
  if (isRedForTests(await tester.test({ ...request, commit: record.base }))) return intact;
  let message = "";
  for (const commit of commits) {
    const run = await tester.testFiles({ ...request, commit }, { files: [] });
    if (!isRedForTests(run)) return intact;
    message = run.output;
  }
  const broken = suspects.map(({ oldPath: id }): BrokenTest => {
    return { test: { id, name: id, labels: [], origin: id, state: "failed", message }, message, isUnloaded: false };
  });
  return { broken, cases: [] };
}
