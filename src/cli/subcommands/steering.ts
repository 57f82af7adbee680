import {
  allowDroppingTests,
  commitAnswer,
  openWorktree,
  parsePlanAndTask,
  resolveHold,
  tellTask,
} from "../../commands/index.ts";
import { LandfallError } from "../../lib/index.ts";
import { type CliContext, PLAN_HELP, parsePlanAndWords } from "../subcommand.ts";

const CHOICES = ["accept", "retry", "skip"] as const;

type ResolveFlags = Partial<Record<(typeof CHOICES)[number], boolean>> & { note?: string; dropTests?: string[] };

export function defineSteeringCommands({ program, system, terminal }: CliContext): void {
  program
    .command("tell")
    .description("give a task advice, at once if it is running")
    .usage("[plan] <task> <text>")
    .argument("<words...>", "the plan, the task's id, and the advice in quotes")
    .action(async (words: string[]) => {
      const example = 'tell docs/spec.md T1 "Use the existing queue."';
      const { plan, rest } = parsePlanAndWords(words, 2, "tell takes a task's id, and the advice in quotes.", example);
      const [task = "", text = ""] = rest;
      terminal.say(await tellTask(system, { plan }, task, text));
    });

  program
    .command("resolve")
    .description("decide on a held task, or skip any")
    .argument("[plan]", PLAN_HELP)
    .argument("[task]", 'a task\'s id, or "final" for the whole-branch review')
    .option("--accept", "override its review findings (never a failing test), or mark a manual task as done")
    .option("--retry", "send it back to the implementer, even if it has landed")
    .option("--skip", "leave it out, and release the tasks that depend on it")
    .option("--note <text>", "your reason, for the ledger; with --retry, for the implementer too")
    .option("--drop-tests <criterion...>", "allow a removed criterion's tests to be deleted")
    .action(async (first: string | undefined, second: string | undefined, flags: ResolveFlags) => {
      const { note, dropTests } = flags;
      const [choice, ...others] = CHOICES.filter((name) => flags[name]);
      const [plan, task] = second === undefined ? [undefined, first] : [first, second];
      if (dropTests && !choice && !second) {
        return terminal.say(await allowDroppingTests(system, { plan: first }, dropTests, note));
      }
      if (task && choice && others.length === 0 && !dropTests) {
        return terminal.say(await resolveHold(system, { plan }, task, { choice, note }));
      }
      const cause = "resolve takes a task with one of --accept, --retry and --skip, or else --drop-tests.";
      throw new LandfallError("input", cause, "For example: landfall resolve docs/spec.md T1 --accept");
    });

  program
    .command("answer")
    .description("answer an open question, and release what it held")
    .usage("[plan] <question> <text>")
    .argument("<words...>", "the plan, the question's id, and the answer in quotes")
    .action(async (words: string[]) => {
      const cause = "answer takes a question's id, and the answer in quotes.";
      const { plan, rest } = parsePlanAndWords(words, 2, cause, 'answer docs/spec.md Q1 "No, refuse it."');
      const [question = "", text = ""] = rest;
      terminal.say(await commitAnswer(system, { plan }, question, text));
    });

  program
    .command("open")
    .description("print the path of a worktree of the parent, or of a task, for working by hand")
    .argument("[plan]", PLAN_HELP)
    .argument("[task]", "a task's id")
    .action(async (first: string | undefined, second: string | undefined) => {
      const [choice, task] = await parsePlanAndTask(system, first, second);
      terminal.print(await openWorktree(system, choice, task));
    });
}
