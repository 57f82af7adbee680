import { getTaskBranch } from "../../core/records/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import { type Claim, maskTurn, rescueTurn, type Workspace } from "../../execution/index.ts";
import { loadSecrets, type Session } from "../../store/index.ts";
import { readPulses } from "../journal.ts";
import { getTurnStart, keepTurn } from "./keep-turn.ts";

/** Commits what interrupted implementers left in their worktrees, and returns whether there was anything. */
export async function rescueInterruptedTurns(session: Session, workspace: Workspace, task?: string): Promise<boolean> {
  let rescued = false;
  for (const slot of workspace.pool.listClaimed()) {
    const claim = slot.readClaim();
    if (task !== undefined && claim?.task !== task) continue;
    const snapshot = await session.readSnapshot();
    const branch = claim && slot.exists() ? await findClaimedBranch(session, snapshot, claim) : undefined;
    if (branch) {
      if (branch.obstacle) continue;
      const time = await timeKilledTurn(workspace.home, slot.readClaimTime());
      await rescueTurn(workspace, slot, getTurnStart(snapshot, branch), async (turn) => {
        const timed = turn.spend.at === undefined ? { ...turn, spend: { ...turn.spend, ...time } } : turn;
        await keepTurn(session, snapshot, branch, await maskTurn(timed, await loadSecrets(session)));
      });
      const text = "Kept the files of the turn that was interrupted.";
      session.system.report({ kind: "notice", task: branch.record.task, text });
      rescued = true;
    }
    slot.unclaim();
  }
  return rescued;
}

/** A killed turn lasted from its claim to its run's last sign of life. */
async function timeKilledTurn(home: string, claimed: number | undefined) {
  if (claimed === undefined) return {};
  const until = (await readPulses(home)).findLast(({ since }) => since <= claimed)?.until ?? claimed;
  return { at: new Date(claimed).toISOString(), seconds: Math.round(Math.max(0, until - claimed) / 1000) };
}

/** Finds the branch that a turn's files belong on. There is none if they were committed before the kill. */
async function findClaimedBranch({ records, location }: Session, { branches, landed }: Snapshot, { task, tip }: Claim) {
  const branch = branches.get(task);
  if (branch?.tip === tip) return branch;
  const record = await records.readRecordOfTask(tip, task).catch(() => undefined);
  const present = branch?.record ?? landed.get(task);
  if (!record || (present && present.turns.length > record.turns.length)) return undefined;
  // A person's decision leaves the work as it was, so the files still fit.
  if (branch && !branch.edited && branch.record.head === record.head) return branch;
  return { name: getTaskBranch(location.name, task), tip, local: true, record, edited: false, obstacle: undefined };
}
