import {
  describeBrokenTests,
  type FileEdit,
  getHome,
  isOnlyExtended,
  listInsertions,
  listLines,
  listOrigins,
  listPassed,
  selectMissing,
  splitByDeclaration,
  type TestCase,
  type TestRun,
} from "../../core/evidence/index.ts";
import { formatList, groupBy, listIds } from "../../lib/index.ts";
import { rerunEarlierTests } from "./earlier/rerun.ts";
import { readTestChanges } from "./earlier/test-changes.ts";
import type { TestEvidence } from "./evidence.ts";
import { type Gate, type GateInput, mayChangeRules } from "./gate.ts";
import { findVanishedTests, vanishedTestsGate } from "./vanished-tests.ts";

/** The earlier text of each test that the work changes or deletes passes on the new code, and no test goes missing. */
export const earlierTestsGate: Gate = {
  name: "earlier-tests",
  step: "prove",
  needs: [vanishedTestsGate],
  runsOn: "work",
  parkable: true,

  async check(context) {
    const { session, record } = context;
    if (mayChangeRules(record)) return { faults: [] };
    const evidence = await context.readEvidence();
    const { baseRun, run } = evidence;
    const origins = listOrigins(baseRun.cases);
    const changes = await readTestChanges(session.repo, await evidence.readDiffs(), origins);
    const vanished = await findVanishedTests(context, evidence);
    const expected = listExpectedToChange(context, evidence);

    const bereft = new Set(vanished.map(getHome));
    const mayHaveLostTests = ({ oldPath }: FileEdit) => (origins.has(oldPath) ? bereft.has(oldPath) : bereft.size > 0);
    const suspects = changes.edits.filter(
      (edit) =>
        edit.before !== undefined &&
        (mayHaveLostTests(edit) || edit.after === undefined || !isOnlyExtended(edit.before, edit.after)),
    );
    const { broken, cases } =
      suspects.length > 0
        ? await rerunEarlierTests(context, evidence, changes, suspects, expected)
        : { broken: [], cases: [] };

    // A test that comes back with its earlier text was taken out on purpose, and the reviewer is pointed to that.
    const unexplained = new Set(selectMissing(vanished, baseRun, [...cases, ...broken.map(({ test }) => test)]));
    const silenced = listSilencedFiles(suspects, baseRun, run);
    const gone = vanished.filter(
      (test) => !expected.has(test.id) && (unexplained.has(test) || silenced.has(getHome(test))),
    );

    const files = suspects.flatMap(({ oldPath, path }) => [oldPath, path]);
    const newPaths = new Map(suspects.map(({ oldPath, path }) => [oldPath, path]));
    const toLapse = ({ id, name, origin }: TestCase) => ({
      label: id,
      aliases: [name],
      files: origin?.includes("/") ? [origin, newPaths.get(origin) ?? origin] : files,
    });
    return {
      faults: [
        ...splitByDeclaration(
          broken.map(({ test }) => toLapse(test)),
          record.declaredChanges,
          (ids) =>
            `Behaviour has changed. These tests passed before, and their earlier text fails on the new code: ${formatList(ids, 20)}.`,
          { remedy: "Restore the behaviour and the tests.", output: describeBrokenTests(broken) },
        ),
        ...splitByDeclaration(
          gone.map(toLapse),
          record.declaredChanges,
          (ids) =>
            `Tests that passed before are gone from the report, and this change does not delete them: ${formatList(ids, 20)}.`,
          { remedy: "Their titles may hold the code's output, or something may keep them from running." },
        ),
      ],
    };
  },
};

/** These are the tests of the task's own changed criteria, and of those that a person has let go. */
function listExpectedToChange({ snapshot }: GateInput, { baseRun, obligations, prove }: TestEvidence): Set<string> {
  const preserved = listIds(snapshot.plan.criteria.filter(({ preserves }) => preserves));
  const criteria = [
    ...obligations.redFirst.filter((id) => !preserved.includes(id)),
    ...(snapshot.record?.dropped ?? []),
  ];
  const others = obligations.kept.filter((id) => !criteria.includes(id));
  const listTests = (ids: string[]) => prove(baseRun, ids).flatMap(({ tests }) => tests);
  const kept = new Set([...obligations.keptTests, ...listTests(others)]);
  return new Set(listTests(criteria).filter((id) => !kept.has(id)));
}

/** Lists the files that report fewer tests although they have lost no line. */
function listSilencedFiles(edits: FileEdit[], baseRun: TestRun, run: TestRun): Set<string> {
  const [before, after] = [groupBy(listPassed(baseRun), getHome), groupBy(run.cases, getHome)];
  const silenced = edits.filter(
    (edit) =>
      (after.get(edit.path)?.length ?? 0) < (before.get(edit.oldPath)?.length ?? 0) &&
      listInsertions(listLines(edit.before ?? ""), listLines(edit.after ?? "")),
  );
  return new Set(silenced.map(({ oldPath }) => oldPath));
}
