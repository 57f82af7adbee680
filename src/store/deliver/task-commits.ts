import type { Snapshot } from "../../core/rules/index.ts";
import { toOneLine } from "../../lib/index.ts";
import type { Oid } from "../../platform/git/index.ts";
import type { LocatedPlan } from "../read/locate.ts";

const TASK_TRAILER = /^Task: (.*)$/gm;
const PLAN_TRAILER = /^Plan: (.*)$/gm;

/**
 * Finds each task's newest commit on the deliverable by its trailers, which survive a rebase. A task that changed no file
 * has none. The tip stands for one whose commit is squashed, or has lost its trailers to a hook.
 */
export async function findTaskCommits({ repo, location }: LocatedPlan, { landed }: Pick<Snapshot, "landed">, tip: Oid) {
  const options = ["-z", "--topo-order", "--reverse", "--no-show-signature", "--format=%H%n%B"];
  const log = await repo.gitFields(["log", ...options, tip, "--not", location.origin, "--"]);
  const named = new Map<string, Oid>();
  for (const entry of log) {
    const [task, plan = location.name] = [TASK_TRAILER, PLAN_TRAILER].map(
      (line) => [...entry.matchAll(line)].at(-1)?.[1],
    );
    if (task && plan === location.name) named.set(task, entry.slice(0, entry.indexOf("\n")));
  }
  const commits = new Map<string, Oid>();
  for (const { task, kind, stage, base, head } of landed.values()) {
    const commit = named.get(toOneLine(task)) ?? (head === base ? undefined : tip);
    if (commit && kind !== "sync" && stage === "complete") commits.set(task, commit);
  }
  return commits;
}
