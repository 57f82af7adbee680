import * as z from "zod";
import { LandfallError } from "../../../lib/index.ts";
import { HttpClient, ignoreHttpStatuses } from "../../../platform/http/index.ts";
import type { Environment } from "../../../platform/os/index.ts";
import type { ForgeAddress, ForgeApi, StoredPullRequest } from "../api.ts";
import { addPaging, type Paging } from "../pages.ts";
import { forgeTextSchema } from "../values.ts";
import { hasGiteaWriteAccess } from "./access.ts";
import { listGiteaChecks } from "./checks.ts";
import { giteaUserSchema, listGiteaFeedback, replyOnLine } from "./feedback.ts";

const TOKEN_HINT = "Set GITEA_TOKEN to a token that may write repositories and issues, and read its user.";
/** Gitea cannot list pull requests by their branch, so only the newest closed ones are searched. */
const MAX_CLOSED_PULLS = 1000;

/** The server chooses a page's size, and may leave items out of a page that its total still counts. */
const PAGING: Paging = {
  sizeKey: "limit",
  hasMore(headers, sizes) {
    const total = headers.get("x-total-count");
    return total === null ? sizes.at(-1) !== 0 : sizes.length * Math.max(1, ...sizes) < Number(total);
  },
};

/** A branch's `ref` changes once the branch is deleted, and its `label` does not. */
const branchSchema = z.object({ label: z.string(), sha: z.string(), repo_id: z.number() });
const pullSchema = z.object({
  number: z.number(),
  html_url: z.string(),
  title: z.string(),
  body: forgeTextSchema,
  state: z.enum(["open", "closed"]),
  merged: z.boolean(),
  head: branchSchema,
  base: branchSchema,
});

export function openGiteaApi({ site, api, repo }: ForgeAddress, env: Environment, signal: AbortSignal): ForgeApi {
  const token = env.GITEA_TOKEN?.trim() || env.FORGEJO_TOKEN?.trim();
  if (!token) throw new LandfallError("environment", "There is no token for Gitea.", TOKEN_HINT);
  const service = { name: "Gitea", base: api ?? `${site}/api/v1`, headers: { authorization: `token ${token}` } };
  const http = new HttpClient({ ...service, tokenHint: TOKEN_HINT, env, signal });
  const client = addPaging(http, PAGING);
  const root = `/repos/${repo}`;

  async function findPull(branch: string, state: string, most = Number.POSITIVE_INFINITY) {
    let seen = 0;
    // Gitea writes null for a pull request that it fails to load.
    for await (const pulls of client.readPages(z.array(pullSchema.nullable()), `${root}/pulls`, { state })) {
      const found = pulls.find((pull) => pull?.head.label === branch && pull.head.repo_id === pull.base.repo_id);
      seen += pulls.length;
      if (found) return toPullRequest(found);
      if (seen >= most) break;
    }
    return undefined;
  }

  return {
    name: "Gitea",
    hasOnlyInvitedBots: true,
    draftPrefix: "WIP: ",
    readSelf: () => ignoreHttpStatuses([403], http.json(giteaUserSchema, "/user")),
    hasWriteAccess: (user) => hasGiteaWriteAccess(http, root, user),
    findOpenPull: (branch) => findPull(branch, "open"),
    findLastPull: (branch) => findPull(branch, "closed", MAX_CLOSED_PULLS),

    async createPull({ branch, base, title, body }) {
      const request = { method: "POST", body: { head: branch, base, title, body } } as const;
      return toPullRequest(await http.json(pullSchema, `${root}/pulls`, request));
    },

    editPull: (number, body) => http.send(`${root}/pulls/${number}`, { method: "PATCH", body }),
    moveToBase: ({ number }, base) => http.send(`${root}/pulls/${number}`, { method: "PATCH", body: { base } }),
    listFeedback: (number) => listGiteaFeedback(client, root, number),
    listChecks: (commit) => listGiteaChecks(client, site, root, commit),
    downloadLog: async (job, lastBytes) => (await http.download(`${root}/actions/jobs/${job}/logs`, lastBytes)).body,
    comment: (number, body) => http.send(`${root}/issues/${number}/comments`, { method: "POST", body: { body } }),
    reply: (number, feedback, body) => replyOnLine(client, `${root}/pulls/${number}/reviews`, feedback, body),
  };
}

function toPullRequest(pull: z.infer<typeof pullSchema>): StoredPullRequest {
  const { number, html_url, title, body, state, merged, head, base } = pull;
  return { number, url: html_url, title, body, state: merged ? "merged" : state, head: head.sha, base: base.label };
}
