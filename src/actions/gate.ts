import type { Role } from "../agents/agent.ts";
import { ROLES } from "../engine/cast.ts";
import type { Settings } from "../engine/decide.ts";
import { inherit } from "../engine/observe/inherit.ts";
import { protectedPaths } from "../engine/protected.ts";
import { isSettled, type Standing, standings } from "../engine/rules/standing.ts";
import { type Session, typedPlan } from "../engine/session.ts";
import type { Snapshot } from "../engine/snapshot.ts";
import { LandfallError } from "../errors.ts";
import { isUnder } from "../git/trees.ts";
import { dirtOf } from "../git/worktrees.ts";
import type { Commands } from "../project/commands.ts";
import type { Config } from "../project/config.ts";
import { count, short, some } from "../text.ts";
import type { TicketGate } from "../tickets/tickets.ts";
import type { Cast } from "../workspace/hands.ts";
import type { Readinesses } from "./preflight.ts";
import { newerWork } from "./sync-sources.ts";

/** What a person agrees to before a run starts. */
export interface Gate {
  plan: string;
  title: string;
  parent: string;
  /** Where the parent comes from. */
  origin: string;
  tasks: Standing[];
  roles: { role: Role; agent: string; model: string | undefined; payer: string }[];
  confinement: string | undefined;
  commands: Commands | undefined;
  /** The config names no test command. */
  detected: boolean;
  worktrees: number;
  home: string;
  budget: number | undefined;
  workers: Config["workers"];
  tickets: TicketGate | undefined;
  notes: string[];
}

export interface Setting {
  settings: Settings;
  commands: Commands | undefined;
  cast: Cast;
  readinesses: Readinesses;
}

export async function gateOf(
  session: Session,
  snapshot: Snapshot,
  { settings, commands, cast, readinesses }: Setting,
  tickets?: TicketGate,
): Promise<Gate> {
  const { location, config } = session;
  const { plan } = snapshot;
  const tasks = standings(snapshot).filter(({ task }) => settings.only?.includes(task.id) ?? true);
  const readinessOf = (role: Role) => {
    const readiness = readinesses.get(cast[role].agent);
    return readiness instanceof LandfallError ? undefined : readiness;
  };
  const problems = [...readinesses.values()].flatMap((readiness) =>
    readiness instanceof LandfallError ? `${readiness.message.replace(/\.?$/, ".")} ${readiness.hint}` : [],
  );
  return {
    plan: plan.path,
    title: plan.title,
    parent: location.parent,
    origin: originOf(session, snapshot),
    tasks,
    roles: ROLES.filter((role) => role !== "planner" || plan.ordering === "document").map((role) => ({
      role,
      agent: cast[role].agent.name,
      model: cast[role].model,
      payer: readinessOf(role)?.payer ?? "unknown",
    })),
    confinement: readinessOf("implementer")?.confinement,
    commands,
    detected: commands !== undefined && config.test.command === undefined,
    worktrees: Math.min(settings.jobs, Math.max(2, tasks.filter((standing) => !isSettled(standing)).length)),
    home: location.home,
    workers: config.workers,
    budget: settings.budget === undefined ? snapshot.record?.budget : (settings.budget ?? undefined),
    tickets,
    notes: [
      ...problems,
      ...planNotes(snapshot, settings),
      ...(tickets?.notes ?? []),
      ...(await checkoutNotes(session, snapshot)),
    ],
  };
}

function originOf({ location }: Session, { parent, tip }: Snapshot): string {
  const { commit, branch } = location.head;
  if (parent === "local") return `continues at ${short(tip)}`;
  if (parent === "remote") return `adopted from the remote at ${short(tip)}`;
  if (!commit) return "new, from nothing: this repository has no commit yet";
  return `${location.merged ? "merged already, so cut again" : "cut"} from ${branch ?? "HEAD"} at ${short(commit)}`;
}

function planNotes({ plan, parent, untaken, record, branches }: Snapshot, { commands }: Settings): string[] {
  const notes = plan.problems.map(({ line, message }) => `${plan.path}:${line}: ${message}`);
  if (plan.ordering === "document") {
    notes.push("The plan declares no dependencies, so one planner turn will infer them first.");
  }
  if (parent !== "uncut" && untaken.size > 0) {
    notes.push(`Your edits to ${some([...untaken.keys()])} will be committed on the parent.`);
  }
  if (parent !== "uncut" && record?.baseline && record.baseline.commands !== commands) {
    notes.push("The commands differ from the last run's, so the base is tested again. Check landfall.yaml.");
  } else if (record?.baseline?.broken) {
    notes.push(`The base is red, and the first task must mend it. ${record.baseline.broken}`);
  }
  for (const { name, record: task } of branches.values()) {
    if (task.kind === "task" && !plan.tasks.some(({ id }) => id === task.task)) {
      notes.push(`${task.task} is no longer in the plan. Its work stays on ${name}.`);
    }
  }
  return notes;
}

async function checkoutNotes(session: Session, snapshot: Snapshot): Promise<string[]> {
  const { repo, system } = session;
  const notes: string[] = [];
  // This fails in a checkout whose core.bare is flipped, which the run is about to put back.
  const dirt = await dirtOf(repo).catch(() => undefined);
  const unseen =
    dirt?.uncommitted.filter((path) => !snapshot.files.has(path) && !isUnder(path, protectedPaths(snapshot))) ?? [];
  if (unseen.length > 0) {
    notes.push(`Your checkout has uncommitted changes that the run will not see: ${some(unseen)}.`);
  }

  for (const { name, commits } of await newerWork(session, snapshot)) {
    notes.push(
      `${name} has ${count(commits, "commit")} that the parent lacks. To take them in first: landfall sync ${typedPlan(session, system.cwd)} ${name}`,
    );
  }
  const inherited = snapshot.record ? undefined : await inherit(repo, snapshot.plan, snapshot.tip);
  const ids = (tasks: { task: string }[]) =>
    some(
      tasks.map(({ task }) => task),
      20,
    );
  const inRound = inherited?.unfinished.filter(({ round }) => round > 0) ?? [];
  if (inherited?.complete.length) {
    notes.push(`Complete by the Superpowers ledger, with their commits in the history: ${ids(inherited.complete)}.`);
  }
  if (inRound.length > 0) {
    notes.push(`Left in a fix round by the Superpowers ledger, and continued at the next: ${ids(inRound)}.`);
  }
  if (inherited?.doubted.length) {
    notes.push(
      `Complete by the Superpowers ledger, but with no commits of theirs in the history, so not taken as done: ${some(inherited.doubted, 20)}.`,
    );
  }
  return notes;
}
