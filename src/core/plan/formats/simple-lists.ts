import type { PlanFormat } from "../model.ts";
import { escapeGlob, extractPaths, globBesidePlan } from "./paths.ts";
import { isPlainChecklist, isWholeTaskList } from "./task-list/certainty.ts";
import type { EntryGrouping } from "./task-list/grouping.ts";
import { readTaskList, tickTaskList } from "./task-list/read.ts";
import { parseEntryList, parseTaskList } from "./task-list/task-list.ts";

const OPENSPEC_FOLDER = /(?:^|\/)openspec\/changes\//;

const BY_SUPERPOWERS = /superpowers(?:\/plans\/|:(?:executing|subagent))/;
const NAMES_A_DOCUMENT = /^[\s>*-]*(?:\w+ )?(?:spec(?:ification)?|design)(?: \w+)?\**[:：]/i;

const readAndTickBy = (grouping: EntryGrouping): Pick<PlanFormat, "read" | "tick"> => ({
  read: (path, files) => readTaskList(path, files, parseTaskList(path, files, grouping)),
  tick: (path, files, tasks) => tickTaskList(path, files, tasks, parseTaskList(path, files, grouping)),
});

/** Reads `- [ ] 1.1 Text` under `## 1. Section`. OpenSpec's requirements have no ids, so they yield no criteria. */
export const openspecFormat: PlanFormat = {
  name: "openspec",
  fits(path, text) {
    const { grammar, entries } = parseEntryList(path, text);
    if (OPENSPEC_FOLDER.test(path)) return entries.length > 0;
    return grammar === "numbered" && entries.every((entry) => entry.id.includes("."));
  },
  isSure: (path, text) => isWholeTaskList(path, text, "section"),
  siblings: (path) => ["proposal.md", "design.md", "specs/**/spec.md"].map((glob) => globBesidePlan(path, glob)),
  ...readAndTickBy("section"),
};

/** Reads `### Task 1: Title`, with files and steps beneath. */
export const superpowersFormat: PlanFormat = {
  name: "superpowers",
  fits: (path, text) => parseEntryList(path, text).grammar === "headings",
  isSure: (path, text) => BY_SUPERPOWERS.test(`${path}\n${text}`) || isWholeTaskList(path, text, "parent"),
  siblings(path, text) {
    const { lines, entries } = parseEntryList(path, text);
    const preamble = lines.filter((line) => line.number < (entries[0]?.line.number ?? 0)).map((line) => line.text);
    const named = extractPaths(preamble.filter((line) => NAMES_A_DOCUMENT.test(line)));
    return named.filter((document) => document.endsWith(".md")).map(escapeGlob);
  },
  ...readAndTickBy("parent"),
};

/** Reads any list of checkboxes. Each outermost checkbox is a task. */
export const checklistFormat: PlanFormat = {
  name: "checklist",
  fits: (path, text) => parseEntryList(path, text).entries.length > 0,
  isSure: isPlainChecklist,
  siblings: () => [],
  ...readAndTickBy("parent"),
};
