import type { QueuePreview, QueuePrompter, RunPreview } from "../commands/index.ts";
import { formatPlanHeading, type Plan } from "../core/plan/index.ts";
import { LandfallError } from "../lib/index.ts";
import { detachRun } from "./detach.ts";
import { suggestLeavingSandbox } from "./exit.ts";
import { formatInvocation } from "./invocation.ts";
import type { CliContext } from "./subcommand.ts";
import { renderSplit, toPlanJson } from "./views/plan.ts";
import { renderRunPreview } from "./views/preview.ts";
import { renderQueuePreview } from "./views/queue.ts";

export type ConfirmationFlags = { yes?: boolean; detach?: boolean };

/** Shows what a run will do, and asks before it starts. */
export function createRunPrompter(context: CliContext, { yes, detach }: ConfirmationFlags): QueuePrompter {
  const { invocation } = context;
  const { hostAgent } = invocation;
  // An agent would end a command that takes hours, so a run that an agent starts goes to the background.
  const isDetached = detach ?? hostAgent !== undefined;
  return {
    show: (preview) => printPreview(context, preview),
    showQueue: (preview) => printQueuePreview(context, preview),
    async confirm(session, queue) {
      if (!yes) await requireConsent(context);
      if (!isDetached) return true;
      if (hostAgent?.isSandboxed) {
        const cause = `This command is in ${hostAgent.name}'s sandbox, which would end the run along with it. Nothing was started.`;
        throw new LandfallError("environment", cause, suggestLeavingSandbox(formatInvocation(invocation, "--yes")));
      }
      await detachRun(context, session, queue);
      return false;
    },
    showSplit: (plan, isQueue) => printSplit(context, plan, isQueue),
    confirmSplit: yes || invocation.printsJsonLines ? undefined : (...split) => requireSplitConsent(context, ...split),
  };
}

function printSplit({ terminal, invocation }: CliContext, plan: Plan, isQueue: boolean): void {
  if (invocation.printsJsonLines) {
    terminal.printJsonLine({ type: "split", ...(isQueue && { plan: plan.path }), tasks: toPlanJson(plan).tasks });
    return;
  }
  if (isQueue) terminal.say(`\n${formatPlanHeading(plan.title, plan.path)}`);
  terminal.say(`\n${renderSplit(plan, terminal.measureColumns())}`);
  terminal.say("");
}

async function requireSplitConsent({ system, terminal }: CliContext, parent: string, isQueue: boolean): Promise<void> {
  if (isQueue) terminal.say("The other plans go on meanwhile, and their news follows your answer.");
  if (await terminal.confirm("Build these tasks?", system.signal)) return;
  const hint = `Run the same command to go on from it. An edit to the plan outside the tasks' lines has the planner look again, and so does deleting ${parent} if it holds no work.`;
  throw new LandfallError("person", "No task was started. The split is kept.", hint);
}

function printPreview({ terminal, invocation }: CliContext, preview: RunPreview): void {
  if (invocation.printsJsonLines) terminal.printJsonLine({ type: "gate", ...toPreviewJson(preview) });
  else {
    terminal.say(renderRunPreview(preview), listCommands(preview));
    terminal.say("");
  }
}

function printQueuePreview({ terminal, invocation }: CliContext, preview: QueuePreview): void {
  const { plans } = preview;
  if (invocation.printsJsonLines) terminal.printJsonLine({ type: "gate", ...preview, plans: plans.map(toPreviewJson) });
  else {
    terminal.say(renderQueuePreview(preview), plans.flatMap(listCommands));
    terminal.say("");
  }
}

function toPreviewJson(preview: RunPreview) {
  const tasks = preview.tasks.map(({ task: { id, title }, state, reason }) => ({ id, title, state, reason }));
  return { ...preview, tasks };
}

/** These are shown without wrapping. */
const listCommands = ({ commands }: RunPreview) =>
  commands ? [commands.test, commands.select ?? [], commands.setup ?? [], Object.values(commands.checks)].flat() : [];

async function requireConsent({ system, terminal, invocation }: CliContext): Promise<void> {
  const withYes = formatInvocation(invocation, "--yes");
  if (invocation.hostAgent) {
    const cause = `This was started from inside ${invocation.hostAgent.name}, so nothing was asked or started.`;
    throw new LandfallError("person", cause, `Show the person what the run would do. Only if they agree: ${withYes}`);
  }
  if (!invocation.canAsk) {
    const cause = "There is no terminal to ask on, so nothing was started.";
    throw new LandfallError("person", cause, `To start: ${withYes}`);
  }
  if (!(await terminal.confirm("Start?", system.signal))) {
    throw new LandfallError("person", "Nothing was started.", "Run the same command again when you are ready.");
  }
}
