import { z } from "zod";
import type { Site } from "../engine/observe/observer.ts";
import type { Snapshot } from "../engine/snapshot.ts";
import { FORMAT, readRecord } from "../records/file.ts";
import { planFolder } from "../records/paths.ts";

const texts = z.array(z.string()).default([]);

/** How far `spec` has come with one spec. */
const authoringRecord = z.object({
  format: z.literal(FORMAT),
  /** The ids of the story's comments that have been read. */
  collected: texts,
  /** What `spec` has begun and not finished. */
  due: z.enum(["write", "review", "revise", "rescore"]).optional(),
  log: z.string().default(""),
});

export type AuthoringRecord = z.infer<typeof authoringRecord>;

export const authoringPath = (name: string): string => `${planFolder(name)}/authoring.md`;

export async function readAuthoring({ repo, location }: Site, { tip }: Snapshot): Promise<AuthoringRecord> {
  const path = authoringPath(location.name);
  const text = await repo.objects.file(tip, path);
  return text === undefined ? authoringRecord.parse({ format: FORMAT }) : readRecord(authoringRecord, path, text);
}
