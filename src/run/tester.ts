import { isRed, setChecksAside, shareCase, type TestRun } from "../core/evidence/index.ts";
import { listOwnPaths, type Snapshot } from "../core/rules/index.ts";
import type { ChosenTests, Executor, PassedRuns, TestJob } from "../execution/index.ts";
import { SharedWork, shortHash } from "../lib/index.ts";
import { digestTreeWithout, type Oid, type Repo } from "../platform/git/index.ts";
import type { Seat } from "./queue.ts";

export interface TestRequest extends Pick<TestJob, "commit" | "task" | "tolerated" | "setAside"> {
  /** Paths that cannot change the result: Landfall's records, and the plan that it ticks. */
  ignoring: readonly string[];
  /** Gives up the wait. The run itself is stopped once nobody waits for it. */
  signal?: AbortSignal | undefined;
}

type Manner = Pick<TestJob, "repeat" | "fresh" | "chosen">;

export function createTestRequest(snapshot: Snapshot, commit: Oid, task: string | undefined): TestRequest {
  const { knownFailures = [], setAside = [] } = snapshot.record?.baseline ?? {};
  return { commit, task, tolerated: knownFailures, setAside, ignoring: listOwnPaths(snapshot) };
}

/**
 * Runs setup, the checks and the tests on a commit, and never twice on the same code. A pass is kept for later runs,
 * and a failure only until it has been acted on.
 */
export class Tester {
  readonly #repo: Repo;
  readonly #executor: Executor;
  readonly #passed: PassedRuns;
  readonly #seat: Seat;
  readonly #runs = new SharedWork<TestRun>(32);

  constructor(repo: Repo, executor: Executor, passed: PassedRuns, seat: Seat) {
    this.#seat = seat;
    this.#repo = repo;
    this.#executor = executor;
    this.#passed = passed;
  }

  /** A red run is repeated once before anyone is blamed. */
  test(request: TestRequest): Promise<TestRun> {
    return this.#recall(request, { repeat: true, fresh: false });
  }

  /** What fails on the base is blamed on nobody, so its failing tests are not repeated. */
  testBase(request: TestRequest): Promise<TestRun> {
    const manner = { repeat: "unless tests fail", fresh: false } as const;
    // Each plan ignores its own files, so it is the commit that tells whether two plans have the same base.
    const key = shortHash([request.commit, this.#passed.digestSurroundings()]);
    return this.#recall(request, manner, (signal) =>
      this.#seat.testBase(key, () => this.#run(request, manner, signal)),
    );
  }

  /** Takes over the result that another plan has for this commit. `ignoring` holds that plan's own paths. */
  async inherit(request: TestRequest, other: { passed: PassedRuns; ignoring: readonly string[] }): Promise<void> {
    const run = await other.passed.read(await this.#hashInputs({ ...request, ignoring: other.ignoring }));
    if (run) await this.#passed.write(await this.#hashInputs(request), run);
  }

  /** Runs the checks, and then only these test files. */
  async testOwn(request: TestRequest, chosen: ChosenTests): Promise<TestRun> {
    const run = await this.#recall(request, { repeat: true, fresh: false, chosen });
    if (isRed(run, request.tolerated)) this.#runs.forget(await this.#hashInputs(request, chosen));
    return run;
  }

  /** Makes the next request try again. The cause of a failure may have been outside the code. */
  async forget(request: TestRequest): Promise<void> {
    const key = await this.#hashInputs(request);
    this.#runs.forget(key);
    this.#passed.forget(key);
  }

  /** Runs in a new worktree, where nothing that earlier runs left behind can help. The result replaces any other. */
  async testFresh(request: TestRequest): Promise<TestRun> {
    await this.forget(request);
    return this.#recall(request, { repeat: true, fresh: true });
  }

  /** The run is expected to be red, so it is neither repeated nor remembered. */
  testOnce(request: TestRequest): Promise<TestRun> {
    return this.#run(request, { repeat: false, fresh: false }, request.signal);
  }

  /** Runs only some test files, once, with no lint or type check. */
  testFiles(request: TestRequest, chosen: ChosenTests): Promise<TestRun> {
    return this.#run(request, { repeat: false, fresh: false, chosen }, request.signal);
  }

  async #recall(
    request: TestRequest,
    manner: Manner,
    test = (signal: AbortSignal) => this.#run(request, manner, signal),
  ): Promise<TestRun> {
    const key = await this.#hashInputs(request, manner.chosen);
    const load = async (signal: AbortSignal) => {
      const kept = await this.#passed.read(key);
      if (kept && !isRed(setChecksAside(kept, request.setAside), request.tolerated)) return kept;
      const run = await test(signal);
      // Failing tests are kept too, for the requests that tolerate them.
      if (run.ran) await this.#passed.write(key, run);
      return run;
    };
    return setChecksAside(await this.#runs.get(key, load, request.signal), request.setAside);
  }

  async #run({ commit, task, tolerated, setAside }: TestRequest, manner: Manner, signal?: AbortSignal) {
    return shareCases(await this.#executor.runTests({ commit, task, tolerated, setAside, ...manner }, signal));
  }

  /** A check that is set aside still runs, unless it hangs. */
  async #hashInputs({ commit, ignoring, setAside }: TestRequest, chosen?: ChosenTests): Promise<string> {
    const unrun = setAside.filter(({ hangs }) => hangs).map(({ name }) => name);
    const code = await digestTreeWithout(this.#repo, commit, ignoring);
    return shortHash([code, unrun, chosen, this.#passed.digestSurroundings()]);
  }
}

/** Masking copies every case, so equal cases are shared again to keep a large suite's memory down. */
const shareCases = (run: TestRun): TestRun => ({ ...run, cases: run.cases.map(shareCase) });
