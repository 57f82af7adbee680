import type { NewFinding, TaskRecord } from "../../core/records/index.ts";
import { createBatch, listAllTasks, markChecked, type Snapshot } from "../../core/rules/index.ts";
import type { Workspace } from "../../execution/index.ts";
import { unique } from "../../lib/index.ts";
import type { Session } from "../../store/index.ts";
import type { TestEvidence } from "../gates/evidence.ts";
import { runDueGates } from "../gates/run-gates.ts";
import { CHECKS } from "../gates/table.ts";
import { hasUnseenEffects } from "../gates/unseen-effects.ts";
import type { MergeQueue } from "../merge-queue.ts";
import { startStopwatch } from "../stopwatch.ts";
import type { Tester } from "../tester.ts";
import { stackWork } from "../work/stack.ts";

export type BatchTools = { workspace: Workspace; tester: Tester; mergeQueue: MergeQueue };

export interface BatchResult {
  findings: NewFinding[];
  /** The whole suite's evidence. Only a batch that may land has it. */
  evidence?: TestEvidence;
}

/**
 * Runs the gates of a merge on the tasks' work, as one change to the parent's tip. It commits nothing, and notes the
 * outcome in the merge queue.
 */
export async function testBatch(
  session: Session,
  { mergeQueue, ...tools }: BatchTools,
  snapshot: Snapshot,
  ids: readonly string[],
  signal?: AbortSignal,
): Promise<BatchResult> {
  const readSeconds = startStopwatch(session.system);
  const stack = await stackWork(session, mergeQueue, snapshot, ids);
  const tasks = listAllTasks(snapshot).filter(({ id }) => ids.includes(id));
  const [last, lastTask] = [stack?.records.at(-1), tasks.at(-1)];
  if (!stack || !last || !lastTask) return { findings: [] };

  const bareTests = stack.records.flatMap((record) => record.bareTests);
  const merged: TaskRecord = { ...last, base: snapshot.tip, head: stack.commit, standsOn: [], bareTests };
  // The gates that run on the work alone are each task's own affair.
  const others = CHECKS.filter(({ runsOn }) => runsOn === "work");
  const record = markChecked({ ...merged, results: {}, findings: [], needsSuite: true }, others);
  const task = { ...lastTask, criteria: unique(tasks.flatMap(({ criteria }) => criteria)) };
  const input = { ...tools, session, snapshot, task, record, isFresh: false, signal };
  const { findings, readEvidence } = await runDueGates(input, CHECKS);

  const evidence = findings.length === 0 ? await readEvidence() : undefined;
  const hasPassed = evidence !== undefined && !(await hasUnseenEffects(input, evidence, stack.records));
  mergeQueue.note(createBatch(snapshot, ids), hasPassed ? "passed" : "failed", readSeconds(), evidence?.run.durationMs);
  return hasPassed ? { findings, evidence } : { findings };
}
