import type { BegunPlan, FormatName, PlanFormat } from "../model.ts";
import { arddFormat } from "./ardd.ts";
import { backlogFormat } from "./backlog.ts";
import { bmadFormat } from "./bmad/format.ts";
import { conductorFormat } from "./conductor.ts";
import { cursorFormat } from "./cursor.ts";
import { freeformFormat } from "./freeform/format.ts";
import { gsdFormat } from "./gsd.ts";
import { kiroFormat } from "./kiro/format.ts";
import { isMeantAsSpec, isPlainTaskTable, landfallFormat } from "./landfall/format.ts";
import { findTaskTables } from "./landfall/task-table.ts";
import { ralphFormat } from "./ralph.ts";
import { sentenceFormat } from "./sentence.ts";
import { checklistFormat, openspecFormat, superpowersFormat } from "./simple-lists.ts";
import { speckitFormat } from "./speckit.ts";
import { taskmasterFormat } from "./taskmaster/format.ts";

/** The other tools' formats that a plan may be in if its record is of format 1, which does not name the reader. */
const FORMAT_1_READERS = [
  taskmasterFormat,
  arddFormat,
  kiroFormat,
  openspecFormat,
  speckitFormat,
  superpowersFormat,
  checklistFormat,
];

/** The first that fits reads the plan. A file with another tool's front matter is that tool's, whatever tables it has. */
export const READERS = [
  sentenceFormat,
  backlogFormat,
  cursorFormat,
  landfallFormat,
  ralphFormat,
  gsdFormat,
  bmadFormat,
  conductorFormat,
  ...FORMAT_1_READERS,
];

export const getFormat = (wanted: FormatName): PlanFormat =>
  READERS.find(({ name }) => name === wanted) ?? freeformFormat;

/** Lists the formats that a plan's record may keep for this text. */
export const listEarlierFormats = (path: string, text: string): PlanFormat[] =>
  [READERS, FORMAT_1_READERS].flatMap((all) => all.find((format) => format.fits(path, text)) ?? []);

/** A plan that has been begun keeps its reader, since another would give its tasks other ids. */
export function detectFormat(path: string, text: string, begun: BegunPlan | undefined): PlanFormat {
  if (begun?.split && freeformFormat.fits(path, text)) return freeformFormat;
  const fits = (format: PlanFormat) => format.fits(path, text);
  const kept = READERS.find(({ name }) => name === begun?.reader);
  if (kept && fits(kept)) return kept;
  const isFromFormat1 = begun !== undefined && begun.reader === undefined;
  const format = (isFromFormat1 ? [landfallFormat, ...FORMAT_1_READERS] : READERS).find(fits);
  // Almost any checkbox makes a file a checklist, so a task table is the stronger sign.
  if ((!format || format.name === "checklist") && findTaskTables(text).length > 0) {
    return kept || isFromFormat1 || isPlainTaskTable(text) || isMeantAsSpec(text) ? landfallFormat : freeformFormat;
  }
  if (format && (isFromFormat1 || (format.isSure?.(path, text) ?? true))) return format;
  // A plan that has lost its tasks is refused, and Landfall's own reader says what it lacks.
  return kept || isFromFormat1 || isMeantAsSpec(text) || !fits(freeformFormat) ? landfallFormat : freeformFormat;
}
