import { basename } from "node:path";
import { listTaskStatuses } from "../../run/index.ts";
import { readPlanActivity } from "../common/plan-activity.ts";
import { buildPlanStatus } from "../common/plan-status.ts";
import { summarizeStatus } from "../plans.ts";
import { describeControls, listInboxItems } from "./inbox.ts";
import type { PlanReader, PlanReading } from "./plan-reader.ts";
import type { PullRequestReader } from "./pull-requests.ts";
import { listStamps } from "./stamps.ts";
import { SUBJECTS } from "./subjects.ts";

/** Reads a line about each plan, with all that waits for a person. It never waits for the forge. */
export async function readPlanList(reader: PlanReader, pullRequests: PullRequestReader) {
  const results = await reader.readAll();
  const readings = results.flatMap((result) => ("value" in result ? [result.value] : []));
  const { pulls, error } = pullRequests.read(readings);
  const plans = await Promise.all(readings.map(describePlan));
  return {
    repository: basename(reader.project.repo.root),
    plans: plans.map((plan) => ({ ...plan, pull: pulls.get(plan.plan) })),
    unreadable: results.flatMap(({ path, ...result }) =>
      "error" in result ? [{ plan: path, cause: result.error.message, hint: result.error.hint }] : [],
    ),
    forgeError: error,
  };
}

async function describePlan(reading: PlanReading) {
  const { snapshot, store, cwd, run } = reading;
  const all = listTaskStatuses(snapshot);
  const activity = await readPlanActivity(store, run);
  const status = buildPlanStatus(snapshot, store, cwd, activity);
  const { name, title, state, tasks, spend, running, waitsFor } = summarizeStatus(store.location.name, status);
  const inbox = listInboxItems(status, snapshot, all);
  const wanted = new Set([SUBJECTS.run, ...inbox.map(({ subject }) => subject)]);
  return {
    ...{ plan: store.location.path, name, title, state, tasks, spend, running, waitsFor, inbox },
    failure: status.failure,
    unproven: status.criteria.filter(({ leftUnproven }) => leftUnproven).length,
    controls: describeControls(reading, status, activity),
    stamps: Object.fromEntries(Object.entries(listStamps(reading, status)).filter(([subject]) => wanted.has(subject))),
  };
}
