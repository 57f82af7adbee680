import * as z from "zod";
import { type Config, siteAddressSchema } from "../../../config/index.ts";
import { LandfallError } from "../../../lib/index.ts";
import type { Environment } from "../../../platform/os/index.ts";
import { connectGitHub } from "./api.ts";
import { formatGitHubIssue } from "./text.ts";

export interface OpenedPullRequest {
  url: string;
  created: boolean;
}

const SCP_REMOTE = /^(?:[^@/:]+@)?([^@/:]+):(?!\/\/)(.+)$/;
const REPOSITORY_PATH = /^\/?([\w-]+\/[\w.-]+?)(?:\.git)?\/?$/;
const pullRequestSchema = z.object({ number: z.number(), html_url: z.string() });

/**
 * Opens the repository that a git remote's URL names. The site is the tracker's if that is GitHub, else
 * GITHUB_SERVER_URL, else github.com, so a remote's URL never decides where the token goes.
 */
export function openPullRequestApi({ tracker }: Config, env: Environment, signal: AbortSignal, remote: string) {
  const configured = tracker?.kind === "github" ? tracker : undefined;
  const site = configured ?? readSiteFromEnv(env);
  const repo = parseRemoteRepository(site, remote) ?? configured?.repo;
  if (!repo) {
    const hint =
      "For GitHub Enterprise set GITHUB_SERVER_URL to its address. Elsewhere, open the pull request by hand.";
    throw new LandfallError("input", `The remote is not a repository on ${site.site}.`, hint);
  }
  const http = connectGitHub(site, env, signal);
  const [owner] = repo.split("/");
  const path = `/repos/${repo}/pulls`;

  return {
    /** Opens a draft pull request for `head`, or updates the title and Markdown body of its open pull request. */
    async upsertPullRequest({ head, base, title, body }: Record<"head" | "base" | "title" | "body", string>) {
      const text = formatGitHubIssue({ title, text: body }, "landfall pull-request");
      const query = { head: `${owner}:${head}`, state: "open" };
      const [open] = await http.json(z.array(pullRequestSchema), path, { query });
      const pull = open
        ? await http.json(pullRequestSchema, `${path}/${open.number}`, { method: "PATCH", body: text })
        : await http.json(pullRequestSchema, path, { method: "POST", body: { ...text, head, base, draft: true } });
      return { url: pull.html_url, created: !open };
    },
  };
}

function readSiteFromEnv(env: Environment) {
  const address = (name: string) => {
    const parsed = siteAddressSchema.optional().safeParse(env[name] || undefined);
    if (parsed.success) return parsed.data;
    throw new LandfallError("environment", `${name} ${parsed.error.issues[0]?.message}.`, `Correct or unset ${name}.`);
  };
  return { site: address("GITHUB_SERVER_URL") ?? "https://github.com", api: address("GITHUB_API_URL") };
}

function parseRemoteRepository({ site }: { site: string }, remote: string): string | undefined {
  const address = remote.trim().replace(SCP_REMOTE, "ssh://$1/$2");
  if (!URL.canParse(address)) return undefined;
  const { hostname, pathname } = new URL(address);
  const host = new URL(site).hostname;
  return [host, `ssh.${host}`].includes(hostname.toLowerCase()) ? REPOSITORY_PATH.exec(pathname)?.[1] : undefined;
}
