import { bareCiters } from "../evidence/citations.ts";
import type { TestCase } from "../evidence/model.ts";
import { prove } from "../evidence/proofs.ts";
import { isRed, type TestRun } from "../evidence/test-run.ts";
import {
  lapsed,
  lapseFaults,
  neighbourFaults,
  proofFaults,
  redFault,
  sourceName,
  thinnedFaults,
} from "../evidence/verdict.ts";
import { changedLines, differences } from "../git/diffs.ts";
import type { Oid } from "../git/objects.ts";
import type { Task } from "../plan/model.ts";
import type { Fault } from "../records/casework.ts";
import type { TaskRecord } from "../records/task-record.ts";
import { unique } from "../text.ts";
import type { Controller } from "./controller.ts";
import { ownPaths } from "./protected.ts";
import { obligationsOf, ownsBareTest, testPrefix } from "./rules/obligations.ts";
import type { Snapshot } from "./snapshot.ts";
import type { TestRequest } from "./tester.ts";

export function testRequest(snapshot: Snapshot, commit: Oid, task: string | undefined): TestRequest {
  return { commit, task, tolerated: snapshot.record?.baseline?.knownFailures ?? [], ignoring: ownPaths(snapshot) };
}

/** A commit, and the commit of the parent's that it must be no worse than. */
export interface Candidate {
  commit: Oid;
  base: Oid;
}

export type Gates = Awaited<ReturnType<typeof runGates>>;

/** What a task's work has to pass, on its own branch and again once it is merged with the parent. */
export async function runGates(
  controller: Controller,
  snapshot: Snapshot,
  task: Task,
  record: TaskRecord,
  candidate: Candidate,
) {
  const { tester, records, repo } = controller;
  const { commit, base } = candidate;
  const [atBase, earlier] = await Promise.all([records.plan(base), records.landed(base)]);
  const usual = testRequest(snapshot, commit, task.id);
  // The list may have shrunk since the base, and what mended those tests is not in this work.
  const request = { ...usual, tolerated: unique([...usual.tolerated, ...(atBase?.baseline?.knownFailures ?? [])]) };

  // A fix wave may be there to mend what only a fresh worktree shows.
  const isFresh = record.kind === "wave" && base === record.base;
  const run = await (isFresh ? tester.fresh(request) : tester.test(request));
  const red = redFault(run, request.tolerated);
  if (red) await tester.forget(request);

  const expectsReport = controller.workshop.commands?.reports.length !== 0;
  const before: TestRun = expectsReport && !red ? await tester.test({ ...request, commit: base }) : run;
  const lapses = lapsed(before, run);
  // A base that is red may have had tests that it could not report.
  const isBaseWhole = !isRed(before, []);
  const changed = lapses.vanished.length > 0 || !isBaseWhole ? await differences(repo, base, commit) : [];
  const changes = await Promise.all(changed.map((difference) => changedLines(repo, difference)));

  const wasThere = new Set(before.cases.map(({ id }) => id));
  const isWritten = ({ name }: TestCase) =>
    changes.some(({ addedLines }) => addedLines.some((line) => line.includes(sourceName(name))));
  const isAdded = (test: TestCase) =>
    record.kind !== "sync" && !wasThere.has(test.id) && (isBaseWhole || isWritten(test));
  const isOwned = ownsBareTest([record, ...earlier.values()]);
  const ownsBare = (test: TestCase) => isOwned(test) || isAdded(test);

  const obligations = obligationsOf(snapshot, task, earlier);
  const criteria = unique([...snapshot.plan.criteria.map(({ id }) => id), ...obligations.removed]);
  const scope = { id: snapshot.plan.id, criteria };
  const proofs = prove(scope, run.cases, ownsBare);

  const faults: Fault[] = red ? [red] : proofFaults(obligations, proofs, run.cases, testPrefix(snapshot.plan));
  faults.push(...lapseFaults(lapses, changes, run));
  const others = { ...scope, criteria: obligations.kept.filter((id) => !obligations.due.includes(id)) };
  faults.push(...thinnedFaults(prove(others, before.cases, ownsBare), prove(others, run.cases, ownsBare)));
  faults.push(...(await otherPlansFaults(controller, base, before, run)));

  const bareTests = bareCiters(scope, run.cases.filter(isAdded)).map(({ id }) => id);
  return { run, request, faults, obligations, proofs, scope, ownsBare, bareTests };
}

/** Plans that share a parent protect each other's proofs. */
async function otherPlansFaults(
  { records, location }: Controller,
  base: Oid,
  before: TestRun,
  after: TestRun,
): Promise<Fault[]> {
  return (await records.neighbours(base, location.parent)).flatMap(({ record, landed }) => {
    const criteria = landed
      .flatMap(({ proofs }) => proofs.map(({ id }) => id))
      .filter((id) => !record.dropped.includes(id));
    const proofsIn = ({ cases }: TestRun) =>
      prove({ id: record.id, criteria: unique(criteria) }, cases, ownsBareTest(landed));
    return neighbourFaults(record.plan, proofsIn(before), proofsIn(after));
  });
}
