import * as z from "zod";
import { AsyncCache, LandfallError } from "../../../lib/index.ts";
import { HttpClient, ignoreHttp404, ignoreHttpStatuses } from "../../../platform/http/index.ts";
import type { Environment } from "../../../platform/os/index.ts";
import type { ForgeAddress, ForgeApi, StoredPullRequest } from "../api.ts";
import type { ForgeUser } from "../forge.ts";
import { addPaging, type Paging } from "../pages.ts";
import { forgeTextSchema } from "../values.ts";
import { listGitLabChecks } from "./checks.ts";
import { listGitLabFeedback } from "./feedback.ts";

const TOKEN_HINT = "Set GITLAB_TOKEN to an access token with the scope api, and the role Developer or higher.";
const PAGING: Paging = { sizeKey: "per_page", hasMore: (headers) => Boolean(headers.get("x-next-page")) };
const DEVELOPER = 30;
/** A merge request is locked for the moment in which it is being merged. */
const STATES = { opened: "open", locked: "open", merged: "merged", closed: "closed" } as const;
/** The thread has been deleted, or is of a kind that takes no replies. */
const NO_REPLY_STATUSES = [400, 404];

const mergeRequestSchema = z.object({
  iid: z.number(),
  web_url: z.string(),
  title: z.string(),
  description: forgeTextSchema,
  state: z.enum(["opened", "locked", "merged", "closed"]),
  sha: forgeTextSchema,
  target_branch: z.string(),
  source_project_id: z.number().nullable(),
  target_project_id: z.number(),
});
const userSchema = z
  .object({ id: z.number(), username: z.string(), bot: z.boolean().nullish() })
  .transform(({ id, username, bot }): ForgeUser => ({ id, login: username, isBot: bot ?? false }));
const memberSchema = z.object({ access_level: z.number(), state: z.string(), membership_state: z.string().nullish() });

export function openGitLabApi({ site, api, repo }: ForgeAddress, env: Environment, signal: AbortSignal): ForgeApi {
  const token = env.GITLAB_TOKEN?.trim();
  if (!token) throw new LandfallError("environment", "There is no token for GitLab.", TOKEN_HINT);
  const service = { name: "GitLab", base: api ?? `${site}/api/v4`, headers: { "private-token": token } };
  const http = new HttpClient({ ...service, tokenHint: TOKEN_HINT, env, signal, isPolled: true });
  const client = addPaging(http, PAGING);
  const root = `/projects/${encodeURIComponent(repo)}`;
  const requests = `${root}/merge_requests`;

  // A note does not say whether its author is a bot.
  const bots = new AsyncCache<boolean>(1000);
  const isBot = (id: number) =>
    bots.get(String(id), async () => (await ignoreHttp404(http.json(userSchema, `/users/${id}`)))?.isBot ?? false);

  async function listPulls(branch: string): Promise<StoredPullRequest[]> {
    const query = { source_branch: branch, state: "all", order_by: "created_at", sort: "desc" };
    const all = await client.listAll(z.array(mergeRequestSchema), requests, query);
    return all.filter((request) => request.source_project_id === request.target_project_id).map(toPullRequest);
  }

  return {
    name: "GitLab",
    // Anyone can make a bot for a project of their own, and have it comment on a public one.
    hasOnlyInvitedBots: false,
    draftPrefix: "Draft: ",
    hasMentionsInTitles: true,
    readSelf: () => http.json(userSchema, "/user"),

    async hasWriteAccess({ id }) {
      const member = await ignoreHttp404(http.json(memberSchema, `${root}/members/all/${id}`));
      // `state` is the account's. A member who waits for a seat or for approval has a role but no access.
      return member?.state === "active" && member.membership_state !== "awaiting" && member.access_level >= DEVELOPER;
    },

    findOpenPull: async (branch) => (await listPulls(branch)).find(({ state }) => state === "open"),
    findLastPull: async (branch) => (await listPulls(branch))[0],

    async createPull({ branch, base, title, body: description }) {
      const body = { source_branch: branch, target_branch: base, title, description };
      return toPullRequest(await http.json(mergeRequestSchema, requests, { method: "POST", body }));
    },

    editPull: (number, { title, body: description }) =>
      http.send(`${requests}/${number}`, { method: "PUT", body: { title, description } }),
    moveToBase: ({ number }, base) =>
      http.send(`${requests}/${number}`, { method: "PUT", body: { target_branch: base } }),
    listFeedback: (number) =>
      listGitLabFeedback(client, `${requests}/${number}`, `${site}/${repo}/-/merge_requests/${number}`, isBot),
    listChecks: (commit) => listGitLabChecks(client, root, commit),
    downloadLog: async (job, lastBytes) => (await http.download(`${root}/jobs/${job}/trace`, lastBytes)).body,
    comment: (number, body) => http.send(`${requests}/${number}/notes`, { method: "POST", body: { body } }),

    async reply(number, { thread }, body) {
      const sent = http.send(`${requests}/${number}/discussions/${thread}/notes`, { method: "POST", body: { body } });
      return (await ignoreHttpStatuses(NO_REPLY_STATUSES, sent)) !== undefined;
    },
  };
}

function toPullRequest(request: z.infer<typeof mergeRequestSchema>): StoredPullRequest {
  const { iid, web_url, title, description: body, state, sha, target_branch } = request;
  return { number: iid, url: web_url, title, body, state: STATES[state], head: sha, base: target_branch };
}
