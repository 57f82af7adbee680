import { shortenOid, toOneLine } from "../../lib/index.ts";
import type { Decision } from "./base-record.ts";

/** A record keeps these lines without their `Task <id>:`, which they get when they reach the ledger. */
export const ledgerLine = {
  round: (round: number, cap: number, addressed: number, open: number) =>
    `fix round ${round}/${cap} (${addressed} addressed, ${open} open)`,
  isRound: (entry: string) => entry.startsWith("fix round "),
  minor: (text: string) => `minor (deferred): ${text}`,
  parked: (text: string, why: string) => `parked — ${text} — ruling: ${why}`,
  ruling: ({ decision, why, costIfWrong }: Decision) => `Ruling: ${decision} — why: ${why} — if wrong: ${costIfWrong}`,
  advice: (task: string, text: string) => `advice for ${task}: ${text}`,
  flaky: (test: string) => `flaky: ${test}`,
  complete: (from: string, to: string, parked: number) =>
    `complete (commits ${shortenOid(from)}..${shortenOid(to)}, ${parked > 0 ? `${parked} parked` : "review clean"})`,
  completeByHand: (how: string) => `complete (${how})`,
  skipped: "skipped by a person",
  duplicate: "dropped, since another clone answered the same feedback",
};

/** `task` is undefined for lines about the whole plan. */
export function formatLedgerEntries(task: string | undefined, lines: readonly string[]): string[] {
  return lines.map((text) => toOneLine(`${task === undefined ? "Plan" : `Task ${task}`}: ${text}`));
}

export function appendToLedger(ledger: string | undefined, planPath: string, added: readonly string[]): string {
  const start = ledger?.trimEnd() || `# SDD ledger — plan: ${toOneLine(planPath)}`;
  return `${[start, ...added].join("\n")}\n`;
}

/** Merges a text that two clones have appended to. No line is lost, not even one that repeats an earlier line. */
export function mergeAppended(ours: string, theirs: string): string {
  const lines = ours.trimEnd().split("\n");
  const unmatched = [...lines];
  const added = theirs.split("\n").filter((text) => {
    const index = unmatched.indexOf(text);
    if (index >= 0) unmatched.splice(index, 1);
    return text !== "" && index < 0;
  });
  return `${[...lines, ...added].join("\n")}\n`;
}
