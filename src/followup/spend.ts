import { isDeepStrictEqual } from "node:util";
import type { Session } from "../engine/session.ts";
import { editParent } from "../engine/write/parent.ts";
import type { Spend } from "../records/casework.ts";
import type { PlanRecord } from "../records/plan-record.ts";

/** A remembered answer comes with the turns that it once cost, and those count once. */
export function charged(record: PlanRecord, turns: readonly Spend[]): PlanRecord {
  const unseen = turns.filter((turn) => !record.turns.some((known) => isDeepStrictEqual(known, turn)));
  return unseen.length === 0 ? record : { ...record, turns: [...record.turns, ...unseen] };
}

export async function commitSpend(session: Session, turns: readonly Spend[]): Promise<void> {
  if (turns.length === 0) return;
  await editParent(session, (snapshot) => {
    const record = charged(snapshot.record, turns);
    return record === snapshot.record ? undefined : { message: { type: "chore", subject: "Record a turn" }, record };
  });
}
