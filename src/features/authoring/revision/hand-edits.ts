import {
  type Criterion,
  collapseWhitespace,
  fingerprintText,
  type Line,
  scanMarkdown,
} from "../../../core/plan/index.ts";
import { fingerprintCriterion } from "../../../core/rules/index.ts";
import { listIds, shortHash, unique } from "../../../lib/index.ts";
import { findSpecSection, PROSE_SECTIONS, type SpecDocument } from "../document.ts";
import { readTaskDetails, type TaskText, toTaskText } from "../edit/tasks.ts";

type Prose = (typeof PROSE_SECTIONS)[number];

/** The parts of a spec that a person wrote or changed. */
export interface HandEdits {
  /** The ids of criteria and tasks. */
  ids: Set<string>;
  /** The ids of the tasks whose details a person wrote. */
  details: Set<string>;
  lines: Map<Prose, string[]>;
}

export const digestCriterion = (criterion: Criterion): string =>
  shortHash([criterion.id, fingerprintCriterion(criterion), criterion.preserves ?? false]);

/** A task's criteria are left out of its digest, because they have to move as criteria come and go. */
export const digestTask = ({ id, title, dependsOn, files }: TaskText): string =>
  shortHash([id, title, dependsOn, files]);

const listTexts = (lines: Line[]) => lines.flatMap((line) => collapseWhitespace(line.text) || []);

export const listTextLines = (text: string): string[] => listTexts(scanMarkdown(text).lines);

const listProseLines = ({ lines }: SpecDocument, name: Prose) => listTexts(findSpecSection(lines, name)?.body ?? []);

const digestDetails = (document: SpecDocument, task: string) =>
  shortHash([task, fingerprintText(readTaskDetails(document, task))]);

function digestParts(document: SpecDocument): string[] {
  return [
    ...document.criteria.map(digestCriterion),
    ...document.plan.tasks.map(toTaskText).map(digestTask),
    ...[...document.details.keys()].map((task) => digestDetails(document, task)),
    ...PROSE_SECTIONS.flatMap((name) => listProseLines(document, name)).map(shortHash),
  ];
}

export function findHandEdits(document: SpecDocument, written: string): HandEdits {
  const byAgent = new Set(written.split(" "));
  // A person who marks the author's criterion "by hand" has made it their own.
  const criteria = document.criteria.filter((own) => own.byHand || !byAgent.has(digestCriterion(own)));
  const tasks = document.plan.tasks.filter((task) => !byAgent.has(digestTask(toTaskText(task))));
  const lines = PROSE_SECTIONS.map(
    (name) => [name, listProseLines(document, name).filter((line) => !byAgent.has(shortHash(line)))] as const,
  );
  const details = [...document.details.keys()].filter((task) => !byAgent.has(digestDetails(document, task)));
  return { ids: new Set(listIds([...criteria, ...tasks])), details: new Set(details), lines: new Map(lines) };
}

/** Computes the record's `written` after a revision: every part except the person's parts that are still there. */
export function digestAgentParts(before: SpecDocument, after: SpecDocument, written: string): string {
  const byAgent = new Set(written.split(" "));
  const byPerson = new Set(digestParts(before).filter((part) => !byAgent.has(part)));
  return unique(digestParts(after).filter((part) => !byPerson.has(part))).join(" ");
}
