import type { Handover, PlanStatus, RunSummary, StatusReport } from "../../commands/index.ts";
import { describePlanPath, formatPlanHeading } from "../../core/plan/index.ts";
import { getDeliverableBranch } from "../../core/records/index.ts";
import { FINAL } from "../../core/rules/index.ts";
import {
  formatCount,
  formatDollars,
  formatDuration,
  formatFooting,
  formatList,
  formatRulingAuthor,
  joinParagraphs,
  limitLines,
  listProofNotes,
  nameTaskState,
  shortenOid,
  toOneLine,
  truncate,
  unique,
} from "../../lib/index.ts";
import {
  formatBlock,
  formatListBlock,
  formatSpend,
  formatTable,
  formatTableBlock,
  formatWithNotes,
  indentLines,
} from "./format.ts";
import { renderRuling } from "./record.ts";
import { renderSpendBreakdown, renderSpendByWork } from "./spend.ts";

/** How many minor findings are shown, and how much of each. */
const MINOR = { count: 10, characters: 300 };

export function renderStatus(status: StatusReport): string {
  const { finish, running, draft, merged } = status;
  const builtOn = status.buildsOn && `built on ${formatList(status.buildsOn)}`;
  const run = draft ? `its run (pid ${running}) waits for approval` : `running (pid ${running})`;
  const notes = [
    builtOn,
    status.waitsFor && `waits for ${status.waitsFor}`,
    draft && "a draft",
    merged && "merged into its base",
    running !== null && run,
    status.watching !== null && `its pull request is watched (pid ${status.watching})`,
  ];
  const tasks = status.tasks.map((task) => [task.id, nameTaskState(task.state, running), describeTask(task)]);
  const criteria = status.criteria.map(({ id, state, tests, text, red, mutants }) => {
    return [
      id,
      state,
      state === "proven" ? formatWithNotes(formatList(tests, 2), ...listProofNotes({ red, mutants })) : text,
    ];
  });
  return joinParagraphs(
    `${formatPlanHeading(status.title, status.plan)}\nParent: ${[status.parent, ...notes].filter(Boolean).join(", ")}`,
    renderFailure(status),
    formatBlock(
      "Now",
      status.working.flatMap(({ tasks, text }) => (tasks.length === 0 ? toOneLine(text) : [])),
    ),
    formatTableBlock("Tasks", tasks),
    formatTableBlock("Criteria", criteria),
    toOneLine(`Whole-branch review: ${finish.state}${finish.state === "held" ? `. ${finish.reason}` : ""}`),
    ...renderLooseEnds(status),
    [renderPlanSpend(status), ...renderSpendByWork(status)].join("\n"),
    formatBlock("Next", listNextCommands(status)),
  );
}

function renderFailure({ failure }: PlanStatus): string {
  if (!failure) return "";
  const lines = `${failure.cause}\n${failure.next}`.split("\n").map(toOneLine);
  return formatBlock(`The last ${failure.command} ended early, at ${new Date(failure.at).toLocaleString("sv")}`, lines);
}

const describeTask = ({ title, state, reason, standsOn }: PlanStatus["tasks"][number]) =>
  formatWithNotes(
    title,
    state !== "landed" && reason,
    state === "started" && standsOn.length > 0 && formatFooting(standsOn),
  );

function listNextCommands({ done, merged, parent, deliverable, next, questions }: PlanStatus): string[] {
  if (!done || next.length > 0) return next;
  if (merged) return ["landfall clean"];
  // An answer may reopen work, so it comes before the merge.
  if (questions.length > 0) return questions.map((question) => question.next);
  return [
    `Merge ${deliverable ?? getDeliverableBranch(parent)}. \`landfall run\` ${deliverable ? "" : "makes that branch, and "}prints the command.`,
  ];
}

function renderPlanSpend({ spend }: PlanStatus): string {
  const budget = spend.budget !== null && `budget ${formatDollars(spend.budget)}`;
  const { plans = [], usd = 0 } = spend.shared ?? {};
  const shared =
    plans.length > 0 && `shared with ${formatList(plans)}${usd > 0 ? `, ${formatDollars(usd)} spent in all` : ""}`;
  return `Spent on this plan: ${formatWithNotes(formatSpend(spend), budget, shared)}.`;
}

/** Lists what Landfall cannot settle by itself, so that none of it is dropped silently. */
function renderLooseEnds(status: PlanStatus): string[] {
  const { criteria, knownFailures, setAside, redBase, flaky, warnings } = status;
  const format = ({ id, text }: { id: string; text: string }) => toOneLine(`${id}: ${text}`);
  const manual = criteria.filter(({ state }) => state === "manual");
  const skipped = new Set(status.tasks.flatMap(({ id, state }) => (state === "skipped" ? id : [])));
  const unproven = criteria.filter(({ leftUnproven }) => leftUnproven);
  const formatUnproven = ({ id, text, task }: (typeof criteria)[number]) =>
    format({ id, text: formatWithNotes(text, skipped.has(task ?? "") && `${task} was skipped`) });
  const neverRed = criteria.filter(({ red }) => red === "red not shown" || red === "passed before");
  const questions = status.questions.flatMap((question) => [format(question), ...indentLines([question.next])]);
  const removed = status.removedCriteria.flatMap(({ id, tests, next }) => {
    return [format({ id, text: formatList(tests) }), ...indentLines([next])];
  });
  return [
    formatBlock("Open questions", questions),
    formatBlock("Left unproven", unproven.map(formatUnproven)),
    formatBlock("For you to check by hand (manual)", manual.map(format)),
    formatBlock("Passing, but not seen to fail first", neverRed.map(format)),
    renderMinorFindings(status),
    formatBlock("Removed criteria, whose tests are kept", removed),
    formatListBlock("Failing since before the plan, and tolerated", knownFailures, 20),
    formatBlock(
      "Checks that were broken before the plan, and are set aside",
      setAside.map(({ why }) => toOneLine(why)),
    ),
    formatBlock("The base is red, and `landfall doctor` shows the output", redBase ? [toOneLine(redBase)] : []),
    formatBlock("Flaky: failed, and passed on the repeat", flaky.map(toOneLine)),
    formatBlock("Warnings about the plan", warnings.map(toOneLine)),
  ];
}

