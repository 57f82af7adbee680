import { type Batch, listBatchTasks, type Snapshot, updateBatch } from "../../core/rules/index.ts";
import { formatList } from "../../lib/index.ts";
import { editParent, type Session } from "../../store/index.ts";
import { listTaskStatuses } from "../gates/table.ts";
import { buildLanding } from "../work/landing.ts";
import { hasSameCode } from "../work/merge.ts";
import { type BatchTools, testBatch } from "./suite.ts";

/**
 * Lands a batch in one update of the parent. If the batch or the parent's code has changed meanwhile, the step ends
 * without a commit, and `decide` chooses again.
 */
export async function landBatch(session: Session, tools: BatchTools, tested: Snapshot, batch: Batch): Promise<void> {
  const ids = listBatchTasks(batch);
  const { evidence } = await testBatch(session, tools, tested, ids);
  if (!evidence) return;
  const seconds = tools.mergeQueue.takeSeconds();
  const hasLanded = await editParent(session, async (now) => {
    if (!isStillDue(now, tested, batch) || !(await hasSameCode(session, now, tested.tip, now.tip))) return undefined;
    return buildLanding(session, now, ids, { evidence, seconds });
  });
  if (!hasLanded) return;
  for (const { task, title, untracked } of ids.flatMap((id) => tested.branches.get(id)?.record ?? [])) {
    session.system.report({ kind: "landed", task, text: title });
    if (!untracked) continue;
    const text = `Not landed, since git ignores them or cannot take them: ${formatList(untracked.paths)}.`;
    session.system.report({ kind: "notice", task, text });
  }
}

/** Whether each task is still as it was tested, and the plan has not changed under it. */
function isStillDue(now: Snapshot, tested: Snapshot, batch: Batch): boolean {
  const ids = listBatchTasks(batch);
  const statuses = listTaskStatuses(now);
  const isDue = (id: string) => {
    const { passed, footing } = statuses.find(({ task }) => task.id === id) ?? {};
    const branch = now.branches.get(id);
    const mayLand = !now.plan.draft || branch?.record.kind === "sync";
    const isSame = branch?.tip === tested.branches.get(id)?.tip;
    return mayLand && isSame && passed === "all" && footing?.tasks.every((other) => ids.includes(other));
  };
  return updateBatch(now, batch) !== undefined && ids.every(isDue);
}
