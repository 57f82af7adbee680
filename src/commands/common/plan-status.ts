import { describeDueSplit, formatPlanProblem, type Plan } from "../../core/plan/index.ts";
import { getDeliverableBranch, getLedgerPath, listOpenFindings, sumSpend } from "../../core/records/index.ts";
import {
  breakDownSpend,
  deriveFinishStatus,
  FINAL,
  findTaskRecord,
  hasUnreviewedChange,
  isDone,
  isOpenQuestion,
  isOverBudget,
  isSettled,
  listBudgetTurns,
  listOtherWork,
  listPlanTurns,
  listProvenCriteria,
  listRecords,
  listRemovedProofs,
  listTaskRecords,
  listUncoveredChanges,
  listUntakenRulings,
  type Remedy,
  type RunSettings,
  type Snapshot,
  STEPS,
  sumPlanSpend,
  type TaskStatus,
} from "../../core/rules/index.ts";
import { listIds, quoteForShell, unique } from "../../lib/index.ts";
import { findBranch } from "../../platform/git/index.ts";
import { addLeftTurns, isSpanOf, listTaskStatuses, type Span } from "../../run/index.ts";
import { formatPathArgument, formatPlanArgument, type PlanStore } from "../../store/index.ts";
import { IDLE, type PlanActivity } from "./plan-activity.ts";
import { formatRunArguments } from "./queue-note.ts";

/** Every view of a plan is made from this. Its fields are part of what `status --json` prints. */
export type PlanStatus = ReturnType<typeof buildPlanStatus>;

export function buildPlanStatus(snapshot: Snapshot, store: PlanStore, cwd: string, activity = IDLE) {
  const { plan, record } = snapshot;
  const typed = formatPlanArgument(store, cwd);
  const deliverable = getDeliverableBranch(store.location.parent);
  const formatOtherPlan = (path: string) => formatPathArgument(store.repo, path, cwd);
  const all = listTaskStatuses(snapshot);
  const charged = addLeftTurns(snapshot, activity.leftTurns);
  const listCommands = ({ task, remedy }: TaskStatus) =>
    remedy ? listRemedyCommands(remedy, remedy.kind === "run" ? formatOtherPlan(remedy.plan) : typed, task.id) : [];
  const tasks = all.map((status) => ({ ...describeTask(charged, status, activity), next: listCommands(status) }));
  const finish = describeFinish(snapshot, all, typed, activity);
  const done = hasSucceeded(snapshot, undefined, all);
  const canRun =
    plan.needsSplit || all.some(({ next }) => next !== undefined) || finish.state === "due" || snapshot.hasUnreadEdit;
  const merged = record !== undefined && snapshot.parent === "uncut" && !store.location.cutRefusal;
  const failure = findCurrentFailure(snapshot, activity, { done, merged });
  const toWatch = failure?.command === "watch" ? [`landfall watch ${typed}`] : [];
  const queue = done ? null : activity.queue;
  // While one run holds the plan, a second would be refused. A watch starts its own.
  const run =
    (activity.pid ?? activity.watching) !== null
      ? `landfall log ${typed} --follow`
      : `landfall run ${formatRunArguments(store, queue, cwd)}${isOverBudget(snapshot) ? " --budget <more dollars>" : ""}`;
  const advised = listUntakenRulings(snapshot, listIds(tasks));
  const rulings = [{ task: null, rulings: record?.rulings ?? [] }, ...listTaskRecords(snapshot), ...advised].flatMap(
    ({ task, rulings }) => rulings.map((ruling) => ({ task, ...ruling })),
  );
  const questions = plan.questions
    .filter(isOpenQuestion)
    .map(({ id, text, scope, criteria }) => ({ id, text, scope, criteria, next: buildAnswerCommand(typed, id) }));
  const buildDropCommand = (id: string) => `landfall resolve ${typed} --drop-tests ${quoteForShell(id)}`;
  const toApprove = [...questions.map(({ next }) => next), plan.howToApprove ?? `landfall approve ${typed}`];
  const remedies = [...tasks.flatMap(({ next }) => next), ...finish.next, ...questions.map(({ next }) => next)];

  return {
    plan: plan.path,
    title: plan.title,
    draft: plan.draft,
    needsSplit: plan.needsSplit ?? false,
    parent: store.location.parent,
    /** The branch to merge. There is none until a run has delivered a task, or once the base has merged it. */
    deliverable: snapshot.parent !== "uncut" && findBranch(snapshot.refs, deliverable) ? deliverable : null,
    /** The earlier plans whose work the parent holds too, if there are any. */
    buildsOn: snapshot.parent === "uncut" ? undefined : record?.buildsOn?.map(({ name }) => name),
    ledger: getLedgerPath(store.location.name),
    merged,
    /** This names the reviewed commit when the base has merged the plan and has gained other code since. */
    reviewedAt: (snapshot.parent === "uncut" && hasUnreviewedChange(snapshot) && record?.finish?.reviewed) || null,
    done,
    running: activity.pid,
    watching: activity.watching,
    /** The earlier plan that this one has yet to be started from. */
    waitsFor: queue?.waitsFor ?? null,
    working: activity.working.map(({ task, batch, step, text, start }) => {
      return { tasks: batch ?? (task === null ? [] : [task]), step, text, at: new Date(start).toISOString() };
    }),
    failure,
    tasks,
    otherWork: listOtherWork(charged),
    criteria: describeCriteria(snapshot, all),
    removedCriteria: listRemovedProofs(snapshot).map(({ id, tests }) => ({ id, tests, next: buildDropCommand(id) })),
    questions,
    rulings: rulings.sort((a, b) => a.at.localeCompare(b.at)),
    minorFindings: listMinorFindings(snapshot),
    finish,
    knownFailures: record?.baseline?.knownFailures ?? [],
    setAside: (record?.baseline?.setAside ?? []).map(({ name, why }) => ({ name, why })),
    redBase: record?.baseline?.broken ?? null,
    flaky: unique(listTaskRecords(snapshot).flatMap(({ flaky }) => flaky)),
    spend: {
      ...sumPlanSpend(charged),
      ...breakDownSpend(listRecords(charged)),
      budget: record?.budget ?? null,
      /** The other plans under the same budget, and what all of them have spent together with this one. */
      shared: record?.budgetWith && {
        plans: record.budgetWith.map(({ name }) => name),
        usd: sumSpend(listBudgetTurns(charged)).usd ?? 0,
      },
      overBudget: !done && isOverBudget(snapshot),
    },
    warnings: [...listPlanProblems(plan), ...snapshot.copyWarnings],
    next: done ? toWatch : unique(plan.draft ? toApprove : [...toWatch, ...(canRun ? [run] : []), ...remedies]),
  };
}

