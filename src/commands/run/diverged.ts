import { needsPlannerTable, readPlan } from "../../core/plan/index.ts";
import {
  deriveFinishStatus,
  getCurrentFinish,
  isSettled,
  listTasksDueForRequests,
  type RunSettings,
  type Snapshot,
} from "../../core/rules/index.ts";
import { formatList, LandfallError } from "../../lib/index.ts";
import { listTaskStatuses } from "../../run/index.ts";
import { explainDivergence, listNewerTasks, type Session } from "../../store/index.ts";
import { getPlanNames } from "../common/find-plan.ts";
import { listNewerWork } from "../common/newer-work.ts";

/** Refuses a run that would pay again for work that a fetched, diverged parent already has. */
export async function requireNothingDoneElsewhere(session: Session, snapshot: Snapshot, only: RunSettings["only"]) {
  const { diverged, branches } = snapshot;
  // A sync that was held or interrupted is continued by `run`.
  if (!diverged || [...branches.values()].some(({ record }) => record.synced === diverged.tip)) return;

  const { records } = session;
  const { tip, landed } = diverged;
  const { table, split, finish, requestsFor = {} } = (await records.readPlanRecord(tip)) ?? {};
  const status = deriveFinishStatus(snapshot);
  const isReviewDue = !only && status.state === "due" && status.steps.includes("branch-review");
  const isReviewed = finish?.key === getCurrentFinish(snapshot).key && !finish.reviewDue;
  const theirs = await records.readLanded(tip);
  const isJudged = listTaskStatuses(snapshot).some(({ task, next }) => {
    const record = next === "impact" && (!only || only.includes(task.id)) && theirs.get(task.id);
    return record && [record.requirements.binding, record.redo?.binding].includes(snapshot.plan.binding);
  });
  const hasNewReview = isReviewDue && isReviewed && finish.reviewed !== snapshot.record?.finish?.reviewed;
  const { plan, files } = snapshot;
  const isSplit = plan.needsSplit && split && !readPlan(plan.path, files, { split }).needsSplit;
  const done = [
    ...landed.filter((task) => !only || only.includes(task)),
    ...listTasksDueForRequests(snapshot)
      .filter(({ task, generation }) => (requestsFor[task] ?? 0) >= generation)
      .map(({ task }) => `the example requests of ${task}`),
    ...(isJudged ? ["the ruling on the plan's change"] : []),
    ...(table && needsPlannerTable(snapshot.plan) ? ["the planner's table"] : []),
    ...(isSplit ? ["the planner's split"] : []),
    ...(hasNewReview ? ["the whole-branch review"] : []),
  ];
  if (done.length > 0) throw explainDivergence(diverged, done);
}

/** Refuses to build a task that the base has. Another clone's work may have been merged, and its branches deleted. */
export async function requireNothingDoneInBase(session: Session, snapshot: Snapshot, only: RunSettings["only"]) {
  const { landed, branches } = snapshot;
  const incoming = [...branches.values()].flatMap(({ brings = [] }) => brings);
  const due = listTaskStatuses(snapshot)
    .flatMap((status) => (isSettled(status) ? [] : status.task.id))
    .filter((id) => (!only || only.includes(id)) && !incoming.includes(id));
  if (due.length === 0) return;
  for (const { name, commit } of await listNewerWork(session, snapshot)) {
    const done = (await listNewerTasks(session, commit, landed)).filter((id) => due.includes(id));
    if (done.length === 0) continue;
    const hint = `Take that in first: landfall sync ${getPlanNames(session).typed} ${name}`;
    throw new LandfallError("person", `${name} already has ${formatList(done)}, which your parent lacks.`, hint);
  }
}
