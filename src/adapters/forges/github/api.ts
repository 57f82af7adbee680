import * as z from "zod";
import { HttpError, ignoreHttp404, ignoreHttpStatuses } from "../../../platform/http/index.ts";
import type { Environment } from "../../../platform/os/index.ts";
import { connectGitHub } from "../../trackers/index.ts";
import type { ForgeAddress, ForgeApi, StoredPullRequest } from "../api.ts";
import type { ForgeUser } from "../forge.ts";
import { addPaging, type Paging } from "../pages.ts";
import { forgeTextSchema } from "../values.ts";
import { listGitHubChecks } from "./checks.ts";
import { gitHubUserSchema, listGitHubFeedback } from "./feedback.ts";

const PAGING: Paging = { sizeKey: "per_page", hasMore: (headers) => /rel="next"/.test(headers.get("link") ?? "") };
/** The thread has been deleted, or the token's owner is in the middle of a review. */
const NO_REPLY_STATUSES = [404, 422];

const pullSchema = z
  .object({
    number: z.number(),
    html_url: z.string(),
    title: z.string(),
    body: forgeTextSchema,
    state: z.enum(["open", "closed"]),
    merged_at: z.string().nullish(),
    head: z.object({ sha: z.string() }),
    base: z.object({ ref: z.string() }),
  })
  .transform(
    ({ number, html_url, title, body, state, merged_at, head, base }): StoredPullRequest => ({
      number,
      title,
      body,
      url: html_url,
      state: merged_at ? "merged" : state,
      head: head.sha,
      base: base.ref,
    }),
  );
const permissionSchema = z.object({ permission: z.string() });

export function openGitHubApi(address: ForgeAddress, env: Environment, signal: AbortSignal): ForgeApi {
  const http = connectGitHub(address, env, signal);
  const client = addPaging(http, PAGING);
  const root = `/repos/${address.repo}`;
  const [owner] = address.repo.split("/");

  async function findPull(branch: string, state: string) {
    const query = { head: `${owner}:${branch}`, state, sort: "created", direction: "desc" };
    return (await http.json(z.array(pullSchema), `${root}/pulls`, { query }))[0];
  }

  async function hasWriteAccess({ login }: ForgeUser) {
    const path = `${root}/collaborators/${encodeURIComponent(login)}/permission`;
    const answer = await ignoreHttp404(http.json(permissionSchema, path));
    return answer?.permission === "write" || answer?.permission === "admin";
  }

  return {
    name: "GitHub",
    hasOnlyInvitedBots: true,
    readSelf: () => ignoreHttpStatuses([403], http.json(gitHubUserSchema, "/user")),
    hasWriteAccess,
    findOpenPull: (branch) => findPull(branch, "open"),
    findLastPull: (branch) => findPull(branch, "all"),

    async createPull({ branch, isDraft, ...pull }) {
      const create = (draft: boolean) =>
        http.json(pullSchema, `${root}/pulls`, { method: "POST", body: { ...pull, head: branch, draft } });
      try {
        return await create(isDraft);
      } catch (error) {
        // Some of GitHub's plans have no drafts in private repositories.
        if (error instanceof HttpError && error.message.includes("Draft pull requests are not")) return create(false);
        throw error;
      }
    },

    editPull: (number, body) => http.send(`${root}/pulls/${number}`, { method: "PATCH", body }),
    moveToBase: ({ number }, base) => http.send(`${root}/pulls/${number}`, { method: "PATCH", body: { base } }),
    listFeedback: (number) => listGitHubFeedback(client, address.repo, number),
    listChecks: (commit) => listGitHubChecks(client, root, commit, hasWriteAccess).catch(explainUnreadChecks),
    downloadLog: async (job, lastBytes) => (await http.download(`${root}/actions/jobs/${job}/logs`, lastBytes)).body,
    comment: (number, body) => http.send(`${root}/issues/${number}/comments`, { method: "POST", body: { body } }),

    async reply(number, { thread }, body) {
      const sent = http.send(`${root}/pulls/${number}/comments/${thread}/replies`, { method: "POST", body: { body } });
      return (await ignoreHttpStatuses(NO_REPLY_STATUSES, sent)) !== undefined;
    },
  };
}

/** The usual hint names issues and pull requests, which this token may well read. */
function explainUnreadChecks(error: unknown): never {
  if (!(error instanceof HttpError && error.status === 403)) throw error;
  throw new HttpError(
    error.status,
    error.message,
    "Let GITHUB_TOKEN read the repository's Actions and commit statuses.",
  );
}
