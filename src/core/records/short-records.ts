import { shortHash } from "../../lib/index.ts";
import type { Finding } from "./base-record.ts";
import type { PlanRecord } from "./plan-record.ts";
import type { RecordFields } from "./receipt.ts";
import type { TaskRecord } from "./task-record.ts";

// A receipt keeps what a later run decides on, and what `status` shows. It leaves out how the work came about. A
// private plan is one that the deliverable does not hold, and its receipt quotes none of its text.

const dropAddressed = (findings: Finding[]) => findings.filter(({ state }) => state !== "addressed");

export function shortenTaskRecord(record: TaskRecord, isPrivate: boolean): RecordFields {
  const { plan, task, title, kind, generation, stage, base, head, reviewed, reviewWaived, redo, questions } = record;
  const { proofs, addedTests, bareTests, flaky, rulings, turns, feedback } = record;
  const criteria = record.requirements.criteria.map((criterion) => ({ ...criterion, ...(isPrivate && { words: "" }) }));
  return {
    ...{ plan, task, title, kind, generation, stage, base, head, reviewed, reviewWaived, redo, questions },
    requirements: { ...record.requirements, criteria },
    ...{ proofs, addedTests, bareTests, flaky, findings: dropAddressed(record.findings), rulings, turns, feedback },
  };
}

const hashLine = (line: string) => shortHash(line).slice(0, 8);

export function shortenPlanRecord(record: PlanRecord, isPrivate: boolean): RecordFields {
  const { split, findings } = record;
  const lineHashes = split?.lineHashes ?? split?.document.split(/\r?\n/).map(hashLine).join(" ");
  return {
    ...record,
    split: split && isPrivate ? { ...split, document: "", lineHashes } : split,
    findings: dropAddressed(findings),
    gateSeconds: undefined,
  };
}

/** Puts a private document's lines back into its split. A line that has changed since is lost, and reads as changed. */
export function restoreSplit(record: PlanRecord, text: string): PlanRecord {
  const { lineHashes, ...split } = record.split ?? { document: "", tasks: [] };
  if (lineHashes === undefined) return record;
  const known = new Map(["", ...text.split(/\r?\n/)].map((line) => [hashLine(line), line]));
  const lines = lineHashes.split(" ").map((hash) => known.get(hash) ?? "(an earlier wording, which was not kept)");
  return { ...record, split: { ...split, document: lines.join("\n") } };
}
