// This file defines what passes between the server and the browser. The code in web/ takes its types from here.
import * as z from "zod";
import {
  type PlanReading,
  readOverview,
  readSpecView,
  readTaskDetail,
  readTaskDiff,
  readTaskTranscript,
  readTimeline,
} from "../commands/index.ts";

type Query = Record<string, string | undefined>;

export const PAGE_QUERIES = {
  overview: readOverview,
  timeline: readTimeline,
  spec: readSpecView,
  task: (reading: PlanReading, { task = "" }: Query) => readTaskDetail(reading, task),
  diff: (reading: PlanReading, { task = "", generation }: Query) => readTaskDiff(reading, task, Number(generation)),
  transcript: (reading: PlanReading, { task = "", file = "" }: Query) => readTaskTranscript(reading, task, file),
};

/** What the browser gets from each address under /api. */
export type PageReplies = { [Name in keyof typeof PAGE_QUERIES]: Awaited<ReturnType<(typeof PAGE_QUERIES)[Name]>> };

const trimmedSchema = z.string().trim();
const noteSchema = trimmedSchema.optional().transform((text) => text || undefined);

export const pageDecisionSchema = z.discriminatedUnion("choice", [
  z.object({ choice: z.literal("approve") }),
  z.object({ choice: z.literal("answer"), question: z.string(), text: trimmedSchema.min(1, "The answer is empty.") }),
  z.object({ choice: z.enum(["accept", "retry", "skip"]), task: z.string(), note: noteSchema }),
  z.object({ choice: z.literal("drop-tests"), criterion: z.string(), note: noteSchema }),
]);

export type PageDecision = z.input<typeof pageDecisionSchema>;
