import { groupBy, listIds } from "../../../lib/index.ts";
import { listMessages } from "../faults.ts";
import type { TestCase } from "../model.ts";
import { hasCollapsed, listFailures, listPassed, type TestRun } from "../test-run.ts";
import { listNewCauses } from "../tolerance.ts";
import type { Lapse } from "./declarations.ts";

/** An earlier test that does not pass on the new code. */
export interface BrokenTest {
  test: TestCase;
  message: string;
  /** It never got as far as the code, because it, or something that it imports, did not load. */
  isUnloaded: boolean;
}

const UNRESOLVED =
  /cannot find (?:module|package)|MODULE_NOT_FOUND|does not provide an export|failed to (?:resolve|load)|no module named|cannot import name|is not a (?:function|constructor)|cannot load such file/i;
const QUALIFIERS = /^.*(?:::| > )/;

/** A test's file or class, or else its package. */
export const getHome = ({ id, origin }: TestCase): string => origin ?? id.split(" > ")[0] ?? id;

/**
 * Selects the tests that a later run lacks. One that has moved is known by its name, among the tests that the base did
 * not have. It cannot have left a file that `isUnchanged`.
 */
export function selectMissing(
  tests: TestCase[],
  base: TestRun,
  later: TestCase[],
  isUnchanged: (origin: string) => boolean = () => false,
): TestCase[] {
  const [known, present] = [new Set(listIds(base.cases)), new Set(listIds(later))];
  const getTitle = ({ name }: TestCase) => name.replace(QUALIFIERS, "");
  const getPlace = (test: TestCase) => `${test.origin}\0${getTitle(test)}`;
  const newcomers = later.filter(({ id }) => !known.has(id));
  const [byTitle, byPlace] = [groupBy(newcomers, getTitle), groupBy(newcomers, getPlace)];
  return tests.filter((test) => {
    if (present.has(test.id)) return false;
    const hasStayed = test.origin !== undefined && isUnchanged(test.origin);
    return !(hasStayed ? byPlace.get(getPlace(test)) : byTitle.get(getTitle(test)))?.pop();
  });
}

/** Finds what passed on the base and not in a run of its earlier text. `wasAsked` says which tests that run was for. */
export function findBrokenTests(base: TestRun, earlier: TestRun, wasAsked: (test: TestCase) => boolean): BrokenTest[] {
  const known = new Set(listIds(base.cases));
  const results = new Map(earlier.cases.map((test) => [test.id, test]));
  const strangers = listFailures(earlier).filter(({ id }) => !known.has(id));
  const strangersByHome = groupBy(strangers, getHome);
  const lost = selectMissing(listPassed(base), base, listPassed(earlier));

  const broken = lost.flatMap((test): BrokenTest[] => {
    const { state, message = "" } = results.get(test.id) ?? {};
    if (state === "failed") return [{ test, message, isUnloaded: UNRESOLVED.test(message) }];
    const cause = strangersByHome.get(getHome(test))?.[0];
    if (!wasAsked(test) || !(cause || hasCollapsed(earlier))) return [];
    return [{ test, message: cause?.message ?? earlier.broken ?? "", isUnloaded: true }];
  });
  // A failure that stands for no earlier test, such as an error that nothing caught, counts by itself.
  const explained = new Set(broken.map(({ test }) => getHome(test)));
  const failedBefore = new Set(listFailures(base).map(getHome));
  const others = strangers.filter((test) => !explained.has(getHome(test)) && !failedBefore.has(getHome(test)));
  return [...broken, ...others.map((test) => ({ test, message: test.message ?? "", isUnloaded: true }))];
}

export const describeBrokenTests = (broken: BrokenTest[]): string =>
  listMessages(broken.map(({ test, message }) => ({ ...test, message }))).join("\n");

/** Finds what fails under the earlier rules, of the base's `checks` and of the tests. */
export function findRuleLapses(
  { baseRun, run, earlier }: Record<"baseRun" | "run" | "earlier", TestRun>,
  checks: readonly string[],
  tolerated: readonly string[],
): Lapse[] {
  if (!earlier.ran) return [{ label: "setup", aliases: [] }];
  const failedBefore = baseRun.failedCommands.map(({ check }) => check);
  const commands = earlier.failedCommands
    .filter(({ check }) => !failedBefore.includes(check) && (check === undefined || checks.includes(check)))
    .map(({ check, command }) => ({
      label: `${check ? `the ${check} check` : "the test command"} (\`${command}\`)`,
      aliases: [command],
    }));
  const otherCauses = listNewCauses(baseRun, earlier).map((label) => ({ label, aliases: [] }));

  // A test that the change adds may need what it adds to the config.
  const [known, passing] = [new Set(listIds(baseRun.cases)), new Set(listIds(listPassed(run)))];
  const [oldHomes, newHomes] = [new Set(baseRun.cases.map(getHome)), new Set(listPassed(run).map(getHome))];
  const isAdded = (test: TestCase) =>
    passing.has(test.id)
      ? !known.has(test.id)
      : newHomes.has(getHome(test)) && !oldHomes.has(getHome(test)) && test.name === test.origin;
  const excused = [...tolerated, ...listIds(listFailures(baseRun))];
  const tests = listFailures(earlier, excused).filter((test) => !isAdded(test));
  return [...commands, ...otherCauses, ...tests.map(({ id, name }) => ({ label: id, aliases: [name] }))];
}
