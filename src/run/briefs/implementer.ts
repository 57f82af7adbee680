import type { Task } from "../../core/plan/index.ts";
import { CONFIG_FILE, hasOpenFinding, listOpenFindings, type TaskRecord } from "../../core/records/index.ts";
import {
  concernsTask,
  formatWholeSummary,
  getTestPrefix,
  isAdvice,
  isOpenQuestion,
  listOpenReviewFindings,
  listStandingRulings,
  listTaskQuestions,
  type Snapshot,
  type TaskInProgress,
} from "../../core/rules/index.ts";
import {
  formatCodeBlock,
  formatList,
  formatListSection,
  formatSection,
  formatTitledList,
  joinParagraphs,
  listIds,
} from "../../lib/index.ts";
import type { Session } from "../../store/index.ts";
import { readFaultOutput } from "../fault-output.ts";
import { testsGate } from "../gates/tests.ts";
import { quoteBindingDiff, quoteTaskDiff } from "./binding-change.ts";
import { describeDeclaredFiles } from "./declared-files.ts";
import { describeDependencies, formatRulings } from "./dependencies.ts";
import { describeChange, describeSync } from "./feedback.ts";
import { fitEntries } from "./fitting.ts";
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
} from "./sections.ts";

const MAX_REPLY_CHARACTERS = 8000;

const NEW_ADVICE =
  "Some of it is new, and may have cut your last turn short. Follow it, change any earlier work that goes against it, and finish the task.";

/** The brief covers only this task, its files and its dependencies, so it does not grow as the run goes on. */
export async function buildImplementerBrief(session: Session, subject: TaskInProgress) {
  const { snapshot, task, branch } = subject;
  const { record } = branch;
  const { plan } = snapshot;
  const questions = listTaskQuestions(plan, task, record);
  const open = questions
    .filter(isOpenQuestion)
    .map(({ id, criteria, text }) => `${id} (${criteria.join(", ")}): ${text}`);
  const planners = snapshot.record?.rulings.filter(({ by }) => by === "planner") ?? [];
  const hasEarlierWork = record.turns.length > 0 || record.head !== record.base;
  const shared = joinParagraphs(
    await describeBindingText(session, snapshot),
    formatListSection(
      "Rulings that stand for every task",
      formatRulings(listStandingRulings(planners, record.rulings)),
    ),
  );
  return assembleBrief(
    session,
    "implementer",
    { shared, title: `Task ${task.id}: ${task.title}` },
    describeTaskInPlan(snapshot, task),
    describeChange(subject, "implementer"),
    describeSync(subject),
    describeAdvice(record, record.hasNewAdvice && hasEarlierWork ? NEW_ADVICE : "Keep to it."),
    describeAnswers(snapshot, (question) => questions.includes(question) && !concernsTask(question, task)),
    formatSection(
      "Open questions",
      formatTitledList("Leave what these concern undone, and do the rest of the task:", open),
    ),
    formatListSection("What has changed since this task was last briefed", record.notes),
    await quoteTaskDiff(session, snapshot, task, record.earlierTexts),
    await quoteBindingDiff(session, snapshot, record.earlierBindings),
    describePriorWork(record, "Do not build it again. Add only the code and the tests that are missing."),
    describeFindings(session, record),
    describeWorktree(session, snapshot, record),
    describeTestNames(snapshot, task),
    describeEarlierReplies(record),
    await describeDeclaredFiles(session, subject),
    await describeDependencies(session.repo, subject),
    formatListSection(
      "Rulings that stand",
      formatRulings(listStandingRulings(record.rulings).filter((ruling) => !isAdvice(ruling))),
    ),
    describeTaskDocuments(snapshot, task),
    describeLastFailure(record),
  );
}

