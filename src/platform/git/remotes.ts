import { setTimeout as sleep } from "node:timers/promises";
import { LandfallError } from "../../lib/index.ts";
import { explainGitFailure } from "./exec.ts";
import type { Oid } from "./objects.ts";
import { LOCAL_REFS, listRefs, REMOTE_REFS } from "./refs.ts";
import type { GitOptions, Repo } from "./repo.ts";

/** The retries outlast a dropped connection, and still report a wrong address soon. */
const PAUSES_MS = [500, 2000, 5000];

/** Only the named refs are transferred, whatever the user's settings say. */
const PUSH = ["push", "--quiet", "--no-follow-tags", "--recurse-submodules=no"];
const FETCH = ["fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--recurse-submodules=no"];

export interface RemoteState {
  /** Undefined for a remote that has no commits. */
  defaultBranch: string | undefined;
  /** The names of all its branches. */
  branches: string[];
  /** The tips of the fetched branches, by branch name. */
  tips: Map<string, Oid>;
}

export interface BranchPush {
  branch: string;
  /** Undefined deletes the branch. */
  to: Oid | undefined;
  /** Forces the push, provided that the remote's branch is still at this commit. */
  expectedTip?: Oid | undefined;
}

const DEFAULT_BRANCH = /^ref: refs\/heads\/(\S+)\tHEAD$/m;
const LISTED_BRANCH = /(?<=\trefs\/heads\/)[^\n]+/g;
const LONGEST_OUTPUT = 3000;
const CANNOT_ASK = "Git cannot ask for a password here: use a credential helper or an SSH agent.";

/** Returns the wanted remote, or else the remote that git would push to. */
export async function chooseRemote(repo: Repo, wanted: string | undefined): Promise<string> {
  const remotes = await repo.gitLines(["remote"]);
  const name = wanted ?? repo.getSetting("remote.pushDefault") ?? (remotes.length === 1 ? remotes[0] : "origin");
  if (name !== undefined && remotes.includes(name)) return name;
  const hint =
    remotes.length > 0 ? `Choose with --remote: ${remotes.join(", ")}.` : "Add one: git remote add origin <address>";
  throw new LandfallError("input", `This repository has no remote named ${name}.`, hint);
}

/** Of several addresses, git fetches from the first. The others are mirrors. */
export const readRemoteUrl = (repo: Repo, remote: string): string =>
  repo.settings.find(({ name }) => name === `remote.${remote}.url`)?.value ?? "";

/** Fetches the chosen branches, and no others. */
export async function fetchBranches(
  repo: Repo,
  remote: string,
  isChosen: (branch: string) => boolean,
): Promise<RemoteState> {
  const listing = await callRemote(repo, remote, ["ls-remote", "--symref", "--", remote, "HEAD", `${LOCAL_REFS}*`]);
  const branches = [...(listing.match(LISTED_BRANCH) ?? [])];
  const chosen = branches.filter(isChosen);
  const toTrackingRef = (branch: string) => `${REMOTE_REFS}${remote}/${branch}`;
  if (chosen.length > 0) {
    const refspecs = chosen.map((branch) => `+${LOCAL_REFS}${branch}:${toTrackingRef(branch)}`);
    await callRemote(repo, remote, [...FETCH, "--", remote, ...refspecs]);
  }
  const fetched = await listRefs(repo, `${REMOTE_REFS}${remote}/`);
  const tips = chosen.flatMap((branch) =>
    fetched.filter(({ name }) => name === toTrackingRef(branch)).map(({ tip }) => [branch, tip] as const),
  );
  return { defaultBranch: DEFAULT_BRANCH.exec(listing)?.[1], branches, tips: new Map(tips) };
}

/** Pushes these branches and nothing else, whatever git's settings would add. The user's pre-push hook runs. */
export async function pushBranches(repo: Repo, remote: string, updates: readonly BranchPush[]): Promise<void> {
  if (updates.length === 0) return;
  const leases = updates.flatMap(({ branch, expectedTip }) =>
    expectedTip ? `--force-with-lease=${LOCAL_REFS}${branch}:${expectedTip}` : [],
  );
  const refspecs = updates.map(({ branch, to = "" }) => `${to}:${LOCAL_REFS}${branch}`);
  await callRemote(repo, remote, [...PUSH, ...leases, "--", remote, ...refspecs], { runsHooks: true });
}

