import * as z from "zod";
import { ignoreHttpStatuses } from "../../../platform/http/index.ts";
import type { CommitCheck } from "../forge.ts";
import type { PagedClient } from "../pages.ts";
import { forgeTextSchema } from "../values.ts";

/** Any other word, such as "warning", counts as skipped. */
const STATES: Record<string, CommitCheck["state"]> = {
  pending: "pending",
  success: "passed",
  failure: "failed",
  error: "failed",
};
const JOB_PAGE = /\/actions\/runs\/\d+\/jobs\/\d+$/;
/** Actions end a job's name with what started it, which differs between a pull request and its base. */
const EVENT = / \(\w+\)$/;
/** Actions report such a job as failed. */
const CANCELLED = "Has been cancelled";

const statusSchema = z.object({
  context: z.string(),
  status: z.string(),
  description: forgeTextSchema,
  target_url: forgeTextSchema,
});
const statusesSchema = z
  .object({ statuses: z.array(statusSchema).nullable() })
  .transform((page) => page.statuses ?? []);
const jobSchema = z.object({ id: z.number(), html_url: z.string() });
const jobsSchema = z.object({ jobs: z.array(jobSchema) }).transform((page) => page.jobs);
const forgejoJobsSchema = z.array(z.object({ id: z.number() }));
/** Only Forgejo gives `index_in_repo`. */
const runSchema = jobSchema.extend({ index_in_repo: z.number().optional() });
const runsSchema = z
  .object({ workflow_runs: z.array(runSchema).nullable() })
  .transform((page) => page.workflow_runs ?? []);

export async function listGiteaChecks(client: PagedClient, site: string, root: string, commit: string) {
  const statuses = await client.listAll(statusesSchema, `${root}/commits/${commit}/status`);
  const checks = statuses.map(({ context, status, description, target_url }): CommitCheck => {
    const isJob = JOB_PAGE.test(target_url);
    return {
      name: isJob ? context.replace(EVENT, "") : context,
      state: isJob && description === CANCELLED ? "skipped" : (STATES[status] ?? "skipped"),
      description,
      url: target_url.startsWith("/") ? new URL(site).origin + target_url : target_url || undefined,
    };
  });
  if (!checks.some(({ state, url }) => state === "failed" && getJobPage(url))) return checks;
  // Gitea before 1.25, and Forgejo before 16, do not list jobs.
  const jobs = await ignoreHttpStatuses([403, 404], listJobs(client, root, commit));
  return checks.map((check) => ({ ...check, job: jobs?.get(getJobPage(check.url)) }));
}

/** Maps each job's page, which is all that a status says about it, to its id. */
async function listJobs(client: PagedClient, root: string, commit: string) {
  const jobs = new Map<string, number>();
  for (const run of await client.listAll(runsSchema, `${root}/actions/runs`, { head_sha: commit })) {
    for (const { id, html_url } of await listRunJobs(client, root, run)) {
      if (getJobPage(html_url)) jobs.set(getJobPage(html_url), id);
    }
  }
  return jobs;
}

/** Forgejo lists a run's jobs all at once and without their pages, which it numbers in the order of their ids. */
async function listRunJobs({ http, listAll }: PagedClient, root: string, run: z.infer<typeof runSchema>) {
  const path = `${root}/actions/runs/${run.id}/jobs`;
  if (run.index_in_repo === undefined) return listAll(jobsSchema, path);
  const jobs = (await http.json(forgejoJobsSchema, path)).sort((a, b) => a.id - b.id);
  return jobs.map(({ id }, index) => ({ id, html_url: `${run.html_url}/jobs/${index}` }));
}

const getJobPage = (url = "") => JOB_PAGE.exec(url)?.[0] ?? "";
