import { describeSandbox, findSandbox } from "../../adapters/sandbox/index.ts";
import { type Config, listConfigFiles, type ProjectCommands } from "../../config/index.ts";
import { needsPlannerTable } from "../../core/plan/index.ts";
import { CONFIG_FILES } from "../../core/records/index.ts";
import {
  describeExistingWork,
  type Estimate,
  estimateRun,
  hasUnreviewedChange,
  isSettled,
  listProtectedPaths,
  type RunSettings,
  type Snapshot,
  type TaskStatus,
} from "../../core/rules/index.ts";
import type { TicketPreview } from "../../features/tickets/index.ts";
import { formatCount, formatList, LandfallError, shortenOid } from "../../lib/index.ts";
import { isUnder, listCiphers, listCiphersInUse, readWorktreeStatus } from "../../platform/git/index.ts";
import { listTaskStatuses, RUN_ROLES } from "../../run/index.ts";
import {
  describeIgnoredDocuments,
  findAddedCommits,
  findExistingWork,
  listIgnoredDocuments,
  readHandRunProgress,
  readPastPlans,
  type Session,
} from "../../store/index.ts";
import type { RunSetup } from "../common/drive.ts";
import { getPlanNames } from "../common/find-plan.ts";
import { listNewerWork } from "../common/newer-work.ts";
import { listPlanProblems } from "../common/plan-status.ts";
import type { AgentChecks } from "../common/preflight.ts";
import { readSpecState } from "../common/spec-state.ts";
import { findReadiness, previewRoles, type RolePreview } from "./role-preview.ts";

/** What only some runs have. */
export interface PreviewExtras {
  tickets?: TicketPreview | undefined;
  /** The feedback that a new change will answer. */
  feedback?: string[] | undefined;
  /** The pull request that `watch` pushes to and replies on. */
  watch?: { url: string; remote: string; bots: string[]; once: boolean } | undefined;
}

/** What a person agrees to before a run starts. `run --json` prints these fields. */
export interface RunPreview extends PreviewExtras {
  plan: string;
  title: string;
  parent: string;
  /** Where the parent comes from. */
  origin: string;
  tasks: TaskStatus[];
  /** The tasks that the parent seems to have all or some of, and the files that show it. */
  existing: { task: string; isWhole: boolean; evidence: string }[];
  roles: RolePreview[];
  economy: boolean;
  needsSplit: boolean;
  /** This is null where the repository has recorded no task to go by. */
  estimate: Estimate | null;
  confinement: string | undefined;
  commands: ProjectCommands | undefined;
  teardown: string | undefined;
  /** Says which sandbox the commands run in on this machine, or why there is none. */
  sandbox: string;
  /** The commands were detected, since the config names no test command. */
  detected: boolean;
  worktrees: number;
  home: string;
  budget: number | undefined;
  /** Whether some agent keeps a turn to its share of a budget. */
  isBudgetCapped: boolean;
  workers: Config["workers"];
  notes: string[];
}

export async function buildRunPreview(
  session: Session,
  snapshot: Snapshot,
  { settings, commands, agents }: RunSetup,
  checks: AgentChecks,
  extras: PreviewExtras,
  queued: readonly Snapshot[] = [snapshot],
): Promise<RunPreview> {
  const { location, config } = session;
  const { plan } = snapshot;
  const tasks = listTaskStatuses(snapshot).filter(({ task }) => settings.only?.includes(task.id) ?? true);
  const open = plan.needsSplit ? settings.jobs : Math.max(1, tasks.filter((status) => !isSettled(status)).length);
  const problems = [...checks.values()].flatMap((check) =>
    check instanceof LandfallError ? `${check.message.replace(/\.?$/, ".")} ${check.hint}` : [],
  );
  const [sandbox, checkoutNotes, past, existing] = await Promise.all([
    findSandbox({ run: session.run, env: session.system.env }, config.sandbox),
    listCheckoutNotes(session, snapshot, extras, queued),
    readPastPlans(session, snapshot),
    listExistingWork(session, snapshot, tasks),
  ]);
  return {
    plan: plan.path,
    title: plan.title,
    parent: location.parent,
    origin: describeOrigin(session, snapshot),
    tasks,
    existing,
    roles: await previewRoles(session, plan, agents, checks),
    economy: config.economy,
    confinement: findReadiness(checks, agents, "implementer")?.confinement,
    needsSplit: plan.needsSplit ?? false,
    estimate:
      estimateRun({
        past,
        statuses: tasks,
        isWholePlan: !settings.only,
        jobs: settings.jobs,
        economy: config.economy,
      }) ?? null,
    isBudgetCapped: RUN_ROLES.some((role) => agents[role].agent.hasSpendCap),
    commands,
    teardown: config.teardown,
    sandbox: describeSandbox(sandbox),
    detected: commands !== undefined && config.test.command === undefined,
    worktrees: Math.min(settings.jobs, open) + Math.min(settings.suites, open),
    home: location.home,
    workers: config.workers,
    budget: settings.budget === undefined ? snapshot.record?.budget : (settings.budget ?? undefined),
    ...extras,
    notes: [
      ...problems,
      ...(await listProjectNotes(session)),
      ...listPlanNotes(snapshot, settings),
      ...(await readSpecState(session, snapshot, session.system.cwd)).notes,
      ...(extras.tickets?.notes ?? []),
      ...checkoutNotes,
    ],
  };
}

async function listExistingWork(session: Session, snapshot: Snapshot, tasks: TaskStatus[]) {
  const found = tasks.map(async ({ task }) => {
    const work = await findExistingWork(session, snapshot, task);
    return work ? [{ task: task.id, isWhole: work.isWhole, evidence: describeExistingWork(work) }] : [];
  });
  return (await Promise.all(found)).flat();
}

