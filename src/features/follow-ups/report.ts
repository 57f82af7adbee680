import {
  escapeComments,
  findNotes,
  formatHistoryLine,
  formatQuestionLine,
  type HistoryChange,
  nextQuestionId,
  normalizeWords,
  type PlanFiles,
  parseQuestions,
  type Question,
  readHistory,
} from "../../core/plan/index.ts";
import { isOpenQuestion, type Snapshot, stripAffects } from "../../core/rules/index.ts";
import {
  appendPlanNotes,
  appendQuestionOptions,
  chooseTicketWording,
  type PlanWithFiles,
  splitQuestionOptions,
} from "../tickets/index.ts";

/** A problem as a person reported it, on one line. */
export interface FollowUpReport {
  text: string;
  criteria: string[];
  /** The choices to offer the plan's owner, if the report is a new requirement. */
  options?: string[];
}

export function appendDefect(spec: PlanWithFiles, report: FollowUpReport, date: string): PlanFiles {
  return appendPlanNotes(spec, "history", [formatDefectLine(report, date)]);
}

/** A new requirement that names no criterion concerns no work in the plan, so its question holds no task. */
export function appendRequirementQuestion(spec: PlanWithFiles, report: FollowUpReport): PlanFiles {
  const { text, criteria, options = [] } = report;
  const id = nextQuestionId(spec.plan.questions);
  const asked = appendQuestionOptions(text, options.length > 1 ? options : chooseTicketWording(spec.plan).usualOptions);
  return appendPlanNotes(spec, "question", [formatQuestionLine(id, criteria.join(", ") || "new requirement", asked)]);
}

/** Finds this report's line in History. Once the defect's rework has landed, the same words report a new defect. */
export function findPendingDefect({ plan, landed }: Snapshot, report: FollowUpReport): HistoryChange | undefined {
  const requirements = [...landed.values()].flatMap((record) => record.requirements.criteria);
  const isReworked = ({ fingerprint }: HistoryChange, id: string) =>
    requirements.some((required) => required.id === id && required.changes.includes(fingerprint));
  const [asRead] = readHistory(findNotes(formatDefectLine(report, "2000-01-01")), []).changes;
  const normalizeChange = (change: HistoryChange | undefined) => normalizeWords(stripAffects(change?.text ?? ""));
  return plan.changes.findLast(
    (change) =>
      change.kind === "defect" &&
      normalizeChange(change) === normalizeChange(asRead) &&
      coversCriteria(change, report) &&
      change.criteria.some((id) => !isReworked(change, id)),
  );
}

export function findPendingQuestion({ plan }: PlanWithFiles, report: FollowUpReport): Question | undefined {
  // A question that format 1 wrote has no options.
  const listWordings = (text: string) => [text, splitQuestionOptions(text).asked].map(normalizeWords);
  const line = formatQuestionLine("Q1", "structural", appendQuestionOptions(report.text, ["A", "B"]));
  const [asRead] = parseQuestions(findNotes(line).entries);
  const asked = normalizeWords(splitQuestionOptions(asRead?.text ?? "").asked);
  const open = plan.questions.filter(isOpenQuestion);
  return open.find((question) => listWordings(question.text).includes(asked) && coversCriteria(question, report));
}

const coversCriteria = (note: HistoryChange | Question, { criteria }: FollowUpReport) =>
  criteria.every((id) => note.criteria.includes(id));

function formatDefectLine({ text, criteria }: FollowUpReport, date: string): string {
  return formatHistoryLine({ date, kind: "defect", text: escapeComments(text), criteria });
}
