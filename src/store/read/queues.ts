import { rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { readNote, writeNote } from "../../platform/files/index.ts";
import type { Repo } from "../../platform/git/index.ts";
import { locateLock } from "./locks.ts";

// Git does not say which plans were run together, and one that waits may have no branch. So that is noted beside the lock.

const planSchema = z.object({ name: z.string(), path: z.string(), file: z.string().optional() });
const noteSchema = z.object({
  path: z.string(),
  runId: z.string().optional(),
  /** The earlier plan that this one has yet to be started from. */
  waitsFor: z.string().optional(),
  /** All the plans of its queue, in their order. */
  plans: z.array(planSchema),
  inOrder: z.boolean().default(true),
  sharedParent: z.string().optional(),
});

export type QueueNote = z.infer<typeof noteSchema>;

const locateNote = (repo: Repo, name: string) => join(locateLock(repo, name), "wait.json");

export const readQueueNote = (repo: Repo, name: string) => readNote(locateNote(repo, name), noteSchema);

export const writeQueueNote = (repo: Repo, name: string, note: QueueNote) =>
  writeNote(locateNote(repo, name), note, { durable: false });

export const removeQueueNote = (repo: Repo, name: string): void => rmSync(locateNote(repo, name), { force: true });
