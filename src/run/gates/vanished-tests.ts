import {
  getHome,
  holdsRules,
  isSuiteFile,
  isTestFile,
  listOrigins,
  listPassed,
  mayBeScript,
  selectMissing,
  type TestCase,
} from "../../core/evidence/index.ts";
import { formatList, listIds } from "../../lib/index.ts";
import type { FileDiff } from "../../platform/git/index.ts";
import type { TestEvidence } from "./evidence.ts";
import type { Gate, GateInput } from "./gate.ts";
import { testsGate } from "./tests.ts";

/** A file that reports none of its tests any more, although only the code has changed, no longer loads. */
export const vanishedTestsGate: Gate = {
  name: "vanished-tests",
  step: "verify",
  needs: [testsGate],
  runsOn: "work and merge",
  parkable: false,

  async check(context) {
    const evidence = await context.readEvidence();
    const reporting = new Set(evidence.run.cases.map(getHome));
    const silent = (await findVanishedTests(context, evidence)).filter((test) => !reporting.has(getHome(test)));
    if (silent.length === 0) return { faults: [] };

    // Such a change may be meant to leave tests out, which a judge can allow.
    const origins = listOrigins(evidence.baseRun.cases);
    const isSupport = (path: string) =>
      !isSuiteFile(path) && !origins.has(path) && (isTestFile(path) || mayBeScript(path));
    const decidesWhatRuns = ({ oldPath, before }: FileDiff) => holdsRules(oldPath) || (before && isSupport(oldPath));
    if ((await evidence.readDiffs()).some(decidesWhatRuns)) return { faults: [] };

    const unchanged = await listUnchangedFiles(context, evidence, silent);
    const lost = listIds(silent.filter((test) => unchanged.has(getHome(test))));
    const text = `Tests that passed before are gone from the report, and this change does not remove them. Does their suite still load? ${formatList(lost)}.`;
    return { faults: lost.length > 0 ? [{ text }] : [] };
  },
};

/** Finds the tests that passed on the base, and that the work's report has neither in their place nor in another. */
export async function findVanishedTests(input: GateInput, evidence: TestEvidence): Promise<TestCase[]> {
  const { baseRun, run } = evidence;
  const present = new Set(listIds(run.cases));
  const absent = listPassed(baseRun).filter(({ id }) => !present.has(id));
  if (absent.length === 0) return [];
  const unchanged = await listUnchangedFiles(input, evidence, absent);
  return selectMissing(absent, baseRun, run.cases, (origin) => unchanged.has(origin));
}

async function listUnchangedFiles({ session, record }: GateInput, { readDiffs }: TestEvidence, tests: TestCase[]) {
  const changed = new Set((await readDiffs()).map(({ oldPath }) => oldPath));
  // A report names a Rust test by its crate's root, which says nothing of the file that holds it.
  const candidates = [...listOrigins(tests)].filter((path) => !changed.has(path) && !path.endsWith(".rs"));
  const entries = await Promise.all(candidates.map((path) => session.repo.objects.findEntry(record.head, path)));
  return new Set(candidates.filter((_, at) => entries[at]));
}
