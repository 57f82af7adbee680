import { loadConfig, readConfigText } from "../../config/index.ts";
import {
  type CheckoutHead,
  findFetchedBranch,
  findLocalBranch,
  REMOTE_REFS,
  type Ref,
  type Repo,
  shortenRef,
  toBranchName,
} from "../../platform/git/index.ts";

/** The branch that a plan starts from and counts as merged into. */
export interface BaseBranch {
  /** Undefined only on a detached HEAD, in a repository with no default branch. */
  branch: string | undefined;
  /** The local branch and then its fetched copy, as far as this clone has them. */
  refs: Ref[];
  isConfigured: boolean;
}

/** The checkout's HEAD and the repository's refs at one moment. */
export interface RepoState {
  repo: Repo;
  refs: readonly Ref[];
  head: CheckoutHead;
}

/** `startedOn` is the branch that the plan was started on. If that branch is gone, the default branch replaces it. */
export function findBaseBranch(
  { repo, refs, head }: RepoState,
  folder: string,
  startedOn: string | undefined,
): BaseBranch {
  const findRefs = (branch: string) =>
    [findLocalBranch(refs, branch), findFetchedBranch(refs, branch)].filter((ref) => ref !== undefined);
  const configured = readConfiguredBase(repo, folder);
  if (configured) {
    // The config may also name a remote's branch, such as "origin/main".
    const branch = toBranchName(refs.find(({ name }) => shortenRef(name) === configured)?.name ?? configured);
    return { branch, refs: findRefs(branch), isConfigured: true };
  }
  const candidates = [startedOn, ...listDefaultBranches(repo, refs)];
  const branch = candidates.find((name) => name && findRefs(name).length > 0) ?? head.branch;
  return { branch, refs: branch ? findRefs(branch) : [], isConfigured: false };
}

/** The names that the default branch may have, the likeliest first. */
export function listDefaultBranches(repo: Repo, refs: readonly Ref[]): string[] {
  const heads = refs.filter(({ name }) => name.startsWith(REMOTE_REFS) && toBranchName(name) === "HEAD");
  const isOrigin = ({ name }: Ref) => Number(name === `${REMOTE_REFS}origin/HEAD`);
  const ofRemotes = heads.toSorted((a, b) => isOrigin(b) - isOrigin(a)).map(({ target = "" }) => toBranchName(target));
  return [...ofRemotes, repo.getSetting("init.defaultBranch") ?? "main", "main", "master", "trunk"];
}

/** The config is parsed only if it names a base, so that commands which only read a plan survive an error in it. */
function readConfiguredBase({ root }: Repo, folder: string): string | undefined {
  return /\bbase["']?\s*:/.test(readConfigText(root, folder)) ? loadConfig(root, folder).base : undefined;
}
