import { KEYWORDS } from "../../keywords.ts";
import { listSections } from "../../markdown/outline.ts";
import { type Checkbox, type Line, scanMarkdown } from "../../markdown/scan.ts";
import type { PlanFiles } from "../../model.ts";
import { type EntryGrammar, type EntryList, findEntries, hasEntryId, isChildEntry, type ListEntry } from "./entries.ts";
import { type EntryGroup, type EntryGrouping, groupEntries } from "./grouping.ts";
import { makeIdsUnique } from "./numbering.ts";

export interface TaskList extends EntryList {
  tasks: ListTask[];
}

export interface ListTask extends EntryGroup {
  states: EntryState[];
  /** The task's lines without those of excused entries. */
  asked: Line[];
  done: boolean;
  manual: boolean;
}

/** An entry, and the state that follows from its place in a task. */
export interface EntryState {
  entry: ListEntry;
  /** The entry's line and the lines under it, up to the next entry. */
  lines: Line[];
  done: boolean;
  excused: boolean;
  /** Whether the entry is excused because a person has to do it, in a task that is otherwise an agent's. */
  leftToPerson: boolean;
  /** Whether the entry has children that an agent must do. A parent without such children is work of its own. */
  hasAskedChildren: boolean;
}

const NOTES_HEADING = new RegExp(String.raw`^(?:\d{1,2}[.)]?\s*)?${KEYWORDS.notesHeading}[:：]?$`, "i");
const TAGS = /^(?:\s?(?:\[[^[\]]{1,60}\]|\(P\)))*\s*/;
const EXCUSED_FIRST = new RegExp(
  String.raw`^(?:\s?\[[^[\]]{1,60}\])*?\s?(?:[[(（]${KEYWORDS.optional}[\])）]|${KEYWORDS.optional}[:：])`,
  "iu",
);
/** After a list, as in "Add name, phone (optional)", the word is about the last thing listed. */
const EXCUSED_LAST = new RegExp(String.raw`^[^,，、]*[[(（]${KEYWORDS.optional}[\])）][*_.]{0,3}$`, "iu");
const MANUAL_TAG = new RegExp(String.raw`[[(（]${KEYWORDS.manualTag}[\])）](?!\()`, "i");
const BY_HAND = new RegExp(`^${KEYWORDS.manualTitle}`, "i");
const MANUAL_CHECK =
  /^manual (?:smoke |e2e |browser )?(?:test(?:ing|s)?|verification|validation|QA)(?:$|\s?[:：,.(—–-]| (?:of|in|on|with|against|checklist|scenarios)\b)/i;

export function parseEntryList(path: string, text: string, find = findEntries): EntryList {
  const markdown = scanMarkdown(text);
  const lines = dropNotesSections(markdown.lines.filter((line) => line.kind !== "frontMatter"));
  return { markdown, lines, ...find(path, lines) };
}

export function parseTaskList(path: string, files: PlanFiles, grouping: EntryGrouping, find = findEntries): TaskList {
  const list = parseEntryList(path, files.get(path) ?? "", find);
  const tasks = makeIdsUnique(groupEntries(list, grouping)).map((group) => {
    const { states, manual } = readEntryStates(group);
    const excused = new Set(states.flatMap((state) => (state.excused ? state.lines : [])));
    const done = states.every((state) => state.done || state.excused || isOnlyATitle(state, list.grammar));
    return { ...group, states, asked: group.lines.filter((line) => !excused.has(line)), done, manual };
  });
  return { ...list, tasks };
}

/** A numbered parent with no open steps is only a title. A parent with no id may be work of its own. */
function isOnlyATitle({ entry, hasAskedChildren, lines }: EntryState, grammar: EntryGrammar): boolean {
  const steps = listCheckboxes(lines.filter((line) => line !== entry.line));
  return hasAskedChildren && grammar !== "bare" && steps.every((step) => step.ticked);
}

/** Drops Questions and History. A section of that name with tasks in it is about a feature, and stays. */
function dropNotesSections(lines: Line[]): Line[] {
  const notes = listSections(lines).filter(({ title }) => NOTES_HEADING.test(title.replaceAll("*", "")));
  const dropped = new Set(
    notes.flatMap(({ start, end }) => {
      const section = lines.slice(start, end);
      const firstEntry = section.find(hasEntryId);
      if (!firstEntry) return section;
      return firstEntry.heading ? section.slice(0, section.indexOf(firstEntry)) : [];
    }),
  );
  return lines.filter((line) => !dropped.has(line));
}

/** Whether a title says plainly that only a person can do this. */
export function isManualTitle(title: string): boolean {
  const words = title.replace(TAGS, "");
  return MANUAL_TAG.test(title) || BY_HAND.test(words) || MANUAL_CHECK.test(words);
}

function readEntryStates(group: EntryGroup): { states: EntryState[]; manual: boolean } {
  const ancestries = mapAncestries(group.entries);
  const listAncestry = (entry: ListEntry) => ancestries.get(entry) ?? [];
  const getParent = (entry: ListEntry) => listAncestry(entry).at(-2);
  const asked = new Set(group.entries.filter((entry) => !listAncestry(entry).some(isOptional)));
  const carriesParent = (entry: ListEntry) => !isManualTitle(entry.title) || !getParent(entry)?.box;
  const parentsOfWork = new Set([...asked].filter(carriesParent).flatMap((entry) => getParent(entry) ?? []));
  const work = [...asked].filter((entry) => !parentsOfWork.has(entry));
  const isByHand = (entry: ListEntry) => listAncestry(entry).some(({ title }) => isManualTitle(title));
  const titles = [group.title, group.context[0]?.heading?.title ?? ""];
  const manual = titles.some(isManualTitle) || (work.length > 0 && work.every(isByHand));
  const bodies = mapBodies(group);
  const states = group.entries.map((entry) => {
    const lines = bodies.get(entry) ?? [];
    const leftToPerson = !manual && asked.has(entry) && isByHand(entry);
    const boxes = entry.box ? [entry.box] : listCheckboxes(lines);
    const done = boxes.length > 0 && boxes.every((box) => box.ticked);
    const hasAskedChildren = parentsOfWork.has(entry);
    return { entry, lines, done, excused: leftToPerson || !asked.has(entry), leftToPerson, hasAskedChildren };
  });
  return { states, manual };
}

export function listCheckboxes(lines: readonly Line[]): Checkbox[] {
  return lines.flatMap((line) => line.bullet?.box ?? []);
}

function isOptional(entry: ListEntry): boolean {
  const { starred, title, line } = entry;
  const struck = title.endsWith("~~") && (title.startsWith("~~") || line.bullet?.text.startsWith("~~"));
  return starred || struck === true || hasOptionalWord(entry);
}

/** A task with its own heading is too large to be skipped because of one word in its title. */
export function hasOptionalWord({ title, line }: ListEntry): boolean {
  return !line.heading && (EXCUSED_FIRST.test(title) || EXCUSED_LAST.test(title));
}

/** Maps each entry to its ancestors and itself, outermost first. */
function mapAncestries(entries: readonly ListEntry[]): Map<ListEntry, ListEntry[]> {
  const ancestries = new Map<ListEntry, ListEntry[]>();
  let chain: ListEntry[] = [];
  for (const entry of entries) {
    chain = [...chain.filter((earlier) => isChildEntry(entry, earlier)), entry];
    ancestries.set(entry, chain);
  }
  return ancestries;
}

function mapBodies(group: EntryGroup): Map<ListEntry, Line[]> {
  const byLine = new Map(group.entries.map((entry) => [entry.line, entry]));
  const bodies = new Map(group.entries.map((entry): [ListEntry, Line[]] => [entry, []]));
  let current: ListEntry | undefined;
  for (const line of group.lines) {
    const outside = line.heading || (line.bullet?.box && line.bullet.indent <= (current?.line.bullet?.indent ?? 0));
    current = byLine.get(line) ?? (outside && !current?.line.heading ? undefined : current);
    if (current) bodies.get(current)?.push(line);
  }
  return bodies;
}
