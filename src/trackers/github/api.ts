import * as z from "zod";
import { LandfallError } from "../../errors.ts";
import { Http, type Request } from "../http.ts";
import type { Environment } from "../tracker.ts";

const NEXT_PAGE = /<([^<>]+)>;\s*rel="next"/;
const MOST_PAGES = 100;

export interface GitHubSite {
  site: string;
  api?: string | undefined;
}

export function connect({ site, api }: GitHubSite, env: Environment, signal: AbortSignal): Http {
  const token = env.GITHUB_TOKEN?.trim() || env.GH_TOKEN?.trim();
  const tokenHint = "Set GITHUB_TOKEN to a token that may read and write the repository's issues and pull requests.";
  if (!token) throw new LandfallError("environment", "There is no token for GitHub.", tokenHint);
  return new Http({
    name: "GitHub",
    base: api ?? (site === "https://github.com" ? "https://api.github.com" : `${site}/api/v3`),
    headers: {
      authorization: `Bearer ${token}`,
      accept: "application/vnd.github+json",
      "x-github-api-version": "2022-11-28",
      "user-agent": "landfall",
    },
    tokenHint,
    signal,
  });
}

export async function allPages<T>(http: Http, item: z.ZodType<T>, path: string, query: Request["query"] = {}) {
  const items: T[] = [];
  let reply = await http.send(path, { query: { ...query, per_page: 100 } });
  for (let pages = 1; pages <= MOST_PAGES; pages++) {
    items.push(...http.parse(z.array(item), reply));
    const next = NEXT_PAGE.exec(reply.headers.get("link") ?? "")?.[1];
    if (!next) return items;
    reply = await http.send(next);
  }
  throw new LandfallError("environment", `GitHub lists over ${MOST_PAGES} pages at ${path}.`, "Use another issue.");
}
