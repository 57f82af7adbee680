import { shortHash } from "../../lib/index.ts";
import type { Oid } from "../../platform/git/index.ts";
import { hasHttpInterface } from "../openapi/index.ts";
import type { Finish, PlanRecord, TaskRecord } from "../records/index.ts";
import { closeFindings, listOpenReviewFindings } from "./findings.ts";
import { releaseHold } from "./record-updates.ts";
import type { ReadySnapshot, ResolveChoice, Snapshot } from "./snapshot.ts";
import type { PlanStep } from "./steps.ts";

/** The name by which `resolve` and the summary call the whole-branch review. */
export const FINAL = "final";

export type FinishStatus =
  | { state: "closed" }
  | { state: "held"; reason: string; choices: ResolveChoice[] }
  | { state: "due"; steps: PlanStep[] };

/** The recorded finish counts only while the same tasks have landed. Otherwise a new finish is due. */
export function getCurrentFinish({ plan, landed, record }: Snapshot): Finish {
  const records = plan.tasks.flatMap(({ id }) => landed.get(id) ?? []);
  const work = records.map(({ task, generation, requirements }) => {
    return [task, generation, requirements.text, requirements.criteria.map(({ fingerprint }) => fingerprint)];
  });
  const key = shortHash(work.map(String).sort());
  return record?.finish?.key === key ? record.finish : { key, reviewDue: true };
}

/** Whether the parent has changed since its whole-branch review in a way that no task accounts for. */
export function hasUnreviewedChange(snapshot: Snapshot): boolean {
  const { reviewDue, code } = getCurrentFinish(snapshot);
  return !reviewDue && code !== snapshot.code;
}

/** Records that the code of this snapshot needs no more review. */
export function markReviewed(finish: Finish, { tip, code }: Pick<Snapshot, "tip" | "code">): Finish {
  return { ...finish, reviewed: tip, code, reviewDue: false };
}

/** The review of a change to a reviewed branch stands for the whole-branch review of the code that it leaves. */
export function extendReview(before: ReadySnapshot, after: { tip: Oid; code: string }, isOnlyPlanEdited: boolean) {
  const finish = getCurrentFinish(before);
  const isReviewed = !finish.reviewDue && (finish.code === before.code || isOnlyPlanEdited);
  return isReviewed && after.code !== before.code ? markReviewed(finish, after) : undefined;
}

/** A change after the review gets a review of its own, and a fix wave of its own for what that finds. */
export const reopenReview = (finish: Finish): Finish =>
  finish.reviewDue ? finish : { ...finish, reviewDue: true, wave: undefined };

/** Finds the record of a plan's only task, if its review may be all the review that the branch is due. */
export function findSoleReviewedTask(snapshot: Snapshot): TaskRecord | undefined {
  const { plan, landed, record } = snapshot;
  const { reviewDue, wave } = getCurrentFinish(snapshot);
  const [task, ...others] = plan.tasks;
  if (!task || others.length > 0 || !reviewDue || wave || !record || listOpenReviewFindings(record).length > 0) {
    return undefined;
  }
  const own = landed.get(task.id);
  return own?.stage === "complete" && own.reviewed && !own.reviewWaived ? own : undefined;
}

/** The finish is what follows the last landing: the fresh test, the whole-branch review and their fixes. */
export function deriveFinishStatus(snapshot: Snapshot): FinishStatus {
  const { record } = snapshot;
  const finish = getCurrentFinish(snapshot);
  const fresh = record?.fresh?.code === snapshot.code ? record.fresh : undefined;
  const held = finish === record?.finish ? record.held : undefined;
  const open = record ? listOpenReviewFindings(record) : [];

  // Work that was finished and then merged is the user's own code now.
  const wasFinished = !finish.reviewDue && open.length === 0 && record?.fresh && !record.fresh.failure;
  if (snapshot.parent === "uncut" && wasFinished) return { state: "closed" };

  if (listTasksDueForRequests(snapshot).length > 0) return { state: "due", steps: ["requests"] };
  // The fresh test's step also closes a review that would only repeat the task's own.
  if (!fresh && findSoleReviewedTask(snapshot)) return { state: "due", steps: ["fresh-test"] };
  const steps: PlanStep[] = [];
  if (!fresh) steps.push("fresh-test");
  if ((finish.reviewDue || hasUnreviewedChange(snapshot)) && held === undefined) steps.push("branch-review");
  if (steps.length > 0) return { state: "due", steps };
  const choices: ResolveChoice[] = fresh?.failure ? ["retry"] : ["retry", "accept"];
  if (held !== undefined) return { state: "held", reason: held, choices };
  if (open.length === 0 && !fresh?.failure) return { state: "closed" };
  if (!finish.wave) return { state: "due", steps: ["wave"] };
  if (!fresh?.failure) return { state: "due", steps: ["branch-judge"] };
  return { state: "held", reason: `The parent fails in a fresh worktree. ${fresh.failure}`, choices };
}

/** Brings the plan's record up to the present finish, and parks in it what was parked during the fix wave. */
export function startFinish(snapshot: ReadySnapshot): PlanRecord & { finish: Finish } {
  const finish = getCurrentFinish(snapshot);
  let record = { ...(finish === snapshot.record.finish ? snapshot.record : releaseHold(snapshot.record)), finish };
  for (const { id, text, ruling } of snapshot.landed.get(finish.wave ?? "")?.findings ?? []) {
    if (ruling === undefined) continue;
    record = closeFindings(record, (finding) => finding.id === id && finding.text === text, ruling);
  }
  return record;
}

export function nameNextWave({ plan, landed }: Snapshot): string {
  for (let number = 1; ; number++) {
    const id = `fix-${number}`;
    if (!landed.has(id) && !plan.tasks.some((task) => task.id === id)) return id;
  }
}

/** A plan that has an API contract is HTTP work, whatever its Interface section says. */
export function markAsHttpWork(record: PlanRecord): PlanRecord {
  return { ...record, requests: record.requests ?? "none yet" };
}

/** Lists the landed tasks whose example HTTP requests are still to be written. */
export function listTasksDueForRequests(snapshot: Snapshot): TaskRecord[] {
  const { plan, files, record, landed } = snapshot;
  // Format 1 records the written requests by the key of the finish.
  if (record?.requests === getCurrentFinish(snapshot).key) return [];
  const isDue = ({ task, stage, generation, proofs }: TaskRecord) =>
    stage === "complete" && proofs.length > 0 && record?.requestsFor?.[task] !== generation;
  const due = plan.tasks.flatMap(({ id }) => landed.get(id) ?? []).filter(isDue);
  if (due.length === 0) return [];
  const isHttpSpec = plan.format === "landfall" && hasHttpInterface(files.get(plan.path) ?? "");
  return record?.requests !== undefined || isHttpSpec ? due : [];
}

export function markRequestsWritten(record: PlanRecord, tasks: readonly TaskRecord[]): PlanRecord {
  const written = Object.fromEntries(tasks.map(({ task, generation }) => [task, generation]));
  return { ...record, requestsFor: { ...record.requestsFor, ...written }, failures: [] };
}
