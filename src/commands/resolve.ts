import { type Task, tickPlan } from "../core/plan/index.ts";
import { getTaskBranch, type TaskRecord } from "../core/records/index.ts";
import {
  acceptTask,
  addRulings,
  applyFinishResolution,
  beginTaskRecord,
  completeByHand,
  deriveFinishStatus,
  FINAL,
  isSettled,
  listRemovedProofs,
  type Resolution,
  reopenParkedFindings,
  retryTask,
  type Snapshot,
  skipTask,
  type TaskStatus,
} from "../core/rules/index.ts";
import { addRecordedTicketKeys } from "../features/tickets/index.ts";
import { LandfallError, unique } from "../lib/index.ts";
import { LOCAL_REFS } from "../platform/git/index.ts";
import { adoptIntoRecord, catchUpWithParent, GATES, listTaskStatuses, requireNoLeftoverBranch } from "../run/index.ts";
import {
  commitToParent,
  editPlanRecord,
  formatNow,
  type ParentEdit,
  type PlanChoice,
  pinBranch,
  type Session,
  type System,
  saveTask,
  withReadySnapshot,
  withSession,
} from "../store/index.ts";
import { narrowToTask } from "./common/find-plan.ts";
import { findTask, isFinalReviewId } from "./common/find-task.ts";
import { describeWhatFollows } from "./common/what-follows.ts";

/** A decision gets its time as it is written, so that it is listed after any that has overtaken it. */
type UndatedResolution = Omit<Resolution, "at">;

const SEE_STATUS = "`landfall status` shows what waits for you.";

/** Commits a decision on a task or on the whole branch. A run that is under way takes the decision up by itself. */
export async function resolveHold(system: System, choice: PlanChoice, typed: string, decision: UndatedResolution) {
  return withSession(system, await narrowToTask(system, choice, typed), async (session) => {
    const snapshot = await addRecordedTicketKeys(session, await session.readSnapshot());
    const all = listTaskStatuses(snapshot);
    const isFinal = isFinalReviewId(all, typed);
    const id = isFinal ? FINAL : findTask(all, typed).task.id;
    await (isFinal ? resolveFinish(session, snapshot, decision) : resolveTask(session, snapshot, id, decision));
    const outcome = { accept: "is accepted", retry: "will be tried again", skip: "is skipped" }[decision.choice];
    return `${isFinal ? "The whole branch" : typed} ${outcome}. ${await describeWhatFollows(session, [id])}`;
  });
}

async function resolveFinish(session: Session, before: Snapshot, decision: UndatedResolution): Promise<void> {
  // A decision is refused before any parent branch is created, and checked again on the state that it changes.
  requireFinishAllowed(before, decision);
  await editPlanRecord(session, "Record a decision on the whole branch", (now) => {
    requireFinishAllowed(now, decision);
    return applyFinishResolution(now, { ...decision, at: formatNow(session) });
  });
}

function requireFinishAllowed(snapshot: Snapshot, { choice }: UndatedResolution): void {
  const hasLanded = !snapshot.plan.needsSplit && listTaskStatuses(snapshot).every(isSettled);
  const state = hasLanded ? deriveFinishStatus(snapshot).state : "due";
  if (state === "held" || (state === "closed" && choice === "retry")) return;
  throw new LandfallError("input", "The whole-branch review is not held.", SEE_STATUS);
}

/** A task's state is on the parent and on its own branch. A decision writes one of the two, and pins the other. */
async function resolveTask(session: Session, before: Snapshot, id: string, decision: UndatedResolution): Promise<void> {
  const requireResolvable = (snapshot: Snapshot) => requireAllowed(findTask(listTaskStatuses(snapshot), id), decision);
  requireResolvable(before);
  await withReadySnapshot(session, async (now) => {
    const status = requireResolvable(now);
    const resolution = { ...decision, at: formatNow(session) };
    const { name, parent } = session.location;
    if (resolution.choice === "skip" || (resolution.choice === "accept" && !now.branches.has(id))) {
      const edit = settleOnParent(now, status.task, resolution);
      return commitToParent(session, now, { ...edit, moves: [pinBranch(now, getTaskBranch(name, id))] });
    }
    const { branch, record } = await resolveOnBranch(session, now, status, resolution);
    return saveTask(session, branch, record, [pinBranch(now, parent)]);
  });
}

