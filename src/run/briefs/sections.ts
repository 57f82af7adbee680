import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Criterion, formatRanges, type Plan, type Question, type Task } from "../../core/plan/index.ts";
import {
  type BaseRecord,
  type Finding,
  formatFinding,
  RECORDS_FOLDER,
  type TaskRecord,
} from "../../core/records/index.ts";
import {
  concernsTask,
  describeOutdatedAnswer,
  findCriteria,
  isAdvice,
  listCurrentAnswers,
  listOutdatedAnswers,
  listProvenCriteria,
  type Snapshot,
} from "../../core/rules/index.ts";
import {
  formatCodeBlock,
  formatList,
  formatListSection,
  formatSection,
  formatTitledList,
  joinParagraphs,
  listIds,
  type MarkdownPart,
  unique,
} from "../../lib/index.ts";
import { readTextFile, resolvePackageFile } from "../../platform/files/index.ts";
import { readArtifacts, type Session } from "../../store/index.ts";

/** Past these sizes, the agent is told where to read the rest. */
const MAX_CHARACTERS = { task: 100_000, constraints: 40_000, documents: 60_000 };
const MAX_EXTENSION_BYTES = 100_000;

/** The title of a turn's own sections, after what it has in common with the role's other turns on the plan. */
export interface BriefOpening {
  shared: string;
  title: string;
}

export const readPrompt = (name: string): string =>
  readFileSync(resolvePackageFile(`prompts/${name}.md`), "utf8").trim();

/**
 * A brief is the instructions for a role or duty, the project's additions to them, and the sections for this turn. What
 * turns share comes first, since a vendor can cache only the start of a prompt.
 */
export function assembleBrief(
  { repo }: Pick<Session, "repo">,
  name: string,
  opening: string | BriefOpening,
  ...sections: MarkdownPart[]
): string {
  const { shared, title } = typeof opening === "string" ? { shared: "", title: opening } : opening;
  const extension = readTextFile(join(repo.root, RECORDS_FOLDER, "prompts", `${name}.md`), MAX_EXTENSION_BYTES);
  return `${joinParagraphs(readPrompt(name), formatSection("This project adds", extension?.trim()), shared, `# ${title}`, ...sections)}\n`;
}

export const formatTaskTitle = ({ id, title }: Task): string => `${id}: ${title}`;

export const formatCriterion = ({ id, manual, preserves, text }: Criterion): string =>
  `${id}${manual ? " (manual)" : ""}${preserves ? " (preserves)" : ""}: ${text}`;

/** Describes the task in the plan's words, with its criteria and the answers that bear on it. */
export function describeTaskInPlan(snapshot: Snapshot, task: Task): string {
  const { plan } = snapshot;
  const items = task.done ? [] : task.items;
  const finished = listIds(items.filter(({ done }) => done)).join(", ");
  const excused = listIds(items.filter(({ done, excused }) => excused && !done)).join(", ");
  const cutNote = `That is only the start. Read the rest in ${plan.path}: ${formatRanges(task) || `from line ${task.line}`}.`;
  const served = task.cites.filter((id) => !task.criteria.includes(id));
  return joinParagraphs(
    formatSection(
      "What the plan says",
      quoteStart(task.text, MAX_CHARACTERS.task, cutNote),
      task.files.length > 0 && `Files that it expects to change: ${task.files.join(", ")}`,
      finished && `These entries are finished already, and are not to be redone: ${finished}`,
      excused && `These entries are optional or cancelled, and are not asked for: ${excused}`,
    ),
    formatSection(
      "Criteria",
      formatTitledList("Due with this task:", findCriteria(plan, task.criteria).map(formatCriterion)),
      formatTitledList("Served by this task, and due with another:", findCriteria(plan, served).map(formatCriterion)),
    ),
    describeAnswers(snapshot, (question) => concernsTask(question, task)),
  );
}

export const formatAnswer = ({ id, text, answer }: Question): string => `${id}: ${text}\nAnswer: ${answer}`;

/** An outdated answer that was never merged may say what no criterion does, so it is shown with a warning. */
export function describeAnswers(snapshot: Snapshot, isWanted: (question: Question) => boolean = () => true): string {
  const outdated = listOutdatedAnswers(snapshot).filter(({ question, merged }) => !merged && isWanted(question));
  return joinParagraphs(
    formatListSection("Answers from the plan's owner", listCurrentAnswers(snapshot).filter(isWanted).map(formatAnswer)),
    formatListSection(
      "Earlier answers, which may no longer hold",
      outdated.map((old) => `${formatAnswer(old.question)}\n${describeOutdatedAnswer(old)}`),
    ),
  );
}

