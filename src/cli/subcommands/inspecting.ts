import { Option } from "commander";
import { formatTranscript } from "../../adapters/agents/index.ts";
import {
  checkPlan,
  followLogs,
  type LogFile,
  type LogSource,
  parsePlanAndTask,
  readEveryStatus,
  readFullLedger,
  readPlanStatus,
  readTaskLog,
  type TaskLog,
  type TraceResult,
  traceCriteria,
} from "../../commands/index.ts";
import { formatRecord } from "../../core/records/index.ts";
import { formatCount, formatList, joinParagraphs, listProofNotes, toOneLine } from "../../lib/index.ts";
import { readLines } from "../../platform/files/index.ts";
import type { PlanChoice } from "../../store/index.ts";
import { EXIT } from "../exit.ts";
import { type CliContext, JSON_OPTION, PLAN_HELP } from "../subcommand.ts";
import type { Terminal } from "../terminal.ts";
import { formatBlock, formatTable, formatWithNotes } from "../views/format.ts";
import { renderMermaid } from "../views/graph.ts";
import { renderPlan, renderProblems, toPlanJson } from "../views/plan.ts";
import { renderPlanList } from "../views/plan-list.ts";
import { renderRecord, renderTurnHeading } from "../views/record.ts";
import { renderStatus } from "../views/status.ts";

type LogFlags = { raw?: boolean; follow?: boolean };

export function defineInspectingCommands(context: CliContext): void {
  const { program, system, terminal } = context;
  program
    .command("status")
    .description("show where a plan's tasks and criteria stand, or list every plan")
    .argument("[plan]", "a plan's path, or the name of one that has been run; without it, every plan")
    .option(...JSON_OPTION)
    .action(async (plan: string | undefined, { json }: { json?: boolean }) => {
      if (plan === undefined) {
        const { only, plans } = await readEveryStatus(system);
        return json ? terminal.printJson({ ...only, plans }) : terminal.say(renderPlanList(plans, only));
      }
      const status = await readPlanStatus(system, { plan });
      if (json) terminal.printJson(status);
      else terminal.say(renderStatus(status));
    });

  program
    .command("check")
    .description("read and lint a plan, and show its graph")
    .argument("[plan]", PLAN_HELP)
    .option(...JSON_OPTION)
    .addOption(new Option("--mermaid", "print the graph as a Mermaid flowchart").conflicts("json"))
    .action(async (typed: string | undefined, { json, mermaid }: { json?: boolean; mermaid?: boolean }) => {
      const plan = await checkPlan(system, typed);
      if (json) terminal.printJson(toPlanJson(plan));
      else if (mermaid) terminal.print(renderMermaid(plan.tasks));
      else terminal.say(renderPlan(plan, terminal.measureColumns()));
      if (mermaid && plan.problems.length > 0) terminal.warn(renderProblems(plan));
      if (plan.problems.some(({ severity }) => severity === "error")) process.exitCode = EXIT.input;
    });

  program
    .command("trace")
    .description("show criteria against tests, and exit 1 unless all pass")
    .argument("[plan]", PLAN_HELP)
    .option("--report <file...>", "read these test reports in place of a fresh run on the parent")
    .option(...JSON_OPTION)
    .action(async (plan: string | undefined, { json, report }: { json?: boolean; report?: string[] }) => {
      const trace = await traceCriteria(system, plan, report);
      if (json) terminal.printJson(trace);
      else terminal.say(renderTrace(trace));
      if (!trace.passed) process.exitCode = EXIT.environment;
    });

  program
    .command("log")
    .description("show the ledger, or one task's record and transcripts")
    .argument("[plan]", PLAN_HELP)
    .argument("[task]", "a task's id, or \"final\" for the plan's own record")
    .option("--raw", "print the record, the transcripts and the logs as they are stored")
    .option("-f, --follow", "print what the task's agents do, or every agent, until the run ends")
    .action(async (first: string | undefined, second: string | undefined, { raw = false, follow }: LogFlags) => {
      const [choice, task] = await parsePlanAndTask(system, first, second);
      if (follow) return printUntilRunEnds(context, choice, task, raw);
      if (task === undefined) return terminal.print(await readFullLedger(system, choice));
      const log = await readTaskLog(system, choice, task);
      return raw ? printAsStored(terminal, log) : printReadably(terminal, log);
    });
}

function renderTrace({ criteria, broken }: TraceResult): string {
  const rows = criteria.map(({ id, state, manual, tests, text, red, mutants }) => [
    id,
    manual && state === "missing" ? "manual" : state,
    tests.length > 0 ? formatWithNotes(formatList(tests, 3), ...listProofNotes({ red, mutants })) : `(${text})`,
  ]);
  const automated = criteria.filter(({ manual }) => !manual);
  const passing = automated.filter(({ state }) => state === "passing");
  return joinParagraphs(
    formatTable(rows).join("\n"),
    broken !== null && toOneLine(broken),
    rows.length === 0
      ? "The plan has no criteria to trace. `landfall status` shows its tasks."
      : `${passing.length} of ${formatCount(automated.length, "criterion", "criteria")} passing.`,
  );
}

async function printAsStored(terminal: Terminal, { heading, record, files }: TaskLog): Promise<void> {
  terminal.print(record ? formatRecord(record) : toOneLine(heading));
  for (const { path } of files) {
    terminal.print(`\n==> ${path}`);
    for await (const line of readLines(path)) terminal.print(line);
  }
}

async function printReadably(terminal: Terminal, { heading, record, evidence, files }: TaskLog): Promise<void> {
  terminal.say(record ? renderRecord(heading, record, evidence) : toOneLine(heading));
  for (const file of files.filter(({ extension }) => extension === "out")) {
    terminal.print(`\n${renderTurnHeading(file)}`);
    for await (const text of formatTranscript(readLines(file.path))) terminal.print(text);
  }
  const paths = files.map(({ path }) => path);
  if (paths.length > 0) terminal.print(`\n${formatBlock("In full (--raw prints them)", paths)}`);
}

async function printUntilRunEnds({ system, terminal }: CliContext, choice: PlanChoice, task?: string, raw = false) {
  const lastHeadings = new Map<string, string>();
  function onText(text: string, file: LogFile, source: LogSource): void {
    const id = [source.plan ?? [], source.task ?? "Plan"].flat().join(" ");
    const heading = renderTurnHeading(file);
    const shown = raw || lastHeadings.get(id) === heading ? text : `${heading}\n${text}`;
    lastHeadings.set(id, heading);
    terminal.print(task === undefined ? shown.replace(/^/gm, () => `${toOneLine(id)}  `) : shown);
  }
  // When nobody is reading, as after `| head`, there is no reason to wait for the run.
  process.stdout.once("error", () => process.exit());
  await followLogs(system, choice, { task, raw, onText });
  if (!system.signal.aborted) terminal.warn("No run is going on. `landfall status` says where the plan stands.");
}