/** Skips a task, or records that a person has done it. */
function settleOnParent(snapshot: Snapshot, task: Task, resolution: Resolution): ParentEdit {
  const { plan, files, branches, landed } = snapshot;
  const record = branches.get(task.id)?.record ?? beginTaskRecord(snapshot, task, "task");
  if (resolution.choice === "skip") {
    const tasks = [skipTask(record, landed.get(task.id), resolution)];
    return { message: { type: "chore", subject: `Skip ${task.id}` }, tasks };
  }
  const tasks = [completeByHand(record, resolution)];
  return { message: { type: "chore", subject: task.title }, tasks, files: tickPlan(plan, files, [task]) };
}

function requireAllowed(status: TaskStatus, { choice }: UndatedResolution): TaskStatus {
  const { task, state, remedy, reason } = status;
  const isHeld = remedy?.kind === "resolve";
  const isOpen = !isSettled(status);
  const allowed = { skip: isOpen, retry: isHeld || !isOpen, accept: isHeld || (task.manual && state === "waiting") };
  if (allowed[choice]) return status;
  let hint = SEE_STATUS;
  if (remedy?.kind === "answer") hint = `Answer ${remedy.question} with \`landfall answer\`.`;
  if (remedy?.kind === "other") hint = remedy.hint;
  throw new LandfallError("input", `There is nothing to ${choice}. ${task.id} is ${state}: ${reason}.`, hint);
}

/** Returns the task's new record, and the branch that it goes on top of. */
async function resolveOnBranch(session: Session, snapshot: Snapshot, status: TaskStatus, resolution: Resolution) {
  const { task, state } = status;
  const retry = (record: TaskRecord) => catchUpWithParent(session, snapshot, retryTask(record, resolution));
  const branch = snapshot.branches.get(task.id);
  if (branch) {
    const { record } = branch;
    const resolved = resolution.choice === "accept" ? acceptTask(record, resolution, GATES) : await retry(record);
    return { branch, record: resolved };
  }

  const reopened = beginTaskRecord(snapshot, task, "task");
  // A skipped task keeps its branch, and a retry continues from the work on it.
  const left = snapshot.refs.find(({ name }) => name === LOCAL_REFS + getTaskBranch(session.location.name, task.id));
  const kept = state === "skipped" && left && (await session.records.readRecordOfTask(left.tip, task.id));
  if (kept) {
    const leftover = { tip: left.tip, record: kept };
    const isEdited = !(await session.repo.objects.readCommit(left.tip)).parents.includes(kept.head);
    const work = isEdited ? await adoptIntoRecord(session, snapshot, leftover) : kept;
    const { generation, rulings, hasNewAdvice = work.hasNewAdvice } = reopened;
    const revived = { ...work, generation, rulings, hasNewAdvice, ledger: [] };
    return { branch: leftover, record: await retry(revived) };
  }
  requireNoLeftoverBranch(session, snapshot, task.id);
  const record = resolution.note === undefined ? reopenParkedFindings(reopened) : reopened;
  return { branch: undefined, record: retryTask(record, resolution) };
}

export function allowDroppingTests(system: System, choice: PlanChoice, criteria: string[], note?: string) {
  return withSession(system, choice, async (session) => {
    const removed = listRemovedProofs(await session.readSnapshot());
    const proofs = criteria.map((typed) => {
      const proof = removed.find(({ id }) => id.toLowerCase() === typed.toLowerCase());
      if (proof) return proof;
      const hint = "`landfall status` lists the removed criteria.";
      throw new LandfallError("input", `${typed} is not a removed criterion with tests.`, hint);
    });
    const ids = proofs.map(({ id }) => id);
    const ruling = {
      decision: `The tests of ${ids.join(", ")} may be deleted`,
      why: note ?? "removed from the plan",
      costIfWrong: "that behaviour is no longer tested",
    };
    await editPlanRecord(session, `Allow deleting the tests of ${ids.join(", ")}`, (now) =>
      addRulings({ ...now.record, dropped: unique([...now.record.dropped, ...ids]) }, "person", formatNow(session), [
        ruling,
      ]),
    );
    return `A task, or you, may now delete: ${proofs.flatMap(({ tests }) => tests).join(", ")}`;
  });
}
