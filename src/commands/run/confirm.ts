import type { Plan } from "../../core/plan/index.ts";
import type { Snapshot } from "../../core/rules/index.ts";
import { requireTemporalSdk } from "../../execution/index.ts";
import { LandfallError } from "../../lib/index.ts";
import { requireApprovedPlan, type Session } from "../../store/index.ts";
import type { RunSetup } from "../common/drive.ts";
import { getPlanNames } from "../common/find-plan.ts";
import {
  checkAgents,
  requireLfs,
  requireMovableParent,
  requireReadyAgents,
  requireUnencryptedPlan,
} from "../common/preflight.ts";
import { readSpecState } from "../common/spec-state.ts";
import { buildRunPreview, type PreviewExtras, type RunPreview } from "./preview.ts";

/** Shows a run to the person, and asks whether to start it. */
export interface RunPrompter {
  show(preview: RunPreview): void;
  /**
   * Throws if the answer is no. Returns false if the run has been handed to another process.
   * In a run of several plans, `session` is the first of them, and `queue` has all their names.
   */
  confirm(session: Session, queue?: string[]): Promise<boolean>;
  /** Shows how the planner has split a free-form plan. */
  showSplit(plan: Plan, isQueue: boolean): void;
  /** Asks whether to build the split that was just shown, and throws if not. It is missing where nobody is to be asked. */
  confirmSplit?: ((parent: string, isQueue: boolean) => Promise<void>) | undefined;
}

export async function requireRunnablePlan(session: Session, snapshot: Snapshot): Promise<void> {
  const { typed } = getPlanNames(session);
  const { blocker } = await readSpecState(session, snapshot, session.system.cwd);
  if (blocker) throw new LandfallError("person", blocker, `Let it finish: landfall spec ${typed}`);
  await requireUnencryptedPlan(session.repo, snapshot);
  requireApprovedPlan(snapshot.plan, typed);
}

/** Shows the run, refuses one that could not work, and asks. Returns whether this process is to go on. */
export async function confirmRun(
  session: Session,
  snapshot: Snapshot,
  setup: RunSetup,
  prompter: RunPrompter,
  { dryRun, ...extras }: PreviewExtras & { dryRun?: boolean | undefined },
): Promise<boolean> {
  const { preview, requireStartable } = await inspectRun(session, snapshot, setup, extras);
  prompter.show(preview);
  if (dryRun) return false;
  await requireStartable();
  return prompter.confirm(session);
}

/** A run that could not work is still shown, and is refused only by `requireStartable`. */
export async function inspectRun(
  session: Session,
  snapshot: Snapshot,
  setup: RunSetup,
  extras: PreviewExtras,
  queued?: readonly Snapshot[],
) {
  const { repo, location, config, system } = session;
  // Workers use their own logins.
  const checks = config.workers ? new Map() : await checkAgents(setup.agents, repo.root, config, system.env);
  async function requireStartable(): Promise<void> {
    if (snapshot.parent === "uncut" && location.cutRefusal) throw location.cutRefusal;
    requireReadyAgents(checks);
    if (config.workers) requireTemporalSdk("controller");
    await Promise.all([requireMovableParent(session, snapshot), requireLfs(repo, snapshot.tip)]);
  }
  return { preview: await buildRunPreview(session, snapshot, setup, checks, extras, queued), requireStartable };
}