function findCurrentFailure(snapshot: Snapshot, { failure }: PlanActivity, plan: { done: boolean; merged: boolean }) {
  // A run has had its purpose once the plan is done, but a watch only once it is merged.
  if (!failure || (plan.done && (plan.merged || failure.command === "run"))) return null;
  // A later turn shows that the plan has gone on, though perhaps in another clone.
  return listPlanTurns(snapshot).every(({ at = "" }) => at <= failure.at) ? failure : null;
}

/** There is such a command only after a watch has ended early. */
export const findWatchCommand = ({ next }: { next: string[] }): string | undefined =>
  next.find((command) => command.startsWith("landfall watch "));

/** A task may be in several batches at once, which comes to the same for that task. */
const describeSteps = (steps: readonly Span[]): string =>
  unique(steps.map(({ step, text }) => STEPS[step]?.label ?? text)).join(" and ");

/** Git says which step comes next. Only the run knows that the step is under way, or was when it was killed. */
function explainState(
  { task, state, reason, pending }: TaskStatus,
  round: number,
  { working, killed }: PlanActivity,
): string {
  if (state !== "started") return reason;
  const describeOwn = (steps: Span[]) => describeSteps(steps.filter((span) => isSpanOf(span, task.id)));
  const [doing, cut] = [describeOwn(working), describeOwn(killed)];
  const [during, until] = [
    round > 0 ? `fix round ${round}: ` : "",
    pending ? `; will be held by ${pending.join(", ")}` : "",
  ];
  if (doing) return during + doing + until;
  return cut ? `interrupted while ${cut}; ${reason}` : reason;
}