/** Quotes the plan's constraints, its sibling documents, and the project's standing decisions. All tasks share these. */
export async function describeBindingText({ repo }: Session, snapshot: Snapshot) {
  const { plan, files, tip } = snapshot;
  const decisions = await readArtifacts(repo, tip);
  const paths = unique([...plan.documents, ...decisions.keys()]);
  const documents = quoteDocuments(plan, paths, (path) => files.get(path) ?? decisions.get(path));
  const cutNote = `That is only the start. The rest is in ${plan.path}.`;
  const constraints = quoteStart(plan.constraints, MAX_CHARACTERS.constraints, cutNote);
  return joinParagraphs(formatSection(`What ${plan.path} asks of every task`, constraints), documents);
}

/** Quotes the documents that this task in particular should read. */
export function describeTaskDocuments({ plan, files }: Snapshot, task: Task | undefined): string {
  const paths = unique(task?.documents ?? []).filter((path) => !plan.documents.includes(path));
  return quoteDocuments(plan, paths, (path) => files.get(path));
}

function quoteDocuments(plan: Plan, paths: string[], read: (path: string) => string | undefined): string {
  const fits = createTextBudget(MAX_CHARACTERS.documents);
  const sections = paths.map((path) => {
    const text = read(path) ?? "";
    const title = plan.deliverables.includes(path) ? `${path} (a task that calls for it may change this)` : path;
    const tooLong = "It is too long to quote. Read what you need of it in the worktree.";
    return formatSection(title, fits(text) ? formatCodeBlock(text, "markdown") : tooLong);
  });
  return joinParagraphs(...sections);
}

/** `instruction` tells the role what to do with the existing work. */
export function describePriorWork({ existing }: TaskRecord, instruction: string): string {
  if (!existing) return "";
  const { criteria, files, commits } = existing;
  return formatSection(
    "Work that was there before this task began",
    `Someone has worked on this task already: see ${formatList(files, 20)}, and the commits ${formatList(commits, 20)}.`,
    criteria.length > 0 && `That work appears to cover ${criteria.join(", ")}.`,
    instruction,
  );
}

/** `lead` tells the role what to do with the advice. */
export function describeAdvice({ rulings }: BaseRecord, lead: string): string {
  const entries = rulings.filter(isAdvice).map(({ why }) => formatCodeBlock(why));
  const order = entries.length > 1 ? " Where two conflict, the later one holds." : "";
  return formatSection("Advice from the plan's owner", entries.length > 0 && lead + order, ...entries);
}

export function describeOpenFinding(finding: Finding): string {
  const { whyOpen } = finding;
  const verdict = whyOpen
    ? `The last review left it open: ${whyOpen}`
    : "The last review left it open, and gave no reason.";
  return joinParagraphs(formatFinding(finding), whyOpen !== undefined && verdict);
}

export function describeLastFailure({ failures }: Pick<BaseRecord, "failures">): string {
  return formatSection("The last try at this turn failed", formatCodeBlock(failures.at(-1) ?? ""));
}

export function describeCriteriaWithTests({ plan, landed }: Snapshot): string {
  const proven = listProvenCriteria(plan, landed);
  const entries = plan.criteria.map((criterion) => {
    const tests = proven.get(criterion.id)?.tests ?? [];
    return [formatCriterion(criterion), ...tests.map((test) => `Test: ${test}`)].join("\n");
  });
  return formatListSection("Criteria and their tests", entries);
}

/** Quotes up to `max` characters of a text, followed by `cutNote` if there was more. */
export function quoteStart(text: string, max: number, cutNote: string, language = "markdown"): string {
  return joinParagraphs(formatCodeBlock(text.slice(0, max), language), text.length > max && cutNote);
}

/** Returns a function that tells whether a text still fits in a brief, and if so takes its length from the budget. */
export function createTextBudget(characters: number): (text: string) => boolean {
  let left = characters;
  return (text) => {
    if (text.length > left) return false;
    left -= text.length;
    return true;
  };
}
