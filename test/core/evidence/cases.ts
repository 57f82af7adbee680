import type { TestCase } from "../../../src/core/evidence/model.ts";
import { createReportReader } from "../../../src/core/evidence/reports/read.ts";

/** A passing test, given by its labels from the outermost to its own name. */
export function testNamed(path: string | string[], fields: Partial<TestCase> = {}): TestCase {
  const labels = [path].flat().reverse();
  const id = labels.toReversed().join(" > ");
  return { id, name: labels[0], labels, origin: undefined, state: "passed", message: undefined, ...fields };
}

/** Reads a report that is given whole, or as a list of its pieces. */
export function readReport(report: string | string[], root: string): TestCase[] {
  const reader = createReportReader(root);
  for (const piece of [report].flat()) reader.write(piece);
  return reader.end();
}
