import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { readNote, writeNote } from "../../platform/files/index.ts";
import type { Repo } from "../../platform/git/index.ts";
import type { PlanIdentity } from "./known-plans.ts";
import { locateLock } from "./locks.ts";

// The error that ended a plan's last run is noted beside its lock. A run that fails at its start leaves nothing else.

type NamedPlan = Pick<PlanIdentity, "name" | "path">;

const noteSchema = z.object({
  path: z.string(),
  failure: z.object({
    command: z.enum(["run", "watch"]).default("run"),
    at: z.iso.datetime(),
    cause: z.string(),
    next: z.string(),
  }),
});

export type NotedFailure = z.infer<typeof noteSchema>["failure"];

const locateNote = (repo: Repo, name: string) => join(locateLock(repo, name), "failure.json");

/** The note names its plan, since a plan with no record has no hold on its name. */
export const readFailureNote = (repo: Repo, name: string) => readNote(locateNote(repo, name), noteSchema);

export function writeFailureNote(repo: Repo, { name, path }: NamedPlan, failure: NotedFailure): void {
  // A note would bring back the path of a repository that has moved.
  if (existsSync(repo.commonDir)) writeNote(locateNote(repo, name), { path, failure });
}

export const removeFailureNote = (repo: Repo, name: string): void => rmSync(locateNote(repo, name), { force: true });
