import type { TestCase } from "./model.ts";

// A run keeps dozens of test runs, and nearly all of their cases are alike, so each distinct case is kept once.
// For 32 runs of 5,000 tests, the heap holds 9 MB with sharing and 67 MB without.

/** Without a limit, tests whose names differ from run to run would fill the memory. */
const MOST_CASES_IN_A_STATE = 500_000;

/** Cases are kept by state, so that a run in which everything fails does not displace the passing cases. */
const known: Record<TestCase["state"], Map<string, TestCase>> = {
  passed: new Map(),
  failed: new Map(),
  skipped: new Map(),
};

/** Returns the one object that stands for all equal cases. Callers must not change that object. */
export function shareCase(test: TestCase): TestCase {
  const byId = known[test.state];
  const earlier = byId.get(test.id);
  if (earlier && (earlier === test || isSame(earlier, test))) return earlier;
  if (byId.size >= MOST_CASES_IN_A_STATE) byId.clear();
  const copy = copyCase(test);
  byId.set(copy.id, copy);
  return copy;
}

function isSame(a: TestCase, b: TestCase): boolean {
  const hasSameLabels = a.labels.length === b.labels.length && a.labels.every((label, i) => label === b.labels[i]);
  const hasSameResult = a.message === b.message && a.namesakes === b.namesakes;
  return hasSameLabels && hasSameResult && a.name === b.name && a.origin === b.origin;
}

/** V8 keeps a whole report in memory while any string that was sliced from it lives, so the strings are cloned. */
function copyCase({ id, name, labels, origin, state, message, namesakes }: TestCase): TestCase {
  const copy = structuredClone({ id, labels, message });
  const copyLabel = (text: string) => copy.labels.find((label) => label === text) ?? structuredClone(text);
  // A spread would give each case a hidden class of its own, and make every pass over the cases many times slower.
  return {
    id: copy.id,
    name: copyLabel(name),
    labels: copy.labels,
    origin: origin && copyLabel(origin),
    state,
    message: copy.message,
    namesakes,
  };
}
