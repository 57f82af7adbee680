import type { Task } from "../../core/plan/index.ts";
import type { BaseRecord, Finding, TaskRecord } from "../../core/records/index.ts";
import {
  findCriteria,
  formatWholeSummary,
  isSettled,
  listOwnPaths,
  listTaskRecords,
  type ReadySnapshot,
  type Snapshot,
} from "../../core/rules/index.ts";
import {
  formatBullets,
  formatCodeBlock,
  formatListSection,
  formatSection,
  joinParagraphs,
  truncate,
} from "../../lib/index.ts";
import type { Oid } from "../../platform/git/index.ts";
import type { Session } from "../../store/index.ts";
import { listTaskStatuses } from "../gates/table.ts";
import { quoteBindingDiff } from "./binding-change.ts";
import { readChangedFiles } from "./diff/changed-files.ts";
import { describeDiff } from "./diff/describe.ts";
import { describeDemands } from "./review-context.ts";
import {
  assembleBrief,
  describeAdvice,
  describeBindingText,
  describeLastFailure,
  describeOpenFinding,
  describeTaskDocuments,
  describeTaskInPlan,
  formatCriterion,
  formatTaskTitle,
} from "./sections.ts";

interface JudgeRequest {
  /** The task is undefined when the findings are about the whole branch. */
  task: Task | undefined;
  record: BaseRecord & Partial<Pick<TaskRecord, "earlierBindings">>;
  findings: Finding[];
  from: Oid;
  to: Oid;
}

const MAX_LOG_CHARACTERS = 20_000;

export async function buildJudgeBrief(session: Session, snapshot: Snapshot, request: JudgeRequest): Promise<string> {
  const { task, record, findings, from, to } = request;
  const { plan } = snapshot;
  const entries = findings.map((finding) => {
    const { dispute, declared } = finding;
    return joinParagraphs(
      describeOpenFinding(finding),
      declared !== undefined && `Its reason: ${declared}`,
      dispute !== undefined && `The implementer disputes it: ${dispute}`,
    );
  });
  const dependants = plan.tasks.filter(({ dependsOn }) => task && dependsOn.includes(task.id));
  const range = { base: from, from, to };
  const files = await readChangedFiles(session.repo, range, listOwnPaths(snapshot));
  return assembleBrief(
    session,
    "judge",
    {
      shared: await describeBindingText(session, snapshot),
      title: task ? `Task ${task.id}: ${task.title}` : `The whole branch: ${plan.title}`,
    },
    formatListSection("Findings to rule on", entries),
    task ? describeTaskInPlan(snapshot, task) : formatListSection("Criteria", plan.criteria.map(formatCriterion)),
    describeAdvice(record, "It binds the task as the plan does."),
    await quoteBindingDiff(session, snapshot, record.earlierBindings ?? []),
    formatListSection("Tasks that will build on this one", dependants.map(formatTaskTitle)),
    await describeDemands(
      session,
      task ? listTaskRecords(snapshot).filter((own) => own.task === task.id) : [...snapshot.landed.values()],
    ),
    formatSection("What has happened so far", formatCodeBlock(record.log.slice(-MAX_LOG_CHARACTERS))),
    describeTaskDocuments(snapshot, task),
    await describeDiff(session.repo, "The change", range, files),
    describeLastFailure(record),
  );
}

/** All the tasks share this many characters. */
const MAX_LANDED_CHARACTERS = 150_000;

/** `asked` holds the records of the landed tasks that need a verdict. */
export async function buildImpactBrief(session: Session, snapshot: ReadySnapshot, asked: TaskRecord[]) {
  const { plan, landed, record } = snapshot;
  const share = Math.floor(MAX_LANDED_CHARACTERS / asked.length);
  const describe = ({ id, title, text, criteria }: Task) =>
    formatSection(
      `Landed task ${id}: ${title}`,
      formatCodeBlock(truncate(text, share), "markdown"),
      formatBullets(findCriteria(plan, criteria).map(formatCriterion)),
      truncate(joinParagraphs(formatWholeSummary(landed.get(id) ?? {}), landed.get(id)?.interfaces), share),
    );
  const earlierBindings = asked.flatMap(({ requirements }) => requirements.binding ?? []);
  const all = listTaskStatuses(snapshot);
  const toCome = all.filter((status) => !isSettled(status) && status.next !== "impact").map(({ task }) => task);
  return assembleBrief(
    session,
    "impact",
    `A change to the plan: ${plan.title}`,
    `Decide on these tasks: ${asked.map(({ task }) => task).join(", ")}.`,
    await quoteBindingDiff(session, snapshot, earlierBindings),
    ...all.filter(({ next }) => next === "impact").map(({ task }) => describe(task)),
    formatListSection("Tasks that will be built on the new text anyway", toCome.map(formatTaskTitle)),
    await describeBindingText(session, snapshot),
    describeLastFailure({ failures: record.impactFailures }),
  );
}
