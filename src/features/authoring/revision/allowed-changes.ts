import { fingerprintText, LANGUAGES, normalizeId } from "../../../core/plan/index.ts";
import { listIds } from "../../../lib/index.ts";
import type { ProposedCriterion, ProposedTask, SpecRevision } from "../agent-replies.ts";
import { findCitationFault, toQuotation } from "../checks/citations.ts";
import type { RevisionRules } from "../checks/revision.ts";
import type { SpecDocument } from "../document.ts";
import type { CriterionText } from "../edit/criteria.ts";
import { demoteHeadings } from "../edit/sections.ts";
import { readTaskDetails, type TaskText, toTaskText } from "../edit/tasks.ts";
import { digestCriterion, digestTask, listTextLines } from "./hand-edits.ts";

/** A revision without the changes that would undo a hand edit. */
export interface AllowedChanges {
  sections: SpecRevision["sections"];
  criteria: CriterionText[];
  tasks: TaskText[];
  /** The new text of tasks' own sections, by task id. */
  details: Map<string, string>;
  retired: string[];
  /** Descriptions of the hand edits that were kept against the author's proposal. */
  kept: string[];
  /** Descriptions of the hand edits that a person's newer request overruled. */
  overruled: string[];
}

/** What each part of a revision is checked against. The checks add to `kept` and `overruled`. */
type Context = RevisionRules & Pick<AllowedChanges, "kept" | "overruled"> & { document: SpecDocument };

export function filterAllowedChanges(
  document: SpecDocument,
  revision: SpecRevision,
  rules: RevisionRules,
): AllowedChanges {
  const context: Context = { ...rules, document, kept: [], overruled: [] };
  const present = [...document.criteria, ...document.plan.tasks];
  const respell = <Part extends { id: string }>(part: Part): Part => ({
    ...part,
    id: present.find(({ id }) => normalizeId(id) === normalizeId(part.id))?.id ?? part.id,
  });
  const proposedTasks = revision.tasks.map(respell);

  const retired = listIds(revision.retire.map(respell).filter((part) => mayRetire(context, part)));
  const rewritten = proposedTasks.filter((task) => mayRewriteDetails(context, task));
  return {
    retired,
    details: new Map(rewritten.map(({ id, details }) => [id, details])),
    sections: revision.sections.filter((section) => mayReplaceSection(context, section)),
    criteria: revision.criteria.flatMap((criterion) => filterCriterion(context, respell(criterion))),
    tasks: proposedTasks.map((task) => filterTask(context, task, retired)),
    kept: context.kept,
    overruled: context.overruled,
  };
}

/** Only a person's newer request, which `because` has to name, overrules a hand edit. */
function tryOverruling({ newRequests, overruled }: Context, part: string, because: string): boolean {
  const isNewer = newRequests.has(because.toUpperCase());
  if (isNewer) overruled.push(`${part}, by ${because.toUpperCase()}`);
  return isNewer;
}

function mayChange(context: Context, id: string, because: string): boolean {
  return !context.handEdits.ids.has(id) || tryOverruling(context, id, because);
}

function mayRetire(context: Context, { id, because }: SpecRevision["retire"][number]): boolean {
  const isEdited = context.handEdits.details.has(id) || context.handEdits.ids.has(id);
  if (!isEdited || tryOverruling(context, id, because)) return true;
  context.kept.push(`${id}, which the author proposed to retire`);
  return false;
}

function mayRewriteDetails(context: Context, { id, details, because }: ProposedTask): boolean {
  const { document, handEdits } = context;
  if (details === "" || fingerprintText(details) === fingerprintText(readTaskDetails(document, id))) return false;
  if (!handEdits.details.has(id) || tryOverruling(context, `the details of ${id}`, because)) return true;
  context.kept.push(`the details of ${id}, which the author proposed to rewrite`);
  return false;
}

function mayReplaceSection(context: Context, { name, text, because }: SpecRevision["sections"][number]): boolean {
  const heading = LANGUAGES.en.headings[name];
  const proposed = new Set(listTextLines(demoteHeadings(text, 2)));
  const keepsHandEdits = context.handEdits.lines.get(name)?.every((line) => proposed.has(line));
  if (keepsHandEdits || tryOverruling(context, heading, because)) return true;
  context.kept.push(`${heading}, where the author's version dropped lines of yours`);
  return false;
}

/** Returns the criterion to write, or none if the present one stays. */
function filterCriterion(context: Context, { citations, because, ...proposed }: ProposedCriterion): CriterionText[] {
  const { document, handEdits, sources } = context;
  const { id } = proposed;
  const wanted = { ...proposed, quotations: citations.map(toQuotation), byHand: false };
  const own = document.criteria.find((candidate) => candidate.id === id);
  if (!own) return [wanted];
  const isSame = digestCriterion({ ...own, ...wanted }) === digestCriterion(own);
  if (isSame && citations.length > 0) return [{ ...wanted, byHand: own.byHand }];
  if (!isSame) {
    // Naming a newer request is not enough to reword a person's criterion. The new wording has to quote that request.
    const isQuoting = wanted.quotations.some(({ source }) => source === because.toUpperCase());
    if (mayChange(context, id, isQuoting ? because : "")) return [wanted];
    context.kept.push(`${id}, where the author proposed: ${proposed.text}`);
  }
  // A person's criterion whose quotation has gone from its source is marked "by hand" instead.
  const quotations = own.quotations.filter((quotation) => !findCitationFault(quotation, document, sources));
  const isUnchanged = quotations.length === own.quotations.length || !handEdits.ids.has(id);
  return isUnchanged ? [] : [{ ...own, quotations, byHand: true }];
}

function filterTask(context: Context, { because, details: _, ...wanted }: ProposedTask, retired: string[]): TaskText {
  const own = context.document.plan.tasks.map(toTaskText).find(({ id }) => id === wanted.id);
  if (!own || digestTask(own) === digestTask(wanted) || mayChange(context, own.id, because)) return wanted;
  context.kept.push(`${own.id}, apart from its criteria, where the author proposed: ${wanted.title}`);
  return { ...own, criteria: wanted.criteria, dependsOn: own.dependsOn.filter((id) => !retired.includes(id)) };
}
