import { isOpen } from "../engine/rules/demands.ts";
import type { Plan } from "../plan/model.ts";
import { digest } from "../text.ts";
import type { Comment } from "../trackers/tracker.ts";

/** The comments that `spec` has read: a digest of each, by its id. */
type Collected = Readonly<Record<string, string>>;

export const questionMarker = (name: string, id: string): string => `question:${name}:${id}`;

export const commentDigest = ({ text }: Comment): string => digest(text);

/** A member's comment that is new, or was edited since it was read. */
export const isUnread = (comment: Comment, collected: Collected): boolean =>
  comment.marker === undefined && !comment.outsider && collected[comment.id] !== commentDigest(comment);

/** The unread comments on the story that came after one of this plan's questions that is still open. */
export function uncollectedReplies(
  plan: Plan,
  name: string,
  comments: readonly Comment[],
  collected: Collected,
): Comment[] {
  const open = plan.questions.filter(isOpen).map(({ id }) => questionMarker(name, id));
  const asked = comments.findIndex(({ marker = "" }) => open.includes(marker));
  return asked < 0 ? [] : comments.slice(asked + 1).filter((comment) => isUnread(comment, collected));
}
