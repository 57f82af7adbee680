import * as z from "zod";
import { ignoreHttp404, ignoreHttpStatuses } from "../../../platform/http/index.ts";
import type { CommitCheck } from "../forge.ts";
import type { PagedClient } from "../pages.ts";
import { forgeTextSchema, keepLatest } from "../values.ts";

/** GitLab has many words for a job that has not ended, so any other counts as pending. */
const ENDS: Record<string, CommitCheck["state"]> = {
  success: "passed",
  failed: "failed",
  canceled: "skipped",
  skipped: "skipped",
  manual: "skipped",
};
/** A pipeline that a schedule or a scan starts is listed under a commit too, and says nothing about it. */
const IDLE_SOURCE =
  /schedule$|^ondemand_|^(?:webide|chat|duo_workflow|container_registry_push|security_orchestration_policy)$/;
/** A merge request's pipeline runs on its head or on a merge, and either replaces the other. */
const MERGE_REQUEST_REF = /^(refs\/merge-requests\/\d+)\/\w+$/;

const pipelineSchema = z.object({
  id: z.number(),
  project_id: z.number().optional(),
  sha: z.string(),
  ref: z.string(),
  status: z.string(),
  source: z.string().optional(),
  web_url: z.string(),
});
const runSchema = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  allow_failure: z.boolean().nullish(),
});
const jobSchema = runSchema.extend({
  web_url: z.string(),
  failure_reason: forgeTextSchema,
  downstream_pipeline: pipelineSchema.nullish(),
});
const statusSchema = runSchema.extend({
  pipeline_id: z.number().nullish(),
  ref: forgeTextSchema,
  description: forgeTextSchema,
  target_url: forgeTextSchema,
});
const mergeRequestSchema = z.object({ iid: z.number(), sha: forgeTextSchema });
const commitSchema = z.object({ parent_ids: z.array(z.string()) });

type Pipeline = z.infer<typeof pipelineSchema>;

export async function listGitLabChecks(client: PagedClient, root: string, commit: string): Promise<CommitCheck[]> {
  // A project that has turned its pipelines off refuses to list them.
  const all = (await ignoreHttpStatuses([403], listPipelines(client, root, commit))) ?? [];
  const idle = all.filter(({ source = "" }) => IDLE_SOURCE.test(source)).map(({ id }) => id);
  const checking = all.filter(({ id, source }) => !idle.includes(id) && source !== "external");
  const pipelines = keepLatest(checking, ({ ref, source }) => `${ref.replace(MERGE_REQUEST_REF, "$1")} ${source}`);
  const jobs: CommitCheck[] = [];
  for (const pipeline of pipelines) jobs.push(...(await listJobs(client, root, pipeline, "")));

  // These are the jobs once more, and what other services have reported.
  const statuses = await client.listAll(z.array(statusSchema), `${root}/repository/commits/${commit}/statuses`);
  const counted = statuses.filter(({ pipeline_id }) => !idle.some((id) => id === pipeline_id));
  const others = keepLatest(counted, ({ ref, name }) => `${ref} ${name}`)
    .filter(({ name }) => !jobs.some((job) => job.name === name))
    .map(({ name, description, target_url, ...run }) => ({
      name,
      state: toState(run),
      description,
      url: target_url || undefined,
    }));
  return [...jobs, ...others];
}

/** A merge request's pipeline may run on a merge that GitLab makes of the commit and the target branch. */
async function listPipelines({ http, listAll }: PagedClient, root: string, commit: string): Promise<Pipeline[]> {
  const pipelines = await listAll(z.array(pipelineSchema), `${root}/pipelines`, { sha: commit });
  const requests = await listAll(z.array(mergeRequestSchema), `${root}/repository/commits/${commit}/merge_requests`);
  for (const { iid } of requests.filter(({ sha }) => sha === commit)) {
    const query = { ref: `refs/merge-requests/${iid}/merge`, per_page: 1 };
    const [newest] = await http.json(z.array(pipelineSchema), `${root}/pipelines`, { query });
    const merge = newest && (await ignoreHttp404(http.json(commitSchema, `${root}/repository/commits/${newest.sha}`)));
    if (newest && merge?.parent_ids.includes(commit)) pipelines.push(newest);
  }
  return pipelines;
}

/** The jobs of a child pipeline are named after the job that started it. */
async function listJobs(client: PagedClient, root: string, pipeline: Pipeline, prefix: string): Promise<CommitCheck[]> {
  const list = (kind: string) => client.listAll(z.array(jobSchema), `${root}/pipelines/${pipeline.id}/${kind}`);
  const describe = (job: z.infer<typeof jobSchema>): CommitCheck => ({
    name: prefix + job.name,
    state: toState(job),
    description: job.failure_reason.replaceAll("_", " "),
    url: job.web_url,
  });
  const checks: CommitCheck[] = (await list("jobs")).map((job) => ({ ...describe(job), job: job.id }));
  // GitLab 19.2 deprecates "bridges" for "trigger_jobs", which no earlier version has.
  for (const trigger of (await ignoreHttp404(list("bridges"))) ?? (await list("trigger_jobs"))) {
    const { downstream_pipeline: child, name, allow_failure } = trigger;
    const isFollowed = child && child.project_id === pipeline.project_id && !allow_failure;
    const children = isFollowed ? await listJobs(client, root, child, `${prefix}${name} / `) : [];
    // The child's failed job stands for the trigger, which would only report the same failure without a log.
    const isExplained = children.some(({ state }) => state === "failed");
    checks.push({ ...describe(trigger), ...(isExplained && { state: "skipped" }) }, ...children);
  }
  // A pipeline whose configuration is broken has no jobs.
  const whole = { name: `${prefix}pipeline`, state: toState(pipeline), description: "", url: pipeline.web_url };
  return checks.length > 0 ? checks : [whole];
}

function toState({ status, allow_failure }: { status: string; allow_failure?: boolean | null | undefined }) {
  return status === "failed" && allow_failure ? "skipped" : (ENDS[status] ?? "pending");
}
