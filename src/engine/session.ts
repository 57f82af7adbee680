import { randomUUID } from "node:crypto";
import { join, relative, resolve } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import type { Agent, AgentChoice } from "../agents/agent.ts";
import type { ExecGit } from "../git/exec.ts";
import { Repo } from "../git/repo.ts";
import type { Run } from "../process/command.ts";
import { gitEnvironment } from "../process/environment.ts";
import { quote } from "../process/shell.ts";
import type { Config } from "../project/config.ts";
import { repoHome } from "../project/home.ts";
import { openedFrom } from "../workspace/open.ts";
import type { Step } from "./decide.ts";
import { locate, type Wanted } from "./observe/locate.ts";
import { openSite, type Site } from "./observe/observer.ts";
import type { Snapshot } from "./snapshot.ts";

/** The outside world. All that git does to refs and worktrees, and every other program, goes through here. */
export interface System {
  cwd: string;
  env: Record<string, string | undefined>;
  execGit: ExecGit;
  startSupervisor(runId: string): { run: Run; close(): Promise<void> };
  createAgent(choice: AgentChoice, run: Run): Promise<Agent>;
  now(): Date;
  /** Aborted when the user interrupts. */
  signal: AbortSignal;
  report(event: Event): void;
  /** Is shown each snapshot that a run decides on. */
  follow?(snapshot: Snapshot, site: Site): void;
}

export interface Event {
  /** A "step" begins, and is "over" however it ends. */
  kind: "step" | "over" | "finding" | "landed" | "held" | "waiting" | "notice";
  /** Undefined for the whole plan. */
  task?: string | undefined;
  step?: Step["kind"];
  /** When a wait ends, in epoch milliseconds. */
  until?: number;
  text: string;
}

/** One command's hold on a repository. */
export interface Project {
  system: System;
  runId: string;
  repo: Repo;
  /** The repository's folder under LANDFALL_HOME. */
  repoHome: string;
  /** The worktree of `landfall open` that the command was typed in. `repo` is still the user's checkout. */
  opened: string | undefined;
  run: Run;
}

/** A command that may write to one plan. */
export interface Session extends Project, Site {
  config: Config;
  /** This process's writes to the parent take turns. Against other processes there is the compare-and-swap. */
  parentTurn: LimitFunction;
}

export type PlanChoice = Omit<Wanted, "cwd">;

export async function withProject<T>(system: System, work: (project: Project) => Promise<T>): Promise<T> {
  const runId = randomUUID();
  const find = (cwd: string) => Repo.find(cwd, system.execGit, gitEnvironment(system.env, runId));
  const here = await find(system.cwd);
  const home = repoHome(system.env, here.commonDir);
  const checkout = openedFrom(home, here.root);
  const repo = checkout ? await find(checkout) : here;
  const supervisor = system.startSupervisor(runId);
  try {
    return await work({ system, runId, repo, repoHome: home, opened: checkout && here.root, run: supervisor.run });
  } finally {
    repo.close();
    await supervisor.close();
  }
}

export async function findSite({ system, repo, repoHome, opened }: Project, choice: PlanChoice): Promise<Site> {
  const isOpenedCopy = opened && resolve(system.cwd, choice.plan ?? "").startsWith(`${opened}/`);
  const cwd = isOpenedCopy ? join(repo.root, relative(opened, system.cwd)) : system.cwd;
  const location = await locate(repo, repoHome, { ...choice, cwd });
  return openSite(repo, location, choice.drafting !== undefined);
}

export function withSession<T>(system: System, choice: PlanChoice, work: (session: Session) => Promise<T>): Promise<T> {
  return withProject(system, async (project) => {
    const { loadConfig } = await import("../project/config.ts");
    const config = loadConfig(project.repo.root);
    const site = await findSite(project, choice);
    return work({ ...project, ...site, config, parentTurn: pLimit(1) });
  });
}

export const timestamp = ({ system }: Project): string => system.now().toISOString();

/** The plan as it has to be typed in this folder. */
export const typedPlan = ({ repo, location }: Site, cwd: string): string =>
  quote(relative(cwd, `${repo.root}/${location.path}`).replace(/^-/, "./-"));

/** The local date, as 2027-01-04. */
export const today = (system: System): string => system.now().toLocaleDateString("sv");
