import { formatRanges, type Task } from "../../core/plan/index.ts";
import type { BaseRecord, TaskRecord } from "../../core/records/index.ts";
import {
  isAccepted,
  isAdvice,
  listOpenReviewFindings,
  listOwnPaths,
  type ReadySnapshot,
  type TaskInProgress,
} from "../../core/rules/index.ts";
import { formatBullets, formatList, formatListSection, formatSection, formatTitledList } from "../../lib/index.ts";
import { applyChange, mergeTrees, type Oid } from "../../platform/git/index.ts";
import { findStartOfWork, type Session } from "../../store/index.ts";
import { quoteBindingDiff, quoteTaskDiff } from "./binding-change.ts";
import { readChangedFiles } from "./diff/changed-files.ts";
import { describeChangedTestsAndConfig, describeDiff } from "./diff/describe.ts";
import { describeChange, describeSync } from "./feedback.ts";
import { describeMutants, describeProofs } from "./proofs.ts";
import {
  boundEntries,
  describeChangesOfBehaviour,
  describeDemands,
  describeRulings,
  describeTestResult,
  isChangeOfBehaviour,
} from "./review-context.ts";
import {
  assembleBrief,
  describeAdvice,
  describeAnswers,
  describeBindingText,
  describeLastFailure,
  describeOpenFinding,
  describePriorWork,
  describeTaskDocuments,
  describeTaskInPlan,
  formatCriterion,
  formatTaskTitle,
} from "./sections.ts";

const ACCEPTED = "The plan's owner knows of these, and chose to merge the code as it is. Do not raise them again:";
const WAIVED = " (Its task was skipped, so it is no finding that this is not met.)";
const MAX_FINDINGS = 100;

/** Reads the task's own change, or only what the implementer has done to it since the last review. */
export async function readUnreviewedChange({ repo }: Session, { snapshot, branch }: TaskInProgress) {
  const { reviewed, reviewedOn, base, head } = branch.record;
  const isAgain = reviewed !== undefined && (await repo.objects.has(reviewed));
  const moveReviewed = (seen: Oid) =>
    reviewedOn ? applyChange(repo, { base: reviewedOn, head: seen }, base) : mergeTrees(repo, seen, base);
  const since = isAgain ? await moveReviewed(reviewed) : undefined;
  const range = { base, from: since?.tree ?? base, to: head };
  const files = await readChangedFiles(repo, range, listOwnPaths(snapshot));
  return { isAgain, range, files, conflicts: since?.conflicts ?? [] };
}

/** Of the implementer's words the brief holds only what it decided: no summary, no reason and no dispute. */
export async function buildTaskReviewBrief(
  session: Session,
  subject: TaskInProgress,
  { isAgain, range, files, conflicts }: Awaited<ReturnType<typeof readUnreviewedChange>>,
) {
  const { snapshot, task } = subject;
  const { record } = subject.branch;
  const settled = record.findings.flatMap((finding) =>
    (finding.state === "parked" && !isChangeOfBehaviour(finding)) || finding.state === "deferred" ? finding.text : [],
  );
  return assembleBrief(
    session,
    "reviewer",
    {
      shared: await describeBindingText(session, snapshot),
      title: `${isAgain ? "Re-review" : "Review"} of task ${task.id}: ${task.title}`,
    },
    describeTaskInPlan(snapshot, task),
    describeChange(subject, "reviewer"),
    describeAdvice(record, "The implementer was given it. Code that goes against it is a blocking finding."),
    describeSync(subject),
    formatListSection("What changed in the plan, and what its owner said", record.notes),
    await quoteTaskDiff(session, snapshot, task, record.earlierTexts),
    await quoteBindingDiff(session, snapshot, record.earlierBindings),
    describePriorWork(
      record,
      "No diff below shows it, and it is part of what you judge. Read each criterion's tests and the code that they run, " +
        "as they are now. A test that names a criterion of the same number in another story proves nothing here.",
    ),
    describeOpenFindings(record),
    formatSection("Settled", formatTitledList("Do not raise these again:", settled)),
    describeRulings(
      [snapshot.record, { ...record, rulings: record.rulings.filter((ruling) => !isAdvice(ruling)) }],
      record.rulings.filter(isAdvice),
    ),
    describeChangesOfBehaviour(record),
    await describeDemands(session, [record]),
    formatSection(
      "What Landfall saw",
      await describeTestResult(session, snapshot, record),
      describeProofs(task, record),
    ),
    describeMutants(record),
    await describeChangedTestsAndConfig(session.repo, files),
    describeTaskDocuments(snapshot, task),
    conflicts.length > 0 &&
      formatSection(
        "A conflict was resolved",
        `The merge with the parent conflicted in ${formatList(conflicts, 20)}. Check that what both sides meant survives.`,
      ),
    await describeDiff(session.repo, isAgain ? "What changed since the last review" : "The change", range, files),
    describeLastFailure(record),
  );
}

