import type { TrackerComment } from "../../../adapters/trackers/index.ts";
import {
  answerQuestion,
  normalizeId,
  normalizeLineEnds,
  type Plan,
  type PlanFiles,
  type Question,
} from "../../../core/plan/index.ts";
import { isOpenQuestion, type Snapshot } from "../../../core/rules/index.ts";
import { formatCount, formatList, unique } from "../../../lib/index.ts";
import { formatToday } from "../../../store/index.ts";
import { canReplyAnswer, makeReplyReceipt, type TicketReply, wasReplyRead } from "../../tickets/index.ts";
import { type SortedComments, sortedCommentsSchema } from "../agent-replies.ts";
import { describeSpec } from "../briefs/project.ts";
import { describeTicketReplies } from "../briefs/replies.ts";
import { isQuotedFrom } from "../checks/citations.ts";
import { type AuthoringState, type AuthoringStepContext, announceStep, commitAuthoring } from "../context.ts";
import { listUnreadReplies } from "../discussion.ts";
import { parseSpecDocument } from "../document.ts";
import { commentToSource } from "../sources.ts";
import { buildSourcesCommit } from "./record-sources.ts";

const COMMENTS_PER_TURN = 50;

interface Answer {
  question: Question;
  reply: TicketReply;
  quotations: string[];
}

/** What was taken from the replies that were read. */
interface Collected {
  replies: TicketReply[];
  answers: Answer[];
  fetchedSources: AuthoringStepContext["fetchedSources"];
}

/** Sorts the new comments on the story and its tickets into answers, requests for a change, and the rest. */
export async function collectReplies(context: AuthoringStepContext, state: AuthoringState): Promise<void> {
  const { discussion } = context;
  if (!discussion) return;
  const { plan, tip } = state.snapshot;
  const replies = listUnreadReplies(discussion, state.record).slice(0, COMMENTS_PER_TURN);
  const tickets = formatList(unique(replies.map(({ ticket }) => ticket)));
  announceStep(context, `Reading ${formatCount(replies.length, "new comment")}`);
  const { reply: sorted, turns } = await context.askAgent({
    role: "author",
    duty: "replies",
    commit: tip,
    title: `The comments on ${tickets}`,
    sections: [describeSpec(state), ...describeTicketReplies(plan, discussion, replies)],
    reply: sortedCommentsSchema,
    problem: (answer) => findSortingProblem(answer, plan, replies),
  });

  const { proposed, requests } = dropRepeats(sorted, state, replies);
  const answers = proposed.filter(({ reply, question }) => canReplyAnswer(reply, question));
  const collected = { replies, answers, fetchedSources: takeRequests(context, state, requests) };
  const subject = `Collect the comments on ${tickets}`;
  await commitAuthoring(context, (fresh) => ({ ...buildCollectedCommit(context, fresh, collected), subject, turns }));
  context.remarks.push(
    ...proposed.map((answer) => describeAnswer(answer, answers.includes(answer))),
    ...describeDeferrals(sorted, replies),
  );
}

/** A comment that is read again for another clone's question must not answer or request anything else twice. */
function dropRepeats(sorted: SortedComments, { snapshot, record }: AuthoringState, replies: readonly TicketReply[]) {
  const fresh = replies.filter((reply) => !wasReplyRead(reply, record.collected));
  const answers = resolveAnswers(sorted, snapshot.plan, replies);
  return {
    proposed: answers.filter(({ question, reply }) => isOpenQuestion(question) || fresh.includes(reply)),
    requests: fresh.map(({ comment }) => comment).filter(({ id }) => sorted.requests.includes(id)),
  };
}

/** Writes the answers and the new sources into the plan, and notes each reply as read. */
function buildCollectedCommit(context: AuthoringStepContext, state: AuthoringState, collected: Collected) {
  const { replies, answers, fetchedSources } = collected;
  const { path, format } = state.snapshot.plan;
  const files = recordAnswers(state.snapshot, answers, formatToday(context.session.system));
  const receipts = Object.fromEntries(replies.map((reply) => [reply.comment.id, makeReplyReceipt(reply)]));
  const record = { ...state.record, collected: { ...state.record.collected, ...receipts } };
  if (format !== "landfall") return { record, files };

  const document = parseSpecDocument(path, normalizeLineEnds(files.get(path) ?? state.document.text));
  // Only the new sources are recorded, because the others may be out of reach.
  const added = buildSourcesCommit({ ...state, record, document }, { ...context, fetchedSources });
  return { ...added, record: { ...added.record, sources: [...record.sources, ...added.record.sources] } };
}

