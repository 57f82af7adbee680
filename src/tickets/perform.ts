import { LandfallError } from "../errors.ts";
import { HttpError } from "../trackers/http.ts";
import type { Comment, Tracker } from "../trackers/tracker.ts";
import type { Errand } from "./errands.ts";

type Update = Exclude<Errand, { kind: "create" }>;

/**
 * A ticket is moved first, so its comment is the proof of both, and whatever a person does with it later stands.
 * When the move is refused the comment still goes, under this marker, which leaves the move to a later run.
 */
const unmoved = (marker: string) => `${marker}:unmoved`;

const has = (comments: readonly Comment[], marker: string) =>
  comments.some((comment) => comment.marker === marker && !comment.continues);

/** The tracker works and will not do this one thing, as opposed to being out of reach. */
export function isRefusal(error: unknown): boolean {
  if (error instanceof HttpError) {
    return error.status >= 300 && error.status < 500 && ![401, 429].includes(error.status);
  }
  return error instanceof LandfallError && error.kind !== "environment";
}

export async function isDue(tracker: Tracker, errand: Update, comments: readonly Comment[]): Promise<boolean> {
  if (errand.kind === "start") {
    const stage = await tracker.stageOf(errand.key);
    return stage === "new" || (stage === "landed" && errand.isRework);
  }
  if (has(comments, errand.marker)) return false;
  return !has(comments, unmoved(errand.marker)) || (await tracker.stageOf(errand.key)) !== "landed";
}

export async function performUpdate(tracker: Tracker, errand: Update): Promise<void> {
  const { key, marker } = errand;
  const comments = errand.kind === "tell" ? await tracker.comments(key) : [];
  if (!(await isDue(tracker, errand, comments))) return;
  if (errand.kind === "start") return tracker.move(key, "started");
  try {
    if (errand.closes && (await tracker.stageOf(key)) !== "landed") await tracker.move(key, "landed");
  } catch (error) {
    if (isRefusal(error)) await tracker.commentOnce(key, unmoved(marker), errand.text());
    throw error;
  }
  if (!has(comments, unmoved(marker))) await tracker.commentOnce(key, marker, errand.text());
}