export async function buildBranchReviewBrief(session: Session, snapshot: ReadySnapshot, from: Oid, isAgain: boolean) {
  const { plan, landed, tip, record } = snapshot;
  const records = [...landed.values(), { ...record, task: "the whole branch" }];
  const listFindings = (state: string) =>
    records.flatMap((owner) =>
      owner.findings
        .filter((finding) => (isAccepted(owner, finding) ? "accepted" : finding.state) === state)
        .map(({ text, ruling }) => `${owner.task}: ${text}${ruling ? `\nRuling: ${ruling}` : ""}`),
    );
  const locate = (task: Task) => (task.ranges ? ` (${formatRanges(task)})` : "");
  const tasks = plan.tasks.map((task) => formatTaskTitle(task) + locate(task) + noteMissingReview(landed.get(task.id)));
  const waived = plan.tasks.flatMap(({ id, criteria }) => (landed.get(id)?.stage === "skipped" ? criteria : []));
  const criteria = plan.criteria.map(
    (criterion) => formatCriterion(criterion) + (waived.includes(criterion.id) ? WAIVED : ""),
  );
  const built = [...landed.values()].filter(({ stage }) => stage !== "skipped");
  const range = { base: isAgain ? await findStartOfWork(session, snapshot) : from, from, to: tip };
  const files = await readChangedFiles(session.repo, range, listOwnPaths(snapshot));
  return assembleBrief(
    session,
    "reviewer",
    {
      shared: await describeBindingText(session, snapshot),
      title: `${isAgain ? "Re-review" : "Review"} of the whole branch: ${plan.title}`,
    },
    formatSection("Tasks", formatBullets(tasks), `Their full text is in ${plan.path}.`),
    formatListSection("Criteria", criteria),
    describeAnswers(snapshot),
    describeOpenFindings(record),
    formatListSection("Deferred findings", boundEntries(listFindings("deferred"), MAX_FINDINGS)),
    formatListSection("Parked findings", listFindings("parked")),
    formatSection("Accepted findings", formatTitledList(ACCEPTED, listFindings("accepted"))),
    describeRulings([record, ...built]),
    await describeDemands(session, built),
    await describeChangedTestsAndConfig(session.repo, files),
    await describeDiff(session.repo, isAgain ? "What changed since the last review" : "The change", range, files),
    describeLastFailure(record),
  );
}

const describeOpenFindings = (record: BaseRecord) =>
  formatListSection("Open findings", listOpenReviewFindings(record).map(describeOpenFinding));

function noteMissingReview(record: TaskRecord | undefined): string {
  if (record?.stage === "skipped") return " (skipped by a person: not in this branch)";
  if (record?.reviewWaived) return " (accepted by a person without a review of its last change)";
  const isReviewed = record?.reviewed !== undefined && record.turns.some(({ role }) => role === "reviewer");
  return isReviewed ? "" : " (had no review of its own)";
}