function describeOrigin({ location }: Session, { parent, tip }: Snapshot): string {
  const { head, base, recovered, merged } = location;
  if (parent === "local") return `continues at ${shortenOid(tip)}`;
  if (parent === "remote") return `${recovered ? "restored" : "taken from the remote"} at ${shortenOid(tip)}`;
  if (!head.commit) return "new, from nothing: this repository has no commit yet";
  const from = tip === head.commit ? head.branch : base;
  return `${merged ? "merged already, so cut again" : "cut"} from ${from ?? "HEAD"} at ${shortenOid(tip)}`;
}

/** Says which project of a monorepo the run is for, or which configs it passes over for want of its own. */
async function listProjectNotes({ repo, config: { folder } }: Session): Promise<string[]> {
  const [file] = listConfigFiles(repo.root, folder);
  if (folder !== ".") return [`The project is in ${folder}${file ? `, with the config ${file}` : ""}.`];
  if (file) return [];
  const patterns = CONFIG_FILES.map((name) => `*/${name}`);
  const listed = await repo.git(["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...patterns]);
  const others = listed.split("\0").filter(Boolean);
  if (others.length === 0) return [];
  return [`Not used: ${formatList(others)}. To use one, keep the plan in its folder, or start a new plan from there.`];
}

function listPlanNotes(snapshot: Snapshot, { commands }: RunSettings): string[] {
  const { plan, parent, untaken, record, branches } = snapshot;
  const notes = listPlanProblems(plan);
  if (needsPlannerTable(plan)) {
    notes.push("The plan declares no dependencies, so one planner turn will infer them first.");
  }
  if (parent !== "uncut" && untaken.size > 0) {
    notes.push(`Your edits to ${formatList([...untaken.keys()])} will be committed on the parent.`);
  }
  if (parent !== "uncut" && record?.baseline && record.baseline.commands !== commands) {
    notes.push("The commands differ from the last run's, so the base is tested again. Check landfall.yaml.");
  } else if (record?.baseline?.broken) {
    notes.push(`The base is red, and the first task must fix it. ${record.baseline.broken}`);
  }
  if (parent !== "uncut" && hasUnreviewedChange(snapshot)) {
    notes.push("The parent has changed since its whole-branch review. Any code that is new on it will be reviewed.");
  }
  for (const { name, record: task } of branches.values()) {
    if (task.kind === "task" && !plan.tasks.some(({ id }) => id === task.task)) {
      notes.push(`${task.task} is no longer in the plan. Its work stays on ${name}.`);
    }
  }
  return notes;
}

async function listCheckoutNotes(
  session: Session,
  snapshot: Snapshot,
  { watch }: PreviewExtras,
  queued: readonly Snapshot[],
): Promise<string[]> {
  const { repo } = session;
  const notes: string[] = [];
  // `git status` fails if core.bare has been switched on, which the run is about to undo.
  const checkout = await readWorktreeStatus(repo).catch(() => undefined);
  const isRead = (path: string) =>
    queued.some((each) => each.files.has(path) || isUnder(path, listProtectedPaths(each)));
  const unseen = checkout?.uncommitted.filter((path) => !isRead(path)) ?? [];
  if (unseen.length > 0) {
    notes.push(`Your checkout has uncommitted changes that the run will not see: ${formatList(unseen)}.`);
  }

  notes.push(...(await listEncryptionNotes(session)));

  const ignored = await listIgnoredDocuments(session, snapshot);
  if (ignored.length > 0) notes.push(describeIgnoredDocuments(ignored, session.location.parent));

  const added = await findAddedCommits(session, snapshot);
  if (added) notes.push(`${added.name} has commits that the parent lacks. The run takes them in, through the gates.`);

  // A watch merges by itself whatever its pull request needs.
  for (const { name, commits } of watch ? [] : await listNewerWork(session, snapshot)) {
    const sync = `landfall sync ${getPlanNames(session).typed} ${name}`;
    notes.push(`${name} has ${formatCount(commits, "commit")} that the parent lacks. To take them in first: ${sync}`);
  }
  return [...notes, ...(await listHandRunNotes(session, snapshot))];
}

async function listEncryptionNotes({ repo, config }: Session): Promise<string[]> {
  const used = await listCiphersInUse(repo);
  const [open, locked] = [true, false].map((isOpen) =>
    used.filter((name) => listCiphers(repo).includes(name) === isOpen),
  );
  const onWorkers = config.workers ? " Each worker's clone has to be unlocked too, since no key is sent." : "";
  return [
    ...(open?.length ? [`Agents and tests can read the files that ${formatList(open)} encrypts.${onWorkers}`] : []),
    ...(locked?.length
      ? [
          `Your checkout is locked (${formatList(locked)}). Agents and tests see those files encrypted, and no task may change them.`,
        ]
      : []),
  ];
}

/** Says what is taken over from a plan that was partly run by hand, with Superpowers. */
async function listHandRunNotes({ repo }: Session, { record, plan, tip }: Snapshot): Promise<string[]> {
  const progress = !record && (await readHandRunProgress(repo, plan, tip));
  if (!progress) return [];
  const note = (text: string, ids: string[]) => (ids.length > 0 ? [`${text}: ${formatList(ids, 20)}.`] : []);
  const { doubted } = progress;
  const complete = progress.complete.map(({ task }) => task);
  const inRound = progress.unfinished.filter(({ round }) => round > 0).map(({ task }) => task);
  return [
    ...note("Complete by the Superpowers ledger, with their commits in the history", complete),
    ...note("Left in a fix round by the Superpowers ledger, and continued at the next", inRound),
    ...note(
      "Complete by the Superpowers ledger, but not taken as done, since the history lacks their commits",
      doubted,
    ),
  ];
}
