import * as z from "zod";
import type { Feedback, ForgeUser } from "../forge.ts";
import type { PagedClient } from "../pages.ts";
import { forgeTextSchema, timeSchema, toFeedback } from "../values.ts";
import { listResolvedThreads } from "./threads.ts";

const REVIEW_STATES: Record<string, Feedback["state"]> = { PENDING: "pending", DISMISSED: "dismissed" };

export const gitHubUserSchema = z
  .object({ id: z.number(), login: z.string(), type: z.string() })
  .transform(({ id, login, type }): ForgeUser => ({ id, login, isBot: type === "Bot" }));

const writtenSchema = z.object({
  id: z.number(),
  html_url: z.string(),
  user: gitHubUserSchema.nullable(),
  body: forgeTextSchema,
});
const commentSchema = writtenSchema.extend({ created_at: timeSchema });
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

export async function listGitHubFeedback(client: PagedClient, repo: string, number: number): Promise<Feedback[]> {
  const comments = await client.listAll(z.array(commentSchema), `/repos/${repo}/issues/${number}/comments`);
  const inlines = await client.listAll(z.array(inlineSchema), `/repos/${repo}/pulls/${number}/comments`);
  const reviews = await client.listAll(z.array(reviewSchema), `/repos/${repo}/pulls/${number}/reviews`);
  const resolvedNodes = inlines.length > 0 ? await listResolvedThreads(client.http, repo, number) : [];
  const resolved = new Set(inlines.filter(({ node_id }) => resolvedNodes.includes(node_id)).map(getThread));
  const states = new Map<number | null, Feedback["state"] | undefined>(
    reviews.map(({ id, state }) => [id, REVIEW_STATES[state]]),
  );

  return [
    ...comments.map((comment) => toFeedback("comment", comment, comment.created_at, "open")),
    ...reviews.map((review) =>
      toFeedback("review", review, review.submitted_at ?? new Date().toISOString(), states.get(review.id) ?? "open"),
    ),
    ...inlines.map((inline) => {
      const thread = getThread(inline);
      const state = states.get(inline.pull_request_review_id) ?? (resolved.has(thread) ? "resolved" : "open");
      return {
        ...toFeedback("inline", inline, inline.created_at, state),
        thread,
        path: inline.path,
        line: inline.subject_type === "file" ? undefined : (inline.original_line ?? undefined),
        hunk: inline.diff_hunk || undefined,
      };
    }),
  ];
}

/** A thread goes by its first comment, which is the only one that takes replies. */
const getThread = ({ id, in_reply_to_id }: z.infer<typeof inlineSchema>) => String(in_reply_to_id ?? id);
