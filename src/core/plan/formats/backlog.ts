import { posix } from "node:path";
import { parseDocument } from "yaml";
import { joinParagraphs } from "../../../lib/index.ts";
import { tickCheckboxes } from "../markdown/edits.ts";
import { findField, parseFrontMatter, readApprovalStatus, readListField, setField } from "../markdown/front-matter.ts";
import { normalizeTitle } from "../markdown/inline.ts";
import { getSectionLines } from "../markdown/outline.ts";
import { hasOpenBox, joinLines, type Line, scanMarkdown } from "../markdown/scan.ts";
import { createWarning, type PlanFiles, type PlanFormat } from "../model.ts";
import { chooseEntryId, parseStatus, readStatusEntries, warnOfEarlierPlans } from "./entry-tasks.ts";
import { globBesidePlan, resolveBesidePlan } from "./paths.ts";
import { holdAsDraft } from "./task-list/read.ts";
import { isManualTitle, listCheckboxes } from "./task-list/task-list.ts";

const FOLDER = /(?:^|\/)\.?backlog\/(?:archive\/)?(?:tasks|drafts|completed)\//;
const MARKER = /^<!-- (?:AC|DOD|SECTION:\w+):(?:BEGIN|END) -->\s*$/m;
const CONFIG = "../config.yml";
/** These sections report on the work, so an entry in one does not reopen the task. */
const LOG = /^(?:implementation notes|final summary|comments)$/;
const IN_DRAFTS = "This task is a draft. Promote it with `backlog draft promote`, and run the new file.";

/** Reads a Backlog.md task: one file, with its status in the front matter and its criteria as boxes. */
export const backlogFormat: PlanFormat = {
  name: "backlog",
  fits(path, text) {
    const { lines } = scanMarkdown(text);
    const has = (name: string) => findField(lines, name) !== undefined;
    return (
      ["id", "title", "status"].every(has) && (FOLDER.test(path) || MARKER.test(text) || /^created_date:/m.test(text))
    );
  },
  siblings: (path) => (FOLDER.test(path) ? [globBesidePlan(path, CONFIG)] : []),
  read(path, files) {
    const text = files.get(path) ?? "";
    const front = parseFrontMatter(text);
    const [id = "", title = "", status = ""] = ["id", "title", "status"].map((name) =>
      String(front.get(name) ?? "").trim(),
    );
    const isDone = status.toLowerCase() === findDoneStatus(path, files).toLowerCase();
    const state = isDone ? "done" : parseStatus(status);
    const { work, log } = splitBody(text);
    const leftOpen = createWarning(1, `The status is ${status}, so the open boxes are not run.`);
    const reading = readStatusEntries(
      [{ id: chooseEntryId(id, 0), title, text: joinParagraphs(title, joinLines(work)), line: 1, state }],
      {
        title: title || posix.parse(path).name,
        constraints: joinLines(log),
        problems: [
          ...(state === "done" && work.some(hasOpenBox) ? [leftOpen] : []),
          ...warnOfEarlierPlans(state === "open" ? readListField(front, "dependencies") : []),
        ],
      },
    );
    return holdAsDraft(reading, explainDraft(path, files, status));
  },
  tick(path, files, tasks) {
    if (tasks.every(({ done }) => done)) return new Map();
    const text = files.get(path) ?? "";
    const forAgent = splitBody(text).work.filter(
      ({ bullet }) => !isManualTitle(bullet?.text.replace(/^#\d+ /, "") ?? ""),
    );
    const ticked = tickCheckboxes(text, listCheckboxes(forAgent));
    return new Map([[path, setField(ticked, "status", findDoneStatus(path, files))]]);
  },
};

function explainDraft(path: string, files: PlanFiles, status: string): string | undefined {
  if (FOLDER.test(path) && posix.dirname(path).endsWith("drafts")) return IN_DRAFTS;
  if (readApprovalStatus(scanMarkdown(files.get(path) ?? "").lines) !== "draft") return undefined;
  const ready = listStatuses(path, files).find((other) => other.toLowerCase() !== status.toLowerCase()) ?? "To Do";
  return `The status is ${status}. Set it to ${ready} to run the task.`;
}

function splitBody(text: string): { work: Line[]; log: Line[] } {
  const { lines } = scanMarkdown(text);
  const headings = lines.filter(({ heading }) => heading?.level === 2 && LOG.test(normalizeTitle(heading.title)));
  const log = new Set(headings.flatMap((heading) => getSectionLines(lines, heading)));
  const body = lines.filter((line) => line.kind !== "frontMatter" && !MARKER.test(line.text));
  return { work: body.filter((line) => !log.has(line)), log: body.filter((line) => log.has(line)) };
}

/** A project names its own statuses. */
function listStatuses(path: string, files: PlanFiles): string[] {
  return readListField(parseDocument(files.get(resolveBesidePlan(path, CONFIG)) ?? ""), "statuses");
}

/** The last status means done, unless it is one such as "Cancelled". */
function findDoneStatus(path: string, files: PlanFiles): string {
  const statuses = listStatuses(path, files);
  const done = statuses.find((status) => parseStatus(status) === "done");
  return done ?? statuses.findLast((status) => parseStatus(status) === "open") ?? "Done";
}
