import type { Oid } from "../platform/git/index.ts";
import type { CapturedWork, Executor, SaveResult, TurnResult } from "./executor.ts";
import type { CommitScreen } from "./secrets/commit-screen.ts";
import type { Secrets } from "./secrets/secrets.ts";

/** Masks secrets in all that agents say and commands print, so that no later code can store or send a secret. */
export function maskExecutor(executor: Executor, secrets: Secrets): Executor {
  const masking = (save: SaveResult) => async (result: TurnResult) => save(await maskTurn(result, secrets));
  return {
    // Only known secrets are masked, since a test's name identifies the test and may quote a fake key.
    runTests: async (job, signal) => secrets.mask(await executor.runTests(job, signal), { knownOnly: true }),
    runTurn: (job, save, signal) => executor.runTurn(job, masking(save), signal),
    listOpenTurns: () => executor.listOpenTurns(),
    collectTurn: (job, save) => executor.collectTurn(job, masking(save)),
  };
}

export async function maskTurn(result: TurnResult, secrets: Secrets): Promise<TurnResult> {
  secrets.refresh();
  const { ending, denials } = result;
  return { ...result, ...(await secrets.mask({ ending, denials })) };
}

/** Replaces secrets and very large files with markers, so that the work can be committed and pushed. */
export async function cleanWork(screen: CommitScreen, start: Oid, work: CapturedWork): Promise<CapturedWork> {
  const untracked = work.untracked && {
    paths: await screen.secrets.mask(work.untracked.paths),
    tree: work.untracked.tree && (await screen.clean(undefined, work.untracked.tree)),
  };
  const leftOut = await screen.secrets.mask(work.leftOut);
  return { ...work, tree: await screen.clean(start, work.tree), untracked, leftOut };
}
