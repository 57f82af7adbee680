import { posix } from "node:path";
import { LandfallError, listIds } from "../../../lib/index.ts";
import { normalizeWords } from "../fingerprint.ts";
import { reportRepeatedIds } from "../graph/order.ts";
import { KEYWORDS } from "../keywords.ts";
import { applyEdits, type TextEdit } from "../markdown/edits.ts";
import { createWarning, type HistoryChange, type Plan, type PlanFiles, type Question } from "../model.ts";
import { createIdResolver, type IdResolver, normalizeId } from "../references/ids.ts";
import { findDecliningOption } from "./declining.ts";
import { formatHistoryLine } from "./history.ts";
import { appendNotes, findNotes, findStrayBullets, type PlanNotes } from "./notes.ts";
import { buildAnswerEdits, formatQuestionLine, parseQuestions, type WrittenQuestion } from "./question-line.ts";

interface AskedQuestion {
  text: string;
  criteria: string[];
  /** The task whose implementer asks. */
  task: string;
  scope: Question["scope"];
}

/** `date` is YYYY-MM-DD, and `url` links to the comment that gave the answer. */
type GivenAnswer = { id: string; answer: string; date: string; url?: string };

const STRUCTURAL = new RegExp(KEYWORDS.structural, "i");
/** A question about a new requirement holds only the tasks that it names, even if it names none. */
const NEW_REQUIREMENT = new RegExp(KEYWORDS.newRequirement, "i");
const SCOPE_WORD = new RegExp(`${KEYWORDS.structural}|${KEYWORDS.local}|${KEYWORDS.newRequirement}`, "gi");
const TASK_WORD = new RegExp(String.raw`(?<![\w-])${KEYWORDS.tasks}:? `, "i");
const OVERRULING = /^(Q\d+) (?:answered again|superseded by)/;
const JSON_FILE = /\.json$/i;

/** The file that holds a plan's questions and History. */
export function getNotesPath(plan: Pick<Plan, "path"> & Partial<Pick<Plan, "format">>): string {
  const isJson = plan.format === "taskmaster" || JSON_FILE.test(plan.path);
  return isJson ? posix.join(posix.dirname(plan.path), "questions.md") : plan.path;
}

export function readQuestions(notes: PlanNotes, plan: Pick<Plan, "format" | "criteria" | "tasks">) {
  const criteria = createIdResolver(listIds(plan.criteria));
  const tasks = createIdResolver(listIds(plan.tasks));
  const read = parseQuestions(notes.entries).map((written) => readQuestion(written, criteria, tasks));
  const questions = read.map(({ question }) => question);
  // Other tools' plans keep loose questions under such a heading, and nobody expects a loose question to hold a task.
  const unmarked = plan.format === "landfall" ? findStrayBullets(notes, "question") : [];
  const problems = [
    ...reportRepeatedIds("question", questions),
    ...read.flatMap(({ warnings }) => warnings),
    ...unmarked.map((line) => createWarning(line.number, "This question holds nothing until it starts with [OPEN].")),
  ];
  return { questions, problems };
}

/** Returns the id for a new question. `earlier` counts the other new questions that come before this question. */
export function nextQuestionId(existing: readonly { id: string }[], earlier = 0): string {
  return `Q${existing.reduce((most, { id }) => Math.max(most, Number(id.slice(1))), 0) + earlier + 1}`;
}

/** Writes questions into the plan as open, and gives their ids in the same order. */
export function addQuestions(plan: Plan, files: PlanFiles, asked: readonly AskedQuestion[]) {
  if (asked.length === 0) return { files: new Map<string, string>(), ids: [] };
  const path = getNotesPath(plan);
  const text = files.get(path) ?? "";
  const written = parseQuestions(findNotes(text).entries);
  const ids = asked.map((_, index) => nextQuestionId(written, index));
  const resolve = createIdResolver(listIds(plan.criteria));

  const lines = asked.map(({ criteria, task, scope, text: words }, index) => {
    const about = resolve(criteria.join(", ")).found.join(", ") || `task ${task}`;
    return formatQuestionLine(ids[index] ?? "", scope === "structural" ? `${about}; structural` : about, words);
  });
  return { files: new Map([[path, appendNotes(text, "question", lines)]]), ids };
}

