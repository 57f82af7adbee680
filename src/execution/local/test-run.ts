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

/** Runs setup, the checks and the tests once. */
export async function runTestsInSlot(workspace: Workspace, slot: ReservedSlot, job: TestTarget): Promise<TestRun> {
  const { commit, task, setAside, chosen, passedChecks = [] } = job;
  const { commands, setupFailure } = await prepareSlot(workspace, slot, commit, "check", task);
  const toUnrun = (broken: string, output = ""): TestRun => ({
    broken,
    ran: false,
    cases: [],
    output,
    failedCommands: [],
    flaky: [],
    canChoose: false,
  });
  if (!commands) return toUnrun(NO_RUNNER);
  if (setupFailure) return toUnrun(`Setup (\`${commands.setup}\`) ${setupFailure.how}.`, setupFailure.output);

  const { testSlots, signal, config } = workspace;
  const files = chosen?.files.length && chosen.files.length <= MOST_CHOSEN_FILES ? chosen.files : undefined;
  const select = files && commands.select && appendTestFiles(commands.select, config.folder, files);
  const test = select ?? commands.test;
  return testSlots.withSlot({ limit: config.test.slots, isShort: chosen !== undefined, signal }, async () => {
    const runCommand = (name: string, command: string, wrapper: string[]) =>
      runInSlot(workspace, slot, [...wrapper, ...toShellArgv(command)], nameNewLog(workspace.home, task, name));
    const began = performance.now();
    const checks = Object.entries(commands.checks).filter(([name, command]) =>
      chosen && !chosen.withChecks ? isBuildCheck(name, command) : !passedChecks.includes(name),
    );
    // The hooks keep a build's own lint and type check from failing it.
    const checkWrapper =
      files && !chosen?.withChecks && checks.length > 0 ? [await prepareHooks(workspace, slot, files)] : [];
    const failed: FailedCommand[] = [];
    // The tests run even after a failed check, so that a type error cannot hide a test that passes without its code.
    for (const [name, command] of checks) {
      if (setAside.some((check) => check.name === name && check.hangs)) continue;
      const failure = await runCommand(name, command, checkWrapper);
      if (!failure) continue;
      const { how, ending, output } = failure;
      failed.push({ check: name, command, cause: `The ${name} check (\`${command}\`) ${how}.`, ending, output });
    }
    const outputs = failed.map(({ output }) => output);
    if (chosen?.withChecks && chosen.files.length === 0) {
      const checked = { ...toUnrun("", outputs.join("\n").trim()), ran: true, canChoose: true };
      return setChecksAside({ ...checked, broken: joinCauses(failed), failedCommands: failed }, setAside);
    }
    const startedAt = Date.now();
    await removeReports(slot.path, commands.reports);
    const wrapper = await prepareReporting(workspace, slot, commands, select ? undefined : files);
    const argv = [...wrapper, ...toShellArgv(test)];
    const { failure, reports, listWritten, findOtherCauses } = await runTestCommand(
      workspace,
      slot,
      commands,
      argv,
      job,
    );
    const { cases, cause, passedUnreported } = await readOutcome(slot.path, commands, reports, failure, !!chosen);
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
    const printed = [...outputs, failure?.output ?? ""].join("\n");
    const output = [printed, ...refusals.filter((line) => !printed.includes(line))].join("\n").trim();
    const run = setChecksAside(
      {
        broken: joinCauses(failed),
        ran: true,
        cases,
        output,
        failedCommands: failed,
        flaky: [],
        canChoose: canChooseTests(commands, reports),
        durationMs: Math.round(performance.now() - began),
        passedUnreported,
        otherCauses: await findOtherCauses(cases),
        written: listWritten(cases),
      },
      setAside,
    );
    return requireChosenResults(run, chosen?.files ?? []);
  });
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
