import { basename } from "node:path";
import { formatTranscript } from "../../adapters/agents/index.ts";
import { baseRecordSchema, sumSpend } from "../../core/records/index.ts";
import { findTaskRecord, formatWholeSummary, listAllTasks, listOwnPaths } from "../../core/rules/index.ts";
import { LandfallError, shortenOid, spellOutInvisible } from "../../lib/index.ts";
import { readTail } from "../../platform/files/index.ts";
import { findMergeBase, formatPatch } from "../../platform/git/index.ts";
import { createTextBudget } from "../../run/index.ts";
import { describeEvidence } from "../common/evidence.ts";
import { findRecordId } from "../common/find-task.ts";
import { type LogFile, listLogFiles } from "../common/log-files.ts";
import type { PlanReading } from "./plan-reader.ts";

const MAX_LOG_BYTES = 1024 * 1024;

/** Finds a task of the plan, a fix wave or sync that has landed, or the whole branch, which has no id. */
function findSubject({ snapshot }: PlanReading, typed: string) {
  const id = findRecordId(snapshot, typed);
  const task = listAllTasks(snapshot).find((candidate) => candidate.id === id);
  const record = id === undefined ? undefined : findTaskRecord(snapshot, id);
  return { id, isFinal: id === undefined, task, record };
}

export async function readTaskDetail(reading: PlanReading, typed: string) {
  const { id, isFinal, task, record } = findSubject(reading, typed);
  const { findings, rulings, turns, log } = (isFinal ? reading.snapshot.record : record) ?? baseRecordSchema.parse({});
  const printed = (await listLogFiles(reading.store.location.home, id)).filter(({ bytes }) => bytes > 0);
  return {
    title: task?.title ?? record?.title ?? "The whole branch",
    text: task?.text ?? "",
    summary: formatWholeSummary(record ?? {}),
    ...describeEvidence(reading.snapshot, id),
    attempts: isFinal ? null : (record?.attempt ?? 1),
    findings,
    rulings,
    turns,
    log,
    spend: sumSpend(turns),
    files: printed.map(describeLogFile),
  };
}

function describeLogFile({ path, began, what, extension }: LogFile) {
  return { name: basename(path), at: began.getTime(), what, extension };
}

/** Reads the end of one of the task's logs, with an agent's events put into words. */
export async function readTaskTranscript(reading: PlanReading, typed: string, name: string) {
  const { id } = findSubject(reading, typed);
  const file = (await listLogFiles(reading.store.location.home, id)).find(({ path }) => basename(path) === name);
  if (!file) throw new LandfallError("input", `${typed} has no log named ${name}.`, "`landfall log` lists its logs.");
  const isCut = file.bytes > MAX_LOG_BYTES;
  const text = await readTail(file.path, MAX_LOG_BYTES);
  if (file.extension !== "out") return { text, isCut };

  const lines: string[] = [];
  for await (const line of formatTranscript(text.split("\n").slice(isCut ? 1 : 0))) lines.push(line);
  return { text: lines.join("\n"), isCut };
}

const MAX_DIFF_CHARACTERS = 1024 * 1024;
const FILE_HEADER = "\ndiff --git ";

/**
 * Reads the change that the reviewer judges, or what an earlier generation landed. `isGone` is true when its commits
 * were squashed and pruned.
 */
export async function readTaskDiff(reading: PlanReading, typed: string, generation?: number) {
  const { store, snapshot } = reading;
  const { isFinal, record } = findSubject(reading, typed);
  const work = record?.earlierWork?.find((earlier) => earlier.generation === generation) ?? record;
  const [from, to] = isFinal ? await findBranchRange(reading) : [work?.base, work?.head];
  const empty = { range: "", patch: "", isCut: false, isGone: false };
  if (!from || !to) return empty;
  const range = `${shortenOid(from)}..${shortenOid(to)}`;
  const { objects } = store.repo;
  if (!(await objects.has(from)) || !(await objects.has(to))) return { ...empty, range, isGone: true };

  const [, ...files] = (await formatPatch(store.repo, from, to, listOwnPaths(snapshot))).split(FILE_HEADER);
  const shown = files.filter(createTextBudget(MAX_DIFF_CHARACTERS));
  const text = shown.map((file) => FILE_HEADER + file).join("");
  return { ...empty, range, patch: spellOutInvisible(text), isCut: shown.length < files.length };
}

/** The range is what a merge would bring into the user's branch or, after that merge, what was reviewed. */
async function findBranchRange({ store, snapshot: { parent, record, tip } }: PlanReading) {
  if (parent === "uncut") return [record?.start, record?.finish?.reviewed];
  return [await findMergeBase(store.repo, tip, store.location.origin), tip];
}
