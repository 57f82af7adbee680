import type { Feedback } from "../../../adapters/forges/index.ts";
import { deriveFeedbackOutcome, type TakenFeedback } from "../../../core/rules/index.ts";
import { formatList, joinParagraphs, shortenOid, shortHash, toOneLine, truncate } from "../../../lib/index.ts";
import { getVersionKey, isKeyOfComment, listMarkers } from "./keys.ts";
import { describeFailedCheck, formatName } from "./requests.ts";
import { type FailedCheck, type FeedbackHistory, MAX_BOT_CHANGES, MAX_CHECK_TRIES } from "./sorting.ts";

export interface DueReply {
  marker: string;
  text: string;
  replyTo?: Feedback | undefined;
  needsPerson: boolean;
}

export interface ReplyFacts {
  /** The plan's name, as anyone can type it in any clone. */
  plan: string;
  /** The pushed commit that holds each task's work, by the task's id. A task that changed no file has none. */
  commits: ReadonlyMap<string, string>;
}

const MAX_REASON_LENGTH = 1000;

/** Lists the feedback whose reply is not there yet. A remark gets none. */
export function listUnanswered({ comments, taken }: FeedbackHistory): TakenFeedback[] {
  const posted = new Set(listMarkers(comments));
  return taken.filter((entry) => {
    const { kind } = deriveFeedbackOutcome(entry);
    const isDue = kind !== "pending" && kind !== "remark";
    return isDue && !posted.has(entry.key) && !posted.has(chooseMarker(entry));
  });
}

/** The word that work is held does not stand in for the reply that follows when it lands. */
const chooseMarker = (entry: TakenFeedback) =>
  entry.key + (deriveFeedbackOutcome(entry).kind === "held" ? "-held" : "");

export function composeReplies(history: FeedbackHistory, facts: ReplyFacts): DueReply[] {
  return listUnanswered(history).flatMap((entry) => {
    const replyTo = history.comments.find((comment) => isKeyOfComment(entry.key, comment));
    const said = describeOutcome(entry, facts);
    if (!said) return [];
    const text = joinParagraphs(!replyTo && entry.about, said.text);
    return [{ marker: chooseMarker(entry), text, replyTo, needsPerson: said.needsPerson ?? false }];
  });
}

function describeOutcome(entry: TakenFeedback, { plan, commits }: ReplyFacts) {
  const outcome = deriveFeedbackOutcome(entry);
  const { task } = entry.record;
  const commit = commits.get(task);
  switch (outcome.kind) {
    case "fixed":
      return {
        text: joinParagraphs(commit ? `Addressed in ${shortenOid(commit)}.` : "No file had to change.", outcome.answer),
      };
    case "partial": {
      const lead = commit ? `Changed in ${shortenOid(commit)}, and no further` : "Not changed";
      return { text: joinParagraphs(`${lead}, for this reason:`, outcome.answer), needsPerson: true };
    }
    case "question":
      return { text: outcome.answer };
    case "disagreement":
      return { text: joinParagraphs("Not changed, for this reason:", outcome.answer), needsPerson: true };
    case "spec": {
      const lead = `Not changed yet. This would alter what the plan defines, so its owner is asked in ${entry.question}:`;
      const next = `To decide: \`landfall answer ${plan} ${entry.question} <answer>\`, where \`no\` leaves the plan as it is.`;
      return entry.question ? { text: joinParagraphs(lead, outcome.answer, next), needsPerson: true } : undefined;
    }
    case "held": {
      const lead = `The work on this is held, and needs a person: ${truncate(toOneLine(outcome.reason), MAX_REASON_LENGTH)}`;
      return {
        text: joinParagraphs(lead, `\`landfall status ${plan}\` shows the choices for ${task}.`),
        needsPerson: true,
      };
    }
    case "skipped":
      return { text: "Not changed: a person chose to skip the work on this." };
    default:
      return undefined;
  }
}

/** What the plan's owner answered, and the pushed commits that follow from it. */
export interface OwnersAnswer {
  question: string;
  answer: string;
  /** The option that the answer chooses, if that leaves the plan as it is. */
  declined?: string | undefined;
  commits: readonly string[];
}

/** Tells the author of a comment that became a question what came of it. A new answer is told again. */
export function composeAnswerReplies(
  { comments, taken }: FeedbackHistory,
  answers: readonly OwnersAnswer[],
): DueReply[] {
  const posted = listMarkers(comments);
  return answers.flatMap(({ question, answer, declined, commits }) => {
    const entry = taken.find((candidate) => candidate.question === question);
    const marker = getVersionKey(`answer-${question}`, answer, posted);
    if (!entry || posted.includes(marker)) return [];
    const replyTo = comments.find((comment) => isKeyOfComment(entry.key, comment));
    const text = joinParagraphs(
      !replyTo && entry.about,
      `The plan's owner has answered ${question}: ${answer}`,
      commits.length > 0
        ? `Addressed in ${formatList(commits.map(shortenOid))}.`
        : declined && `That means "${declined}", so nothing changes here.`,
    );
    return [{ marker, text, replyTo, needsPerson: false }];
  });
}

export interface LeftFeedback {
  checks: readonly FailedCheck[];
  base: string;
  /** Some comments of bots are left, since their limit is reached. */
  hasBotsOverLimit: boolean;
  /** The budget in dollars, if it is spent and work is left. */
  spentBudget: number | undefined;
}

/** Says, once in a pull request, what Landfall has seen and leaves. */
export function composeNotices(comments: readonly Feedback[], left: LeftFeedback): DueReply[] {
  const notices = left.checks.flatMap((failed): DueReply[] => {
    const [name, lead] = [shortHash(failed.check.name), describeFailedCheck(failed)];
    if (failed.verdict === "fails on base") {
      const text = `${lead} It has failed on ${formatName(left.base)} too, so it is left as it is.`;
      return [{ marker: `base-${name}`, text, needsPerson: false }];
    }
    const text = `${lead} It has had ${MAX_CHECK_TRIES} tries, and is left to a person. A comment can ask for another.`;
    return failed.verdict === "out of tries" ? [{ marker: `tries-${name}`, text, needsPerson: true }] : [];
  });
  if (left.hasBotsOverLimit) {
    const text = `Bots have had ${MAX_BOT_CHANGES} changes here, so their later comments are left to a person.`;
    notices.push({ marker: "bots", text, needsPerson: true });
  }
  if (left.spentBudget !== undefined) {
    const text = "The plan's budget is spent, so feedback waits until its owner raises it with `--budget`.";
    notices.push({ marker: `budget-${shortHash(left.spentBudget)}`, text, needsPerson: true });
  }
  const posted = listMarkers(comments);
  return notices.filter(({ marker }) => !posted.includes(marker));
}
