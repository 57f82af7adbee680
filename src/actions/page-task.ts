import { basename } from "node:path";
import { narrate } from "../agents/activity.ts";
import { ownPaths } from "../engine/protected.ts";
import { tasksOf } from "../engine/rules/standing.ts";
import { recordOf } from "../engine/snapshot.ts";
import { LandfallError } from "../errors.ts";
import { mergeBase, short } from "../git/commits.ts";
import { patch } from "../git/diffs.ts";
import { tail } from "../process/output.ts";
import { casework } from "../records/casework.ts";
import { total } from "../records/spend.ts";
import { logFolder } from "../workspace/workshop.ts";
import { chosenTask } from "./log.ts";
import { logFiles } from "./log-files.ts";
import type { Sight } from "./page-lookout.ts";

const MOST_DIFF_CHARACTERS = 1024 * 1024;
const MOST_LOG_BYTES = 1024 * 1024;
const FILE_HEADER = "\ndiff --git ";
const UNSEEN = /[^\P{Cc}\n\t\r]|\r(?!\n|$)|[\u202a-\u202e\u2066-\u2069]/gu;

/** A task of the plan's, a fix wave or sync that has landed, or the whole branch, which has no id. */
function subjectOf({ snapshot, site }: Sight, typed: string) {
  const id = chosenTask(snapshot, typed);
  const task = tasksOf(snapshot).find((candidate) => candidate.id === id);
  const record = id === undefined ? undefined : recordOf(snapshot, id);
  return { isFinal: id === undefined, task, record, folder: logFolder(site.location.home, id) };
}

export async function detailOf(sight: Sight, typed: string) {
  const { isFinal, task, record, folder } = subjectOf(sight, typed);
  const { findings, rulings, turns, log } = (isFinal ? sight.snapshot.record : record) ?? casework.parse({});
  const printed = (await logFiles(folder)).filter(({ bytes }) => bytes > 0);
  return {
    title: task?.title ?? record?.title ?? "The whole branch",
    text: task?.text ?? "",
    summary: record?.summary ?? "",
    /** Known from the task's first test run, while the status has them only once it has landed. */
    proofs: record?.proofs ?? [],
    ...{ findings, rulings, turns, log },
    spend: total(turns),
    files: printed.map(({ path, began, what, extension }) => ({
      name: basename(path),
      at: began.getTime(),
      what,
      extension,
    })),
  };
}

/** The end of one of the task's logs. An agent's events are put into words. */
export async function transcriptOf(sight: Sight, typed: string, name: string) {
  const { folder } = subjectOf(sight, typed);
  const file = (await logFiles(folder)).find(({ path }) => basename(path) === name);
  if (!file)
    throw new LandfallError("input", `${typed} has no log named ${name}.`, "`landfall log` lists those that it has.");
  const isCut = file.bytes > MOST_LOG_BYTES;
  const text = await tail(file.path, MOST_LOG_BYTES);
  if (file.extension !== "out") return { text, isCut };

  async function* wholeLines() {
    yield* text.split("\n").slice(isCut ? 1 : 0);
  }
  const told: string[] = [];
  for await (const words of narrate(wholeLines())) told.push(words);
  return { text: told.join("\n"), isCut };
}

/** What the reviewer is shown. `isGone` where its commits were squashed and pruned. */
export async function diffOf(sight: Sight, typed: string) {
  const { site, snapshot } = sight;
  const { isFinal, record } = subjectOf(sight, typed);
  const [from, to] = isFinal ? await branchRange(sight) : [record?.base, record?.head];
  const nothing = { range: "", patch: "", isCut: false, isGone: false };
  if (!from || !to) return nothing;
  const range = `${short(from)}..${short(to)}`;
  const { objects } = site.repo;
  if (!(await objects.has(from)) || !(await objects.has(to))) return { ...nothing, range, isGone: true };

  const [, ...files] = (await patch(site.repo, from, to, ownPaths(snapshot))).split(FILE_HEADER);
  let room = MOST_DIFF_CHARACTERS;
  const shown = files.filter(({ length }) => {
    if (length > room) return false;
    room -= length;
    return true;
  });
  const text = shown.map((file) => FILE_HEADER + file).join("");
  return { ...nothing, range, patch: withUnseenSpelt(text), isCut: shown.length < files.length };
}

/** What a merge would bring into the user's branch or, once it has, what was reviewed. */
async function branchRange({ site, snapshot: { parent, record, tip } }: Sight) {
  if (parent === "uncut") return [record?.start, record?.finish?.reviewed];
  return [await mergeBase(site.repo, tip, site.location.origin), tip];
}

/** In code, a character that cannot be seen is something for the reader to know about. */
function withUnseenSpelt(text: string): string {
  return text.replace(UNSEEN, (unseen) => `‹U+${unseen.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`);
}
