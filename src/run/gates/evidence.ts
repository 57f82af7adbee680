import {
  findBareCiters,
  findHiddenFault,
  findRedFault,
  findWrittenFileFaults,
  followMovedFailures,
  getSourceName,
  isRed,
  type Obligations,
  type Proof,
  proveCriteria,
  respellFailures,
  type TestCase,
  type TestRun,
} from "../../core/evidence/index.ts";
import type { Fault } from "../../core/records/index.ts";
import { deriveObligations, findTaskRecord, listOwnPaths, matchOwnBareTests } from "../../core/rules/index.ts";
import { listIds, unique } from "../../lib/index.ts";
import { diffTrees, type FileDiff, listFileDiffs, readChangedLines } from "../../platform/git/index.ts";
import { createTestRequest, type TestRequest } from "../tester.ts";
import { type GateInput, isOthersWork } from "./gate.ts";
import { testOwnFiles } from "./own-tests.ts";

/** What the tests say of a task's work. Several gates read it. */
export interface TestEvidence {
  request: TestRequest;
  /** Whether both runs cover only the test files that the work changes. */
  ownTestsOnly: boolean;
  run: TestRun;
  /** The base's run, to compare with. It is `run` itself where that is red or the runner writes no report. */
  baseRun: TestRun;
  /** Why the run is red, if it is. */
  red: Fault | undefined;
  obligations: Obligations;
  proofs: Proof[];
  /** Reads the proofs of the plan's criteria, or of those given, from another run. */
  prove(run: TestRun, criteria?: string[]): Proof[];
  /** The faults in what the run wrote: those that undo the task's own proofs, and the others. */
  written: Record<"unproven" | "others", Fault[]>;
  /** Lists what the work changes, with renames found. */
  readDiffs(): Promise<FileDiff[]>;
  /** The tests that this work adds. */
  addedTests: TestCase[];
  /** The tests that this work adds which name a criterion without the spec's id. */
  bareTests: string[];
}

export async function collectEvidence(input: GateInput): Promise<TestEvidence> {
  const { session, snapshot, record } = input;
  let diffs: Promise<FileDiff[]> | undefined;
  const readDiffs = () => (diffs ??= listFileDiffs(session.repo, record.base, record.head, listOwnPaths(snapshot)));
  const request = await createWorkRequest(input);
  const own = await testOwnFiles(input, request, await readDiffs());
  if (own) {
    const red = findRedFault(own.run, request.tolerated);
    const quick = await readRuns(input, { ...own, red, ownTestsOnly: true }, readDiffs);
    const isPassing = (id: string) => quick.proofs.some((proof) => proof.id === id && proof.state === "passing");
    // The other criteria's tests are for the merge queue to run.
    const obligations = { ...quick.obligations, kept: quick.obligations.kept.filter(isPassing), removed: [] };
    if (red || obligations.due.every(isPassing)) return { ...quick, obligations };
  }
  return readRuns(input, await testWorkAndBase(input, request, readDiffs), readDiffs);
}

type Runs = Pick<TestEvidence, "request" | "run" | "baseRun" | "red" | "ownTestsOnly">;

async function readRuns(input: GateInput, runs: Runs, readDiffs: TestEvidence["readDiffs"]): Promise<TestEvidence> {
  const { session, snapshot, task, record } = input;
  const { plan } = snapshot;
  const { run, baseRun } = runs;
  const below = record.standsOn.flatMap((other) => findTaskRecord(snapshot, other.task) ?? []);
  const earlier = new Map(await session.records.readLanded(record.base));
  for (const other of below.filter(({ stage }) => stage !== "skipped")) earlier.set(other.task, other);
  const obligations = deriveObligations(snapshot, task, earlier);
  const scope = { id: plan.id, criteria: unique([...listIds(plan.criteria), ...obligations.removed]) };

  const added = isOthersWork(record) ? [] : await listAddedTests(input, baseRun, run);
  const addedIds = new Set(listIds(added));
  const wasOwn = matchOwnBareTests([record, ...earlier.values()]);
  const prove = ({ cases }: TestRun, criteria = scope.criteria) =>
    proveCriteria({ ...scope, criteria }, cases, (test) => wasOwn(test) || addedIds.has(test.id));
  const bareTests = listIds(findBareCiters(scope, added));
  const proofs = prove(run);
  const due = proofs.filter(({ id }) => obligations.due.includes(id));
  const written = findWrittenFileFaults(due, baseRun, run);
  return { ...runs, obligations, proofs, prove, written, readDiffs, addedTests: added, bareTests };
}

async function createWorkRequest({ session, snapshot, record, signal }: GateInput): Promise<TestRequest> {
  const usual = createTestRequest(snapshot, record.head, record.task);
  // The known failures may have shrunk since the base, and the change that fixed those tests is not in this work.
  const atBase = (await session.records.readPlanRecord(record.base))?.baseline;
  const tolerated = unique([...usual.tolerated, ...(atBase?.knownFailures ?? [])]);
  const fixedSince = atBase?.setAside.filter(({ name }) => !usual.setAside.some((check) => check.name === name));
  return { ...usual, tolerated, setAside: [...usual.setAside, ...(fixedSince ?? [])], signal };
}

async function testWorkAndBase(
  { workspace, tester, record, isFresh }: GateInput,
  asRecorded: TestRequest,
  readDiffs: TestEvidence["readDiffs"],
): Promise<Runs> {
  const recorded = asRecorded.tolerated;
  const testBase = () => tester.test({ ...asRecorded, commit: record.base });
  const follow = async () => {
    const moves = new Map((await readDiffs()).map(({ oldPath, path }) => [oldPath, path]));
    return followMovedFailures(respellFailures(recorded, await testBase()), moves);
  };
  const request = recorded.length > 0 ? { ...asRecorded, tolerated: await follow() } : asRecorded;

  const run = await (isFresh ? tester.testFresh(request) : tester.test(request));
  const red =
    findRedFault(run, request.tolerated) ??
    (run.otherCauses?.length ? findHiddenFault(await testBase(), run) : undefined);
  const expectsReport = workspace.commands?.reports.length !== 0;
  return { request, run, red, ownTestsOnly: false, baseRun: expectsReport && !red ? await testBase() : run };
}

async function listAddedTests({ session: { repo }, record }: GateInput, baseRun: TestRun, run: TestRun) {
  const known = new Set(listIds(baseRun.cases));
  const unseen = run.cases.filter(({ id }) => !known.has(id));
  if (!isRed(baseRun, [])) return unseen;
  // A red base may have had tests that it could not report, so only the diff shows which are new.
  const changes = await diffTrees(repo, record.base, record.head);
  const lines = await Promise.all(changes.map((change) => readChangedLines(repo, change)));
  const added = lines.flatMap(({ addedLines }) => addedLines).join("\n");
  const strings = new Set(added.split(/["'`]/));
  return unseen.filter(({ name }) => strings.has(name) || added.includes(getSourceName(name)));
}
