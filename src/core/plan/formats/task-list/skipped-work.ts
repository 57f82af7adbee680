import { stripVTControlCharacters } from "node:util";
import { toOneLine } from "../../../../lib/index.ts";
import { hasOpenBox, type Line, measureIndent } from "../../markdown/scan.ts";
import { createWarning, type PlanProblem } from "../../model.ts";
import { type EntryGrammar, parseTaskHeading } from "./entries.ts";
import { findNumberingProblems } from "./numbering.ts";
import { type EntryState, hasOptionalWord, type ListTask, type TaskList } from "./task-list.ts";

const SECTION_NOT_RUN = 'This section is not run. If it is a task, give it a heading such as "Task 9: Title".';
const HASHES = /^#{1,6} /;
const LEAD = String.raw`^[\s>|*_+-]{0,12}`;
const MARK = String.raw`(?:\[[^[\]]{0,12}\][\s*]{0,4})`;
const SAMPLE_BOX = new RegExp(LEAD + MARK);

const INVISIBLE = /\p{Cf}/gu;
const OPEN_BOX = String.raw`(?:\\?[[［【〔]\s{0,4}\\?[\]］】〕](?![(\w])|[(（]\s[)）]|[☐□⬜◻🔲]|<input type="?checkbox"?(?![^>]*checked))`;
/** Matches an open box after any bullets, numbers, quotes or tags, or at the start of a table's cell. */
const ODD_BOX = new RegExp(
  String.raw`^(?:[^\p{L}\p{N}"'\x60]|\d{1,4}(?!\d)|[a-z]{1,4}[.)]|<\w{1,6}>){0,24}?${OPEN_BOX}.*[\p{L}\p{N}]|\|\s?${OPEN_BOX}`,
  "iu",
);

