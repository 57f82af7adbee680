import pLimit, { type LimitFunction } from "p-limit";
import { type Config, loadConfig } from "../config/index.ts";
import { type BaseRecord, pickProse } from "../core/records/index.ts";
import { CommitScreen, listIncludedFiles, Secrets, type Workspace } from "../execution/index.ts";
import { makeRepoHome } from "../platform/files/index.ts";
import type { Repo } from "../platform/git/index.ts";
import { findPlanStore, type PlanChoice, type Project, withProject } from "./project.ts";
import { ensureCloneId } from "./read/clones.ts";
import { rememberOriginal } from "./read/kept-plans.ts";
import type { PlanStore } from "./read/plan-store.ts";
import type { System } from "./system.ts";

/** One plan, open for reading and writing. */
export interface Session extends Project, PlanStore, Pick<PlanChoice, "precondition"> {
  config: Config;
  /** Serialises this process's writes to the parent. The compare-and-swap guards against other processes. */
  parentMutex: LimitFunction;
  /** Where a commit-msg hook that setup installs is run. A command without worktrees runs the checkout's hook alone. */
  hookWorkspace?: Workspace;
}

export function withSession<T>(system: System, choice: PlanChoice, work: (session: Session) => Promise<T>): Promise<T> {
  return withProject(system, async (project) => work(await openSession(project, choice)));
}

export async function openSession(project: Project, choice: PlanChoice): Promise<Session> {
  ensureCloneId(project.repo);
  const store = await findPlanStore(project, choice);
  const config = loadConfig(project.repo.root, store.location.folder);
  rememberOriginal(project.repo, store.location);
  makeRepoHome(project.repoHome);
  return { ...project, ...store, config, parentMutex: pLimit(1), precondition: choice.precondition };
}

/** Each project of a monorepo has a config, and so secrets, of its own. */
const loaded = new WeakMap<Repo, Map<string, Promise<Secrets>>>();

/** Loads this machine's secrets. A command searches for them at most once, when it first stores or sends something. */
export function loadSecrets({
  repo,
  config,
  system: { env },
  location,
}: Pick<Session, "repo" | "config" | "system"> & { location: Pick<Session["location"], "origin"> }): Promise<Secrets> {
  // HEAD is not used, because HEAD may be a task's branch, where a committed secret is still a secret.
  const shared = location.origin;
  const open = async () => Secrets.open(repo, { env, config, included: await listIncludedFiles(repo), shared });
  const byFolder = loaded.get(repo) ?? new Map<string, Promise<Secrets>>();
  const secrets = byFolder.get(config.folder) ?? open();
  loaded.set(repo, byFolder.set(config.folder, secrets));
  return secrets;
}

export const openCommitScreen = async (session: Session): Promise<CommitScreen> =>
  new CommitScreen(session.repo, await loadSecrets(session));

/** Masks the secrets in a record's prose. */
export async function maskRecord<T extends BaseRecord>(session: Session, record: T): Promise<T> {
  const secrets = await loadSecrets(session);
  return { ...record, ...(await secrets.mask(pickProse(record))) };
}
