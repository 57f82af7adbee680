import { EventEmitter, once } from "node:events";
import { isDeepStrictEqual } from "node:util";
import type { PlanSplit } from "../core/plan/index.ts";
import { decide, hasWorkLeft, isOvertaken, type RunSettings, type Step } from "../core/rules/index.ts";
import type { Workspace } from "../execution/index.ts";
import { formatList, UnsavedWorkError } from "../lib/index.ts";
import { GitFailure } from "../platform/git/index.ts";
import { PlanNameTakenError } from "../platform/process/index.ts";
import { TaskObstructed } from "../store/index.ts";
import { ApprovalWait } from "./approval-wait.ts";
import { ChangeWatcher } from "./change-watcher.ts";
import type { Controller } from "./controller.ts";
import { performStep } from "./perform.ts";
import { collectSkippedTurn } from "./work/open-turns.ts";
import { rescueInterruptedTurns } from "./work/rescue.ts";

/** How soon a person's decision, an edit to the plan or the end of a limit is noticed. */
const POLL_MS = 2000;

/**
 * Reads a snapshot, decides and performs, until nothing is left to do. After an error or an interruption nothing new
 * starts, and the steps under way are left to commit what they have.
 */
export async function runLoop(controller: Controller, asked: RunSettings): Promise<void> {
  const { session, workspace, turns, mergeQueue, seat } = controller;
  const { system } = session;
  const running = new Map<Step, AbortController>();
  const errors: unknown[] = [];
  const watcher = new ChangeWatcher(session);
  const approval = new ApprovalWait(session);
  const alarm = new EventEmitter();
  const wake = () => alarm.emit("wake");

  /** The split that the person has seen, as the confirmation or `onSplit` showed it. */
  let shown: { split: PlanSplit | undefined } | undefined;

  let settings = asked;
  let found: { budget: number | undefined } | undefined;
  let hasDecided = false;

  /** Returns whether the run has work left. */
  async function startSteps(busy: Step[]): Promise<boolean> {
    const snapshot = await session.readSnapshot().catch((error) => approval.tolerate(error));
    if (!snapshot) return true;
    if (snapshot.record && snapshot.record.plan !== session.location.path) throw new PlanNameTakenError();
    await watcher.compare(snapshot);
    // The run's own budget is recorded once, so that a person can change it while the run goes on.
    found ??= { budget: snapshot.record?.budget };
    if (snapshot.record?.budget !== found.budget) settings = { ...asked, budget: undefined };
    const split = snapshot.record?.split;
    shown ??= { split };
    if (split && !isDeepStrictEqual(split, shown.split)) {
      if (busy.some(({ kind }) => kind === "split")) return true;
      shown = { split };
      // Other plans may use the job of the split while a person reads it.
      seat.admit([], busy);
      await controller.onSplit?.(snapshot);
      // The person may have taken long, and edited the plan meanwhile.
      return startSteps(busy);
    }
    system.follow?.(snapshot, session);
    for (const [step, stop] of running) if (isOvertaken(snapshot, step)) stop.abort();
    if (await collectSkippedTurn(session, turns, snapshot)) return startSteps(busy);
    if (!settings.onDraft) approval.follow(snapshot);
    if (snapshot.plan.draft && settings.onDraft !== "go on") return settings.onDraft !== "end";
    const tested = mergeQueue.list(snapshot);
    const wanted = decide(snapshot, { running: busy, pausedRoles: turns.listPausedRoles(), tested }, settings);
    hasDecided = true;
    for (const step of seat.admit(wanted, busy)) {
      const stop = new AbortController();
      running.set(step, stop);
      performStep(controller, snapshot, step, settings, stop.signal)
        .catch((error) => error instanceof TaskObstructed || errors.push(error))
        .finally(() => {
          running.delete(step);
          wake();
        });
    }
    return running.size > 0 || hasWorkLeft(snapshot, tested, settings);
  }

  await rescueInterruptedTurns(session, workspace);
  const poll = setInterval(wake, POLL_MS);
  const stopWatchingJobs = seat.watchJobs(wake);
  system.signal.addEventListener("abort", wake);
  for (;;) {
    const woken = once(alarm, "wake");
    // The steps are listed before the snapshot is read, so that one which ends meanwhile does not look undone.
    const busy = [...running.keys()];
    hasDecided = false;
    const mayGoOn = errors.length === 0 && !system.signal.aborted;
    const hasWork = mayGoOn && (await startSteps(busy).catch((error) => void errors.push(error)));
    if (!hasWork && busy.length === 0) break;
    // A plan that has failed, or that cannot decide, keeps only the jobs of its running steps.
    if (!hasDecided) seat.admit([], busy);
    await woken;
  }
  clearInterval(poll);
  stopWatchingJobs();
  if (system.signal.aborted) requireSaved(workspace, errors);
  system.signal.throwIfAborted();
  if (errors.length > 0) throw errors[0];
}

/** An interruption hides the errors of the steps that it ended. An error that left work uncommitted must still be shown. */
function requireSaved(workspace: Workspace, errors: unknown[]): void {
  const unsaved = workspace.pool.listClaimed().map(({ path }) => path);
  const failure = errors.find((error) => error instanceof GitFailure || (error instanceof Error && "syscall" in error));
  if (unsaved.length === 0 && !failure) return;
  const cause = `Interrupted, and not all of the work could be committed. ${failure instanceof Error ? failure.message : ""}`;
  const hint = unsaved.length > 0 ? `The next run takes up the files in ${formatList(unsaved)}. ` : "";
  throw new UnsavedWorkError("environment", cause.trim(), `${hint}Run the same command again.`);
}
