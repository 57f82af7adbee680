import { EventEmitter, once } from "node:events";
import { isDeepStrictEqual } from "node:util";
import type { PlanSplit } from "../core/plan/index.ts";
import { decide, hasWorkLeft, isOvertaken, type RunSettings, type Snapshot, type Step } from "../core/rules/index.ts";
import type { Workspace } from "../execution/index.ts";
import { formatList, UnsavedWorkError } from "../lib/index.ts";
import { GitFailure } from "../platform/git/index.ts";
import { PlanNameTakenError } from "../platform/process/index.ts";
import { TaskObstructed } from "../store/index.ts";
import { ApprovalWait } from "./approval-wait.ts";
import { ChangeWatcher } from "./change-watcher.ts";
import type { Controller } from "./controller.ts";
import { performStep } from "./perform.ts";
import { askForBudgetOnce } from "./steps/budget.ts";
import { collectOpenTurn, isPassedOver } from "./work/open-turns.ts";
import { rescueInterruptedTurns } from "./work/rescue.ts";

/** How soon a person's decision, an edit to the plan or the end of a limit is noticed. */
const POLL_MS = 2000;

interface Decision {
  snapshot: Snapshot;
  settings: RunSettings;
  wanted: Step[];
}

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
  const readSettings = askForBudgetOnce(asked);
  const alarm = new EventEmitter();
  const wake = () => alarm.emit("wake");

  await rescueInterruptedTurns(session, workspace);
  const openTurns = new Set(await turns.listOpenTurns());

  /** The split that the person has seen, as the confirmation or `onSplit` showed it. */
  let shown: { split: PlanSplit | undefined } | undefined;

  async function decideNext(busy: Step[]): Promise<Decision | "wait" | "end"> {
    const snapshot = await session.readSnapshot().catch((error) => approval.tolerate(error));
    if (!snapshot) return "wait";
    if (snapshot.record && snapshot.record.plan !== session.location.path) throw new PlanNameTakenError();
    await watcher.compare(snapshot);
    const settings = readSettings(snapshot);
    const split = snapshot.record?.split;
    shown ??= { split };
    if (split && !isDeepStrictEqual(split, shown.split)) {
      if (busy.some(({ kind }) => kind === "split")) return "wait";
      shown = { split };
      // Other plans may use the job of the split while a person reads it.
      seat.admit([], busy);
      await controller.onSplit?.(snapshot);
      // The person may have taken long, and edited the plan meanwhile.
      return decideNext(busy);
    }
    system.follow?.(snapshot, session);
    for (const [step, stop] of running) if (isOvertaken(snapshot, step)) stop.abort();
    if (!settings.onDraft) approval.follow(snapshot);
    if (snapshot.plan.draft && settings.onDraft !== "go on") return settings.onDraft === "end" ? "end" : "wait";

    const tested = mergeQueue.list(snapshot);
    const wanted = decide(snapshot, { running: busy, pausedRoles: turns.listPausedRoles(), tested }, settings);
    const passedOver = [...openTurns].find((turn) => isPassedOver(snapshot, turn, { running: busy, wanted }));
    if (passedOver) {
      openTurns.delete(passedOver);
      await collectOpenTurn(session, turns, snapshot, passedOver);
      return decideNext(busy);
    }
    const hasWork = wanted.length + busy.length > 0 || hasWorkLeft(snapshot, tested, settings);
    return hasWork ? { snapshot, settings, wanted } : "end";
  }

  function startSteps({ snapshot, settings, wanted }: Decision, busy: Step[]): void {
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
  }

  function endWith(error: unknown): "end" {
    errors.push(error);
    return "end";
  }

  const poll = setInterval(wake, POLL_MS);
  const stopWatchingJobs = seat.watchJobs(wake);
  system.signal.addEventListener("abort", wake);
  for (;;) {
    const woken = once(alarm, "wake");
    // The steps are listed before the snapshot is read, so that one which ends meanwhile does not look undone.
    const busy = [...running.keys()];
    const next = errors.length > 0 || system.signal.aborted ? "end" : await decideNext(busy).catch(endWith);
    // A plan that has failed, or that cannot decide, keeps only the jobs of its running steps.
    if (next === "wait" || next === "end") seat.admit([], busy);
    else startSteps(next, busy);
    if (next === "end" && busy.length === 0) break;
    await woken;
  }
  clearInterval(poll);
  stopWatchingJobs();
  system.signal.removeEventListener("abort", wake);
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
