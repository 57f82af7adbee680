import * as z from "zod";
import type { GitHubConfig } from "../../../config/index.ts";
import { LandfallError } from "../../../lib/index.ts";
import { HttpClient, ignoreHttpStatuses } from "../../../platform/http/index.ts";
import type { Environment } from "../../../platform/os/index.ts";

const MAX_PAGES = 100;
/** The sites that GitHub itself runs have their API on a host of its own. */
const HOSTED_SITE = /^https:\/\/(?:github|[\w-]+\.ghe)\.com$/;
const NEXT_LINK = /<([^<>]+)>;\s*rel="next"/;
const MEMBER_ASSOCIATIONS = ["OWNER", "MEMBER", "COLLABORATOR"];
const OUTSIDER_ROLES = ["", "none", "read"];
/** GitHub answers 403 when the token may not ask, and 404 when the account is gone. */
const NO_ANSWER_STATUSES = [403, 404];

type GitHubSite = Pick<GitHubConfig, "site" | "api">;

export function connectGitHub({ site, api }: GitHubSite, env: Environment, signal: AbortSignal): HttpClient {
  const token = env.GITHUB_TOKEN?.trim() || env.GH_TOKEN?.trim();
  const tokenHint = "Set GITHUB_TOKEN to a token that may read and write the repository's issues and pull requests.";
  if (!token) throw new LandfallError("environment", "There is no token for GitHub.", tokenHint);
  const base = api ?? (HOSTED_SITE.test(site) ? site.replace("://", "://api.") : `${site}/api/v3`);
  const headers = {
    authorization: `Bearer ${token}`,
    accept: "application/vnd.github+json",
    "x-github-api-version": "2022-11-28",
    "user-agent": "landfall",
  };
  return new HttpClient({ name: "GitHub", base, headers, tokenHint, env, signal, isPolled: true });
}

export async function listGitHubPages<T>(http: HttpClient, itemSchema: z.ZodType<T>, path: string): Promise<T[]> {
  const items: T[] = [];
  let next: string | undefined = path;
  for (let pages = 0; next; pages++) {
    if (pages === MAX_PAGES) {
      throw new LandfallError("environment", `GitHub lists over ${MAX_PAGES} pages.`, "Use another issue.");
    }
    const response = await http.send(next, { query: { per_page: 100 } });
    items.push(...http.parse(z.array(itemSchema), response));
    next = NEXT_LINK.exec(response.headers.get("link") ?? "")?.[1];
  }
  return items;
}

const permissionSchema = z.object({ permission: z.string(), role_name: z.string().nullish() });
const repositorySchema = z.object({ private: z.boolean() });

interface Authored {
  user: { login: string } | null;
  author_association: string;
}

/**
 * Creates a check of whether a comment's author belongs to the project. GitHub labels a private member of the
 * organisation like a stranger, so the check looks up each such person's permission, once, to spare the rate limit.
 */
export function createMembershipCheck(connect: () => HttpClient) {
  const answers = new Map<string, boolean>();
  return async (repo: string, { user, author_association }: Authored): Promise<boolean> => {
    if (MEMBER_ASSOCIATIONS.includes(author_association)) return true;
    if (!user) return false;
    const person = `${repo}/${user.login}`;
    const ask = () => ignoreHttpStatuses(NO_ANSWER_STATUSES, hasAccess(connect(), repo, user.login));
    const isMember = answers.get(person) ?? (await ask()) ?? false;
    answers.set(person, isMember);
    return isMember;
  };
}

async function hasAccess(http: HttpClient, repo: string, login: string): Promise<boolean> {
  const path = `/repos/${repo}/collaborators/${encodeURIComponent(login)}/permission`;
  const { permission, role_name } = await http.json(permissionSchema, path);
  if (!OUTSIDER_ROLES.includes(role_name ?? permission)) return true;
  // Everyone may read a public repository.
  return permission === "read" && (await http.json(repositorySchema, `/repos/${repo}`)).private;
}
