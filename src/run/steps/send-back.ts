import { addGateTime, applyFailedMerge, requireWholeSuite, type TaskInProgress } from "../../core/rules/index.ts";
import { type Session, saveTask } from "../../store/index.ts";
import { reportFaults } from "../fault-output.ts";
import { getTaskPolicy } from "../gates/table.ts";
import { createTestRequest } from "../tester.ts";
import { hasSameCode, listConflictFindings, mergeWithParent, moveWork } from "../work/merge.ts";
import { type BatchTools, testBatch } from "./suite.ts";

/** Takes a task that fails on top of the parent out of the merge queue. */
export async function sendBackTask(session: Session, tools: BatchTools, subject: TaskInProgress): Promise<void> {
  const { snapshot, task, branch } = subject;
  const { tester, mergeQueue } = tools;
  const { tip } = snapshot;
  // The failure is still in the tester's memory, unless the parent has moved since.
  const tested = await testBatch(session, tools, snapshot, [task.id], subject.signal);
  mergeQueue.forget([task.id]);
  if (tested.evidence) return;

  const record = addGateTime(branch.record, "suite", mergeQueue.takeSeconds());
  const merge = await mergeWithParent(session, snapshot, record);
  const findings = [...listConflictFindings(merge), ...tested.findings];
  if (findings.length === 0) {
    // The suite passed, with effects that the task's own gates have to judge on the same tree.
    return void (await saveTask(session, branch, await moveWork(session, snapshot, requireWholeSuite(record), [])));
  }

  await tester.forget(createTestRequest(snapshot, merge.commit, task.id));
  const parentMoved = !(await hasSameCode(session, snapshot, record.base, tip));
  const failed = { merge: merge.commit, conflicted: merge.conflicts.length > 0, tip, findings, parentMoved };
  reportFaults(session, task.id, findings);
  await saveTask(session, branch, applyFailedMerge(record, failed, getTaskPolicy(session.config)));
}
