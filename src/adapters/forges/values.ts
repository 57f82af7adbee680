import * as z from "zod";
import type { Feedback, ForgeUser } from "./forge.ts";

export const timeSchema = z.iso.datetime({ offset: true }).transform((time) => new Date(time).toISOString());

/** Forges write a missing text as null, as an empty string, or not at all. */
export const forgeTextSchema = z
  .string()
  .nullish()
  .transform((text) => text ?? "");

/** Stands for an account that has been deleted. */
const GHOST: ForgeUser = { id: -1, login: "ghost", isBot: false };

/** GitHub and Gitea give comments and reviews these same fields. */
export function toFeedback(
  kind: Feedback["kind"],
  { id, html_url, user, body }: { id: number; html_url: string; user: ForgeUser | null; body: string },
  created: string,
  state: Feedback["state"],
): Feedback {
  return { id: `${kind}-${id}`, kind, url: html_url, author: user ?? GHOST, created, text: body, state };
}

/** Of the runs that share a key, keeps the one with the highest id. */
export function keepLatest<Run extends { id: number }>(runs: Run[], getKey: (run: Run) => string): Run[] {
  return [...new Map(runs.toSorted((a, b) => a.id - b.id).map((run) => [getKey(run), run])).values()];
}
