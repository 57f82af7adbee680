import * as z from "zod";
import { TEXT_SOURCE_PREFIX } from "../../adapters/sources/index.ts";
import type { Tracker } from "../../adapters/trackers/index.ts";
import type { Plan } from "../../core/plan/index.ts";
import { peekRecord } from "../../core/records/index.ts";
import { joinParagraphs, shortHash } from "../../lib/index.ts";
import { derivePlanName, listKnownPlans, RecordReader, type Session } from "../../store/index.ts";
import { AUTHORING_FILE } from "../authoring/index.ts";
import { chooseTicketWording, connectTracker, createTicket, findStoryKey } from "../tickets/index.ts";

const WORD = /[\p{L}\p{M}\p{N}]+/gu;
const DIGIT = /\p{N}/u;
/** The slug is short because test names carry it. */
const MAX_SLUG_LENGTH = 32;

const sourceAddressesSchema = z.object({ sources: z.array(z.object({ address: z.string() })) });

/** Words a report as the technical spec's source. The plan is named, since another plan may get the same report. */
export const formatTechnicalRequest = ({ path }: Plan, text: string): string => `${text} (A follow-up to ${path}.)`;

/** The "t" keeps the id from ending like a ticket's key. */
const makeSuffix = ({ path }: Plan, text: string) => `-t${shortHash([path, text]).slice(0, 4)}`;

/**
 * Makes an id from the report's own words, with a suffix if any were left out, so that two clones never give one id to
 * different reports. Words with digits are left out, since in a test's name they would read as a criterion or a key.
 */
export function makeTechnicalSlug(plan: Plan, text: string, taken: readonly string[]): string {
  const words = text.normalize("NFC").toLowerCase().match(WORD) ?? [];
  const usable = words.filter(
    (word, index) => !DIGIT.test(word) && !(word === "ac" && DIGIT.test(words[index + 1] ?? "")),
  );
  const kept = usable.filter((_, index) => usable.slice(0, index + 1).join("-").length <= MAX_SLUG_LENGTH);
  const slug = ["tech", ...kept].join("-");
  const isWhole = kept.length > 0 && kept.length === words.length;
  return isWhole && !taken.includes(derivePlanName("", slug)) ? slug : slug + makeSuffix(plan, text);
}

/** Finds the path of this report's technical spec, if it has one. A spec of format 1 is known only by its suffix. */
export async function findTechnicalSpec({ repo, location }: Session, plan: Plan, text: string) {
  for (const { name, path, ref } of await listKnownPlans(repo, location.head)) {
    const commit = ref?.tip ?? location.head.commit;
    const record = commit && (await new RecordReader(repo, name).readText(commit, AUTHORING_FILE));
    const { sources = [] } = peekRecord(sourceAddressesSchema, record ?? "") ?? {};
    const isSource = sources.some(({ address }) => address === TEXT_SOURCE_PREFIX + formatTechnicalRequest(plan, text));
    if (isSource || name.endsWith(makeSuffix(plan, text))) return path;
  }
  return undefined;
}

/** A technical spec is named after its ticket under the plan's story. With no story, its id is a slug. */
export type TechnicalSpecNaming = { tracker: Tracker; story: string } | { id: string };

export async function chooseTechnicalSpecNaming(
  session: Session,
  plan: Plan,
  text: string,
): Promise<TechnicalSpecNaming> {
  const tracker = connectTracker(session);
  const story = tracker && findStoryKey(plan, tracker);
  if (story) return { tracker, story };
  const taken = (await listKnownPlans(session.repo, session.location.head)).map(({ name }) => name);
  return { id: makeTechnicalSlug(plan, text, taken) };
}

/** Returns the new spec's id. The same report gets the same ticket, in any clone and after any interruption. */
export async function nameTechnicalSpec(plan: Plan, text: string, naming: TechnicalSpecNaming): Promise<string> {
  if ("id" in naming) return naming.id;
  const { tracker, story } = naming;
  const wording = chooseTicketWording(plan);
  const ticket = { title: text, text: joinParagraphs(wording.technicalFollowUp(plan.path), text) };
  const draft = { marker: `followup:${shortHash([plan.path, text])}`, ticket, wording };
  let key = await createTicket(tracker, story, draft);
  // A story that is itself a sub-task cannot have children, so the ticket goes under that story's parent.
  const above = key === story && (await tracker.readIssue(key)).parent;
  if (above) key = await createTicket(tracker, above, draft);
  return key.replace("#", "GH-");
}
