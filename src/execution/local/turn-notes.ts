import { rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import type { Spend } from "../../core/records/index.ts";
import { listPathsIn, readNote, writeNote } from "../../platform/files/index.ts";
import { startHeartbeat } from "../../platform/process/index.ts";
import { type OpenTurn, type TurnResult, turnResultSchema } from "../executor.ts";

// A turn has a note on disk from its start until its result is committed, so that no kill can leave it uncounted.

const noteSchema = turnResultSchema.extend({ task: z.string().optional(), isUnderWay: z.boolean().optional() });

const locateNotes = (home: string) => join(home, "turns");
const locateNote = (home: string, key: string) => join(locateNotes(home), `${key}.json`);

/** No flush is worth its time here, since a power cut that takes the note has ended the turn too. */
export function writeTurnNote(home: string, { key, task }: OpenTurn, result: z.infer<typeof noteSchema>): void {
  writeNote(locateNote(home, key), { ...result, task: task?.id }, { durable: false });
}

/** A turn that never ended has reported no usage. */
export function createKilledResult(start: Pick<Spend, "role" | "at" | "tier">): TurnResult {
  const spend = { ...start, seconds: 0, usd: null, inputTokens: null, outputTokens: null };
  return { ending: { kind: "interrupted" }, spend, denials: [] };
}

/** Notes the turn as killed, and touches the note each second until the returned function is called. */
export function noteTurnStart(home: string, turn: OpenTurn, start: Pick<Spend, "role" | "at" | "tier">): () => void {
  writeTurnNote(home, turn, { ...createKilledResult(start), isUnderWay: true });
  return startHeartbeat(locateNote(home, turn.key));
}

export function readTurnNote(home: string, key: string): TurnResult | undefined {
  const file = locateNote(home, key);
  const note = readNote(file, noteSchema);
  if (!note) return undefined;
  const { task: _, isUnderWay, ...result } = note;
  if (!isUnderWay) return result;
  const lived = statSync(file).mtimeMs - Date.parse(result.spend.at ?? "");
  return { ...result, spend: { ...result.spend, seconds: lived > 0 ? Math.round(lived / 1000) : 0 } };
}

export function removeTurnNote(home: string, key: string): void {
  rmSync(locateNote(home, key), { force: true });
}

export function listNotedTurns(home: string): OpenTurn[] {
  return listPathsIn(locateNotes(home)).flatMap((file) => {
    const note = file.endsWith(".json") && readNote(file, noteSchema);
    if (!note) return [];
    return { role: note.spend.role, key: basename(file, ".json"), task: note.task ? { id: note.task } : null };
  });
}

/** A turn that has been taken, and whose cost may be in no record yet. */
export interface LeftTurn {
  task: string | undefined;
  spend: Spend;
}

export function readLeftTurns(home: string): LeftTurn[] {
  return listNotedTurns(home).flatMap(({ key, task }) => {
    const note = readTurnNote(home, key);
    return note ? { task: task?.id, spend: note.spend } : [];
  });
}
