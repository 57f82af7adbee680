import type { Plan, PlanFiles, Problem } from "../plan/model.ts";
import { isBlank } from "../plan/outline.ts";
import { error } from "../plan/problem.ts";
import { type CitedCriterion, type Document, readDocument } from "./document.ts";
import { findSection, HEADED, PROSE, SECTIONS } from "./sections.ts";

/** The plan, with what the stricter format has against it if `spec` wrote it. */
export function strictlyRead(plan: Plan, files: PlanFiles): Plan {
  if (plan.format !== "landfall") return plan;
  const document = readDocument(plan.path, files.get(plan.path) ?? "");
  if (!document.strict) return plan;
  return { ...plan, problems: [...plan.problems, ...strictProblems(document)].sort((a, b) => a.line - b.line) };
}

/** All that can be checked without reading the sources. */
export function strictProblems(document: Document): Problem[] {
  return [
    ...sectionProblems(document),
    ...document.criteria.flatMap((criterion) => citationProblems(document, criterion)),
  ];
}

function sectionProblems({ lines, criteria }: Document): Problem[] {
  const problems = HEADED.flatMap((name) => {
    const section = findSection(lines, name);
    if (!section) return [error(1, `The section "## ${SECTIONS[name].en}" is missing. Add it.`)];
    const isEmpty = PROSE.some((prose) => prose === name) && section.body.every(isBlank);
    return isEmpty
      ? [error(section.heading.number, `${SECTIONS[name].en} is empty. Fill it in, or say why it does not apply.`)]
      : [];
  });
  return criteria.length > 0 ? problems : [...problems, error(1, "The spec has no criteria. Add at least one.")];
}

function citationProblems({ plan, sources }: Document, { id, line, quotations, byHand }: CitedCriterion): Problem[] {
  if (quotations.length === 0 && !byHand) {
    const remedy = 'Add "- Source: S1" with a quotation under it, or "- Source: by hand" if it is your own decision.';
    return [error(line, `${id} cites no source. ${remedy}`)];
  }
  const answered = plan.questions.filter(({ answer }) => answer !== undefined).map((question) => question.id);
  return quotations
    .filter(({ source }) => !sources.has(source) && !answered.includes(source))
    .map(({ source }) => error(line, `${id} cites ${source}, which is no listed source and no answered question.`));
}
