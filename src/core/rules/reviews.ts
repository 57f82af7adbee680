import { truncate } from "../../lib/index.ts";
import { type BaseRecord, type Finding, formatFinding, ledgerLine, listOpenFindings } from "../records/index.ts";
import {
  attributeFaults,
  closeFindings,
  isFromReview,
  listOpenReviewFindings,
  REVIEW,
  raiseFindings,
} from "./findings.ts";
import { addRulings, appendLog, holdRecord } from "./record-updates.ts";
import type { Judgement, Replies } from "./replies.ts";

/** A finding that is in both lists has been fixed only in part. */
const isAddressed = ({ addressed, stillOpen }: Replies["reviewer"], { id }: Finding): boolean =>
  addressed.includes(id) && !stillOpen.some(({ finding }) => finding === id);

/** Says why a reply that has the right shape is still no review. */
export function findReviewProblem(record: BaseRecord, reply: Replies["reviewer"]) {
  const { verdict, findings } = reply;
  const remaining = listOpenReviewFindings(record).filter((old) => !isAddressed(reply, old));
  const isGroundless = verdict === "revise" && findings.length === 0 && remaining.length === 0;
  return isGroundless ? 'The verdict is "revise", but no finding says what to revise.' : undefined;
}

/** The findings decide, whatever the verdict says: an approval that leaves a finding open is no approval. */
export function applyReviewReply<T extends BaseRecord>(record: T, reply: Replies["reviewer"]): T {
  const all = attributeFaults(REVIEW, reply.findings);
  const blocking = all.filter(({ severity }) => severity === "blocking");
  const minor = all.filter(({ severity }) => severity === "minor");
  const closed = closeFindings({ ...record, failures: [] }, (old) => isFromReview(old) && isAddressed(reply, old));
  const raised = raiseFindings(raiseFindings(noteWhyOpen(closed, reply), blocking), minor, "deferred");
  const open = listOpenFindings(raised).length;
  const ledger = [...raised.ledger, ...minor.map(({ text }) => ledgerLine.minor(text))];
  return appendLog({ ...raised, ledger }, open === 0 ? "Review: approved." : `Review: ${open} open.`);
}

/** Without the reviewer's reason, the next round would try the same fix again. */
function noteWhyOpen<T extends BaseRecord>(record: T, { stillOpen }: Replies["reviewer"]): T {
  const left = listOpenReviewFindings(record);
  const findWhy = ({ id }: Finding) => stillOpen.find(({ finding }) => finding === id)?.why.trim() ?? "";
  const findings = record.findings.map((old) => (left.includes(old) ? { ...old, whyOpen: findWhy(old) } : old));
  const lines = left.filter(findWhy).map((finding) => `${finding.id} stays open: ${findWhy(finding)}`);
  return appendLog({ ...record, findings }, ...lines);
}

export function findJudgementProblem(findings: Finding[], { rulings }: Judgement): string | undefined {
  const missing = findings.filter(({ id }) => !rulings.some(({ finding }) => finding === id));
  return missing.length > 0 ? `There is no ruling on ${missing.map(({ id }) => id).join(", ")}.` : undefined;
}

/** Parks each finding, or holds the work for it. Where the judge rules both ways on one finding, the hold stands. */
export function applyJudgement<T extends BaseRecord>(record: T, findings: Finding[], reply: Judgement, at: string): T {
  let result: T = { ...record, failures: [] };
  const reasons: string[] = [];
  for (const finding of findings.filter(({ parkable }) => parkable)) {
    const rulings = reply.rulings.filter((ruling) => ruling.finding === finding.id);
    const ruling = rulings.find(({ outcome }) => outcome === "hold") ?? rulings[0];
    if (!ruling) continue;
    const { outcome, why, costIfWrong } = ruling;
    if (outcome === "park") result = closeFindings(result, ({ id }) => id === finding.id, why);
    else reasons.push(`${formatFinding(finding)} (The judge: ${why})`);
    const decision = `${outcome === "park" ? "Park" : "Hold for"} ${finding.id}: ${truncate(finding.text, 200)}`;
    result = addRulings(result, "judge", at, [{ decision, why, costIfWrong }]);
  }
  return reasons.length > 0 ? holdRecord(result, reasons.join(" ")) : result;
}
