import { randomUUID } from "node:crypto";
import { join, relative, resolve } from "node:path";
import type { Snapshot } from "../core/rules/index.ts";
import { findOpeningCheckout, findRepoHome } from "../execution/index.ts";
import { protectRepoHome } from "../platform/files/index.ts";
import { Repo, requireRecentGit } from "../platform/git/index.ts";
import { buildGitEnvironment, type RunCommand } from "../platform/process/index.ts";
import { locatePlan, type PlanQuery } from "./read/locate.ts";
import { type PlanSearch, searchPlans } from "./read/plan-search.ts";
import { openPlanStore, type PlanStore } from "./read/plan-store.ts";
import { chooseProjectFolder } from "./read/project-folder.ts";
import { diagnoseFailure, diagnoseHead } from "./repair.ts";
import type { System } from "./system.ts";

/** The repository that a command works in, open for the length of the command. */
export interface Project {
  system: System;
  runId: string;
  repo: Repo;
  /** The repository's folder under LANDFALL_HOME. */
  repoHome: string;
  /** The worktree of `landfall open` that the command was typed in, if any. `repo` is still the user's checkout. */
  openWorktree: string | undefined;
  run: RunCommand;
}

export interface PlanChoice extends Omit<PlanQuery, "cwd" | "env"> {
  /** Sees the very snapshot that a write is made from, and throws to prevent that write. */
  precondition?: ((snapshot: Snapshot) => void) | undefined;
}

export async function withProject<T>(system: System, work: (project: Project) => Promise<T>): Promise<T> {
  const runId = randomUUID();
  const env = buildGitEnvironment(system.env, runId);
  await requireRecentGit(system.execGit, env);
  const findRepo = (cwd: string) =>
    Repo.find(cwd, system.execGit, env).catch((error) => Promise.reject(diagnoseHead(cwd) ?? error));
  const here = await findRepo(system.cwd);
  const repoHome = await findRepoHome(here, system.env);
  protectRepoHome(repoHome);
  const checkout = findOpeningCheckout(repoHome, here.root);
  const repo = checkout ? await findRepo(checkout) : here;
  const supervisor = system.startSupervisor(runId);
  try {
    return await work({ system, runId, repo, repoHome, openWorktree: checkout && here.root, run: supervisor.run });
  } catch (error) {
    throw (await diagnoseFailure(repo, error)) ?? error;
  } finally {
    repo.close();
    await supervisor.close();
  }
}

/** Finds the project's folder for a command that has no plan. */
export function findProjectFolder({ system, repo, openWorktree }: Project): string {
  const cwd = openWorktree ? join(repo.root, relative(openWorktree, system.cwd)) : system.cwd;
  return chooseProjectFolder(repo.root, system.env, cwd);
}

/** A command that opens many plans passes one search for them all. */
export async function findPlanStore(project: Project, choice: PlanChoice, search?: PlanSearch): Promise<PlanStore> {
  const { system, repo, repoHome, openWorktree } = project;
  // A path into a worktree of `landfall open` means the same file in the user's checkout.
  const isInOpenWorktree = openWorktree && resolve(system.cwd, choice.plan ?? "").startsWith(`${openWorktree}/`);
  const cwd = isInOpenWorktree ? join(repo.root, relative(openWorktree, system.cwd)) : system.cwd;
  const location = await locatePlan(search ?? (await searchPlans(repo)), repoHome, { ...choice, cwd, env: system.env });
  return openPlanStore(repo, location, choice.drafting !== undefined);
}