function describeTask(snapshot: Snapshot, status: TaskStatus, activity: PlanActivity) {
  const { task, state } = status;
  const record = findTaskRecord(snapshot, task.id);
  const { id, title, dependsOn } = task;
  const findings = (record ? listOpenFindings(record) : []).map(({ id, text }) => ({ id, text }));
  const spend = sumSpend(record?.turns ?? []);
  const standsOn = (record?.standsOn ?? []).map((under) => under.task).filter((under) => snapshot.branches.has(under));
  const round = record?.round ?? 0;
  const reason = explainState(status, round, activity);
  return { id, title, dependsOn, standsOn, state, reason, round, findings, spend };
}

/** The whole-branch reviewer's come first. A skipped task's are about code that did not land. */
function listMinorFindings(snapshot: Snapshot) {
  const tasks = listTaskRecords(snapshot).filter(({ stage }) => stage !== "skipped");
  return [{ task: null, findings: snapshot.record?.findings ?? [] }, ...tasks].flatMap(({ task, findings }) =>
    findings.filter(({ state }) => state === "deferred").map(({ id, text }) => ({ task, id, text })),
  );
}

function listRemedyCommands(remedy: Remedy, typed: string, task: string): string[] {
  if (remedy.kind === "answer") return [buildAnswerCommand(typed, remedy.question)];
  if (remedy.kind === "run") {
    return [`landfall run ${typed}${remedy.parent ? ` --parent ${quoteForShell(remedy.parent)}` : ""}`];
  }
  if (remedy.kind === "sync") return [`landfall sync ${typed} ${quoteForShell(remedy.from)}`];
  if (remedy.kind === "other") return [remedy.hint];
  return remedy.choices.map((choice) => `landfall resolve ${typed} ${quoteForShell(task)} --${choice}`);
}

const buildAnswerCommand = (typed: string, question: string) =>
  `landfall answer ${typed} ${quoteForShell(question)} <answer>`;

/** Everything that was asked for has landed, and the plan has no edit that is still to be read. */
export function hasSucceeded(snapshot: Snapshot, only: RunSettings["only"], all = listTaskStatuses(snapshot)): boolean {
  return isDone(snapshot, all, only) && !snapshot.hasUnreadEdit;
}

export function listPlanProblems(plan: Plan): string[] {
  const problems = plan.problems.map((problem) => formatPlanProblem(plan.path, problem));
  return [describeDueSplit(plan) ?? [], problems].flat();
}

function describeFinish(snapshot: Snapshot, all: TaskStatus[], typed: string, { working }: PlanActivity) {
  if (snapshot.plan.needsSplit || !all.every(isSettled))
    return { state: "waiting" as const, reason: "waits for the tasks", next: [] };
  const status = deriveFinishStatus(snapshot);
  const doing = describeSteps(working.filter(({ task }) => task === null));
  if (status.state !== "held") return { state: status.state, reason: doing, next: [] };
  return { ...status, next: listRemedyCommands({ kind: "resolve", choices: status.choices }, typed, FINAL) };
}

export function describeCriteria({ plan, landed }: Snapshot, all: TaskStatus[]) {
  const proven = listProvenCriteria(plan, landed);
  const owners = new Map(all.flatMap((status) => status.task.criteria.map((id) => [id, status] as const)));
  return plan.criteria.map(({ id, text, manual }) => {
    const owner = owners.get(id);
    const proof = proven.get(id);
    const isReopened = listUncoveredChanges(plan, id, proof).length > 0;
    const automated = proof && !isReopened ? "proven" : "unproven";
    const state = manual ? "manual" : automated;
    const recorded =
      automated === "unproven"
        ? undefined
        : landed.get(owner?.task.id ?? "")?.proofs.find((candidate) => candidate.id === id);
    const [red, mutants] = [recorded?.red ?? null, recorded?.mutants ?? null];
    // No task is going to prove it: its own was skipped, or was done without Landfall.
    const leftUnproven = state === "unproven" && owner !== undefined && isSettled(owner);
    return { id, text, task: owner?.task.id ?? null, state, leftUnproven, tests: proof?.tests ?? [], red, mutants };
  });
}
