import { posix } from "node:path";
import type * as z from "zod";
import { formatRecord, parseRecord } from "./file.ts";
import { mergeAppended } from "./ledger.ts";
import { anyRecordSchema, type MergeSides, mergePlanRecords, mergeRecords, mergeTaskRecords } from "./merge.ts";
import { getLedgerPath, getPlanFolder, getPlanRecordPath, getReceiptPath, getTasksFolder } from "./paths.ts";
import { planRecordSchema } from "./plan-record.ts";
import { formatReceipt, mergeReceipts, parseReceipt } from "./receipt.ts";
import { taskRecordSchema } from "./task-record.ts";

/** Merges any file in a plan's folder of records that two clones have changed. */
export function mergeRecordFile(path: string, texts: MergeSides<string>): string {
  const name = path.split("/")[1] ?? "";
  const read = <T>(schema: z.ZodType<T>): MergeSides<T> => ({
    base: texts.base === undefined ? undefined : parseRecord(schema, path, texts.base),
    ours: parseRecord(schema, path, texts.ours),
    theirs: parseRecord(schema, path, texts.theirs),
  });
  if (path === getLedgerPath(name)) return mergeAppended(texts.ours, texts.theirs);
  if (path === getReceiptPath(name)) {
    return formatReceipt(mergeReceipts(parseReceipt(path, texts.ours), parseReceipt(path, texts.theirs)));
  }
  if (path === getPlanRecordPath(name)) return formatRecord(mergePlanRecords(read(planRecordSchema)));
  if (posix.dirname(path) === getTasksFolder(name)) return formatRecord(mergeTaskRecords(read(taskRecordSchema)));
  // Other subfolders hold the users' copies. Either side will do, since copies are read by blob id.
  return posix.dirname(path) === getPlanFolder(name) ? formatRecord(mergeRecords(read(anyRecordSchema))) : texts.ours;
}
