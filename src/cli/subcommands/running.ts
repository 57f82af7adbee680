import { type Command, InvalidArgumentError } from "commander";
import {
  changeBranch,
  changeBudget,
  doSentence,
  type QueueOptions,
  type QueueSummary,
  type RunOptions,
  type RunSummary,
  runPlans,
  stopRun,
  syncParent,
  type WatchOptions,
  watchPullRequest,
} from "../../commands/index.ts";
import { LandfallError } from "../../lib/index.ts";
import { type ConfirmationFlags, createRunPrompter } from "../confirmation.ts";
import { EXIT, explainError } from "../exit.ts";
import {
  type CliContext,
  JSON_LINES_OPTION,
  PLAN_HELP,
  parseJobs,
  parsePlanAndText,
  parsePlanAndWords,
} from "../subcommand.ts";
import { renderChangeSummary, renderWatchSummary } from "../views/feedback.ts";
import { renderQueueSummary } from "../views/queue.ts";
import { renderSummary } from "../views/status.ts";

type RunFlags = Omit<RunOptions, "plan" | "budget"> & ConfirmationFlags & { budget?: number | "none" };

export function defineRunningCommands(context: CliContext): void {
  const { program, system, terminal, invocation } = context;
  addRunOptions(program.command("run"))
    .description("start a plan or several, or continue from wherever they stopped")
    .argument("[plan...]", PLAN_HELP)
    .option("--in-order", "build each plan on the finished work of the one before")
    .option("--jobs <n>", "agent turns at once", parseJobs)
    .option("--only <id...>", "work on these tasks alone")
    .option("--use-my-copy", "take your copy of the plan in place of the parent's")
    .option(...JSON_LINES_OPTION)
    .action(async (plans: string[], flags: RunFlags & Pick<QueueOptions, "inOrder">) => {
      const options = { ...flags, plans, budget: toBudget(flags) };
      const summary = await runPlans(system, options, createRunPrompter(context, flags));
      if (summary && "plans" in summary) reportQueueSummary(context, summary);
      else if (summary) reportSummary(context, summary);
    });

  addRunOptions(program.command("do"))
    .description("make one change from a sentence, through every gate")
    .argument("<text>", "what to change, in quotes; the same text again continues it")
    .option(...JSON_LINES_OPTION)
    .action(async (text: string, flags: RunFlags) => {
      const options = { ...flags, budget: toBudget(flags) };
      const summary = await doSentence(system, text, options, createRunPrompter(context, flags));
      if (summary) reportSummary(context, summary);
    });

  addRunOptions(program.command("change"))
    .description("change a plan's finished branch, with one turn and one review")
    .usage("[plan] <text> [options]")
    .argument("<words...>", "the plan, and what to change in quotes; the same text again continues it")
    .option(...JSON_LINES_OPTION)
    .action(async (words: string[], flags: RunFlags) => {
      const example = 'change docs/spec.md "Move roundPrice to money.ts"';
      const { plan, text } = parsePlanAndText(words, "change takes a plan, and the change in quotes.", example);
      const options = { ...flags, plan, budget: toBudget(flags) };
      const summary = await changeBranch(system, text, options, createRunPrompter(context, flags));
      if (summary) reportSummary(context, summary, renderChangeSummary(summary));
    });

  addRunOptions(program.command("watch"))
    .description("turn a pull request's comments, failed checks and conflicts into fixes, until it is merged")
    .argument("[plan]", PLAN_HELP)
    .option("--once", "handle what is there now, and exit")
    .option("--interval <seconds>", "the pause between polls, which grows while nothing happens", parseInterval)
    .option("--remote <name>", "the remote that has the pull request")
    .option(...JSON_LINES_OPTION)
    .action(async (plan: string | undefined, flags: RunFlags & Pick<WatchOptions, "once" | "interval" | "remote">) => {
      const options = { ...flags, plan, budget: toBudget(flags) };
      const summary = await watchPullRequest(system, options, createRunPrompter(context, flags));
      if (summary) reportSummary(context, summary, renderWatchSummary(summary));
    });

  program
    .command("sync")
    .description("merge newer work into the parent, through the gates")
    .argument("[plan]", PLAN_HELP)
    .argument(
      "[ref]",
      "what to merge; by default the branch that has newer work, such as the remote's parent or the base",
    )
    .option(...JSON_LINES_OPTION)
    .action(async (plan: string | undefined, ref: string | undefined) => {
      const summary = await syncParent(system, { plan }, ref);
      if (summary) reportSummary(context, summary);
      else if (invocation.printsJsonLines) terminal.printJsonLine({ type: "unchanged" });
      else terminal.say("The parent has all of that already.");
    });

  program
    .command("budget")
    .description("change a plan's budget, even during a run")
    .usage("[plan] <usd>")
    .argument("<words...>", 'the plan, and dollars or "none"')
    .action(async (words: string[]) => {
      const { plan, rest } = parsePlanAndWords(words, 1, "budget takes a plan, and dollars.", "budget docs/spec.md 40");
      terminal.say(await changeBudget(system, { plan }, parseDollars(rest[0] ?? "")));
    });

  program
    .command("stop")
    .description("end a run, with its work saved")
    .argument("[plan]", PLAN_HELP)
    .action(async (plan: string | undefined) => terminal.say(await stopRun(system, plan)));
}

