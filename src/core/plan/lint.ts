import { listIds } from "../../lib/index.ts";
import { reportRepeatedIds } from "./graph/order.ts";
import { normalizeLineEnds } from "./markdown/edits.ts";
import { findField, readApprovalStatus } from "./markdown/front-matter.ts";
import { type Line, scanMarkdown } from "./markdown/scan.ts";
import { createError, createWarning, type FormatName, type FormatReading, type PlanProblem } from "./model.ts";

const TASK_TABLE = 'a table with the columns "ID", "Task", "Criteria" and "Depends on"';
const OR_WRITE_A_SPEC = "Or have `landfall spec` write a spec.";
const FILE_GONE = "The file has been moved or deleted. If its work is merged, `landfall clean` removes what is left.";
const NOT_TEXT = "The file has NUL bytes, so it is UTF-16 or not text. Save it as UTF-8.";
const UNFINISHED_MERGE = "A conflict marker is left from a merge. Keep one side and remove the markers.";
const CONFLICT_MARKER = /^(?:<{7}|>{7})(?: |$)/;

/** Finds damage that makes the whole file unreadable. */
export function findFileDamage(text: string | undefined): PlanProblem | undefined {
  if (text === undefined) return createError(1, FILE_GONE);
  const nul = text.indexOf("\0");
  if (nul >= 0) return createError(normalizeLineEnds(text.slice(0, nul)).split("\n").length, NOT_TEXT);
  const marker = scanMarkdown(text).lines.find((line) => line.kind !== "code" && CONFLICT_MARKER.test(line.text));
  return marker && createError(marker.number, UNFINISHED_MERGE);
}

/** In Landfall's own format, tasks and criteria must match up. Other tools' plans only get warnings. */
export function findTaskProblems(format: FormatName, { criteria, tasks, problems }: FormatReading): PlanProblem[] {
  if (format === "freeform") return [];
  if (tasks.length === 0) {
    const isExplained = format !== "landfall" && problems.some(({ severity }) => severity === "error");
    return isExplained ? [] : [createError(1, `${explainNoTasks(format, criteria.length > 0)} ${OR_WRITE_A_SPEC}`)];
  }
  const known = new Set(listIds(criteria));
  const cited = new Set(tasks.flatMap((task) => task.cites));
  const uncited = criteria.filter(({ id }) => !cited.has(id));
  const report = format === "landfall" ? createError : createWarning;
  const unknown = tasks.flatMap((task) =>
    task.cites
      .filter((id) => !known.has(id))
      .map((id) => report(task.line, `Task ${task.id} names ${id}, an unknown criterion. Add it or correct the id.`)),
  );
  if (format === "landfall") {
    const unowned = uncited.map(({ id, line }) => report(line, `No task owns ${id}. Add it to a task's criteria.`));
    return [...reportRepeatedIds("criterion", criteria), ...unknown, ...unowned];
  }
  // These criteria come from a sibling document, so their lines mean nothing in the plan.
  const message = `No task cites ${listIds(uncited).join(", ")}, so no test has to prove them.`;
  return uncited.length > 0 ? [...unknown, createWarning(1, message)] : unknown;
}

function explainNoTasks(format: FormatName, hasCriteria: boolean): string {
  if (format !== "landfall") return "The plan has no tasks: its list is empty. Add one.";
  if (hasCriteria) return `The plan has no tasks to own its criteria. Add ${TASK_TABLE}.`;
  return `The plan has no tasks: it is empty, or has lost them. Add ${TASK_TABLE}, or a checklist.`;
}

/** Finds mistakes that would change the meaning of a spec in Landfall's own format. */
export function findSpecProblems(lines: readonly Line[]): PlanProblem[] {
  const status = readApprovalStatus(lines) === "unknown" ? findField(lines, "status") : undefined;
  const undecoded = lines.find((line) => line.text.includes("\uFFFD"));
  // A colour code at the start of a line hides a bullet or a heading. Elsewhere the code is harmless text.
  const coloured = lines.find((line) => line.kind === "prose" && line.text.trimStart().startsWith("\u001B["));
  return [
    status && createError(status.line, `The status "${status.value}" is unknown. Use "draft" or "approved".`),
    undecoded && createError(undecoded.number, "This line has bytes that are not UTF-8. Save the file as UTF-8."),
    coloured && createError(coloured.number, "This line has a terminal's colour codes in it. Remove them."),
  ].filter((problem) => problem !== undefined);
}
