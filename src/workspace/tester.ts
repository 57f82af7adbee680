import type { TestCase } from "../evidence/model.ts";
import { afterRepeat, disagreement, isRed, type TestRun } from "../evidence/test-run.ts";
import type { Oid } from "../git/objects.ts";
import { digestWithout } from "../git/trees.ts";
import { Memo } from "../memo.ts";
import { shell } from "../process/shell.ts";
import type { Commands } from "../project/commands.ts";
import type { Lease } from "./pool.ts";
import { findReports, readReports, removeReports } from "./reports.ts";
import { type Failure, newLog, prepare, runIn, type Workshop } from "./workshop.ts";

export interface TestRequest {
  commit: Oid;
  /** Whose logs these are. Undefined for the whole plan. */
  task: string | undefined;
  /** The failures that do not make it red. */
  tolerated: readonly string[];
  /** Paths that cannot change the result: Landfall's records, and the plan that it ticks. */
  ignoring: readonly string[];
}

export const NO_RUNNER = "No test runner was found in this tree.";

/** Runs setup, the checks and the tests on a commit. */
export class Tester {
  readonly #workshop: Workshop;
  readonly #runs = new Memo<TestRun>(32);

  constructor(workshop: Workshop) {
    this.#workshop = workshop;
  }

  /** The same code is not tested twice. */
  async test(request: TestRequest): Promise<TestRun> {
    return this.#runs.get(await this.#key(request), () => this.#repeatingRed(request, false));
  }

  /** Once a red result has been acted on, the next request tries again: the cause may have been outside the code. */
  async forget(request: TestRequest): Promise<void> {
    this.#runs.forget(await this.#key(request));
  }

  /** In a worktree made for it, where nothing left by earlier runs can help. */
  fresh(request: TestRequest): Promise<TestRun> {
    return this.#repeatingRed(request, true);
  }

  /** For a run that is expected to be red. */
  once(request: TestRequest): Promise<TestRun> {
    return this.#workshop.pool.use(request.task ?? "", (lease) => runTests(this.#workshop, lease, request));
  }

  #repeatingRed(request: TestRequest, fresh: boolean): Promise<TestRun> {
    return this.#workshop.pool.use(request.task ?? "", async (lease) => {
      const attempt = async () => {
        if (fresh) await lease.slot.discard();
        return runTests(this.#workshop, lease, request);
      };
      const first = await attempt();
      return isRed(first, request.tolerated) ? afterRepeat(first, await attempt()) : first;
    });
  }

  #key({ commit, ignoring }: TestRequest): Promise<string> {
    return digestWithout(this.#workshop.repo, commit, ignoring);
  }
}

export async function runTests(
  workshop: Workshop,
  lease: Lease,
  request: Pick<TestRequest, "commit" | "task">,
): Promise<TestRun> {
  const { commit, task } = request;
  const { commands, setupFailure } = await prepare(workshop, lease, commit, task);
  const unrun = (broken: string, output = ""): TestRun => ({ broken, ran: false, cases: [], output, flaky: [] });
  if (!commands) return unrun(NO_RUNNER);
  if (setupFailure) return unrun(`Setup (\`${commands.setup}\`) ${setupFailure.how}.`, setupFailure.output);

  return workshop.testSlots.hold(lease.number, workshop.signal, async () => {
    const runCommand = (name: string, command: string) =>
      runIn(workshop, lease, shell(command), newLog(workshop.home, task, name));
    const causes: string[] = [];
    const outputs: string[] = [];
    // The tests run after a failed check too: a test that passes without its code has to be seen even if types fail.
    for (const [name, command] of Object.entries(commands.checks)) {
      const failure = await runCommand(name, command);
      if (failure) causes.push(`The ${name} check (\`${command}\`) ${failure.how}.`);
      if (failure) outputs.push(failure.output);
    }
    await removeReports(lease.slot.path, commands.reports);
    const failure = await runCommand("test", commands.test);
    const { cases, cause } = await readOutcome(lease.slot.path, commands, failure);
    if (cause) causes.push(`The test command (\`${commands.test}\`) ${cause}.`);
    const output = [...outputs, failure?.output ?? ""].join("\n").trim();
    return { broken: causes.join(" ") || undefined, ran: true, cases, output, flaky: [] };
  });
}

/** `cause` is whatever went wrong beyond the failures that the report lists. */
async function readOutcome(worktree: string, { reports }: Commands, failure: Failure | undefined) {
  const outcome = (cause: string | undefined, cases: TestCase[] = []) => ({ cases, cause });
  if (reports.length === 0 || (failure && failure.exit.kind !== "exited")) return outcome(failure?.how);
  const files = await findReports(worktree, reports);
  if (files.length === 0)
    return outcome(`${failure ? `${failure.how} and ` : ""}wrote no report at ${reports.join(", ")}`);
  return readReports(worktree, files).then(
    (cases) => outcome(disagreement(!failure, cases), cases),
    (error: Error) => outcome(`wrote a bad report: ${error.message}`),
  );
}
