import { statSync } from "node:fs";
import { join } from "node:path";
import {
  appendTestFiles,
  canChooseTests,
  collectsReports,
  isBuildCheck,
  isCollected,
} from "../../adapters/test-runners/index.ts";
import type { ProjectCommands } from "../../config/index.ts";
import {
  describeExitMismatch,
  type FailedCommand,
  joinCauses,
  requireChosenResults,
  setChecksAside,
  type TestCase,
  type TestRun,
} from "../../core/evidence/index.ts";
import { toShellArgv } from "../../lib/index.ts";
import type { TestJob } from "../executor.ts";
import { nameNewLog } from "./logs.ts";
import type { ReservedSlot } from "./pool.ts";
import { findStrayReports, prepareHooks, prepareReporting, readReports, removeReports } from "./reports.ts";
import { type CommandFailure, confineToSlot, runInSlot } from "./run-in-slot.ts";
import { runTestCommand } from "./test-command.ts";
import { prepareSlot, type Workspace } from "./workspace.ts";

export interface TestTarget
  extends Pick<TestJob, "commit" | "task" | "setAside" | "chosen">,
    Partial<Pick<TestJob, "tolerated">> {
  /** The names of the checks that need not run. */
  passedChecks?: string[];
}

/** The list has to fit in one variable or argument. Past this, choosing saves little anyway. */
const MOST_CHOSEN_FILES = 300;

export const NO_RUNNER = "No test runner was found in this tree.";

const NOT_RUN = { ran: false, cases: [], output: "", failedCommands: [], flaky: [], canChoose: false };

/** Runs setup, the checks and the tests once. */
export async function runTestsInSlot(workspace: Workspace, slot: ReservedSlot, job: TestTarget): Promise<TestRun> {
  const { commit, task, setAside, chosen } = job;
  const { commands, setupFailure } = await prepareSlot(workspace, slot, commit, "check", task);
  if (!commands) return { ...NOT_RUN, broken: NO_RUNNER };
  if (setupFailure) {
    return { ...NOT_RUN, broken: `Setup (\`${commands.setup}\`) ${setupFailure.how}.`, output: setupFailure.output };
  }

  const { testSlots, signal, config } = workspace;
  return testSlots.withSlot({ limit: config.test.slots, isShort: chosen !== undefined, signal }, async () => {
    const began = performance.now();
    const failed = await runChecks(workspace, slot, commands, job);
    if (chosen?.withChecks && chosen.files.length === 0) {
      const checked = { ...NOT_RUN, ran: true, canChoose: true, output: joinOutputs(failed).trim() };
      return setChecksAside({ ...checked, broken: joinCauses(failed), failedCommands: failed }, setAside);
    }
    // The tests run even after a failed check, so that a type error cannot hide a test that passes without its code.
    const run = await runTests(workspace, slot, commands, job, failed);
    const timed = { ...run, durationMs: Math.round(performance.now() - began) };
    return requireChosenResults(setChecksAside(timed, setAside), chosen?.files ?? []);
  });
}

const selectChosenFiles = ({ chosen }: TestTarget) =>
  chosen?.files.length && chosen.files.length <= MOST_CHOSEN_FILES ? chosen.files : undefined;

const joinOutputs = (failures: { output: string }[]) => failures.map(({ output }) => output).join("\n");

/** Returns the checks that failed. Chosen tests need only the builds, unless they ask for every check. */
async function runChecks(workspace: Workspace, slot: ReservedSlot, commands: ProjectCommands, job: TestTarget) {
  const { task, setAside, chosen, passedChecks = [] } = job;
  const buildsOnly = chosen && !chosen.withChecks;
  const checks = Object.entries(commands.checks)
    .filter(([name, command]) => (buildsOnly ? isBuildCheck(name, command) : !passedChecks.includes(name)))
    .filter(([name]) => !setAside.some((check) => check.name === name && check.hangs));
  const files = selectChosenFiles(job);
  // The hooks keep a build's own lint and type check from failing it.
  const wrapper = files && buildsOnly && checks.length > 0 ? [await prepareHooks(workspace, slot, files)] : [];
  const failed: FailedCommand[] = [];
  for (const [name, command] of checks) {
    const log = nameNewLog(workspace.home, task, name);
    const failure = await runInSlot(workspace, slot, [...wrapper, ...toShellArgv(command)], log);
    if (!failure) continue;
    const { how, ending, output } = failure;
    failed.push({ check: name, command, cause: `The ${name} check (\`${command}\`) ${how}.`, ending, output });
  }
  return failed;
}

