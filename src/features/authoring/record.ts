import * as z from "zod";
import { formatSchema, getPlanFolder, oidSchema, parseRecord, RECORD_FORMAT } from "../../core/records/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import type { PlanStore } from "../../store/index.ts";

const textsSchema = z.array(z.string()).default([]);

const recordedSourceSchema = z.object({
  id: z.string(),
  kind: z.enum(["text", "file", "confluence", "figma", "issue", "story", "comment", "feature"]),
  address: z.string(),
  version: z.string(),
  hash: z.string(),
  /** The hash of the version that the spec is up to date with. */
  merged: z.string().optional(),
  /** An analyst's notes on this version, which are kept until the version is merged. */
  analysis: z.string().optional(),
});

/** A comment about a change that has not been posted to the tickets yet. */
const pendingNoticeSchema = z.object({
  marker: z.string(),
  text: z.string(),
  criteria: textsSchema,
  formerTickets: textsSchema,
});

/** How far `landfall spec` has come with one spec. */
const authoringRecordSchema = z.object({
  format: formatSchema,
  /** The work that has begun and is not finished. */
  due: z.enum(["write", "review", "revise", "rescore"]).optional(),
  /** The spec's file is only a placeholder for the first draft. */
  placeholder: z.boolean().optional(),
  sources: z.array(recordedSourceSchema).default([]),
  /** A receipt for each comment that has been read, by the comment's id. */
  collected: z.record(z.string(), z.string()).default({}),
  /** The digests of the merged answers. */
  answers: textsSchema,
  /** The space-separated digests of the parts that an agent wrote. Every other part is a person's. */
  written: z.string().default(""),
  /** The highest number that each kind of id has ever had. */
  highest: z.object({ S: z.number(), AC: z.number(), T: z.number() }).default({ S: 0, AC: 0, T: 0 }),
  /** The author's last reply, if the format check refused it. */
  rejected: z.object({ tries: z.number(), problems: textsSchema, reply: z.string() }).optional(),
  /** The digest of the spec that was last scored. `findings` is what the reviewer found in that spec. */
  scored: z.string().optional(),
  findings: textsSchema,
  untold: z.array(pendingNoticeSchema).default([]),
  /** The blob that the user's first copy of the spec will be merged from. */
  lent: oidSchema.optional(),
  log: z.string().default(""),
});

export type AuthoringRecord = z.infer<typeof authoringRecordSchema>;
export type RecordedSource = z.infer<typeof recordedSourceSchema>;

export const AUTHORING_FILE = "authoring.md";

export const getAuthoringRecordPath = (name: string): string => `${getPlanFolder(name)}/${AUTHORING_FILE}`;

export async function readAuthoringRecord({ records, location }: PlanStore, { tip }: Pick<Snapshot, "tip">) {
  const path = getAuthoringRecordPath(location.name);
  const text = await records.readText(tip, AUTHORING_FILE);
  return text === undefined
    ? authoringRecordSchema.parse({ format: RECORD_FORMAT })
    : parseRecord(authoringRecordSchema, path, text);
}
