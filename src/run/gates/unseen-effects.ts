import { isTestFile, listOrigins, listPassed, type TestCase } from "../../core/evidence/index.ts";
import type { TaskRecord } from "../../core/records/index.ts";
import { listOwnPaths } from "../../core/rules/index.ts";
import { listFileDiffs } from "../../platform/git/index.ts";
import { readTestChanges } from "./earlier/test-changes.ts";
import type { TestEvidence } from "./evidence.ts";
import type { GateInput } from "./gate.ts";
import { hashTestId } from "./tests.ts";
import { findVanishedTests } from "./vanished-tests.ts";
import { findWeakenedTestFaults } from "./weakened-tests.ts";

/** Whether a batch's whole suite shows something that the gates of its tasks could not see, and so have yet to judge. */
export async function hasUnseenEffects(input: GateInput, evidence: TestEvidence, members: TaskRecord[]) {
  if (members.length > 1 && losesAddedTests(members, listPassed(evidence.run))) return true;
  const partlySeen = members.filter(({ ownTestsOnly }) => ownTestsOnly);
  if (partlySeen.length === 0) return false;
  if ((await findWeakenedTestFaults(input, evidence)).length > 0) return true;
  if ((await findVanishedTests(input, evidence)).length > 0) return true;
  return (await Promise.all(partlySeen.map((record) => editsUnnamedTests(input, evidence, record)))).includes(true);
}

/** The parent's run lacks the tests that the batch adds, so it cannot show that one task silences another's. */
function losesAddedTests(members: TaskRecord[], passed: TestCase[]): boolean {
  const known = new Set([...passed.map(hashTestId), ...members.flatMap(({ testIds }) => testIds?.lost ?? [])]);
  return members.some(({ testIds }) => testIds?.added.some((id) => !known.has(id)));
}

/** Only the whole suite's report shows that a file holds tests when its name does not say so. */
async function editsUnnamedTests({ session, snapshot }: GateInput, { baseRun, run }: TestEvidence, record: TaskRecord) {
  const origins = listOrigins([...baseRun.cases, ...run.cases]);
  const diffs = await listFileDiffs(session.repo, record.base, record.head, listOwnPaths(snapshot));
  const unnamed = diffs.filter(({ before, oldPath }) => before && origins.has(oldPath) && !isTestFile(oldPath));
  return (await readTestChanges(session.repo, unnamed, origins)).edits.length > 0;
}
