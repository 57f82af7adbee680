import type { Snapshot, TaskBranch } from "../../core/rules/index.ts";
import { maskTurn, rescueTurn, type Workspace } from "../../execution/index.ts";
import { loadSecrets, type Session } from "../../store/index.ts";
import { getTurnStart, keepLeftTurn } from "./keep-turn.ts";
import { readBranchAt } from "./late-spend.ts";

/** Commits what interrupted implementers left in their worktrees, and returns whether there was anything. */
export async function rescueInterruptedTurns(session: Session, workspace: Workspace, task?: string): Promise<boolean> {
  let rescued = false;
  for (const slot of workspace.pool.listClaimed()) {
    const claim = slot.readClaim();
    if (task !== undefined && claim?.task !== task) continue;
    const snapshot = await session.readSnapshot();
    const start = claim && slot.exists() ? await readBranchAt(session, claim.task, claim.tip) : undefined;
    if (start && !isCommitted(snapshot, start)) {
      if (snapshot.branches.get(start.record.task)?.obstacle) continue;
      await rescueTurn(workspace, slot, getTurnStart(snapshot, start), async (turn) =>
        keepLeftTurn(session, snapshot, start, await maskTurn(turn, await loadSecrets(session))),
      );
      const text = "Kept the files of the turn that was interrupted.";
      session.system.report({ kind: "notice", task: start.record.task, text });
      rescued = true;
    }
    slot.unclaim();
  }
  return rescued;
}

/** The kill may have come just after the turn's commit. */
function isCommitted({ branches, landed }: Snapshot, { record }: TaskBranch): boolean {
  const present = branches.get(record.task)?.record ?? landed.get(record.task);
  return present !== undefined && present.turns.length > record.turns.length;
}