async function runTests(
  workspace: Workspace,
  slot: ReservedSlot,
  commands: ProjectCommands,
  job: TestTarget,
  failedChecks: FailedCommand[],
): Promise<TestRun> {
  const files = selectChosenFiles(job);
  const select = files && commands.select && appendTestFiles(commands.select, workspace.config.folder, files);
  const test = select ?? commands.test;
  const failed = [...failedChecks];
  const startedAt = Date.now();
  await removeReports(slot.path, commands.reports);
  const wrapper = await prepareReporting(workspace, slot, commands, select ? undefined : files);
  const argv = [...wrapper, ...toShellArgv(test)];
  const { failure, reports, listWritten, findOtherCauses } = await runTestCommand(workspace, slot, commands, argv, job);
  const { cases, cause, passedUnreported } = await readOutcome(slot.path, commands, reports, failure, !!job.chosen);
  if (cause) {
    const lacksReport = commands.reports.length > 0 && !collectsReports(commands) && cases.length === 0;
    failed.push({
      command: test,
      cause: `The test command (\`${test}\`) ${cause}.`,
      ending: failure?.ending ?? "passed",
      output: failure?.output ?? "",
      lacksReport,
      strayReports: lacksReport ? await findStrayReports(slot.path, commands.reports, startedAt) : [],
    });
  }
  // Some runners put a failure only in their report, so the report is searched for what the sandbox refused too.
  const refusals = (await confineToSlot(workspace, slot)).explain(joinFailureMessages(cases));
  const printed = joinOutputs([...failedChecks, { output: failure?.output ?? "" }]);
  const output = [printed, ...refusals.filter((line) => !printed.includes(line))].join("\n").trim();
  return {
    broken: joinCauses(failed),
    ran: true,
    cases,
    output,
    failedCommands: failed,
    flaky: [],
    canChoose: canChooseTests(commands, reports),
    passedUnreported,
    otherCauses: await findOtherCauses(cases),
    written: listWritten(cases),
  };
}

const joinFailureMessages = (cases: TestCase[]) =>
  cases.flatMap(({ state, message }) => (state === "failed" && message ? message : [])).join("\n");

/** `cause` is whatever went wrong beyond the failures that the report lists. */
async function readOutcome(
  worktree: string,
  commands: ProjectCommands,
  files: string[],
  failure: CommandFailure | undefined,
  isChosen: boolean,
) {
  const { reports } = commands;
  const toOutcome = (cause: string | undefined, cases: TestCase[] = []) => ({ cases, cause, passedUnreported: false });
  if (reports.length === 0 || (failure && failure.exit.kind !== "exited")) return toOutcome(failure?.how);
  if (files.length === 0 && collectsReports(commands)) {
    // Maven and Gradle write no report while there is no test.
    return { ...toOutcome(failure?.how), passedUnreported: !failure && reports.length === 1 };
  }
  if (files.length === 0) {
    return toOutcome(`${failure ? `${failure.how} and ` : ""}wrote no report at ${reports.join(", ")}`);
  }
  const unfinished = files.filter((path) => isCollected(path) && statSync(join(worktree, path)).size === 0);
  const stopped = `${failure?.how ?? "exited 0"}, and a test runner stopped before it had results`;
  // A few files miss any threshold of coverage, so their runners' own results decide.
  const ignoresExit = (cases: TestCase[]) => isChosen && cases.length > 0 && files.every(isCollected);
  const describeMismatch = (cases: TestCase[]) =>
    ignoresExit(cases) ? undefined : describeExitMismatch(!failure, cases);
  return readReports(
    worktree,
    files.filter((path) => !unfinished.includes(path)),
  ).then(
    (cases) => toOutcome(unfinished.length > 0 ? stopped : describeMismatch(cases), cases),
    (error: Error) => toOutcome(`wrote a bad report: ${error.message}`),
  );
}
