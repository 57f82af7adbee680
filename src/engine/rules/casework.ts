import {
  type Casework,
  type Decision,
  type Fault,
  type Finding,
  findingLine,
  isParkable,
  openFindings,
  type Ruling,
  type Spend,
} from "../../records/casework.ts";
import { line } from "../../records/ledger.ts";
import { clip, oneLine } from "../../text.ts";
import type { Replies } from "../replies.ts";

export const TRIES = 3;

export function logged<T extends Casework>(record: T, ...lines: string[]): T {
  return { ...record, log: record.log + lines.map((text) => `- ${oneLine(text)}\n`).join("") };
}

export function hold<T extends Casework>(record: T, reason: string): T {
  return logged({ ...record, held: reason }, `Held: ${reason}`);
}

export function release<T extends Casework>(record: T): T {
  return { ...record, held: undefined, failures: [] };
}

export function paid<T extends Casework>(record: T, spend: Spend): T {
  return { ...record, turns: [...record.turns, spend] };
}

export function afterFailure<T extends Casework>(record: T, role: string, reason: string): T {
  const failures = [...record.failures, clip(reason, 1000)];
  const failed = logged({ ...record, failures }, `The ${role}'s turn failed: ${failures.at(-1)}`);
  return failures.length < TRIES ? failed : hold(failed, `The ${role} failed ${TRIES} times: ${failures.at(-1)}`);
}

export function ruled<T extends Casework>(record: T, by: Ruling["by"], at: string, decisions: Decision[]): T {
  const lines = decisions.map(line.ruling);
  const rulings = [...record.rulings, ...decisions.map((decision) => ({ ...decision, by, at }))];
  return logged({ ...record, rulings, ledger: [...record.ledger, ...lines] }, ...lines);
}

export function raise<T extends Casework>(record: T, faults: Fault[], state: Finding["state"] = "open"): T {
  const last = Math.max(0, ...record.findings.map(({ id }) => Number(id.slice(1))));
  const raised = faults.map(({ kind, text }, i) => ({
    id: `F${last + i + 1}`,
    kind,
    state,
    text,
    round: record.round,
  }));
  const lines = raised.map(({ id, text }) => `${id}${state === "deferred" ? " (minor)" : ""}: ${text}`);
  return logged({ ...record, findings: [...record.findings, ...raised] }, ...lines);
}

/** Closes the chosen open findings. */
export function close<T extends Casework>(record: T, chosen: (finding: Finding) => boolean, ruling?: string): T {
  const state: Finding["state"] = ruling === undefined ? "addressed" : "parked";
  const closing = openFindings(record).filter(chosen);
  const findings = record.findings.map((finding) =>
    closing.includes(finding) ? { ...finding, state, ruling, closedIn: record.round } : finding,
  );
  const parked = ruling === undefined ? [] : closing.map(({ text }) => line.parked(text, ruling));
  const lines = closing.map(({ id }) => `${id} is ${state}.`);
  return logged({ ...record, findings, ledger: [...record.ledger, ...parked] }, ...lines);
}

/** Landfall's own findings are whatever its last check found. One that is found again keeps its id, and stays parked. */
export function withFaults<T extends Casework>(record: T, faults: Fault[]): T {
  const isSame = (a: Fault, b: Fault) => a.kind === b.kind && a.text === b.text;
  const closed = close(
    record,
    (finding) => finding.kind !== "review" && !faults.some((fault) => isSame(fault, finding)),
  );
  const standing = closed.findings.filter(({ state }) => state !== "addressed");
  const unseen = faults.filter((fault) => !standing.some((finding) => isSame(fault, finding)));
  return raise(closed, unseen);
}

export const openReviewFindings = (record: Casework): Finding[] =>
  openFindings(record).filter(({ kind }) => kind === "review");

/** Why a reply that has the right shape is still no review. */
export function reviewProblem(record: Casework, { verdict, findings, addressed }: Replies["reviewer"]) {
  const remaining = openReviewFindings(record).filter(({ id }) => !addressed.includes(id));
  const groundless = verdict === "revise" && findings.length === 0 && remaining.length === 0;
  return groundless ? 'The verdict is "revise", but no finding says what to revise.' : undefined;
}

/** The findings decide, whatever the verdict says: an approval with one open is no approval. */
export function withReview<T extends Casework>(record: T, { findings, addressed }: Replies["reviewer"]): T {
  const of = (severity: string) =>
    findings.filter((finding) => finding.severity === severity).map(({ text }): Fault => ({ kind: "review", text }));
  const closed = close({ ...record, failures: [] }, ({ id, kind }) => kind === "review" && addressed.includes(id));
  const raised = raise(raise(closed, of("blocking")), of("minor"), "deferred");
  const open = openFindings(raised).length;
  const ledger = [...raised.ledger, ...of("minor").map(({ text }) => line.minor(text))];
  return logged({ ...raised, ledger }, open === 0 ? "Review: approved." : `Review: ${open} open.`);
}

export function judgementProblem(docket: Finding[], { rulings }: Replies["judge"]): string | undefined {
  const missing = docket.filter(({ id }) => !rulings.some(({ finding }) => finding === id));
  return missing.length > 0 ? `There is no ruling on ${missing.map(({ id }) => id).join(", ")}.` : undefined;
}

export function withJudgement<T extends Casework>(
  record: T,
  docket: Finding[],
  reply: Replies["judge"],
  at: string,
): T {
  let result: T = { ...record, failures: [] };
  const reasons: string[] = [];
  for (const finding of docket.filter(isParkable)) {
    const rulings = reply.rulings.filter((ruling) => ruling.finding === finding.id);
    const ruling = rulings.find(({ outcome }) => outcome === "hold") ?? rulings[0];
    if (!ruling) continue;
    const { outcome, why, costIfWrong } = ruling;
    if (outcome === "park") result = close(result, ({ id }) => id === finding.id, why);
    else reasons.push(`${findingLine(finding)} (The judge: ${why})`);
    const decision = `${outcome === "park" ? "Park" : "Hold for"} ${finding.id}: ${clip(finding.text, 200)}`;
    result = ruled(result, "judge", at, [{ decision, why, costIfWrong }]);
  }
  return reasons.length > 0 ? hold(result, reasons.join(" ")) : result;
}

export const listed = (findings: Finding[]): string => findings.map(findingLine).join(" ");