const addRunOptions = (command: Command) =>
  command
    .option("-y, --yes", "start without asking")
    .option("--dry-run", "show what the run would do, and stop")
    .option("--parent <branch>", "the branch that tasks land on")
    .option("--budget <usd>", 'start no turn once the plan has cost this much ("none" lifts it)', parseBudget)
    .option("--detach", "go on in the background (the default inside a coding agent)")
    .option("--no-detach", "stay in the foreground, even inside a coding agent");

const toBudget = ({ budget }: RunFlags) => (budget === "none" ? null : budget);

function reportSummary({ terminal, invocation }: CliContext, summary: RunSummary, text = renderSummary(summary)): void {
  if (invocation.printsJsonLines) terminal.printJsonLine({ type: "summary", ...summary });
  else terminal.say(`\n${text}`);
  process.exitCode = summary.succeeded ? EXIT.done : EXIT.person;
}

/** The exit code is that of the worst outcome, and a failure is worse than a need for a person. */
function reportQueueSummary({ terminal, invocation }: CliContext, summary: QueueSummary): void {
  const plans = summary.plans.map((plan) => ({
    ...plan,
    error: "error" in plan ? explainError(plan.error, false, invocation.command) : null,
  }));
  if (invocation.printsJsonLines) terminal.printJsonLine({ type: "summary", ...summary, plans });
  else terminal.say(`\n${renderQueueSummary(summary, plans, invocation)}`);
  const codes = plans.map(({ error }) => error?.exitCode ?? EXIT.person);
  process.exitCode = summary.succeeded ? EXIT.done : Math.min(...codes);
}

function parseInterval(typed: string): number {
  if (/^[1-9]\d{0,3}$/.test(typed)) return Number(typed);
  throw new InvalidArgumentError("Give whole seconds, from 1 to 9999.");
}

const BUDGET = /^(\$?\d+(\.\d+)?|none)$/;
const BUDGET_HINT = 'Give dollars, such as 20 or 7.50, or "none".';

/** Commander reports only the errors of the parsers that it calls itself. */
function parseDollars(typed: string): number | null {
  if (!BUDGET.test(typed)) throw new LandfallError("input", `${typed} is not a budget.`, BUDGET_HINT);
  return toBudget({ budget: parseBudget(typed) }) ?? null;
}

function parseBudget(typed: string): number | "none" {
  if (!BUDGET.test(typed)) throw new InvalidArgumentError(BUDGET_HINT);
  if (typed === "none") return typed;
  return Number(typed.replace("$", ""));
}
