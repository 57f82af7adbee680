import { posix } from "node:path";
import { LandfallError } from "../errors.ts";
import { repeatedIds } from "./graph.ts";
import { changeLine } from "./history.ts";
import { idKey, type Resolver, resolverOf } from "./ids.ts";
import type { Plan, PlanFiles, Problem, Question } from "./model.ts";
import { appendNotes, findNotes, type Notes, strayBullets } from "./notes.ts";
import { warning } from "./problem.ts";
import { answerEdits, newQuestionId, questionLine, type WrittenQuestion, writtenQuestions } from "./question-line.ts";
import { applyEdits } from "./text.ts";

export interface Asked {
  text: string;
  criteria: string[];
  /** The task whose implementer asks. */
  task: string;
  scope: Question["scope"];
}

const STRUCTURAL = /\bstructural\b|구조적?/i;
const SCOPE_WORD = /\b(?:structural|local)\b|구조적?|국소/gi;
const TASK_WORD = /(?<![\w-])(?:tasks?|작업):? /i;
const JSON_FILE = /\.json$/i;

/** The file that holds a plan's questions and History. */
export function notesPath(plan: Pick<Plan, "path"> & Partial<Pick<Plan, "format">>): string {
  const isJson = plan.format === "taskmaster" || JSON_FILE.test(plan.path);
  return isJson ? posix.join(posix.dirname(plan.path), "questions.md") : plan.path;
}

export function readQuestions(
  notes: Notes,
  plan: Pick<Plan, "format" | "criteria" | "tasks">,
): { questions: Question[]; problems: Problem[] } {
  const criteria = resolverOf(plan.criteria.map(({ id }) => id));
  const tasks = resolverOf(plan.tasks.map(({ id }) => id));
  const read = writtenQuestions(notes.entries).map((written) => readQuestion(written, criteria, tasks));
  const questions = read.map(({ question }) => question);
  // Other tools' plans keep loose questions under such a heading, and nobody expects those to hold a task.
  const unmarked = plan.format === "landfall" ? strayBullets(notes, "question") : [];
  const problems = [
    ...repeatedIds("question", questions),
    ...read.flatMap(({ warnings }) => warnings),
    ...unmarked.map((line) => warning(line.number, "This question holds nothing until it starts with [OPEN].")),
  ];
  return { questions, problems };
}

/** Writes questions into the plan as open, and gives their ids in the same order. */
export function addQuestions(
  plan: Plan,
  files: PlanFiles,
  asked: readonly Asked[],
): { files: PlanFiles; ids: string[] } {
  if (asked.length === 0) return { files: new Map(), ids: [] };
  const path = notesPath(plan);
  const text = files.get(path) ?? "";
  const written = writtenQuestions(findNotes(text).entries);
  const idAt = (index: number) => newQuestionId(written, index);
  const resolve = resolverOf(plan.criteria.map(({ id }) => id));

  const lines = asked.map((question, index) => {
    const { found } = resolve(question.criteria.join(", "));
    const about = found.length > 0 ? found.join(", ") : `task ${question.task}`;
    return questionLine(idAt(index), question.scope === "structural" ? `${about}; structural` : about, question.text);
  });
  return { files: new Map([[path, appendNotes(text, "question", lines)]]), ids: asked.map((_, index) => idAt(index)) };
}

/** Answers an open question, and adds the line to History that reopens its criteria. `date` is YYYY-MM-DD. */
export function answerQuestion(plan: Plan, files: PlanFiles, id: string, answer: string, date: string): PlanFiles {
  const path = notesPath(plan);
  const text = files.get(path) ?? "";
  const written = writtenQuestions(findNotes(text).entries);
  const question = written.find((candidate) => idKey(candidate.id) === idKey(id));
  if (!question) {
    const open = written.filter(({ answered }) => !answered).map((candidate) => candidate.id);
    const hint = open.length > 0 ? `Open questions: ${open.join(", ")}.` : "No question is open.";
    throw new LandfallError("input", `${path} has no question ${id}.`, hint);
  }
  if (question.answered) {
    const hint = `To change the answer, edit it in ${path} and add an update line to History.`;
    throw new LandfallError("input", `${question.id} is already answered.`, hint);
  }
  if (answer.trim() === "") {
    throw new LandfallError("input", "The answer is empty.", "Give it after the question's id.");
  }

  const criteria = plan.questions.find((candidate) => candidate.id === question.id)?.criteria ?? [];
  const line = changeLine({ date, kind: "update", text: `${question.id} answered`, criteria });
  return new Map([[path, appendNotes(applyEdits(text, answerEdits(question, answer)), "history", [line])]]);
}

function readQuestion(written: WrittenQuestion, resolveCriteria: Resolver, resolveTasks: Resolver) {
  const { id, about, answered, answer, note } = written;
  const [anything = "", ...taskLists] = about.replace(SCOPE_WORD, "").split(TASK_WORD);
  const criteria = resolveCriteria(anything);
  const tasks = resolveTasks([...criteria.unknown, ...taskLists].join(", "));
  const local = !STRUCTURAL.test(about) && criteria.found.length + tasks.found.length > 0;
  const question: Question = {
    id,
    text: written.text,
    answer: answered ? answer : undefined,
    scope: local ? "local" : "structural",
    criteria: criteria.found,
    tasks: tasks.found,
    line: note.line,
  };
  const messages = [];
  if (!answered && tasks.unknown.length > 0) {
    const effect = local ? "" : " Until that is corrected, the question holds every task.";
    messages.push(`${id} names ${tasks.unknown.join(", ")}, which is no criterion or task of this plan.${effect}`);
  }
  if (!answered && answer !== "") messages.push(`${id} has an answer, but stays open until it is marked [ANSWERED].`);
  return { question, warnings: messages.map((message) => warning(note.line, message)) };
}
