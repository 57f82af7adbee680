import { answerQuestion, normalizeId, type Plan, type PlanFiles, readPlan } from "../core/plan/index.ts";
import type { PlanRecord } from "../core/records/index.ts";
import { isOpenQuestion, type ReadySnapshot, recordAnswer, type Snapshot } from "../core/rules/index.ts";
import { readAuthoringRecord } from "../features/authoring/index.ts";
import { editParent, formatToday, loadSecrets, type PlanChoice, type System, withSession } from "../store/index.ts";
import { getPlanNames, narrowPlanChoice } from "./common/find-plan.ts";
import { requireUsableText, type TextRules } from "./common/typed-text.ts";
import { describeWhatFollows } from "./common/what-follows.ts";

const ANSWER: TextRules = {
  name: "answer",
  maxCharacters: 10_000,
  ifEmpty: 'For example: landfall answer Q1 "No, refuse it."',
  ifTooLong: "Shorten it, or put the rest in the plan.",
};

/** A second answer replaces the first. Giving the same answer again confirms it for the criteria as they now read. */
export async function commitAnswer(system: System, choice: PlanChoice, id: string, text: string): Promise<string> {
  const given = requireUsableText(text.trim(), ANSWER);
  const hasQuestion = ({ plan }: Snapshot) => findQuestions(plan, id).length > 0;
  return withSession(system, await narrowPlanChoice(system, choice, hasQuestion), async (session) => {
    const answer = await (await loadSecrets(session)).mask(given);
    const editFiles = ({ plan, files }: Snapshot) =>
      answerQuestion(plan, files, { id, answer, date: formatToday(system) });
    // A wrong id is refused before any parent branch is created.
    const before = await session.readSnapshot();
    const isSame = editFiles(before).size === 0;
    await editParent(session, (snapshot) => {
      const files = editFiles(snapshot);
      const record = addAnswerToRecord(snapshot, files, id);
      return { message: { type: "chore", subject: `Answer ${id}` }, files, record };
    });

    const isFirst = findQuestions(before.plan, id).some(isOpenQuestion);
    const repeated = isSame ? "keeps its answer" : "has a new answer in place of the old one";
    const hasSources = (await readAuthoringRecord(session, before)).sources.length > 0;
    const needsMerging = hasSources && (before.plan.draft || !(isFirst || isSame));
    const { parent, typed } = getPlanNames(session);
    const masked = answer === given ? "" : " A secret in it was masked.";
    const outcome = `${id} ${isFirst ? "is answered" : repeated} on ${parent}.${masked}`;
    if (!needsMerging && !before.plan.draft) return `${outcome} ${await describeWhatFollows(session)}`;
    return `${outcome} Continue with: landfall ${needsMerging ? "spec" : "approve"} ${typed}`;
  });
}

const findQuestions = ({ questions }: Plan, id: string) =>
  questions.filter((question) => normalizeId(question.id) === normalizeId(id));

function addAnswerToRecord({ plan, files, record }: ReadySnapshot, changed: PlanFiles, id: string): PlanRecord {
  const answered = readPlan(plan.path, new Map([...files, ...changed]), record);
  const others = record.answers.filter(({ question }) => normalizeId(question) !== normalizeId(id));
  const given = findQuestions(answered, id).map((question) => recordAnswer(plan, question));
  return { ...record, answers: [...others, ...given] };
}
