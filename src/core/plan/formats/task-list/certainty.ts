import { KEYWORDS, STATUS_LINE } from "../../keywords.ts";
import { normalizeTitle, stripEmphasis } from "../../markdown/inline.ts";
import { listSections, mapLinesToSections } from "../../markdown/outline.ts";
import { hasOpenBox, isBlank, type Line, measureIndent } from "../../markdown/scan.ts";
import type { EntryGrouping } from "./grouping.ts";
import { looksLikeOpenBox } from "./skipped-work.ts";
import { parseTaskList, type TaskList } from "./task-list.ts";

const CHECKS = new RegExp(KEYWORDS.checksHeading, "iu");
const ONLY_CHECKS = new RegExp(String.raw`^\S{0,20} ?${KEYWORDS.checksHeading}\S*(?: checklist)?$`, "iu");
const BACKGROUND = new RegExp(`^${KEYWORDS.backgroundHeading}$`, "iu");
const NOT_TO_DO = new RegExp(KEYWORDS.notToDoHeading, "iu");
const OUTCOME = new RegExp(KEYWORDS.outcome, "iu");
const STEP_HEADING = new RegExp(
  String.raw`^[^\p{L}]*(?:${KEYWORDS.phaseBeforeNumber}|${KEYWORDS.storyBeforeNumber})[\s-]?\d`,
  "iu",
);
const SAYS_FINISHED = new RegExp(
  String.raw`[✅✓✔☑]|~~|(?:[[(:—–]|\s-)[\s*]*${KEYWORDS.finished}(?:[\s*.]*$|[\]),])`,
  "iu",
);
const LABEL = /^(?:\*\*[^*]{1,60}\*\*[:：]?|[^.]{1,60}[:：][*_]{0,2}|<\w{1,30}>)$/;
/** Ids such as TYPE-1 and TC-2 start with a T, but name requirements and test cases. */
const OTHER_ID = /^T(?!ASK)[A-Z]/;
const TASKS_FILE = /(?:^|\/)tasks\.md$/i;
/** Any list may have a sentence or two of introduction, and a page of notes. Both are counted in characters. */
const INTRODUCTION = 240;
const NOTES = 1500;

/** Whether a list of checkboxes is all the work that its document asks for, and nothing but work. */
export function isPlainChecklist(path: string, text: string): boolean {
  const list = parseTaskList(path, new Map([[path, text]]), "parent");
  return boxesAreWork(list) && !hasWorkBesideBoxes(list) && !hasWorkOutsideTasks(list) && !hasProgressInWords(list);
}

/** Whether entries with ids are the work of a document that is not in a tool's own folder. */
export function isWholeTaskList(path: string, text: string, grouping: EntryGrouping): boolean {
  if (TASKS_FILE.test(path)) return true;
  const list = parseTaskList(path, new Map([[path, text]]), grouping);
  const checks = findCheckLines(list.lines);
  const work = list.entries.filter(({ line }) => !checks.has(line) || (line.heading && /task/i.test(line.text)));
  const isTitleAlone = list.entries.length === 1 && list.entries[0]?.line.heading?.level === 1;
  const areTasks = !list.entries.some(({ id }) => OTHER_ID.test(id)) && work.length * 2 > list.entries.length;
  return areTasks && !isTitleAlone && !hasWorkOutsideTasks(list) && !hasProgressInWords(list);
}

/** The lines under a heading or a label, such as "Verification", that says how to judge the work. */
export function findCheckLines(lines: readonly Line[]): Set<Line> {
  // A document's title names its subject, which may well be validation or testing.
  const isAboutChecks = (title: string, level = 2) => (level > 1 ? CHECKS : ONLY_CHECKS).test(title);
  const titles = listTitlesAbove(lines);
  return new Set(lines.filter((_, at) => titles[at]?.some(({ title, level }) => isAboutChecks(title, level))));
}

/** For each line, the headings that it is under, and the label such as "Done when:" that introduces it. */
function listTitlesAbove(lines: readonly Line[]): { title: string; level?: number }[][] {
  const sections = mapLinesToSections(lines);
  let label: Line | undefined;
  return lines.map((line, index) => {
    const { bullet, heading, kind } = line;
    const words = (bullet?.text ?? line.text).trim();
    const isOutdented = bullet && label?.bullet && bullet.indent <= label.bullet.indent;
    if (heading || isOutdented) label = undefined;
    const above = [...(sections[index] ?? []), ...(label ? [{ title: label.bullet?.text ?? label.text }] : [])];
    const isUnderlined = /^(?:={3,}|-{3,})$/.test(lines[index + 1]?.text ?? "") && !bullet && words !== "";
    const canLabel = kind === "prose" && !heading && !bullet?.box && measureIndent(line) < 2;
    if (canLabel && (LABEL.test(words) || isUnderlined || ONLY_CHECKS.test(words))) label = line;
    return above;
  });
}

