import { isOpen } from "../engine/rules/demands.ts";
import { LandfallError } from "../errors.ts";
import { paragraphs } from "../markdown.ts";
import type { Plan, Question } from "../plan/model.ts";
import { isUnread, questionMarker } from "../tickets/replies.ts";
import { unlessMissing } from "../trackers/http.ts";
import type { Comment, Issue, Tracker } from "../trackers/tracker.ts";
import type { AuthoringRecord } from "./record.ts";

/** The issue that a spec belongs to, as it was when the command began. */
export interface Story {
  tracker: Tracker;
  key: string;
  issue: Issue;
  /** Without those of outsiders, who decide nothing and whose words reach no agent. */
  comments: Comment[];
  /** What Landfall has posted. Its own account may count as an outsider. */
  markers: string[];
  ignored: number;
}

export async function readStory(tracker: Tracker, key: string): Promise<Story> {
  const issue = await unlessMissing(tracker.read(key));
  if (!issue) {
    const cause = `${key} is taken for this spec's story, and ${tracker.name} has no such issue that your token can see.`;
    throw new LandfallError("input", cause, "Check the key. For a spec without a story, choose an id that is no key.");
  }
  const all = await tracker.comments(key);
  return {
    tracker,
    key,
    issue,
    comments: all.filter(({ outsider }) => !outsider),
    markers: all.flatMap(({ marker }) => marker ?? []),
    ignored: all.filter(({ outsider, marker }) => outsider && marker === undefined).length,
  };
}

export function unreadComments(story: Story | undefined, { collected }: AuthoringRecord): Comment[] {
  return story?.comments.filter((comment) => isUnread(comment, collected)) ?? [];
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
      marker: questionMarker(name, question.id),
      text: questionComment(plan, question),
    }))
    .filter(({ marker }) => !story.markers.includes(marker));
}

function questionComment({ criteria }: Plan, question: Question): string {
  const about = criteria.filter(({ id }) => question.criteria.includes(id));
  return paragraphs(`**${question.id}**: ${question.text}`, ...about.map(({ id, text }) => `> ${id}: ${text}`));
}
