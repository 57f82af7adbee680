import type { TestCase } from "../../src/evidence/model.ts";

/** A passing test, given by its labels from the outermost to its own name. */
export function testNamed(path: string | string[], fields: Partial<TestCase> = {}): TestCase {
  const labels = [path].flat().reverse();
  const id = labels.toReversed().join(" > ");
  return { id, name: labels[0], labels, origin: undefined, state: "passed", message: undefined, ...fields };
}
