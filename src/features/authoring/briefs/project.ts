import { findField, findNotes, readPlan } from "../../../core/plan/index.ts";
import { markOldAnswers, type Snapshot } from "../../../core/rules/index.ts";
import { formatCodeBlock, formatSection, joinParagraphs } from "../../../lib/index.ts";
import { createTextBudget } from "../../../run/index.ts";
import { listKnownPlans, readArtifacts, type Session } from "../../../store/index.ts";
import type { AuthoringState } from "../context.ts";
import type { SpecDocument } from "../document.ts";

/** Past these sizes, the agent is told where to read the rest. */
const MAX_CHARACTERS = { siblings: 60_000, decisions: 40_000 };

/** Quotes the project's standing decisions, and the other specs on this parent, such as an epic's other stories. */
export async function describeProject({ repo, location }: Session, { tip }: Snapshot): Promise<string> {
  const plans = await listKnownPlans(repo, { commit: tip, branch: undefined }, []);
  const siblings = new Map<string, string>();
  for (const { path } of plans.filter(({ name, parent }) => parent === location.parent && name !== location.name)) {
    const text = await repo.objects.readFile(tip, path);
    if (text === undefined) continue;
    const plan = readPlan(path, new Map([[path, text]]));
    siblings.set(path, hideHistory(markOldAnswers(text, { plan, landed: new Map(), record: undefined })));
  }
  const decisions = await readArtifacts(repo, tip);
  return joinParagraphs(
    formatSection("The project's standing decisions", ...quoteFiles(decisions, MAX_CHARACTERS.decisions)),
    formatSection("The other specs on this branch", ...quoteFiles(siblings, MAX_CHARACTERS.siblings)),
  );
}

function quoteFiles(files: ReadonlyMap<string, string>, characters: number): string[] {
  const fits = createTextBudget(characters);
  return [...files].map(([path, text]) =>
    fits(text)
      ? joinParagraphs(`${path}:`, formatCodeBlock(text, "markdown"))
      : `Read ${path} in your working directory.`,
  );
}

export function describeSpecKind({ lines }: SpecDocument): string {
  const isTechnical = findField(lines, "kind")?.value === "technical";
  return formatSection("Kind", isTechnical && "This is a technical spec.");
}

/** History is hidden, so that a reviewer sees neither earlier scores nor the author's account of its changes. */
export function describeSpec({ document, snapshot }: AuthoringState): string {
  return formatSection("The spec", formatCodeBlock(hideHistory(markOldAnswers(document.text, snapshot)), "markdown"));
}

function hideHistory(text: string): string {
  const { lines, entries } = findNotes(text);
  const history = new Set(entries.flatMap((entry) => (entry.kind === "history" ? entry.lines : [])));
  return lines.flatMap((line) => (history.has(line) ? [] : line.text)).join("\n");
}
