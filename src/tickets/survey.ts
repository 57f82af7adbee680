import pLimit from "p-limit";
import { readAuthoring } from "../authoring/record.ts";
import { type Session, typedPlan } from "../engine/session.ts";
import type { Snapshot } from "../engine/snapshot.ts";
import type { Task } from "../plan/model.ts";
import { count, oneLine, some, unique } from "../text.ts";
import type { Comment } from "../trackers/tracker.ts";
import { type Errand, errandsOf, keyOf, type Scope } from "./errands.ts";
import type { Link } from "./link.ts";
import { isDue } from "./perform.ts";
import { uncollectedReplies } from "./replies.ts";
import { foreseen, isInHistory, type Signal, signalsIn } from "./signals.ts";
import { storyOf } from "./story.ts";

const READS_AT_ONCE = 4;

/** What the tracker has and lacks before a run. Finding it out writes nothing. */
export interface Survey {
  /** It has no title when it could not be read. */
  story: { key: string; title?: string } | undefined;
  /** Those that History does not have yet. */
  signals: Signal[];
  due: Errand[];
  /** The markers of the errands that need not be tried. */
  settled: string[];
  notes: string[];
}

export async function survey(session: Session, link: Link, scope: Scope, snapshot: Snapshot): Promise<Survey> {
  const { tracker } = link;
  const { plan } = snapshot;
  const story = storyOf(plan, tracker);
  const found: Survey = { story: story ? { key: story } : undefined, signals: [], due: [], settled: [], notes: [] };
  const threads = new Map<string, Comment[]>();
  const limit = pLimit(READS_AT_ONCE);

  const ofStory =
    story &&
    (await link.attempt("story", async () => {
      found.story = await tracker.read(story);
      await reportReplies(session, link, snapshot, story);
    }));
  const keys = unique(plan.tasks.flatMap((task) => keyOf(task, tracker) ?? []));
  await limit.map(keys, (key) => link.attempt("ticket", async () => threads.set(key, await tracker.comments(key))));

  const tasksOf = (key: string) => plan.tasks.filter((task) => keyOf(task, tracker) === key);
  const all = keys.flatMap((key) => signalsIn(plan, tasksOf(key), threads.get(key) ?? []));
  for (const signal of all.filter((candidate) => !isInHistory(snapshot, candidate))) {
    const objection = objectionTo(signal);
    if (objection) found.notes.push(`${signal.comment.url} reopens nothing: ${objection}`);
    else found.signals.push(signal);
  }

  await limit.map(errandsOf(foreseen(snapshot, found.signals), scope), async (errand) => {
    if (errand.kind === "create") {
      return ofStory === "refused" ? found.settled.push(errand.marker) : found.due.push(errand);
    }
    const comments = threads.get(errand.key);
    if (!comments) return undefined;
    return link.attempt("ticket", async () =>
      (await isDue(tracker, errand, comments)) ? found.due.push(errand) : found.settled.push(errand.marker),
    );
  });
  found.notes.push(...keyNotes(plan.tasks, scope, story));
  return found;
}

function objectionTo({ comment, criteria }: Signal): string | undefined {
  if (comment.outsider) return `${comment.author} is no member of the repository. Add it to History if it is right.`;
  return criteria.length === 0 ? "its task has no criteria. Use `landfall resolve --retry` on the task." : undefined;
}

function keyNotes(tasks: readonly Task[], { tracker }: Scope, story: string | undefined): string[] {
  const foreign = tasks.flatMap((task) => (task.ticket && !keyOf(task, tracker) ? task.ticket : []));
  const notes = foreign.length > 0 ? [`Left alone, as no keys of this ${tracker.name} site: ${some(foreign)}.`] : [];
  if (story || tasks.every(({ ticket }) => ticket)) return notes;
  return [
    ...notes,
    `The plan names no story in ${tracker.name}, so no ticket is created. Name one under tracker.stories, or as "story:" in a spec's front matter.`,
  ];
}

async function reportReplies(session: Session, { tracker }: Link, snapshot: Snapshot, story: string): Promise<void> {
  const { plan } = snapshot;
  if (plan.questions.length === 0) return;
  const { collected } = await readAuthoring(session, snapshot);
  const replies = uncollectedReplies(plan, session.location.name, await tracker.comments(story), collected);
  if (replies.length === 0) return;
  const authors = some(unique(replies.map(({ author }) => author)));
  const text = `${story} has ${count(replies.length, "reply", "replies")} not yet collected, from ${authors}. To take the answers in: landfall spec ${typedPlan(session, session.system.cwd)}`;
  session.system.report({ kind: "notice", text: oneLine(text) });
}
