import type { Snapshot } from "../../core/rules/index.ts";
import { formatCount, unique } from "../../lib/index.ts";
import { editParent, type Session, type System } from "../../store/index.ts";
import { openTrackerConnection } from "./connection.ts";
import { assignTicketKeys, findStoryKey } from "./keys.ts";
import { findTicketReplies, type TicketReply } from "./replies.ts";
import { appendSignalsToHistory, isSignalInHistory, previewSignals, type TicketSignal } from "./signals.ts";
import { surveyTracker, type TrackerSurvey } from "./survey.ts";
import { createTicketUpdater } from "./updater.ts";
import type { TicketScope } from "./updates.ts";

/** The tracker's part of the preview that a person confirms before a run. */
export interface TicketPreview extends Pick<TrackerSurvey, "story" | "signals" | "notes"> {
  tracker: string;
  toCreate: { id: string; title: string }[];
  /** The keys of the tickets that lack a move or a comment. */
  toUpdate: string[];
}

/** The tracker's part in one run. Nothing is written until `followRun` is called. */
export interface TicketSync {
  /** The snapshot as it will be once the signals are in History. */
  snapshot: Snapshot;
  preview: TicketPreview;
  /** What members have said on the story, and on other tickets after a question. */
  replies: TicketReply[];
  /** The tracker is reachable and needs updates, or it has signals for History. */
  isBehind: boolean;
  /** Records the signals, then drives the run with the tracker following it. The caller holds the plan's lock. */
  followRun(session: Session, drive: (session: Session) => Promise<void>): Promise<void>;
}

/** `chooseTasks` resolves `--only` against a snapshot whose tasks have their ticket keys. */
export async function openTicketSync(
  session: Session,
  observed: Snapshot,
  chooseTasks: (snapshot: Snapshot) => string[] | undefined,
): Promise<TicketSync | undefined> {
  const connection = openTrackerConnection(session);
  if (!connection) return undefined;
  const { name, parent } = session.location;
  const keys = await session.records.readTicketKeys(observed.tip);
  const snapshot = { ...observed, plan: assignTicketKeys(observed.plan, keys) };
  const scope: TicketScope = { tracker: connection.tracker, name, parent, only: chooseTasks(snapshot) };
  const survey = await connection.waitWhileResponsive(surveyTracker(connection, scope, snapshot));
  const { story, signals, due, settled, notes, threads } = survey;
  session.system.signal.throwIfAborted();

  // A plan in a queue may be driven several times, and the updater remembers what it has written.
  let updater: ReturnType<typeof createTicketUpdater> | undefined;
  let last = snapshot;
  return {
    snapshot: previewSignals(snapshot, signals),
    replies: findTicketReplies({ plan: snapshot.plan, name }, threads, findStoryKey(snapshot.plan, connection.tracker)),
    isBehind: signals.length > 0 || (connection.isUp() && due.length > 0),
    preview: {
      tracker: connection.tracker.name,
      toCreate: due.flatMap(({ kind, task }) => (kind === "create" ? task : [])),
      toUpdate: unique(due.flatMap((update) => (update.kind === "create" ? [] : update.key))).sort(),
      story,
      signals,
      notes,
    },

    async followRun(runSession, drive) {
      const { system } = runSession;
      if (signals.length > 0) await recordSignals(runSession, signals);
      updater ??= createTicketUpdater(runSession, connection, scope, { keys, settled, threads });
      const catchUp = updater;
      const follow: System["follow"] = (now, store) => {
        system.follow?.(now, store);
        last = now;
        void catchUp(now);
      };
      // A key that is committed late changes the parent's tree, which then has to pass in a fresh worktree again.
      do {
        await drive({ ...runSession, system: { ...system, follow } }).finally(() =>
          connection.waitWhileResponsive(catchUp(last)),
        );
      } while ((await runSession.readSnapshot()).code !== last.code);
    },
  };
}

function recordSignals(session: Session, signals: readonly TicketSignal[]): Promise<boolean> {
  return editParent(session, (snapshot) => {
    const fresh = signals.filter((signal) => !isSignalInHistory(snapshot, signal));
    if (fresh.length === 0) return undefined;
    const subject = `Record ${formatCount(fresh.length, "change")} from the tickets`;
    return { message: { type: "chore", subject }, files: appendSignalsToHistory(snapshot, fresh) };
  });
}