/** Matches an id on a line that is not a valid entry: it is quoted, is in a table, or lacks its bullet or checkbox. */
const LOOSE_ID: Record<EntryGrammar, RegExp | undefined> = {
  headings: /^(?:#{1,6}|\s{0,3}(?:\*\*|<summary>))\W{0,6}task (\d{1,3}[a-z]?(?:\.\d{1,3})?)\**\s?[:：—–]/i,
  lettered: new RegExp(String.raw`${LEAD}${MARK}{0,3}(T\d{1,5}[a-z]?)(?![\w-])`),
  numbered: new RegExp(String.raw`${LEAD}${MARK}(\d{1,3}(?:\.\d{1,3}){1,5}|\d{1,3}(?=\.))\.? `),
  bare: undefined,
};
/** Matches "Final task: Verify" and "Task II: Store", but not "Task overview". */
const CALLS_ITSELF_A_TASK = /^\W*(?:final|last|extra|bonus) task\b|\btask(?: [\dIVXN][\dA-Z+.]{0,4}| final)?[:：]/i;

/** Warns of everything that looks like work and will not be done, so that no task is lost silently. */
export function warnOfSkippedWork(list: TaskList, criteriaLines: Line[] = []): PlanProblem[] {
  const unread = warnOfUnreadTasks(list);
  return [
    ...list.markdown.unclosed.map((line) =>
      createWarning(line, "This code fence or comment is never closed. What follows it is read as part of the plan."),
    ),
    ...findNumberingProblems(list.entries.map(({ id, line }) => ({ id, line: line.number }))),
    ...unread,
    ...warnOfStrayBoxes(list, criteriaLines),
    ...warnOfOddLines(list, new Set(unread.map(({ line }) => line))),
    ...list.tasks.flatMap((task) => task.states.flatMap((state) => warnOfEntryState(state, task))),
  ];
}

function warnOfStrayBoxes({ markdown, tasks }: TaskList, criteriaLines: Line[]): PlanProblem[] {
  const listOwnLines = ({ done, states, context, lines }: ListTask) =>
    done ? states.flatMap((state) => (state.excused ? state.lines : state.entry.line)) : [...context, ...lines];
  const accounted = new Set([...tasks.flatMap(listOwnLines), ...criteriaLines]);
  return warnOfOpenBoxes(markdown.lines.filter((line) => !accounted.has(line)));
}

/** Warns of the open boxes among lines that no task has. */
export function warnOfOpenBoxes(lines: readonly Line[]): PlanProblem[] {
  const open = lines.filter(hasOpenBox);
  const [first] = open;
  if (!first) return [];
  const subject = open.length === 1 ? "This open box belongs" : `${open.length} open boxes, from here on, belong`;
  const message = `${subject} to no open task. To have one done, write it as the other tasks are written.`;
  return [createWarning(first.number, message)];
}

/** Whether a person would take the line for an open checkbox, though it is not a list item with a box. */
export function looksLikeOpenBox(line: Line): boolean {
  return !line.bullet?.box && ODD_BOX.test(getVisibleText(line));
}

function getVisibleText({ text }: Line): string {
  return stripVTControlCharacters(text).replace(INVISIBLE, "");
}

/** Warns of lines that stand in a list as its entries do, but are not entries. A task's own details are left alone. */
function warnOfOddLines({ markdown, entries, tasks }: TaskList, warned: ReadonlySet<number>): PlanProblem[] {
  const listDetails = ({ entry, lines }: EntryState) =>
    lines.filter((line) => entry.line.heading || measureIndent(line) > measureIndent(entry.line));
  const details = tasks.flatMap(({ done, states }) =>
    states.flatMap(listDetails).filter((line) => !done || line.kind !== "prose"),
  );
  const read = new Set([...entries.map(({ line }) => line), ...details]);
  // A plain item after an open box becomes part of that task, but after a ticked box it would be lost.
  const isLostItem = ({ bullet, number }: Line) => {
    const previous = markdown.lines[number - 2]?.bullet;
    return bullet && !bullet.box && previous?.box?.ticked && previous.indent === 0 && bullet.indent === 0;
  };
  const isOdd = (line: Line) => (looksLikeOpenBox(line) ? !read.has(line) : isLostItem(line));
  return markdown.lines
    .filter((line) => isOdd(line) && !warned.has(line.number))
    .map((line) => {
      const words = toOneLine(getVisibleText(line)).slice(0, 60);
      return createWarning(line.number, `"${words}" ${explainNotRun(line)}.`);
    });
}

function warnOfEntryState(state: EntryState, task: ListTask): PlanProblem[] {
  const { entry, done, excused, hasAskedChildren, leftToPerson } = state;
  const warn = (surprise: string) => [createWarning(entry.line.number, `${entry.id} ${surprise}`)];
  const hasOpenChildren = hasAskedChildren && !task.done && entry === task.entries[0];
  if (done) return hasOpenChildren ? warn("is ticked, but entries under it are open. They will be done.") : [];
  if (leftToPerson) return warn(`is for a person. Task ${task.id} is done without it, and its box stays open.`);
  // Kiro's star is unambiguous, so a starred entry gets a warning only if it is a whole task.
  const isWorthTelling = excused && (hasOptionalWord(entry) || (task.done && entry.id === task.id));
  if (!isWorthTelling) return [];
  return warn("is marked as optional or put off, so it is not done. To have it done, remove the mark.");
}

/** Warns of lines that look like a task but are not read as a task. At the end of a list, no gap would reveal them. */
function warnOfUnreadTasks({ lines, entries, grammar, tasks }: TaskList): PlanProblem[] {
  const seen = new Set([...entries, ...tasks].map(({ id }) => id));
  const inTasks = new Set(tasks.flatMap((task) => [...task.context, ...task.lines]));
  const start = entries[0]?.line.number ?? 0;
  return lines.flatMap((line) => {
    const { heading, number } = line;
    if (heading && (inTasks.has(line) || (heading.level === 1 && number < start))) return [];
    const id = findLooseId(line, grammar);
    if (id) {
      if (seen.has(id)) return [];
      seen.add(id);
      return [createWarning(number, `Task ${id} ${explainNotRun(line)}.`)];
    }
    if (grammar !== "headings" || number < start || !CALLS_ITSELF_A_TASK.test(heading?.title ?? "")) return [];
    return [createWarning(number, SECTION_NOT_RUN)];
  });
}

function findLooseId({ text, kind }: Line, grammar: EntryGrammar): string | undefined {
  const heading = HASHES.test(text) ? parseTaskHeading(text)?.id : undefined;
  if (heading) return /\d/.test(heading) ? heading : undefined;
  // Code blocks often hold dependency diagrams, which are full of ids.
  return kind === "code" && !SAMPLE_BOX.test(text) ? undefined : LOOSE_ID[grammar]?.exec(text)?.[1];
}

function explainNotRun({ kind }: Line): string {
  if (kind === "code") return "is inside a code fence, so it is read as an example";
  if (kind === "comment") return "is inside a comment, so it is not run";
  if (kind === "frontMatter") return "is inside the front matter, so it is not run";
  return "is not written as the other tasks are, so it is not run as one";
}
