import * as z from "zod";
import type { Feedback, ForgeUser } from "../forge.ts";
import type { PagedClient } from "../pages.ts";
import { forgeTextSchema, timeSchema, toFeedback } from "../values.ts";
import { listResolvedThreads } from "./threads.ts";

export const gitHubUserSchema = z
  .object({ id: z.number(), login: z.string(), type: z.string() })
  .transform(({ id, login, type }): ForgeUser => ({ id, login, isBot: type === "Bot" }));

const writtenSchema = z.object({
  id: z.number(),
  html_url: z.string(),
  user: gitHubUserSchema.nullable(),
  body: forgeTextSchema,
});
const commentSchema = writtenSchema.extend({ created_at: timeSchema, minimized: z.object({}).nullish() });
const reviewSchema = writtenSchema.extend({ state: z.string(), submitted_at: timeSchema.nullish() });
const inlineSchema = commentSchema.extend({
  node_id: z.string(),
  pull_request_review_id: z.number().nullable(),
  in_reply_to_id: z.number().nullish(),
  path: z.string(),
  original_line: z.number().nullish(),
  subject_type: z.string().optional(),
  diff_hunk: forgeTextSchema,
});
const eventSchema = z.object({ dismissed_review: z.object({ review_id: z.number(), state: z.string() }).nullish() });

type Review = z.infer<typeof reviewSchema>;

export async function listGitHubFeedback(client: PagedClient, repo: string, number: number): Promise<Feedback[]> {
  const comments = await client.listAll(z.array(commentSchema), `/repos/${repo}/issues/${number}/comments`);
  const inlines = await client.listAll(z.array(inlineSchema), `/repos/${repo}/pulls/${number}/comments`);
  const reviews = await client.listAll(z.array(reviewSchema), `/repos/${repo}/pulls/${number}/reviews`);
  const resolvedNodes = inlines.length > 0 ? await listResolvedThreads(client.http, repo, number) : [];
  const resolved = new Set(inlines.filter(({ node_id }) => resolvedNodes.includes(node_id)).map(getThread));
  const states = await readReviewStates(client, `/repos/${repo}/issues/${number}/events`, reviews);

  return [
    ...comments.map((comment) =>
      toFeedback("comment", comment, comment.created_at, comment.minimized ? "resolved" : "open"),
    ),
    ...reviews.map((review) =>
      toFeedback("review", review, review.submitted_at ?? new Date().toISOString(), states.get(review.id) ?? "open"),
    ),
    ...inlines.map((inline) => {
      const thread = getThread(inline);
      const state = states.get(inline.pull_request_review_id) ?? (resolved.has(thread) ? "resolved" : "open");
      // Copilot has another login on a line than on its review, and `watch.bots` should need only one.
      const user = reviews.find((review) => review.user?.id === inline.user?.id)?.user ?? inline.user;
      return {
        ...toFeedback("inline", { ...inline, user }, inline.created_at, state),
        thread,
        path: inline.path,
        line: inline.subject_type === "file" ? undefined : (inline.original_line ?? undefined),
        hunk: inline.diff_hunk || undefined,
      };
    }),
  ];
}

/** Leaves out the open ones. A push may dismiss an approval, which withdraws none of the comments that came with it. */
async function readReviewStates({ listAll }: PagedClient, eventsPath: string, reviews: Review[]) {
  const isAnyDismissed = reviews.some(({ state }) => state === "DISMISSED");
  const events = isAnyDismissed ? await listAll(z.array(eventSchema), eventsPath) : [];
  const wasApproval = (id: number) =>
    events.some(({ dismissed_review: review }) => review?.review_id === id && review.state === "approved");
  const states = new Map<number | null, Feedback["state"]>();
  for (const { id, state } of reviews) {
    if (state === "PENDING") states.set(id, "pending");
    if (state === "DISMISSED" && !wasApproval(id)) states.set(id, "dismissed");
  }
  return states;
}

/** A thread goes by its first comment, which is the only one that takes replies. */
const getThread = ({ id, in_reply_to_id }: z.infer<typeof inlineSchema>) => String(in_reply_to_id ?? id);
