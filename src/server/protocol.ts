// This file defines what passes between the server and the browser. The code in web/ takes its types from here.
import * as z from "zod";
import {
  type PlanReading,
  readOverview,
  readPlanDecisions,
  type readPlanList,
  readSpecView,
  readTaskDetail,
  readTaskDiff,
  readTaskTranscript,
  readTimeline,
} from "../commands/index.ts";
import type { previewRun } from "./runs.ts";

type Query = Record<string, string | undefined>;

/** Each of these reads the plan that `plan` names. */
export const PAGE_QUERIES = {
  overview: readOverview,
  timeline: readTimeline,
  spec: readSpecView,
  decided: readPlanDecisions,
  task: (reading: PlanReading, { task = "" }: Query) => readTaskDetail(reading, task),
  diff: (reading: PlanReading, { task = "", generation }: Query) => readTaskDiff(reading, task, Number(generation)),
  transcript: (reading: PlanReading, { task = "", file = "" }: Query) => readTaskTranscript(reading, task, file),
};

type Reply<Read extends (...args: never[]) => unknown> = Awaited<ReturnType<Read>>;

/** What the browser gets from each address under /api. */
export type PageReplies = { [Name in keyof typeof PAGE_QUERIES]: Reply<(typeof PAGE_QUERIES)[Name]> } & {
  plans: Reply<typeof readPlanList>;
};

/** What the browser may post to each address under /api, and what it gets back. */
export interface PagePosts {
  decisions: { body: z.input<typeof pageDecisionSchema>; reply: { receipt: string } };
  preview: { body: RunRequest; reply: Reply<typeof previewRun> };
  start: { body: z.input<typeof startRequestSchema>; reply: { receipt: string } };
}

const MAX_DOLLARS = 1e9;
const DOLLARS = "Give dollars, such as 20 or 7.50.";

const trimmedSchema = z.string().trim();
const noteSchema = trimmedSchema.optional().transform((text) => text || undefined);
/** Null lifts the budget. */
const budgetSchema = z.number(DOLLARS).min(0, DOLLARS).max(MAX_DOLLARS, DOLLARS).nullable();

const choiceSchema = z.discriminatedUnion("choice", [
  z.object({ choice: z.literal("approve") }),
  z.object({ choice: z.literal("answer"), question: z.string(), text: trimmedSchema.min(1, "The answer is empty.") }),
  z.object({ choice: z.enum(["accept", "retry", "skip"]), task: z.string(), note: noteSchema }),
  z.object({ choice: z.literal("tell"), task: z.string(), text: trimmedSchema.min(1, "The advice is empty.") }),
  z.object({ choice: z.literal("drop-tests"), criterion: z.string(), note: noteSchema }),
  z.object({ choice: z.literal("budget"), usd: budgetSchema }),
  z.object({ choice: z.literal("stop") }),
]);

/** `stamp` is that of the decision's subject, as the page showed it. */
export const pageDecisionSchema = choiceSchema.and(
  z.object({ plan: z.string().optional(), stamp: z.string().optional() }),
);

export type PageDecision = z.input<typeof choiceSchema>;
export type ParsedDecision = z.output<typeof pageDecisionSchema>;

export const runRequestSchema = z.object({
  plans: z.array(z.string()).min(1, "No plan was chosen."),
  budget: budgetSchema.optional(),
  inOrder: z.boolean().optional(),
});

export type RunRequest = z.output<typeof runRequestSchema>;

export const startRequestSchema = runRequestSchema.extend({
  stamp: z.object({ preview: z.string(), plans: z.array(z.string()) }, "A run starts only once it has been shown."),
});