function findSortingProblem(sorted: SortedComments, plan: Plan, replies: readonly TicketReply[]): string | undefined {
  const { answers, deferred, requests } = sorted;
  const texts = new Map(replies.map(({ comment }) => [comment.id, comment.text]));
  const cited = [...[...answers, ...deferred].map(({ comment }) => comment), ...requests];
  const unknown = cited.find((id) => !texts.has(id));
  if (unknown) return `${unknown} is not the id of a comment to sort.`;
  const unanswered = new Set(plan.questions.map(({ id }) => normalizeId(id)));
  for (const { question, comment, quotations } of answers) {
    if (!unanswered.delete(normalizeId(question)))
      return `${question} is not a question of the spec, or it is answered twice.`;
    if (quotations.length === 0 || !quotations.every((passage) => isQuotedFrom(passage, texts.get(comment) ?? ""))) {
      return `The answer to ${question} must be quoted from comment ${comment}, word for word.`;
    }
  }
  return undefined;
}

const findQuestionById = ({ questions }: Plan, typed: string): Question | undefined =>
  questions.find(({ id }) => normalizeId(id) === normalizeId(typed));

function resolveAnswers({ answers }: SortedComments, plan: Plan, replies: readonly TicketReply[]): Answer[] {
  return answers.flatMap(({ question: id, comment, quotations }) => {
    const question = findQuestionById(plan, id);
    const reply = replies.find((candidate) => candidate.comment.id === comment);
    return question && reply ? { question, reply, quotations } : [];
  });
}

/** Turns requests into new sources. Another tool's plan has no sources, so its requests are only reported. */
function takeRequests(context: AuthoringStepContext, { snapshot, record }: AuthoringState, comments: TrackerComment[]) {
  if (snapshot.plan.format !== "landfall") {
    const remarks = comments.map(({ author, url }) => `${author} asks for a change, which is yours to make: ${url}`);
    context.remarks.push(...remarks);
    return [];
  }
  const isNew = ({ url }: TrackerComment) => !record.sources.some(({ address }) => address === url);
  const fetchedSources = comments.filter(isNew).map(commentToSource);
  context.fetchedSources.push(...fetchedSources);
  return fetchedSources;
}

/** An answer is recorded in its author's own words, because criteria will cite it. */
function recordAnswers({ plan, files }: Snapshot, answers: readonly Answer[], date: string): PlanFiles {
  const changed = new Map<string, string>();
  for (const { question, reply, quotations } of answers) {
    const now = findQuestionById(plan, question.id);
    // A person may have answered, reworded or renumbered the question during the turn.
    if (now?.text !== question.text || now.answer !== question.answer) continue;
    const { author, url } = reply.comment;
    const answer = `${quotations.join(" … ")} (${author}, ${url})`;
    const given = { id: now.id, answer, date, url };
    for (const [path, text] of answerQuestion(plan, new Map([...files, ...changed]), given)) {
      changed.set(path, text);
    }
  }
  return changed;
}

function describeAnswer({ question: { id }, reply: { comment } }: Answer, isTaken: boolean): string {
  if (isTaken) return `${id} is answered by ${comment.author}.`;
  return `${comment.author}'s reply was not taken for ${id}, since it may be to another question: ${comment.url}. If it is to ${id}, give it with \`landfall answer\`.`;
}

function describeDeferrals({ answers, deferred }: SortedComments, replies: readonly TicketReply[]): string[] {
  const open = deferred.filter(({ question }) => !answers.some((answer) => answer.question === question));
  return open.map(({ question, comment }) => {
    const author = replies.find((reply) => reply.comment.id === comment)?.comment.author;
    return `${question} stays open: ${author} replied without deciding it.`;
  });
}
