import { type Config, repositoryPathSchema, siteAddressSchema } from "../../config/index.ts";
import { LandfallError } from "../../lib/index.ts";
import type { Environment } from "../../platform/os/index.ts";
import type { ForgeAddress } from "./api.ts";

type Site = Omit<ForgeAddress, "repo">;

const SCP_REMOTE = /^(?:[^@/:]+@)?([^@/:]+):(?!\/\/)\/?(.+)$/;
/** GitHub and GitLab also serve SSH on port 443, under these names. */
const HOST_PREFIX = /^(?:ssh|altssh|www)\./;

const PUBLIC_SITES: Site[] = [
  { kind: "github", site: "https://github.com" },
  { kind: "gitlab", site: "https://gitlab.com" },
  { kind: "gitea", site: "https://codeberg.org" },
  { kind: "gitea", site: "https://gitea.com" },
];

/**
 * Finds the repository that a git remote's URL names. The URL only chooses among the sites that a token is meant for,
 * so it never decides where a token goes.
 */
export function locateRepository(
  config: Pick<Config, "forge" | "tracker">,
  env: Environment,
  remoteUrl: string,
): ForgeAddress | undefined {
  const { forge, tracker } = config;
  const remote = parseRemote(remoteUrl);
  const sites = listSites(config, env);
  const [first] = sites;
  if (first && forge?.repo) return { ...first, repo: forge.repo };

  // An SSH host may be an alias, or a name that the site has for SSH alone.
  const isTheSite = (site: Site) => remote && (isOnSite(remote, site) || (forge?.site && isSsh(remote)));
  const site = sites.find(isTheSite);
  const repo = site && remote && readRepositoryPath(remote, site);
  if (site && repo) return { ...site, repo };
  const isAlias = !remote || (isSsh(remote) && !PUBLIC_SITES.some((site) => isOnSite(remote, site)));
  return !forge && tracker?.kind === "github" && isAlias ? tracker : undefined;
}

/** Each kind has one token. Once the user has named a site for it, it is not for that kind's public site. */
function listSites({ forge, tracker }: Pick<Config, "forge" | "tracker">, env: Environment): Site[] {
  if (forge?.site) return [{ ...forge, site: forge.site }];
  const named = [...(tracker?.kind === "github" ? [tracker] : []), ...readSitesFromEnv(env)];
  const open = PUBLIC_SITES.filter(({ kind }) => !named.some((site) => site.kind === kind));
  return [...named, ...open].filter(({ kind }) => !forge || kind === forge.kind);
}

function readSitesFromEnv(env: Environment): Site[] {
  // The Actions of Gitea and Forgejo set GitHub's variables.
  const actions = env.GITEA_ACTIONS || env.FORGEJO_ACTIONS ? "gitea" : "github";
  const sites = [
    { kind: actions, site: readAddress(env, "GITHUB_SERVER_URL"), api: readAddress(env, "GITHUB_API_URL") },
    { kind: "gitlab", site: readAddress(env, env.GITLAB_CI && !env.GITLAB_HOST ? "CI_SERVER_URL" : "GITLAB_HOST") },
  ] as const;
  return sites.flatMap(({ site, ...rest }) => (site ? { ...rest, site } : []));
}

function readAddress(env: Environment, name: string): string | undefined {
  const value = env[name]?.trim();
  if (!value) return undefined;
  const { data, error } = siteAddressSchema.safeParse(value.includes("://") ? value : `https://${value}`);
  if (!error) return data;
  throw new LandfallError("environment", `${name} ${error.issues[0]?.message}.`, `Correct or unset ${name}.`);
}

/** Returns undefined for a folder. */
function parseRemote(remoteUrl: string): URL | undefined {
  const address = remoteUrl.trim().replace(SCP_REMOTE, "ssh://$1/$2");
  return URL.canParse(address) && new URL(address).hostname ? new URL(address) : undefined;
}

const isSsh = ({ protocol }: URL) => protocol.includes("ssh");

function isOnSite({ hostname }: URL, { site }: Site): boolean {
  const host = hostname.toLowerCase();
  return [host, host.replace(HOST_PREFIX, "")].includes(new URL(site).hostname);
}

/** A site may be served below a folder, which its web addresses have and its SSH addresses lack. */
function readRepositoryPath(remote: URL, { kind, site }: Site): string | undefined {
  const folder = isSsh(remote) ? "/" : new URL(`${site}/`).pathname;
  if (!remote.pathname.startsWith(folder)) return undefined;
  const { data } = repositoryPathSchema.safeParse(remote.pathname.slice(folder.length).replace(/(\.git)?\/*$/, ""));
  return kind === "gitlab" || data?.split("/").length === 2 ? data : undefined;
}
