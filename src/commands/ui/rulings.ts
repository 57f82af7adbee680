import { findNotes, getNotesPath } from "../../core/plan/index.ts";
import { getLedgerPath } from "../../core/records/index.ts";
import type { PlanReading } from "./plan-reader.ts";

const DATED = /^(\d{4}-\d\d-\d\d): (.*)$/;
const APPROVAL = /^approved by (.+)$/;

/** Reads the answers and the approvals, which the plan's text holds and no record does. History gives their days. */
export async function readPlanDecisions({ snapshot: { plan, files, tip }, store }: PlanReading) {
  const history = [...new Set([plan.path, getNotesPath(plan)])]
    .flatMap((path) => findNotes(files.get(path) ?? "").entries)
    .map(({ text }) => DATED.exec(text) ?? [])
    .map(([, day, text = ""]) => ({ day, text }));
  const answers = plan.questions.flatMap(({ id, text, answer }) => {
    const day = history.findLast((entry) => entry.text.startsWith(`update: ${id} answered`))?.day;
    return answer ? [{ id, question: text, answer, day }] : [];
  });

  const toApprovals = (entries: { text: string; day?: string | undefined }[]) =>
    entries.flatMap(({ text, day }) => {
      const by = APPROVAL.exec(text)?.[1];
      return by ? [{ by, day }] : [];
    });
  const logged = toApprovals(history);
  if (logged.length > 0) return { answers, approvals: logged };
  // A plan whose History cannot be written to has its approvals in the ledger alone.
  const ledger = (await store.repo.objects.readFile(tip, getLedgerPath(store.location.name))) ?? "";
  return { answers, approvals: toApprovals(ledger.split("\n").map((line) => ({ text: line.replace(/^- /, "") }))) };
}
