import * as z from "zod";
import { AsyncCache, joinParagraphs, truncate } from "../../../lib/index.ts";
import { ignoreHttp404, ignoreHttpStatuses } from "../../../platform/http/index.ts";
import type { CommitCheck, Forge } from "../forge.ts";
import type { PagedClient } from "../pages.ts";
import { forgeTextSchema, keepLatest } from "../values.ts";
import { gitHubUserSchema } from "./feedback.ts";

const MAX_OUTPUT_LENGTH = 10_000;
/** A workflow that a schedule or a comment starts is listed under a commit too, and says nothing about it. */
const CHECKING_EVENTS = ["push", "pull_request", "pull_request_target", "workflow_dispatch", "dynamic"];

/** A check run ends in a conclusion, and a commit status has a state. Any other word counts as skipped. */
const STATES: Record<string, CommitCheck["state"]> = {
  pending: "pending",
  success: "passed",
  failure: "failed",
  error: "failed",
  timed_out: "failed",
  startup_failure: "failed",
};
const toState = (word: string | null) => STATES[word ?? "pending"] ?? "skipped";

const runFields = {
  id: z.number(),
  name: forgeTextSchema,
  conclusion: z.string().nullable(),
  html_url: forgeTextSchema,
};
const workflowRunSchema = z.object({
  ...runFields,
  workflow_id: z.number(),
  event: z.string(),
  check_suite_id: z.number().optional(),
  actor: gitHubUserSchema.nullish(),
});
const jobSchema = z.object({
  ...runFields,
  steps: z.array(z.object({ name: z.string(), conclusion: z.string().nullable() })).default([]),
});
const checkRunSchema = z.object({
  ...runFields,
  check_suite: z.object({ id: z.number() }).nullable(),
  app: z.object({ slug: z.string().optional() }).nullable(),
  output: z.object({ title: forgeTextSchema, summary: forgeTextSchema, text: forgeTextSchema }),
});
const statusSchema = z.object({
  context: z.string(),
  state: z.string(),
  description: forgeTextSchema,
  target_url: forgeTextSchema,
});

const workflowRunsSchema = z
  .object({ workflow_runs: z.array(workflowRunSchema) })
  .transform((page) => page.workflow_runs);
const jobsSchema = z.object({ jobs: z.array(jobSchema) }).transform((page) => page.jobs);
const checkRunsSchema = z.object({ check_runs: z.array(checkRunSchema) }).transform((page) => page.check_runs);
const statusesSchema = z.object({ statuses: z.array(statusSchema) }).transform((page) => page.statuses);

type WorkflowRun = z.infer<typeof workflowRunSchema>;

export async function listGitHubChecks(
  client: PagedClient,
  root: string,
  commit: string,
  hasWriteAccess: Forge["hasWriteAccess"],
): Promise<CommitCheck[]> {
  const { listAll } = client;
  // An Enterprise Server may have no Actions.
  const allRuns =
    (await ignoreHttp404(listAll(workflowRunsSchema, `${root}/actions/runs`, { head_sha: commit }))) ?? [];
  const checking = await listCheckingRuns(allRuns, hasWriteAccess);
  const runs = keepLatest(checking, ({ workflow_id, event }) => `${workflow_id} ${event}`);
  const checks: CommitCheck[] = [];
  for (const run of runs) checks.push(...(await listJobs(client, root, run)));

  // A fine-grained personal token cannot be given leave to read check runs.
  const checkRuns = await ignoreHttpStatuses([403], listAll(checkRunsSchema, `${root}/commits/${commit}/check-runs`));
  // A job is also a check run, but one that does not name its workflow. Two workflows often name a job alike.
  const ignoredSuites = new Set(allRuns.filter((run) => !runs.includes(run)).map((run) => run.check_suite_id));
  const others = (checkRuns ?? []).filter(
    ({ id, check_suite }) => !checks.some(({ job }) => job === id) && !ignoredSuites.has(check_suite?.id),
  );
  const statuses = await listAll(statusesSchema, `${root}/commits/${commit}/status`);
  return [
    ...checks,
    ...keepLatest(others, ({ app, name }) => `${app?.slug} ${name}`).map(describeCheckRun),
    ...statuses.map(describeStatus),
  ];
}

/** Anyone can open a pull request of the same commit, whose runs are listed with ours and may log what they wrote. */
async function listCheckingRuns(runs: WorkflowRun[], hasWriteAccess: Forge["hasWriteAccess"]): Promise<WorkflowRun[]> {
  const writers = new AsyncCache<boolean>(100);
  const checking: WorkflowRun[] = [];
  for (const run of runs.filter(({ event }) => CHECKING_EVENTS.includes(event))) {
    const { event, actor } = run;
    const isByAnyone = event.startsWith("pull_request") && actor && !actor.isBot;
    if (!isByAnyone || (await writers.get(actor.login, () => hasWriteAccess(actor)))) checking.push(run);
  }
  return checking;
}

async function listJobs({ listAll }: PagedClient, root: string, run: WorkflowRun) {
  const jobs = await listAll(jobsSchema, `${root}/actions/runs/${run.id}/jobs`);
  // A workflow that is queued, or whose file is broken, has no jobs.
  const whole = { name: run.name, state: toState(run.conclusion), description: "", url: run.html_url };
  return jobs.length > 0 ? jobs.map((job) => describeJob(run.name, job)) : [whole];
}

function describeCheckRun({ name, conclusion, html_url, output }: z.infer<typeof checkRunSchema>): CommitCheck {
  const description = truncate(joinParagraphs(output.title, output.summary, output.text), MAX_OUTPUT_LENGTH);
  return { name, state: toState(conclusion), description, url: html_url || undefined };
}

function describeStatus({ context, state, description, target_url }: z.infer<typeof statusSchema>): CommitCheck {
  return { name: context, state: toState(state), description, url: target_url || undefined };
}

function describeJob(workflow: string, job: z.infer<typeof jobSchema>): CommitCheck {
  const step = job.steps.find(({ conclusion }) => toState(conclusion) === "failed");
  return {
    name: `${workflow} / ${job.name}`,
    state: toState(job.conclusion),
    description: step ? `The step "${step.name}" failed.` : "",
    url: job.html_url || undefined,
    job: job.id,
  };
}