/** Whether each box is read as a task, and none lists a check, a goal or something that was left out. */
function boxesAreWork({ lines, tasks, entries }: TaskList): boolean {
  const checks = findCheckLines(lines);
  const titles = listTitlesAbove(lines);
  const isAside = ({ title, level }: { title: string; level?: number }) =>
    level !== 1 && (isBackground(title) || NOT_TO_DO.test(title));
  const asides = new Set(lines.filter((_, at) => titles[at]?.some(isAside)));
  const entryLines = new Set(entries.map(({ line }) => line));
  const outermost = Math.min(...entries.map(({ line }) => measureIndent(line)));
  const isUnread = (line: Line) => line.bullet?.box && line.bullet.text !== "" && line.bullet.indent <= outermost;
  if (lines.some((line) => isUnread(line) && !entryLines.has(line))) return false;
  if (lines.filter(looksLikeOpenBox).length > entries.length) return false;
  return tasks.every(({ entries: [first], title }) => {
    return first && !checks.has(first.line) && !asides.has(first.line) && !OUTCOME.test(stripEmphasis(title));
  });
}

function isBackground(title: string): boolean {
  return BACKGROUND.test(normalizeTitle(title));
}

/** Whether the document has a section, a list or a length of prose that its boxes do not cover. */
function hasWorkBesideBoxes({ lines, entries }: TaskList): boolean {
  const boxed = collectBoxedLines(lines);
  const sections = mapLinesToSections(lines);
  const checks = findCheckLines(lines);
  const isNote = (line: Line, at: number) => checks.has(line) || sections[at]?.some(({ title }) => isBackground(title));
  const notes = new Set(lines.filter(isNote));
  const isLoose = (line: Line) =>
    !boxed.has(line) && !line.heading && line.kind !== "comment" && /\p{L}/u.test(line.text);
  const loose = new Set(lines.filter((line) => isLoose(line) && !notes.has(line)));
  const hasUnboxedSection = listSections(lines).some(({ start, end }) => {
    const section = lines.slice(start, end);
    return !section.some((line) => boxed.has(line)) && section.some((line) => loose.has(line));
  });
  const introducesBoxes = (line: Line, next = line) => boxed.has(next) && measureIndent(next) > measureIndent(line);
  const plainItems = lines.filter(
    (line, at) => line.bullet && loose.has(line) && !introducesBoxes(line, lines[at + 1]),
  );
  const countCharacters = (some: Iterable<Line>) => [...some].reduce((sum, { text }) => sum + text.trim().length, 0);
  const work = countCharacters(boxed);
  return (
    hasUnboxedSection ||
    plainItems.length * 4 > entries.length ||
    countCharacters(loose) > Math.max(INTRODUCTION, work / 3) ||
    countCharacters([...notes].filter(isLoose)) > Math.max(NOTES, work)
  );
}

/** The lines with a box, and whatever is wrapped or indented under one. */
function collectBoxedLines(lines: readonly Line[]): Set<Line> {
  const boxed = new Set<Line>();
  let box: Line | undefined;
  for (const [index, line] of lines.entries()) {
    if (isBlank(line)) continue;
    const isWrapped = !line.bullet && boxed.has(lines[index - 1] ?? line);
    const continues = box && !line.heading && (isWrapped || measureIndent(line) > measureIndent(box));
    if (!continues) box = line.bullet?.box || looksLikeOpenBox(line) ? line : undefined;
    if (box) boxed.add(line);
  }
  return boxed;
}

/** Whether a step's or a story's heading has no task in it, or open boxes outside the tasks rival them in number. */
function hasWorkOutsideTasks({ lines, tasks, entries }: TaskList): boolean {
  const inTasks = new Set(tasks.flatMap((task) => task.lines));
  const checks = findCheckLines(lines);
  const isLeftOut = (section: Line[]) => !section.some((line) => inTasks.has(line));
  const steps = listSections(lines).filter(({ title, level }) => level > 1 && STEP_HEADING.test(title));
  const stray = lines.filter((line) => hasOpenBox(line) && !inTasks.has(line) && !checks.has(line));
  return stray.length >= entries.length || steps.some(({ start, end }) => isLeftOut(lines.slice(start, end)));
}

/** Whether a task that is read as open says in its heading or its status that it is finished. */
function hasProgressInWords({ tasks }: TaskList): boolean {
  const saysFinished = ({ text, heading }: Line) => (heading || STATUS_LINE.test(text)) && SAYS_FINISHED.test(text);
  return tasks.some(({ done, context, lines }) => !done && [...context, ...lines].some(saysFinished));
}
