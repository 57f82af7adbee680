import * as z from "zod";
import { shortHash } from "../../../lib/index.ts";
import type { Feedback, ForgeUser } from "../forge.ts";
import type { PagedClient } from "../pages.ts";
import { forgeTextSchema, timeSchema, toFeedback } from "../values.ts";

/** Gitea's API marks no account as a bot, but this is the one that its Actions write as. */
const ACTIONS_USER = -2;
const VERDICTS = ["APPROVED", "REQUEST_CHANGES"];
/** Starts the name of a thread that is on a removed line. */
const OLD_SIDE = "old-";

export const giteaUserSchema = z
  .object({ id: z.number(), login: z.string() })
  .transform(({ id, login }): ForgeUser => ({ id, login, isBot: id === ACTIONS_USER }));

const writtenSchema = z.object({
  id: z.number(),
  html_url: z.string(),
  user: giteaUserSchema.nullable(),
  body: forgeTextSchema,
});
const commentSchema = writtenSchema.extend({ created_at: timeSchema });
const reviewSchema = writtenSchema.extend({
  state: z.string(),
  dismissed: z.boolean(),
  comments_count: z.number(),
  submitted_at: timeSchema,
});
const inlineSchema = commentSchema.extend({
  path: z.string(),
  /** One of these is a line's number, and the other is 0. */
  position: z.number(),
  original_position: z.number(),
  diff_hunk: forgeTextSchema,
  resolver: z.object({}).nullish(),
});

type Review = z.infer<typeof reviewSchema>;

export async function listGiteaFeedback(client: PagedClient, root: string, number: number): Promise<Feedback[]> {
  const { http, listAll } = client;
  // Neither kind of comment is paged.
  const comments = await http.json(z.array(commentSchema), `${root}/issues/${number}/comments`);
  const reviews = await listAll(z.array(reviewSchema), `${root}/pulls/${number}/reviews`);
  const all = comments.map((comment) => toFeedback("comment", comment, comment.created_at, "open"));
  for (const review of reviews) {
    const state = readReviewState(review, reviews);
    all.push(toFeedback("review", review, review.submitted_at, state));
    if (review.comments_count === 0) continue;
    const inlines = await http.json(z.array(inlineSchema), `${root}/pulls/${number}/reviews/${review.id}/comments`);
    const resolved = inlines.filter(({ resolver }) => resolver).map(getThread);
    for (const inline of inlines.sort((a, b) => a.id - b.id)) {
      const thread = getThread(inline);
      all.push({
        ...toFeedback("inline", inline, inline.created_at, resolved.includes(thread) ? "resolved" : state),
        thread,
        path: inline.path,
        line: inline.position || inline.original_position || undefined,
        hunk: inline.diff_hunk || undefined,
      });
    }
  }
  return all;
}

/** Gitea shows the comments on one line as a thread, and its API writes there only as part of a review. */
export async function replyOnLine({ http, listAll }: PagedClient, reviews: string, to: Feedback, body: string) {
  // The new review would also send the one that the token's owner is still writing.
  const isReviewing = (await listAll(z.array(reviewSchema), reviews)).some(({ state }) => state === "PENDING");
  if (isReviewing || !to.line) return false;
  const side = to.thread?.startsWith(OLD_SIDE) ? "old_position" : "new_position";
  const comments = [{ path: to.path, [side]: to.line, body }];
  await http.send(reviews, { method: "POST", body: { event: "COMMENT", comments } });
  return true;
}

/** A reviewer's next verdict dismisses their last, and a push may dismiss an approval. Neither withdraws a comment. */
function readReviewState({ id, user, state, dismissed }: Review, all: Review[]): Feedback["state"] {
  if (state === "PENDING") return "pending";
  const isFollowed = all.some((next) => next.id > id && next.user?.id === user?.id && VERDICTS.includes(next.state));
  return dismissed && !isFollowed && state !== "APPROVED" ? "dismissed" : "open";
}

const getThread = ({ path, position, original_position }: z.infer<typeof inlineSchema>) =>
  (position ? "" : OLD_SIDE) + shortHash([path, position || original_position]);
