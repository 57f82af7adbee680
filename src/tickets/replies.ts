import { isOpen } from "../engine/rules/demands.ts";
import type { Plan } from "../plan/model.ts";
import type { Comment } from "../trackers/tracker.ts";

/** People's comments on the story that came after a question that is still open, and that `spec` has not read. */
export function uncollectedReplies(
  plan: Plan,
  comments: readonly Comment[],
  collected: ReadonlySet<string>,
): Comment[] {
  const open = new Set(plan.questions.filter(isOpen).map(({ id }) => id));
  const asksOpen = ({ marker }: Comment) => marker?.startsWith("question:") && open.has(marker.split(":").at(-1) ?? "");
  const asked = comments.findIndex(asksOpen);
  return asked < 0
    ? []
    : comments.slice(asked + 1).filter(({ id, marker }) => marker === undefined && !collected.has(id));
}