async function callRemote(repo: Repo, remote: string, args: string[], options?: GitOptions): Promise<string> {
  const { code, stdout, stderr } = await repo.tryGit(args, options);
  if (code === 0) return stdout;
  const cause = `git ${args[0]} ${remote} failed:\n${(stdout + stderr).trim().slice(-LONGEST_OUTPUT)}`;
  throw new LandfallError("environment", cause, `Fix that and run the same command again. ${CANNOT_ASK}`);
}

/** One ref on a remote, which clones move with a compare-and-swap. No hook runs here. */
export class SharedRef {
  readonly #repo: Repo;
  readonly #remote: string;
  readonly #name: string;

  constructor(repo: Repo, remote: string, name: string) {
    this.#repo = repo;
    this.#remote = remote;
    this.#name = name;
  }

  async read(): Promise<Oid | undefined> {
    const listing = await callRemote(this.#repo, this.#remote, ["ls-remote", "--refs", "--", this.#remote, this.#name]);
    return listing
      .split("\n")
      .map((line) => line.split("\t"))
      .find(([, name]) => name === this.#name)?.[0];
  }

  /** Returns the ref's commit, once this clone has it. */
  async fetch(): Promise<Oid | undefined> {
    const tip = await this.read();
    if (!tip || (await this.#repo.objects.has(tip))) return tip;
    const { stderr } = await this.#repo.tryGit([...FETCH, "--refmap=", "--", this.#remote, this.#name]);
    if (await this.#repo.objects.has(tip)) return tip;
    if ((await this.read()) === tip) throw explainGitFailure("fetch", stderr);
    // Another clone has moved the ref meanwhile.
    return this.fetch();
  }

  /** Undefined stands for no ref. Throws if the ref was not at `from`, as for any push that fails. */
  async swap(from: Oid | undefined, to: Oid | undefined): Promise<void> {
    const lease = `--force-with-lease=${this.#name}:${from ?? ""}`;
    await callRemote(this.#repo, this.#remote, [...PUSH, lease, "--", this.#remote, `${to ?? ""}:${this.#name}`]);
  }
}

/** Exchanges commits with a remote through dedicated refs. No ref is written in the local repository. */
export class RemoteRefs {
  readonly #repo: Repo;
  readonly #name: string;

  constructor(repo: Repo, name: string) {
    this.#repo = repo;
    this.#name = name;
  }

  /** Returns the tips of the refs in a folder such as `refs/landfall/jobs`, by ref name. */
  async list(folder: string): Promise<Map<string, Oid>> {
    const listing = await this.#call(["ls-remote", "--refs"], [`${folder}/*`]);
    const refs = [...listing.matchAll(/(\w+)\t([^\n]+)/g)].map(([, tip = "", name = ""]) => [name, tip] as const);
    // A pattern also matches the end of a longer name, such as a branch's.
    return new Map(refs.filter(([name]) => name.startsWith(`${folder}/`)));
  }

  async push(ref: string, commit: Oid): Promise<void> {
    await this.#call(PUSH, [`${commit}:${ref}`]);
  }

  /** A ref that is already gone is no error. */
  async remove(refs: readonly string[]): Promise<void> {
    const deletions = refs.map((ref) => `:${ref}`);
    if (deletions.length > 0) await this.#call(PUSH, deletions);
  }

  /** With `isChecked`, git refuses malformed objects, such as a tree with a `.git` in it. */
  async fetch(ref: string, { isChecked }: { isChecked: boolean }): Promise<void> {
    await this.#call([...FETCH, "--refmap="], [ref], isChecked ? ["-c", "fetch.fsckObjects=true"] : []);
  }

  async #call(command: string[], refs: string[], globalOptions: string[] = []): Promise<string> {
    const args = [...command, "--", this.#name, ...refs];
    for (let tries = 0; ; tries++) {
      const { code, stdout, stderr } = await this.#repo.tryGit(args, { globalOptions });
      if (code === 0) return stdout;
      const pause = PAUSES_MS[tries];
      if (pause === undefined || stderr.includes("fsck error")) throw explainGitFailure(command[0] ?? "", stderr);
      await sleep(pause);
    }
  }
}
