import { listProtectedPaths } from "../../core/rules/index.ts";
import { captureWork, findView, hasHook, nameNewLog, prepareSlot, runHook } from "../../execution/index.ts";
import { hasStagedChanges, setHead } from "../../platform/git/index.ts";
import { commitCapturedWork } from "../work/capture.ts";
import { conflictMarkersGate } from "./conflict-markers.ts";
import type { Gate, GateResult } from "./gate.ts";
import { secretsGate } from "./secrets.ts";

/** Runs the repository's pre-commit hook. A hook that formats files changes the work, as it would change a commit. */
export const preCommitGate: Gate = {
  name: "pre-commit",
  step: "verify",
  needs: [secretsGate, conflictMarkersGate],
  runsOn: "work",
  parkable: false,
  guardsHistory: true,

  async check({ session, workspace, snapshot, record }) {
    const { repo } = session;
    if (!record.draftOn || !hasHook(repo, "pre-commit")) return { faults: [] };
    return workspace.pool.withSlot(record.task, async (slot): Promise<GateResult> => {
      await prepareSlot(workspace, slot, record.head, "check", record.task);
      await setHead(repo, slot.worktree, await findView(repo, record.base, "check"));
      const log = nameNewLog(workspace.home, record.task, "pre-commit");
      const failure = await runHook(workspace, slot, "pre-commit", { log });
      if (failure) {
        return { faults: [{ text: `The repository's pre-commit hook ${failure.how}.`, output: failure.output }] };
      }
      const checked = await findView(repo, record.head, "check");
      if (!(await hasStagedChanges(repo, slot.worktree, checked))) return { faults: [] };

      const protectedPaths = listProtectedPaths(snapshot);
      const work = await captureWork(workspace, slot, { commit: record.head, protectedPaths });
      const { head, draftOn, untracked, log: history } = await commitCapturedWork(session, snapshot, record, work);
      return { faults: [], update: (now) => ({ ...now, head, draftOn, untracked, log: history }) };
    });
  },
};