function renderMinorFindings({ minorFindings }: PlanStatus): string {
  const lines = minorFindings.map(({ task, text }) =>
    truncate(toOneLine(`${task ?? "Plan"}: ${text}`), MINOR.characters),
  );
  return formatBlock(
    "Minor findings, left as they are",
    limitLines(lines, MINOR.count, ", in `landfall status --json`"),
  );
}

/** A plan that ran in a queue has no time of its own. */
type ShownSummary = Omit<RunSummary, "seconds"> & { seconds?: number };

/** Renders what `run` and `sync` print when they end. */
export function renderSummary(summary: ShownSummary, alsoLanded: string[][] = []): string {
  const { status, succeeded, seconds, handover } = summary;
  const took = seconds === undefined ? [] : [`This run took ${formatDuration(seconds)}.`];
  const rulings = status.rulings.flatMap((ruling, i) =>
    renderRuling(`${i + 1}. ${ruling.task ?? "Plan"}, by ${formatRulingAuthor(ruling.by)}`, ruling),
  );
  return joinParagraphs(
    status.done ? describeDone(status) : describeProgress(summary),
    ...renderTasks(status, alsoLanded),
    formatBlock("Rulings", rulings),
    ...renderLooseEnds(status),
    [...took, renderPlanSpend(status), ...renderSpendBreakdown(status)].join("\n"),
    status.spend.overBudget
      ? formatBlock("The budget is spent", status.next.slice(0, 1))
      : succeeded && !status.done && formatBlock("Next", status.next),
    handover && renderHandover(handover),
  );
}

function describeDone({ merged, parent, plan, reviewedAt, tasks }: PlanStatus): string {
  const skipped = tasks.filter(({ state }) => state === "skipped").length;
  const [word, share] =
    skipped > 0
      ? [`Done, with ${skipped} skipped`, `${tasks.length - skipped} of the ${formatCount(tasks.length, "task")}`]
      : ["Done", "all"];
  const done = `${word}: ${merged ? "the base has merged" : `${parent} has`} ${share} of ${describePlanPath(plan)}`;
  if (reviewedAt === null) return `${done}, reviewed and tested in a fresh worktree.`;
  return `${done}. The review ended at ${shortenOid(reviewedAt)}, and what was committed after that is not reviewed.`;
}

function describeProgress({ status: { tasks, parent }, succeeded, synced }: ShownSummary): string {
  const success = synced ? `Took in ${synced}` : "What you asked for has landed";
  if (tasks.length === 0)
    return `${succeeded ? success : "Waiting for you"}: the plan has not been split into tasks yet.`;
  const landed = tasks.filter(({ state }) => state === "landed").length;
  return `${succeeded ? success : "Waiting for you"}: ${landed} of ${formatCount(tasks.length, "task")} on ${parent}.`;
}

/** `alsoLanded` has a row for each task that has landed and that the plan does not have. */
function renderTasks({ tasks, finish }: PlanStatus, alsoLanded: string[][]): string[] {
  const selectTasks = (...states: string[]) => tasks.filter(({ state }) => states.includes(state));
  const toRow = (task: (typeof tasks)[number]) => [task.id, describeTask(task)];
  const unfinished = selectTasks("waiting", "ready", "started", "stale");
  const heldFinish = finish.state === "held" ? [{ ...finish, id: FINAL, title: "The whole-branch review" }] : [];
  const held = [...selectTasks("held"), ...heldFinish].flatMap(({ id, title, reason, next }) => {
    return [...formatTable([[id, `${title}: ${reason}`]]), ...indentLines(next)];
  });
  return [
    formatTableBlock("Landed", [...selectTasks("landed").map(toRow), ...alsoLanded]),
    formatTableBlock("Skipped", selectTasks("skipped").map(toRow)),
    formatBlock("Held", held),
    formatTableBlock("Not done yet", unfinished.map(toRow)),
    formatBlock("To get what they need from other stories", unique(unfinished.flatMap(({ next }) => next))),
  ];
}

/** The commands are not put in a table, which would squeeze the spaces in a quoted path. */
function renderHandover({ notes, ...handover }: Handover): string {
  const width = handover.unpublish ? "unpublish:".length : "inspect:".length;
  const commands = Object.entries(handover).filter(([, command]) => command);
  const lines = commands.map(([verb, command]) => `${`${verb}:`.padEnd(width)} ${command}`);
  return formatBlock("The branch", [...notes.map(toOneLine), ...lines]);
}
