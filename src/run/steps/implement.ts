import { listOpenFindings } from "../../core/records/index.ts";
import { changeReplySchema, chooseTier, findConversation, type TaskInProgress } from "../../core/rules/index.ts";
import { addStopSignal, prepareSlot, type Workspace } from "../../execution/index.ts";
import type { Session } from "../../store/index.ts";
import { buildImplementerBrief } from "../briefs/implementer.ts";
import { getTierPolicy } from "../role-agents.ts";
import { type Assignment, createTaskAssignment, type TurnRunner } from "../turns.ts";
import { getTurnStart, keepTurn } from "../work/keep-turn.ts";
import { rescueInterruptedTurns } from "../work/rescue.ts";

export async function implementTask(
  session: Session,
  { turns, workspace }: { turns: TurnRunner; workspace: Workspace },
  subject: TaskInProgress,
) {
  const { snapshot, task, branch } = subject;
  const { record } = branch;
  // The last turn may still be in its worktree, if the branch was checked out when it ended.
  if (await rescueInterruptedTurns(session, workspace, task.id)) return;
  warmWorktrees(workspace, subject);
  const tier = chooseTier("implementer", subject, getTierPolicy(session.config));
  const conversation = findConversation(record, tier);
  const prompt = await buildImplementerBrief(session, subject);
  const assignment: Assignment = {
    ...createTaskAssignment("implementer", subject, prompt, listOpenFindings(record)),
    ...getTurnStart(snapshot, branch),
    ...(record.kind === "change" && { reply: changeReplySchema }),
    restore: record.untracked?.tree,
    conversation,
    tier,
    canChoose: snapshot.record?.baseline?.canChoose,
  };
  await turns.take(assignment, (turn) =>
    keepTurn(session, snapshot, { ...branch, record: { ...record, conversation } }, turn),
  );
}

/** While implementers work, the worktrees are set up that the merge queue and a dependant will need next. */
function warmWorktrees(workspace: Workspace, { snapshot, task }: TaskInProgress): void {
  const { commands, config, pool } = workspace;
  const { plan, branches, record, tip } = snapshot;
  if (!commands?.setup || config.workers || record?.baseline?.broken) return;
  const turns = [...branches.values()].filter(({ record }) => record.stage === "implement" && !record.held).length;
  const hasDependant = config.lookahead > 0 && plan.tasks.some(({ dependsOn }) => dependsOn.includes(task.id));
  const size = Math.min(turns, config.jobs) + Number(hasDependant) + Number(record?.baseline?.canChoose ?? false);
  pool.warm(size, (slot, stop) => prepareSlot(addStopSignal(workspace, stop), slot, tip, "check"));
}
