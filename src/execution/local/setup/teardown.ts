import { existsSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { sandboxSchema } from "../../../config/index.ts";
import { formatDuration, LandfallError, unique } from "../../../lib/index.ts";
import { listPathsIn, readNote, writeNote } from "../../../platform/files/index.ts";
import type { Repo } from "../../../platform/git/index.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { nameNewLog } from "../logs.ts";
import { runAfterSetup, type SlotPlace } from "../run-in-slot.ts";
import { Slot } from "../slot.ts";
import type { Workspace } from "../workspace.ts";

/** A person who has pressed Ctrl-C waits for this too. */
const MAX_TEARDOWN_MS = 120_000;
const SHOWN_LINES = 5;

/** A teardown that has yet to run. It has all that it needs, since a later command or another job may run it. */
const teardownSchema = z.object({
  command: z.string(),
  number: z.number(),
  path: z.string(),
  gitDir: z.string(),
  sandbox: sandboxSchema,
  timeoutMs: z.number(),
});
type Teardown = z.infer<typeof teardownSchema>;

const locateTeardowns = ({ commonDir }: Repo) => join(commonDir, "landfall", "teardowns");
export const locateTeardown = (repo: Repo, number: number): string => join(locateTeardowns(repo), `${number}.json`);

/** While this holds, the ports and databases of that LANDFALL_SLOT are still taken. */
export const isTeardownOwed = (repo: Repo, number: number): boolean => existsSync(locateTeardown(repo, number));

function listTeardowns(repo: Repo): Teardown[] {
  const files = listPathsIn(locateTeardowns(repo)).filter((file) => file.endsWith(".json"));
  return files.flatMap((file) => readNote(file, teardownSchema) ?? []);
}

const nameHome = (worktree: string) => basename(dirname(dirname(worktree)));

/** Names each plan, or other owner of a pool, that has a worktree which awaits its teardown. */
export const listSetUpPools = (repo: Repo): string[] => unique(listTeardowns(repo).map(({ path }) => nameHome(path)));

/** Lists a plan's worktrees that await their teardown, including any under an earlier LANDFALL_HOME. */
export function listSetUpWorktrees(repo: Repo, home: string): string[] {
  return listTeardowns(repo).flatMap(({ path }) => (nameHome(path) === basename(home) ? path : []));
}

/** Call this before setup starts, since a setup that fails or is killed may have started something too. */
export function oweTeardown({ repo, config }: Workspace, { number, worktree }: SlotPlace): void {
  const { teardown: command, sandbox, test } = config;
  if (!command || isTeardownOwed(repo, number)) return;
  const timeoutMs = Math.min(test.timeout, MAX_TEARDOWN_MS);
  writeNote(locateTeardown(repo, number), { command, number, ...worktree, sandbox, timeoutMs } satisfies Teardown);
}

/** Runs any teardown that a worktree is owed, except that of the slot number `inUse`. A failure is only reported. */
export async function tearDown(workspace: Workspace, path: string, inUse?: number): Promise<void> {
  const { repo } = workspace;
  for (const teardown of listTeardowns(repo).filter((owed) => owed.path === path && owed.number !== inUse)) {
    const problem = await runTeardown(workspace, teardown).catch((error) => {
      if (!(error instanceof LandfallError)) throw error;
      return `could not run: ${error.message}`;
    });
    rmSync(locateTeardown(repo, teardown.number), { force: true });
    if (problem) await reportProblem(workspace, teardown, problem);
  }
}

/** Tears down the worktrees of a plan, apart from those that hold a turn's files, which a teardown might delete. */
export async function tearDownPool(workspace: Workspace, home = workspace.home): Promise<void> {
  const { repo } = workspace;
  const unclaimed = listSetUpWorktrees(repo, home).filter((path) => !new Slot(repo, path).readClaim());
  await Promise.all(unique(unclaimed).map((path) => tearDown(workspace, path)));
}

async function runTeardown(workspace: Workspace, teardown: Teardown): Promise<string | undefined> {
  const { command, number, path, sandbox, timeoutMs } = teardown;
  const { repo, config, home } = workspace;
  // The repository may have moved since the note was written.
  const worktree = { path, gitDir: join(repo.commonDir, "worktrees", basename(teardown.gitDir)) };
  if (![path, worktree.gitDir].every((folder) => existsSync(folder))) return "could not run: its worktree is gone.";
  new Slot(repo, path).forgetSetup();

  const asInSetup = { ...config, sandbox, test: { ...config.test, timeout: timeoutMs } };
  // An interrupted run has to leave nothing behind either.
  const uninterrupted = { ...workspace, config: asInSetup, signal: new AbortController().signal };
  const log = nameNewLog(home, undefined, "teardown");
  const failure = await runAfterSetup(uninterrupted, { path, number, worktree }, command, log);
  if (!failure) return undefined;
  const how =
    failure.exit.kind === "timed-out" ? `did not end within ${formatDuration(timeoutMs / 1000)}` : failure.how;
  return [`${how}.`, ...failure.output.split("\n").slice(-SHOWN_LINES)].join("\n").trim();
}

async function reportProblem(workspace: Workspace, { command, number, path }: Teardown, problem: string) {
  const { repo, env, config, includedFiles: included, report } = workspace;
  const secrets = await Secrets.open(repo, { env, config, included, shared: "HEAD" });
  report(await secrets.mask(`Teardown (\`${command}\`, with LANDFALL_SLOT=${number} in ${path}) ${problem}`));
}
