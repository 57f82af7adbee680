import type { Cleaning } from "../actions/clean.ts";
import type { Diagnosis } from "../actions/doctor.ts";
import type { Init } from "../actions/init.ts";
import { block, indent, page } from "./format.ts";

export function showInit({ text, written, notes }: Init): string {
  const heading = written
    ? "Wrote landfall.yaml"
    : "landfall.yaml exists and is left as it is. `landfall init --force` would write";
  return page(block(heading, text.trimEnd().split("\n")), block("Notes", notes), "Try it with: landfall doctor");
}

export function showDiagnosis({ state, text, detail }: Diagnosis): string {
  const lines = detail ? detail.trim().split("\n").slice(-20) : [];
  return [`${state.padEnd(8)}${text}`, ...indent(lines).map((line) => `        ${line}`)].join("\n");
}

export function showCleaning({ removed, kept }: Cleaning, dryRun: boolean): string {
  return page(block(dryRun ? "Would remove" : "Removed", removed), block("Kept", kept)) || "There is nothing to clean.";
}
