import type { PlanSummary, StatusReport } from "../../commands/index.ts";
import {
  formatCount,
  formatDollars,
  joinParagraphs,
  limitLines,
  toOneLine,
  truncate,
  unique,
} from "../../lib/index.ts";
import { formatBlock, formatTableBlock, formatWithNotes, indentLines } from "./format.ts";
import { renderStatus } from "./status.ts";

/** How many of a plan's needs are shown, and how much of each. */
const NEEDS = { count: 5, characters: 200 };

const ORDER: PlanSummary["state"][] = ["unreadable", "held", "running", "waiting", "stopped", "done", "merged"];

/** Renders `status` with no plan. The only plan that fits is shown in full, above the others. */
export function renderPlanList(plans: PlanSummary[], only: StatusReport | undefined): string {
  const listed = plans
    .filter(({ plan }) => plan !== only?.plan)
    .toSorted((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state));
  return joinParagraphs(
    only && renderStatus(only),
    formatTableBlock(only ? "Other plans" : "Plans", listed.map(toRow)),
    ...listed.map(renderNeeds),
    formatTableBlock("Ready to merge", listed.flatMap(toMergeRow)),
    formatBlock(
      "To continue",
      unique(
        listed.flatMap(({ state, running, next }) =>
          state === "stopped" || (state === "waiting" && running === null) ? next : [],
        ),
      ),
    ),
    listed.length > 0 && "`landfall status <name>` shows one plan in full.",
  );
}

function toRow({ name, state, running, watching, waitsFor, tasks, spend, title }: PlanSummary): string[] {
  const words = state === "waiting" ? `waiting for ${waitsFor}` : state;
  const shown = formatWithNotes(words, running !== null && `pid ${running}`, watching !== null && "watched");
  if (state === "unreadable") return [name, shown, "", "", ""];
  const progress = `${tasks.landed} of ${tasks.total} landed${tasks.skipped > 0 ? `, ${tasks.skipped} skipped` : ""}`;
  const cost = spend.usd === null ? "" : `${formatDollars(spend.usd)}${spend.unpriced > 0 ? " or more" : ""}`;
  return [name, shown, tasks.total === 0 ? "no tasks yet" : progress, cost, title];
}

const toMergeRow = ({ state, name, deliverable }: PlanSummary) =>
  state === "done" ? [[name, deliverable ?? `\`landfall run ${name}\` makes the branch`]] : [];

function renderNeeds({ name, needs, error }: PlanSummary): string {
  if (error) {
    const causes = limitLines(error.cause.split("\n"), NEEDS.count, "");
    return formatBlock(`${name} cannot be read`, [...causes, ...error.next.split("\n")].map(toOneLine));
  }
  const lines = needs.slice(0, NEEDS.count).flatMap(({ id, text, next }) => {
    return [truncate(toOneLine(id === null ? text : `${id}: ${text}`), NEEDS.characters), ...indentLines(next)];
  });
  const more = needs.length > NEEDS.count ? [`and ${formatCount(needs.length - NEEDS.count, "other")}`] : [];
  return formatBlock(`${name} needs you`, [...lines, ...more]);
}
