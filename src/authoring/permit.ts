import { idKey } from "../plan/ids.ts";
import type { Document } from "./document.ts";
import type { CriterionText } from "./edit/criteria.ts";
import { beneathSection } from "./edit/sections.ts";
import { type TaskText, taskText } from "./edit/tasks.ts";
import { faultOf, quotationOf } from "./grounds.ts";
import { criterionDigest, type HandEdits, linesOf, taskDigest } from "./hand-edits.ts";
import type { Material } from "./materials.ts";
import type { NewCriterion, NewTask, Revision } from "./replies.ts";
import { SECTIONS } from "./sections.ts";

/** What decides whether an agent may change a part. */
export interface Rights {
  handEdits: HandEdits;
  /** What people have said since the last revision. Only that outranks their own edits. */
  newWords: ReadonlySet<string>;
  materials: readonly Material[];
}

/** A revision without the changes that would undo a hand edit. */
export interface Permitted {
  sections: Revision["sections"];
  criteria: CriterionText[];
  tasks: TaskText[];
  retired: string[];
  /** What was left as the person wrote it, in words. */
  kept: string[];
}

export function permitted(document: Document, revision: Revision, rights: Rights): Permitted {
  const { handEdits, newWords, materials } = rights;
  const present = [...document.criteria, ...document.plan.tasks];
  const spelled = (id: string) => present.find((part) => idKey(part.id) === idKey(id))?.id ?? id;
  const isOverruled = (because: string) => newWords.has(because.toUpperCase());
  const mayChange = (id: string, because: string) => !handEdits.ids.has(id) || isOverruled(because);
  const kept: string[] = [];

  const criterion = ({ citations, because, ...proposed }: NewCriterion): CriterionText[] => {
    const id = spelled(proposed.id);
    const wanted = { ...proposed, id, quotations: citations.map(quotationOf), byHand: false };
    const own = document.criteria.find((candidate) => candidate.id === id);
    if (!own) return [wanted];
    const isSame = criterionDigest({ ...own, ...wanted }) === criterionDigest(own);
    if (isSame && citations.length === 0) return [];
    if (isSame || mayChange(id, because)) return [wanted];
    kept.push(`${id}, where the author proposed: ${proposed.text}`);
    // The person's words stand on their own authority where the source no longer has them.
    const quotations = own.quotations.filter((quotation) => !faultOf(quotation, document, materials));
    return quotations.length === own.quotations.length ? [] : [{ ...own, quotations, byHand: true }];
  };

  const task = ({ because, ...proposed }: NewTask): TaskText => {
    const wanted = { ...proposed, id: spelled(proposed.id) };
    const own = document.plan.tasks.map(taskText).find(({ id }) => id === wanted.id);
    if (!own || taskDigest(own) === taskDigest(wanted) || mayChange(own.id, because)) return wanted;
    kept.push(`${own.id}, apart from its criteria, where the author proposed: ${wanted.title}`);
    return { ...own, criteria: wanted.criteria, dependsOn: own.dependsOn.filter((id) => !retired.includes(id)) };
  };

  const retired = revision.retire.flatMap(({ id, because }) => {
    if (mayChange(spelled(id), because)) return [spelled(id)];
    kept.push(`${spelled(id)}, which the author proposed to retire`);
    return [];
  });

  const sections = revision.sections.filter(({ name, text, because }) => {
    const proposed = new Set(linesOf(beneathSection(text)));
    if (isOverruled(because) || handEdits.lines.get(name)?.every((line) => proposed.has(line))) return true;
    kept.push(`${SECTIONS[name].en}, where the author's version dropped lines of yours`);
    return false;
  });

  return { sections, criteria: revision.criteria.flatMap(criterion), tasks: revision.tasks.map(task), retired, kept };
}
