import { LandfallError } from "../../errors.ts";
import { paragraphs } from "../../markdown.ts";
import { count, unique } from "../../text.ts";
import { tellTickets } from "../../tickets/tell.ts";
import { openTracker } from "../../trackers/index.ts";
import { commit, type Desk, type State } from "../desk.ts";
import { unpostedQuestions } from "../story.ts";

/** The person who decides whether questions go to the story. */
export interface Asker {
  confirm(preview: string): Promise<boolean>;
}

/** Gives the ids of the open questions that the story has still not been asked. */
export async function postQuestions(desk: Desk, { snapshot }: State, asker: Asker): Promise<string[]> {
  const { story, session } = desk;
  const comments = story ? unpostedQuestions(story, snapshot.plan, session.location.name) : [];
  if (!story || comments.length === 0) return [];
  const ids = comments.map(({ id }) => id);
  const lead = `${count(comments.length, "comment")} for ${story.key} (${story.issue.url}):`;
  if (!(await asker.confirm(paragraphs(lead, ...comments.map(({ text }) => text))))) return ids;
  for (const { marker, text } of comments) await story.tracker.commentOnce(story.key, marker, text);
  desk.remarks.push(`Posted ${ids.join(", ")} to ${story.key}.`);
  return [];
}

/** A change stays in the record until its tickets have been told, so a tracker that is down only delays it. */
export async function tellChanges(desk: Desk, { snapshot, record }: State): Promise<void> {
  const { session } = desk;
  const tracker =
    record.untold.length > 0 && (await openTracker(session.config, session.system.env, session.system.signal));
  if (!tracker) return;
  const told: string[] = [];
  try {
    for (const { marker, text, criteria, formerTickets } of record.untold) {
      told.push(...(await tellTickets(session, snapshot.plan, criteria, marker, text)));
      for (const key of formerTickets.flatMap((ticket) => tracker.keyOf(ticket) ?? [])) {
        await tracker.commentOnce(key, marker, text);
        told.push(key);
      }
    }
  } catch (error) {
    if (!(error instanceof LandfallError)) throw error;
    desk.remarks.push(`The tickets have not been told yet. The next \`landfall spec\` tries again. ${error.message}`);
    return;
  }
  if (told.length > 0) desk.remarks.push(`Told ${unique(told).join(", ")} of the change.`);
  await commit(desk, (fresh) => {
    const untold = fresh.record.untold.filter(({ marker }) => !record.untold.some((sent) => sent.marker === marker));
    return { subject: `Tell the tickets of ${desk.fields.id}`, record: { ...fresh.record, untold } };
  });
}