/** Answers a question, and adds the line to History that reopens its criteria. Repeating an answer changes nothing. */
export function answerQuestion(plan: Plan, files: PlanFiles, { id, answer, date, url }: GivenAnswer): PlanFiles {
  const question = requireQuestion(plan, files, id);
  if (answer.trim() === "") {
    throw new LandfallError("input", "The answer is empty.", "Give it after the question's id.");
  }
  if (question.state === "ANSWERED" && normalizeWords(question.answer) === normalizeWords(answer)) return new Map();
  const text = `${question.id} ${question.state === "OPEN" ? "answered" : "answered again"}${url ? ` (from ${url})` : ""}`;
  // To decline a new requirement reopens nothing, unless work may rest on an earlier answer.
  const given = question.state === "OPEN" ? [answer] : [question.answer, answer];
  const isDeclined = given.every((each) => findDecliningOption(question.text, each));
  const criteria = isDeclined ? [] : listQuestionCriteria(plan, question.id);
  return editAndLog(plan, files, buildAnswerEdits(question, answer, "ANSWERED"), { criteria, text, date });
}

/** Withdraws an answer. `reason` names the newer source that overrules the answer, such as "S3". */
export function supersedeAnswer(plan: Plan, files: PlanFiles, id: string, reason: string, date: string): PlanFiles {
  const question = requireQuestion(plan, files, id);
  const edits = buildAnswerEdits(question, question.answer, "SUPERSEDED");
  const criteria = listQuestionCriteria(plan, question.id);
  return editAndLog(plan, files, edits, { criteria, text: `${question.id} superseded by ${reason}`, date });
}

/** Whether History says that this question's first answer no longer stands. */
export function wasOverruled({ changes }: Plan, id: string): boolean {
  return changes.some((change) => findOverruledQuestionId(change) === id);
}

/** The id of the question whose answer this line of History takes back, if any. */
export const findOverruledQuestionId = ({ text }: HistoryChange): string | undefined => OVERRULING.exec(text)?.[1];

function requireQuestion(plan: Plan, files: PlanFiles, id: string): WrittenQuestion {
  const path = getNotesPath(plan);
  const written = parseQuestions(findNotes(files.get(path) ?? "").entries);
  const question = written.find((candidate) => normalizeId(candidate.id) === normalizeId(id));
  if (question) return question;
  const open = written.filter(({ state }) => state === "OPEN").map((candidate) => candidate.id);
  const hint = open.length > 0 ? `Open questions: ${open.join(", ")}.` : "No question is open.";
  throw new LandfallError("input", `${path} has no question ${id}.`, hint);
}

const listQuestionCriteria = ({ questions }: Plan, id: string) =>
  questions.find((candidate) => candidate.id === id)?.criteria ?? [];

function editAndLog(
  plan: Plan,
  files: PlanFiles,
  edits: TextEdit[],
  update: { criteria: string[]; text: string; date: string },
) {
  const path = getNotesPath(plan);
  const line = formatHistoryLine({ ...update, kind: "update" });
  return new Map([[path, appendNotes(applyEdits(files.get(path) ?? "", edits), "history", [line])]]);
}

function readQuestion(written: WrittenQuestion, resolveCriteria: IdResolver, resolveTasks: IdResolver) {
  const { id, about, state, answer, note } = written;
  const answered = state !== "OPEN";
  const [anything = "", ...taskLists] = about.replace(SCOPE_WORD, "").split(TASK_WORD);
  const criteria = resolveCriteria(anything);
  const tasks = resolveTasks([...criteria.unknown, ...taskLists].join(", "));
  const local =
    !STRUCTURAL.test(about) && (criteria.found.length + tasks.found.length > 0 || NEW_REQUIREMENT.test(about));
  const question: Question = {
    id,
    text: written.text,
    answer: { OPEN: undefined, ANSWERED: answer, SUPERSEDED: "" }[state],
    superseded: state === "SUPERSEDED",
    scope: local ? "local" : "structural",
    criteria: criteria.found,
    tasks: tasks.found,
    line: note.line,
  };
  const messages: string[] = [];
  if (!answered && tasks.unknown.length > 0) {
    const effect = local ? "" : " Until that is corrected, the question holds every task.";
    messages.push(`${id} names ${tasks.unknown.join(", ")}, which is no criterion or task of this plan.${effect}`);
  }
  if (!answered && answer !== "") messages.push(`${id} has an answer, but stays open until it is marked [ANSWERED].`);
  return { question, warnings: messages.map((message) => createWarning(note.line, message)) };
}