function describeFindings(session: Session, record: TaskRecord): string {
  const entries = listOpenFindings(record).map((finding) => {
    // Only a wave starts with a failure of the whole plan. For any other task, such output is from an earlier time.
    const ofPlan = record.kind === "wave" ? readFaultOutput(session, undefined, finding) : undefined;
    const output = readFaultOutput(session, record.task, finding) ?? ofPlan;
    return joinParagraphs(describeOpenFinding(finding), formatCodeBlock(output ?? ""));
  });
  const isUnjudged = record.turns.at(-1)?.role === "implementer" && record.round > 1;
  const wasIdle = record.wasIdle && record.reviewed === record.head && isUnjudged;
  const unseen = record.head === (record.reviewed ?? record.base) ? [] : listIds(listOpenReviewFindings(record));
  return joinParagraphs(
    formatListSection("Findings to address", entries),
    unseen.length > 0 &&
      `No reviewer has seen the latest changes, and only a reviewer can close ${unseen.join(", ")}. Leave what is fixed already.`,
    wasIdle && "Your last turn changed nothing, so no reviewer has looked again. Fix each finding, or dispute it.",
  );
}

function describeWorktree(session: Session, snapshot: Snapshot, record: TaskRecord): string {
  const { knownFailures = [], setAside = [] } = snapshot.record?.baseline ?? {};
  const { folder } = session.config;
  return formatSection(
    "The state of the worktree",
    folder !== "." &&
      `The project is in \`${folder}/\`, and you start at the repository's root. Paths in the plan may be relative to that folder. ` +
        `Only that project is tested. You may not change its ${CONFIG_FILE}.`,
    record.generation > 1 &&
      "This task has landed before, and its code and tests are here. Change them where they no longer fit the brief.",
    record.head !== record.base &&
      `It holds earlier work on this task, which may be unfinished: see \`git diff ${record.base} -- ':(top,exclude).landfall'\`. Go on from it. ` +
        'Replace any "[landfall removed …]" marker in it, which stands for a secret or a very large file. ' +
        "If you remember another folder from earlier turns, use the present one instead.",
    describeRedBase(session, snapshot, record),
    knownFailures.length > 0 &&
      `These tests failed before this plan started, and are not yours to fix: ${formatList(knownFailures, 20)}.`,
    formatTitledList(
      "These checks were broken before this plan started. They do not count, and are not yours to fix unless your task says so:",
      setAside.map(({ why }) => why),
    ),
  );
}

/** The base's output is dropped once the task's own work has been tested, and all of this once that has passed. */
function describeRedBase(session: Session, snapshot: Snapshot, record: TaskRecord): string {
  const broken = snapshot.record?.baseline?.broken;
  if (!broken) return "";
  const hasOwnFailure = hasOpenFinding(record, testsGate.name);
  if (!hasOwnFailure && (testsGate.name in record.results || record.reviewed !== undefined)) {
    return "The project was red before this plan started. The earlier work on this task has fixed that: keep it so.";
  }
  const output = hasOwnFailure ? undefined : readFaultOutput(session, undefined, { text: broken });
  return joinParagraphs(
    `The project was red before this plan started, and your task cannot land until you fix that: ${broken}`,
    formatCodeBlock(output ?? ""),
  );
}

function describeTestNames({ plan }: Snapshot, { criteria: [first] }: Task): string {
  if (!first) return "";
  const name = `${getTestPrefix(plan)}${first}`;
  const identifier = `test_${name.toLowerCase().replace(/\W+/g, "_")}_what_it_shows`;
  const rule = `Start each proving test's name with its criterion, as in "${name}: what it shows"`;
  const prefix = "In place of `test_`, put what your runner needs, such as `Test_` in Go.";
  return formatSection("Names of tests", `${rule}, or ${identifier} where a name has to be an identifier. ${prefix}`);
}

/** A fresh implementer has not seen the earlier replies, which its own adds to. */
function describeEarlierReplies(record: TaskRecord): string {
  const [summary, interfaces] = fitEntries([formatWholeSummary(record), record.interfaces], MAX_REPLY_CHARACTERS);
  return formatSection(
    "What has been reported of this task so far",
    summary,
    interfaces && joinParagraphs("Its interfaces:", interfaces),
  );
}
