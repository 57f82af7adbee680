import { ASK_PLANNER } from "../../adapters/test-runners/index.ts";
import type { RunPreview } from "../../commands/index.ts";
import type { ProjectCommands } from "../../config/index.ts";
import { formatPlanHeading } from "../../core/plan/index.ts";
import { isSettled, type TaskStatus } from "../../core/rules/index.ts";
import type { TicketPreview } from "../../features/tickets/index.ts";
import { formatCount, formatDollars, joinParagraphs, toOneLine, truncate, unique } from "../../lib/index.ts";
import { formatBlock, formatListBlock, formatTable, formatTableBlock, formatWithNotes } from "./format.ts";
import { describeEconomy, describeModels, renderEstimate } from "./spend.ts";

export function renderRunPreview(preview: RunPreview): string {
  return joinParagraphs(
    renderPlanPreview(preview),
    renderTools(preview),
    formatBlock("Notes", preview.notes.map(toOneLine)),
    renderEstimate(preview),
    renderEffects(preview),
  );
}

export function renderPlanPreview(preview: RunPreview): string {
  const { title, plan, parent, origin, tasks, tickets, feedback = [] } = preview;
  const settled = tasks
    .filter(isSettled)
    .map(({ task, state }) => formatWithNotes(task.id, state === "skipped" && state));
  return joinParagraphs(
    `${formatPlanHeading(title, plan)}\nParent: ${parent}, ${origin}`,
    formatListBlock("Done already, by the records in git", settled, 30),
    ...renderTasks(preview),
    formatBlock(
      "Feedback to answer",
      feedback.map((text) => truncate(toOneLine(text), 200)),
    ),
    ...(tickets ? renderTickets(tickets) : []),
  );
}

export function renderTools(preview: RunPreview): string {
  return joinParagraphs(
    formatBlock("Agents", renderAgents(preview)),
    formatBlock(`Commands${preview.detected ? " (detected)" : ""}`, renderCommands(preview)),
  );
}

const TASK_GROUPS = {
  existing: "Looks done already: reviewed and not rebuilt, if its tests pass",
  started: "Continues, from the record on its branch",
  stale: "Is redone",
  unjudged: "May be redone, since the text that binds every task has changed (one turn decides)",
  starts: "Starts",
  outside: "Waits for another story (`landfall status` says what to run)",
  held: "Stays held",
};

function renderTasks({ tasks, existing }: RunPreview): string[] {
  const findWork = ({ task }: TaskStatus) => existing.find((work) => work.task === task.id);
  const chooseGroup = (status: TaskStatus): string => {
    const { state, next, remedy } = status;
    if (next === "impact") return "unjudged";
    if (remedy && state !== "held") return "outside";
    if (status.waitsAhead) return "started";
    if (state !== "ready" && state !== "waiting") return state;
    return findWork(status)?.isWhole ? "existing" : "starts";
  };
  const toRow = (status: TaskStatus) => {
    const { task, state, reason, next, pending } = status;
    const work = findWork(status);
    const evidence = work && `${work.isWhole ? "by" : "goes on from"} ${work.evidence}`;
    const showsReason = (state !== "ready" || pending) && next !== "impact";
    return [task.id, formatWithNotes(task.title, evidence, showsReason && reason)];
  };
  return Object.entries(TASK_GROUPS).map(([group, heading]) =>
    formatTableBlock(heading, tasks.filter((status) => chooseGroup(status) === group).map(toRow)),
  );
}

function renderTickets({ story, toCreate, toUpdate, signals }: TicketPreview): string[] {
  const under = story ? toOneLine(`under ${story.key} ${story.title ? `(${story.title})` : ""}`) : "";
  const created = toCreate.map(({ id, title }) => [id, title]);
  const changes = signals.map(({ kind, text, criteria, comment }) =>
    toOneLine(`${kind} in ${criteria.join(", ")}, from ${comment.author}: ${truncate(text, 200)} (${comment.url})`),
  );
  return [
    formatBlock("Comments that go into History, and reopen criteria", changes),
    formatTableBlock(`Tickets to create ${under}`, created),
    formatListBlock("Tickets to bring up to date", toUpdate, 30),
  ];
}

function renderAgents(preview: RunPreview): string[] {
  const { roles, economy, confinement } = preview;
  const agents = roles.map((role) => `${role.agent}, ${describeModels(role, economy)}, paid by: ${role.payer}`);
  const isOneForAll = roles.length > 1 && unique(agents).length === 1;
  const rows = (isOneForAll ? ["every role"] : roles.map(({ role }) => role)).map((role, i) => [role, agents[i] ?? ""]);
  const tools = roles.flatMap(({ role, mcp, skills }) => [
    ...(mcp.length > 0 ? [[role, `MCP servers, which no guard confines: ${mcp.join(", ")}`]] : []),
    ...(skills.length > 0 ? [[role, `skills: ${skills.join(", ")}`]] : []),
  ]);
  return formatTable([
    ...rows,
    ["economy", describeEconomy(preview)],
    ...tools,
    ...(confinement ? [["limits", confinement]] : []),
  ]);
}

function renderCommands({ commands, teardown }: RunPreview): string[] {
  const last = teardown ? [["teardown", teardown]] : [];
  if (!commands) {
    return [
      "There is no test runner yet. The first task sets one up, and the commands are detected from its tree.",
      ...formatTable(last),
      ASK_PLANNER,
    ];
  }
  return formatTable([...listCommandRows(commands), ...last]);
}

export function listCommandRows(commands: ProjectCommands): string[][] {
  return [
    ...(commands.setup ? [["setup", commands.setup]] : []),
    ...Object.entries(commands.checks),
    ["test", commands.test],
    ...(commands.select ? [["select", commands.select]] : []),
    ...(commands.reports.length > 0 ? [["report", commands.reports.join(", ")]] : []),
  ];
}

/** Says where the run works, and what it changes outside this machine. */
export function renderEffects({
  workers,
  worktrees,
  home,
  sandbox,
  budget,
  isBudgetCapped,
  tickets,
  parent,
  watch,
}: RunPreview): string {
  const lines = [
    workers
      ? `Turns and tests go to workers through Temporal at ${workers.temporal}. Code and briefs are pushed to ${workers.remote} for them, under refs/landfall/.`
      : `About ${formatCount(worktrees, "worktree")} in ${home}.`,
    workers ? `Each worker says at its start whether it has a sandbox. On this machine: ${sandbox}` : sandbox,
    budget !== undefined &&
      `No turn starts once ${formatDollars(budget)} is spent${isBudgetCapped ? ", and an agent with a cap of its own gets a share of what is left" : ""}. A turn whose agent reports no cost counts as nothing.`,
    tickets &&
      `Tickets in ${tickets.tracker} are written to: each is moved when its task starts and lands, and gets its work history, or why it is held.`,
    `Finished tasks merge into ${parent} by themselves. Your checkout is not touched${watch ? "" : ", and no branch is pushed"}.`,
    watch && describeWatch(watch),
  ];
  return lines.filter(Boolean).join("\n");
}

function describeWatch({ url, remote, bots, once }: NonNullable<RunPreview["watch"]>): string {
  const until = once ? "for what is there now" : "until it is merged or closed";
  return [
    `Landfall will push the plan's branches to ${remote}, and reply on ${url} as the token's owner, ${until}.`,
    `Failed checks, conflicts and the comments of ${["people with write access", ...bots].join(", ")} cause work. It never merges or approves.`,
  ].join("\n");
}
