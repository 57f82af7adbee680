import { rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { readNote, writeNote } from "../../platform/files/index.ts";
import type { Repo } from "../../platform/git/index.ts";
import { locateLock } from "./locks.ts";

// A plan that waits for earlier ones may have no branch yet, so its wait is noted beside its lock.

const planSchema = z.object({ name: z.string(), path: z.string(), file: z.string().optional() });
const noteSchema = z.object({
  path: z.string(),
  waitsFor: z.string(),
  /** All the plans of its queue, in their order. */
  plans: z.array(planSchema),
  sharedParent: z.string().optional(),
});

export type WaitNote = z.infer<typeof noteSchema>;

const locateNote = (repo: Repo, name: string) => join(locateLock(repo, name), "wait.json");

export const readWaitNote = (repo: Repo, name: string) => readNote(locateNote(repo, name), noteSchema);

export const writeWaitNote = (repo: Repo, name: string, note: WaitNote) => writeNote(locateNote(repo, name), note);

export const removeWaitNote = (repo: Repo, name: string): void => rmSync(locateNote(repo, name), { force: true });
