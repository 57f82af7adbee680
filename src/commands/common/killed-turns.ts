import { resolveCommands } from "../../adapters/test-runners/index.ts";
import { findClaimedWorktrees } from "../../execution/index.ts";
import { rescueInterruptedTurns, withWorkspace } from "../../run/index.ts";
import type { Session } from "../../store/index.ts";
import { findLiveRun } from "./other-runs.ts";

/** Commits the files that a killed run's implementers left in their worktrees. A live run commits them by itself. */
export async function saveKilledTurns(session: Session): Promise<void> {
  const { repo, location, config } = session;
  if (findClaimedWorktrees(repo, location.home).length === 0 || (await findLiveRun(session))) return;
  const commands = resolveCommands(config, repo.root, session.system.env);
  await withWorkspace(session, { ...location, config, commands }, (workspace) =>
    rescueInterruptedTurns({ ...session, hookWorkspace: workspace }, workspace),
  );
}
