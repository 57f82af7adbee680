import type { LogFile, TaskLog } from "../../commands/index.ts";
import { type BaseRecord, type Decision, sumSpend, type TaskRecord } from "../../core/records/index.ts";
import { formatWholeSummary } from "../../core/rules/index.ts";
import {
  formatList,
  formatRulingAuthor,
  joinParagraphs,
  listProofNotes,
  shortenOid,
  toOneLine,
} from "../../lib/index.ts";
import { formatBlock, formatSpend, formatTable, formatTableBlock, formatWithNotes, indentLines } from "./format.ts";

/** Renders a task's record, or the plan's own. */
export function renderRecord(
  heading: string,
  record: BaseRecord & Partial<TaskRecord>,
  evidence: TaskLog["evidence"],
): string {
  const { turns, held, log } = record;
  const summary = formatWholeSummary(record);
  const proofs = (evidence?.proofs ?? []).map((proof) => [
    proof.id,
    listProofNotes(proof).join("; "),
    formatList(proof.tests),
  ]);
  const survivors = (evidence?.mutants ?? []).flatMap(({ path, line, after, isCaught }) =>
    isCaught ? [] : [[`${path}:${line}`, after]],
  );
  const findings = record.findings.map(({ id, state, text, whyOpen, ruling }) => {
    return [id, state, formatWithNotes(text, whyOpen && `still open: ${whyOpen}`, ruling && `ruling: ${ruling}`)];
  });
  const rulings = record.rulings.flatMap((ruling) => renderRuling(`By ${formatRulingAuthor(ruling.by)}`, ruling));
  return joinParagraphs(
    `${toOneLine(heading)}\nSpent: ${formatSpend(sumSpend(turns))}.`,
    formatBlock("Held", held === undefined ? [] : [toOneLine(held)]),
    formatBlock("The implementer's summary", summary ? [toOneLine(summary)] : []),
    formatTableBlock("Proofs", proofs),
    formatTableBlock("Mutants that no test caught", survivors),
    ...(evidence?.earlierWork ?? []).map(({ base, head, proofs }) =>
      formatTableBlock("Landed earlier", [
        ["diff", `git diff ${shortenOid(base)}..${shortenOid(head)}`],
        ...proofs.map((proof) => [proof.id, formatWithNotes(proof.words, ...listProofNotes(proof))]),
      ]),
    ),
    formatTableBlock("Findings", findings),
    formatBlock("Rulings", rulings),
    formatBlock("History", log.trim() ? log.trim().split("\n") : []),
  );
}

export function renderRuling(label: string, { decision, why, costIfWrong }: Decision): string[] {
  const reasons = formatTable([
    ["why:", why],
    ["if wrong:", costIfWrong],
  ]);
  return [toOneLine(`${label}: ${decision}`), ...indentLines(reasons)];
}

export const renderTurnHeading = ({ what, began }: LogFile): string =>
  toOneLine(`── ${what}, ${began.toLocaleString("sv")}`);
