import { formatList, listIds, unique } from "../../lib/index.ts";
import type { Fault } from "../records/index.ts";
import { matchRecordedIds } from "./recorded-ids.ts";
import { listFailures, type TestRun } from "./test-run.ts";

// A test that fails on the base is tolerated by its id, which holds its file, its name and its number among namesakes.

export const ANOTHER_STEP = "a step beside the test runner fails";

const SIGNS = {
  "coverage is below its threshold":
    /coverage.*(?:threshold.*not met|does not meet.*threshold|is below the expected minimum|is less than fail-under)|Required test coverage of .* not reached/i,
  "an error was thrown outside any test":
    /Unhandled (?:Errors?|Rejection)\b|generated asynchronous activity after the test ended|^INTERNALERROR>/m,
  "a process crashed":
    /Segmentation fault|\(core dumped\)|JavaScript heap out of memory|^Fatal Python error|Worker exited unexpectedly/m,
};
const NAMESAKE_NUMBER = / \(failure \d+ of that name\)$/;

/** Lists the signs that a test command failed for more than its failing tests. Mocha's exit code is their number. */
export function listOtherCauses(code: number, output: string, failures: number): string[] {
  const signs = Object.entries(SIGNS).flatMap(([cause, sign]) => (sign.test(output) ? cause : []));
  return code > 1 && code !== Math.min(failures, 255) ? [...signs, `its exit code is ${code}`] : signs;
}

export const listNewCauses = (base: TestRun, { otherCauses = [] }: TestRun): string[] =>
  otherCauses.filter((cause) => !base.otherCauses?.includes(cause));

export function findHiddenFault(base: TestRun, run: TestRun): Fault | undefined {
  const causes = listNewCauses(base, run).join(", and ");
  const text = `The test command fails for more than the tests that failed before: ${causes}.`;
  return causes ? { text, output: run.output } : undefined;
}

/** Mending a tolerated test and breaking its namesake leaves the number of failures as it was, but not their order. */
export function findTradedFailureFaults(base: TestRun, run: TestRun): Fault[] {
  const earlier = new Map(listFailures(base).map(({ id, namesakes }) => [id, namesakes]));
  const traded = listFailures(run).filter(({ id, namesakes = "" }) => {
    const before = earlier.get(id) ?? "";
    return (
      before.length === namesakes.length && [...before].some((state, at) => state === "p" && namesakes[at] === "f")
    );
  });
  const text = `Of the tests that share a name, one that passed before now fails: ${formatList(listIds(traded))}.`;
  return traded.length > 0 ? [{ text }] : [];
}

/** An earlier release, or another reporter, may have recorded a failure of this run under another id. */
export function respellFailures(recorded: readonly string[], run: TestRun): string[] {
  const present = new Set(listIds(run.cases));
  const matches = matchRecordedIds(
    recorded.filter((id) => !present.has(id)).map((id) => id.replace(NAMESAKE_NUMBER, "")),
  );
  const found = listFailures(run).filter((test) => matches({ ...test, id: test.id.replace(NAMESAKE_NUMBER, "") }));
  return unique([...recorded, ...listIds(found)]);
}

/** A tolerated failure stays one when its file is renamed. `moves` maps each old path to the new one. */
export function followMovedFailures(tolerated: readonly string[], moves: ReadonlyMap<string, string>): string[] {
  const follow = (part: string) => moves.get(part) ?? part;
  return tolerated.map((id) => id.split(" > ").map(follow).join(" > "));
}
