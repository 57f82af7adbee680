import * as z from "zod";
import type { Feedback } from "../forge.ts";
import type { PagedClient } from "../pages.ts";
import { forgeTextSchema, timeSchema } from "../values.ts";

const noteSchema = z.object({
  id: z.number(),
  body: forgeTextSchema,
  author: z.object({ id: z.number(), username: z.string() }),
  created_at: timeSchema,
  system: z.boolean(),
  resolved: z.boolean().nullish(),
  position: z
    .object({ new_path: z.string().nullish(), new_line: z.number().nullish(), old_line: z.number().nullish() })
    .nullish(),
});
const discussionSchema = z.object({ id: z.string().regex(/^\w+$/), notes: z.array(noteSchema) });

/** A review's text is a plain note here, and a review that has not been sent is not listed. */
export async function listGitLabFeedback(
  { listAll }: PagedClient,
  path: string,
  pageUrl: string,
  isBot: (user: number) => Promise<boolean>,
): Promise<Feedback[]> {
  const all: Feedback[] = [];
  for (const { id: thread, notes } of await listAll(z.array(discussionSchema), `${path}/discussions`)) {
    const position = notes[0]?.position;
    for (const { id, body, author, created_at, resolved } of notes.filter(({ system }) => !system)) {
      all.push({
        id: `note-${id}`,
        kind: position ? "inline" : "comment",
        url: `${pageUrl}#note_${id}`,
        author: { id: author.id, login: author.username, isBot: await isBot(author.id) },
        created: created_at,
        text: body,
        state: resolved ? "resolved" : "open",
        thread,
        path: position?.new_path ?? undefined,
        line: position?.new_line ?? position?.old_line ?? undefined,
      });
    }
  }
  return all;
}
