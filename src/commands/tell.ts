import { getTaskBranch } from "../core/records/index.ts";
import {
  addAdvice,
  applyFinishResolution,
  FINAL,
  getCurrentFinish,
  isSettled,
  type ReadySnapshot,
  type Snapshot,
  type TaskStatus,
} from "../core/rules/index.ts";
import { addRecordedTicketKeys } from "../features/tickets/index.ts";
import { LandfallError, quoteForShell } from "../lib/index.ts";
import { listTaskStatuses } from "../run/index.ts";
import {
  editParent,
  formatNow,
  loadSecrets,
  type PlanChoice,
  pinBranch,
  type Session,
  type System,
  withSession,
} from "../store/index.ts";
import { getPlanNames, narrowToTask } from "./common/find-plan.ts";
import { findTask, isFinalReviewId } from "./common/find-task.ts";
import { requireUsableText, type TextRules } from "./common/typed-text.ts";
import { describeWhatFollows } from "./common/what-follows.ts";

const ADVICE: TextRules = {
  name: "advice",
  // Every later brief of the task quotes its advice in full.
  maxCharacters: 10_000,
  ifEmpty: 'For example: landfall tell T1 "Use the existing queue."',
  ifTooLong: "Shorten it, or put it in the task's text in the plan.",
};

/** Commits advice for a task, or for the whole branch. A run that is under way steers the task within seconds. */
export async function tellTask(system: System, choice: PlanChoice, task: string, text: string): Promise<string> {
  const typed = requireUsableText(text.trim(), ADVICE);
  return withSession(system, await narrowToTask(system, choice, task), async (session) => {
    // The advice is refused before any parent branch is created.
    const before = await addRecordedTicketKeys(session, await session.readSnapshot());
    const id = findAdvisee(session, before, task)?.task.id ?? FINAL;
    const advice = await (await loadSecrets(session)).mask(typed);
    let outcome = "";
    await editParent(session, (now) => {
      const status = findAdvisee(session, now, id);
      outcome = describeOutcome(now, status);
      const at = formatNow(session);
      const message = { type: "chore", subject: `Record advice for ${id}` } as const;
      if (!status) return { message, record: applyFinishResolution(now, { choice: "retry", note: advice, at }) };
      // Another decision on the task may change its branch and leave the parent as it is.
      const moves = [pinBranch(now, getTaskBranch(session.location.name, status.task.id))];
      return { message, record: addAdvice(now.record, status.task.id, advice, at), moves };
    });
    const masked = advice === typed ? "" : " A secret in it was masked.";
    return `${outcome}${masked} ${await describeWhatFollows(session, [id])}`;
  });
}

/** Finds the task that is to get the advice. Undefined stands for the whole branch, while no fix wave is at work on it. */
function findAdvisee(session: Session, snapshot: Snapshot, typed: string): TaskStatus | undefined {
  const all = listTaskStatuses(snapshot);
  if (isFinalReviewId(all, typed)) {
    const wave = all.find(({ task }) => task.id === getCurrentFinish(snapshot).wave);
    if (wave || (!snapshot.plan.needsSplit && all.every(isSettled))) return wave;
    const hint = "Tell a task instead. What every task has to follow goes in the plan.";
    throw new LandfallError("input", "The whole-branch review waits for the tasks, and takes no advice yet.", hint);
  }

  const status = findTask(all, typed);
  const isByHand = status.task.manual && !snapshot.branches.has(status.task.id);
  if (status.state === "skipped" || isByHand) throw explainRefusal(session, status);
  return status;
}

/** Says why a skipped or a manual task takes no advice. */
function explainRefusal(session: Session, { task, state, reason }: TaskStatus): LandfallError {
  const resolve = `landfall resolve ${getPlanNames(session).typed} ${quoteForShell(task.id)}`;
  if (state === "skipped") {
    const hint = `To have it built: ${resolve} --retry --note <advice>`;
    return new LandfallError("input", `${task.id} is ${reason}.`, hint);
  }
  const hint = state === "landed" ? "Tell another task instead." : `Once it is done: ${resolve} --accept`;
  return new LandfallError("input", `Only a person can do ${task.id}, so it has no agent to tell.`, hint);
}

function describeOutcome({ branches }: ReadySnapshot, status: TaskStatus | undefined): string {
  if (!status) return "The whole branch will be changed to follow the advice, and reviewed again.";
  const { task, state, reason, remedy } = status;
  if (state === "landed") return `${task.id} has landed, so it is reopened with the advice.`;
  if (state === "held" && remedy?.kind !== "resolve") return `${task.id} has the advice, and is still held. ${reason}`;
  if (branches.has(task.id)) return `${task.id} goes back to its implementer with the advice, and keeps its files.`;
  return `${task.id} gets the advice when it starts.`;
}
