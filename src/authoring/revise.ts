import { isOpen } from "../engine/rules/demands.ts";
import { withField } from "../plan/front-matter.ts";
import { idKey } from "../plan/ids.ts";
import { findNotes } from "../plan/notes.ts";
import { answerQuestion } from "../plan/questions.ts";
import { unique } from "../text.ts";
import { type Document, readDocument } from "./document.ts";
import { withCriteria } from "./edit/criteria.ts";
import { withoutReferences, withQuestions } from "./edit/questions.ts";
import { withProse, withSection, withSources } from "./edit/sections.ts";
import { withTasks } from "./edit/tasks.ts";
import { faultOf, formatProblems, quotationOf } from "./grounds.ts";
import { type Permitted, permitted, type Rights } from "./permit.ts";
import type { AuthoringRecord } from "./record.ts";
import type { Revision } from "./replies.ts";
import { HEADED } from "./sections.ts";

interface Terms extends Rights {
  highest: AuthoringRecord["highest"];
  date: string;
}

export interface Revised {
  document: Document;
  /** Why the format check refuses it. */
  problems: string[];
  kept: string[];
}

type Change = (document: Document) => string;

/** Applies an agent's revision part by part, and checks the format of the result. */
export function revise(before: Document, revision: Revision, terms: Terms): Revised {
  const parts = permitted(before, revision, terms);
  const refusals = [...idProblems(before, parts, terms), ...replyProblems(before, revision, terms)];
  if (refusals.length > 0) return { document: before, problems: refusals, kept: [] };

  const changes: Change[] = [
    ({ text }) => HEADED.reduce(withSection, withField(text, "format", "strict")),
    ({ text, criteria }) => (criteria.length > 0 ? text : withSection(text, "criteria")),
    (document) => withSources(document, terms.materials),
    ...revision.settled.map(({ question, answer, citation }): Change => {
      const cited = `${answer} (${citation.source})`;
      return ({ plan, text }) =>
        answerQuestion(plan, new Map([[plan.path, text]]), question, cited, terms.date).get(plan.path) ?? text;
    }),
    (document) => withoutReferences(document, parts.retired),
    (document) => withCriteria(document, parts.criteria, parts.retired),
    (document) => withTasks(document, parts.tasks, parts.retired),
    ({ text }) => parts.sections.reduce((result, section) => withProse(result, section.name, section.text), text),
    (document) => withQuestions(document, revision.questions),
  ];
  const document = changes.reduce((current, change) => readDocument(before.plan.path, change(current)), before);
  return { document, problems: resultProblems(before, document, parts, terms), kept: parts.kept };
}

/** A new id is one that has never been used, so that no old test, record or ticket can be taken for its own. */
function idProblems({ criteria, plan }: Document, parts: Permitted, { highest }: Terms): string[] {
  const present = new Set([...criteria, ...plan.tasks].map(({ id }) => id));
  const unfit = (ids: string[], prefix: string, used: number) => {
    const isFree = (id: string) =>
      id === `${prefix}${Number(id.slice(prefix.length))}` && Number(id.slice(prefix.length)) > used;
    return [
      ...ids
        .filter((id) => !present.has(id) && !isFree(id))
        .map((id) => `${id} is not a free id. New ones start at ${prefix}${used + 1}.`),
      ...ids.filter((id, index) => ids.indexOf(id) !== index).map((id) => `${id} is given twice.`),
    ];
  };
  return [
    ...unfit(
      parts.criteria.map(({ id }) => id),
      "AC-",
      highest.AC,
    ),
    ...unfit(
      parts.tasks.map(({ id }) => id),
      "T",
      highest.T,
    ),
    ...parts.retired.filter((id) => !present.has(id)).map((id) => `There is no ${id} to retire.`),
  ];
}

function replyProblems(document: Document, { sections, settled }: Revision, { materials }: Terms): string[] {
  const open = new Set(document.plan.questions.filter(isOpen).map(({ id }) => idKey(id)));
  const answers = settled.flatMap(({ question, citation }) => {
    if (!open.delete(idKey(question))) return [`${question} is not an open question.`];
    const fault = faultOf(quotationOf(citation), document, materials);
    return fault ? [`The answer to ${question} ${fault}`] : [];
  });
  const notes = sections
    .filter(({ text }) => findNotes(text).entries.length > 0)
    .map(({ name }) => `The section ${name} holds a question or a line of History. Give questions in "questions".`);
  return [...answers, ...notes];
}

/** An agent has to clear the warnings that it causes too. */
function resultProblems(before: Document, after: Document, parts: Permitted, { materials }: Terms): string[] {
  const old = new Set(before.plan.problems.map(({ message }) => message));
  const isAboutRetired = (message: string) =>
    message.startsWith("History names") && parts.retired.some((id) => message.includes(id));
  const warnings = after.plan.problems.filter(
    ({ severity, message }) => severity === "warning" && !old.has(message) && !isAboutRetired(message),
  );
  const expected = new Set([...before.criteria, ...parts.criteria].map(({ id }) => id));
  const strays = after.criteria.filter(({ id }) => !expected.has(id));
  return unique([
    ...formatProblems(after, materials).map(({ message }) => message),
    ...warnings.map(({ line, message }) => `${message} The line is: ${after.lines[line - 1]?.text}`),
    ...strays.map(({ id }) => `A section has a line that starts with ${id}. Give criteria in "criteria".`),
  ]);
}
