import { isOpen } from "../engine/rules/demands.ts";
import { paragraphs } from "../markdown.ts";
import type { Plan, Question } from "../plan/model.ts";
import { digest } from "../text.ts";
import type { Comment, Issue, Tracker } from "../trackers/tracker.ts";
import type { AuthoringRecord } from "./record.ts";

/** The issue that a spec belongs to, as it was when the command began. */
export interface Story {
  tracker: Tracker;
  key: string;
  issue: Issue;
  /** Without those of outsiders, who decide nothing and whose words reach no agent. */
  comments: Comment[];
  ignored: number;
}

export async function readStory(tracker: Tracker, key: string): Promise<Story> {
  const [issue, all] = await Promise.all([tracker.read(key), tracker.comments(key)]);
  const comments = all.filter(({ outsider, marker }) => !outsider || marker !== undefined);
  return { tracker, key, issue, comments, ignored: all.length - comments.length };
}

export const commentDigest = ({ text }: Comment): string => digest(text);

/** People's comments that are new, or that were edited since they were read. */
export function unreadComments(story: Story | undefined, { collected }: AuthoringRecord): Comment[] {
  const isUnread = (comment: Comment) =>
    comment.marker === undefined && collected[comment.id] !== commentDigest(comment);
  return story?.comments.filter(isUnread) ?? [];
}

/** One comment to a question, so that each is posted exactly once and can be replied to by itself. */
export function unpostedQuestions(
  story: Story,
  plan: Plan,
  name: string,
): { id: string; marker: string; text: string }[] {
  return plan.questions
    .filter(isOpen)
    .map((question) => ({
      id: question.id,
      marker: `question:${name}:${question.id}`,
      text: questionComment(plan, question),
    }))
    .filter(({ marker }) => !story.comments.some((comment) => comment.marker === marker));
}

function questionComment({ criteria }: Plan, question: Question): string {
  const about = criteria.filter(({ id }) => question.criteria.includes(id));
  return paragraphs(`**${question.id}**: ${question.text}`, ...about.map(({ id, text }) => `> ${id}: ${text}`));
}
