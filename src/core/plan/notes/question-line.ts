import { listIds } from "../../../lib/index.ts";
import { KEYWORDS } from "../keywords.ts";
import { collapseWhitespace, type TextEdit } from "../markdown/edits.ts";
import { getLineEnd, type Line } from "../markdown/scan.ts";
import { isTableRow, splitCells } from "../markdown/tables.ts";
import type { PlanNote } from "./notes.ts";

/** The marker that a question starts with. */
type QuestionState = "OPEN" | "ANSWERED" | "SUPERSEDED";

/** A question as it is written, before its references are looked up. */
export interface WrittenQuestion {
  id: string;
  /** The text in the brackets after the id, which names criteria, tasks or a scope. */
  about: string;
  text: string;
  state: QuestionState;
  /** The text after "Answer:", even on a question that is still marked open. */
  answer: string;
  numbered: boolean;
  note: PlanNote;
}

const MARKER = /\\?\[ ?(OPEN|ANSWERED|SUPERSEDED) ?\\?\]/i;
const ID = /^[\s*_`]*Q-?(\d{1,6})\b/i;
const ABOUT = /^[\s*_`]*[(（]([^()（）]*)[)）]/;
const LEAD = /^(?:[*_`]*(?:$|\s+|[:：.]|[–—-] ))*/;
const ANSWER_LABEL = new RegExp(
  String.raw`(?:^|(?<=[\s*_?.]))[*_]{0,2}${KEYWORDS.answer}[*_]{0,2} ?[:：](?:[*_]{1,2}(?=\s))?`,
);
const CONTROL = /\p{Cc}/gu;
/** Matches text that would start a comment, a table cell or an answer. A backslash at the match's end escapes it. */
const ACTIVE = new RegExp(String.raw`(<(?=!--)|--(?=>)|${KEYWORDS.answer}[*_]{0,2} ?(?=[:：])|(?=\|))`, "g");
const ESCAPE = /\\(?=!--|[>:：|])/g;

/** A question without an id gets the lowest free id, which stays the same when a question is added. */
export function parseQuestions(notes: readonly PlanNote[]): WrittenQuestion[] {
  const questions = notes.filter((note) => note.kind === "question").map(parseQuestion);
  const taken = new Set(listIds(questions));
  let number = 1;
  for (const question of questions.filter(({ numbered }) => !numbered)) {
    while (taken.has(`Q${number}`)) number++;
    question.id = `Q${number++}`;
  }
  return questions;
}

export function formatQuestionLine(id: string, about: string, text: string): string {
  return `- [OPEN] ${id} (${about}): ${escapeNoteText(text)}`;
}

/** Sets a question's marker and answer, replacing any earlier answer. */
export function buildAnswerEdits(question: WrittenQuestion, answer: string, state: QuestionState): TextEdit[] {
  const [first] = question.note.lines;
  const marker = first && MARKER.exec(first.text);
  if (!first || !marker) return [];

  const start = first.offset + marker.index;
  const text = question.numbered ? `[${state}]` : `[${state}] ${question.id}`;
  const marked = { start, end: start + marker[0].length, text };
  if (question.answer === collapseWhitespace(answer)) return [marked];
  return [marked, buildAnswerTextEdit(question.note, first, escapeNoteText(answer))];
}

function buildAnswerTextEdit({ lines }: PlanNote, first: Line, answer: string): TextEdit {
  const prose = lines.filter(({ kind }) => kind === "prose");
  const labelled = prose.find(({ text }) => ANSWER_LABEL.test(text));
  const label = labelled && ANSWER_LABEL.exec(labelled.text);
  if (!labelled || !label) {
    const last = prose.at(-1) ?? first;
    const words = isTableRow(last) && last.text.trimEnd().endsWith("|") ? last.text.trimEnd().slice(0, -1) : last.text;
    const end = last.offset + words.trimEnd().length;
    return { start: end, end, text: ` Answer: ${answer}` };
  }
  const start = labelled.offset + label.index + label[0].length;
  const end = isTableRow(labelled)
    ? Math.max(
        start,
        ...splitCells(labelled).flatMap(({ offset, written }) => (written ? offset + written.length : [])),
      )
    : getLineEnd(lines.at(-1) ?? labelled);
  return { start, end, text: ` ${answer}` };
}

function parseQuestion(note: PlanNote): WrittenQuestion {
  const marker = MARKER.exec(note.text)?.[1]?.toUpperCase();
  const unmarked = note.text.replace(MARKER, "");
  const number = ID.exec(unmarked)?.[1];
  const afterId = unmarked.replace(ID, "");
  const [text = "", ...answers] = afterId.replace(ABOUT, "").replace(LEAD, "").split(ANSWER_LABEL);
  return {
    id: number ? `Q${Number(number)}` : "",
    about: ABOUT.exec(afterId)?.[1] ?? "",
    text: text.trim().replace(ESCAPE, ""),
    state: marker === "ANSWERED" || marker === "SUPERSEDED" ? marker : "OPEN",
    answer: collapseWhitespace(answers.join(" ")).replace(ESCAPE, ""),
    numbered: number !== undefined,
    note,
  };
}

/** Turns untrusted text into one line that Markdown shows unchanged, and that cannot add anything to the plan. */
function escapeNoteText(text: string): string {
  return collapseWhitespace(text.replace(CONTROL, " ").replaceAll("\uFFFD", "?")).replace(ACTIVE, "$1\\");
}
