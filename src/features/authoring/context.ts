import { existsSync } from "node:fs";
import { join } from "node:path";
import { normalizeLineEnds, restoreLineEnds } from "../../core/plan/index.ts";
import { formatRecord, type RecordedAnswer, type Spend } from "../../core/records/index.ts";
import { listRecordedAnswers, type ReadySnapshot, type Snapshot } from "../../core/rules/index.ts";
import { type LandfallError, unique } from "../../lib/index.ts";
import type { TreeEdits } from "../../platform/git/index.ts";
import type { AskAgent } from "../../run/index.ts";
import { digestCopy, editParent, formatProjectFile, type Session } from "../../store/index.ts";
import { listAnswersToRecord } from "./answers.ts";
import type { Discussion, SpecStory } from "./discussion.ts";
import { parseSpecDocument, type SpecDocument } from "./document.ts";
import { digestSubstance } from "./next-step.ts";
import { type AuthoringRecord, getAuthoringRecordPath, readAuthoringRecord } from "./record.ts";
import { digestAgentParts } from "./revision/hand-edits.ts";
import type { FetchedSource, SpecSource } from "./sources.ts";

/** What one `landfall spec` command works with. */
export interface AuthoringContext {
  session: Session;
  story: SpecStory | undefined;
  /** The discussion is undefined when no tracker is configured. */
  discussion: Discussion | undefined;
  /** Why the sources could not be read. `fetchedSources` is then empty. */
  outage?: LandfallError;
  /** The sources as they read now. A comment that asks for a change is added to this list. */
  fetchedSources: FetchedSource[];
  /** The fields for a new spec's front matter. */
  frontMatter: { id: string } & Record<string, string | undefined>;
  /** Messages for the command's final report. */
  remarks: string[];
}

export type AuthoringStepContext = AuthoringContext & { askAgent: AskAgent };

/** The spec and its record, as git has them now. */
export interface AuthoringState {
  snapshot: Snapshot;
  record: AuthoringRecord;
  /** The spec, with LF line ends. */
  document: SpecDocument;
  sources: SpecSource[];
}

/** What one step commits. */
interface AuthoringCommit {
  subject: string;
  record: AuthoringRecord;
  text?: string;
  files?: TreeEdits;
  /** The answers for the plan's record. A step gives these only when it has changed criteria. */
  answers?: RecordedAnswer[];
  turns?: Spend[];
}

export const announceStep = ({ session }: AuthoringContext, text: string): void =>
  session.system.report({ kind: "notice", text });

export async function readAuthoringState(
  { session, fetchedSources }: Pick<AuthoringContext, "session" | "fetchedSources">,
  given?: Snapshot,
): Promise<AuthoringState> {
  const snapshot = given ?? (await session.readSnapshot());
  const record = await readAuthoringRecord(session, snapshot);
  const { path } = snapshot.plan;
  const sources = record.sources.flatMap((recorded) => {
    const fetched = fetchedSources.find(({ address }) => address === recorded.address);
    return fetched ? [{ ...recorded, ...fetched }] : [];
  });
  const document = parseSpecDocument(path, normalizeLineEnds(snapshot.files.get(path) ?? ""));
  return { snapshot, record, sources, document };
}

/** Commits a step on the parent. `build` gets a fresh state, since a run or a person may have moved the parent. */
export async function commitAuthoring(
  context: AuthoringContext,
  build: (state: AuthoringState) => AuthoringCommit | Promise<AuthoringCommit>,
): Promise<void> {
  const { session } = context;
  await editParent(session, async (snapshot) => {
    const state = await readAuthoringState(context, snapshot);
    const step = await formatSpec(session, state, await build(state));
    const { subject, record, text, files = [], turns = [] } = step;
    const { path, name } = session.location;
    const document = text === undefined ? state.document : parseSpecDocument(path, text);
    // Another tool's plan keeps its criteria in sibling files, which a `SpecDocument` does not read.
    const isOwnFormat = document.plan.format === "landfall";
    const answers =
      step.answers ??
      (isOwnFormat ? listAnswersToRecord({ document, record }, snapshot) : listRecordedAnswers(snapshot));
    const { lent, copies } = await trackMergeBase(session, snapshot, step);
    const spec = text === undefined ? [] : [[path, restoreLineEnds(snapshot.files.get(path) ?? "", text)] as const];
    // A parent that was cut before its spec existed still lacks the id that qualifies its tests.
    const { id } = snapshot.plan;
    return {
      message: { type: "chore", subject },
      record: { ...snapshot.record, id, copies, answers, turns: [...snapshot.record.turns, ...turns] },
      files: new Map([...files, ...spec, [getAuthoringRecordPath(name), formatRecord({ ...record, lent })]]),
    };
  });
}

/** Gives the spec the project's layout. What the formatter changes is neither a person's edit nor in need of a review. */
async function formatSpec(session: Session, state: AuthoringState, step: AuthoringCommit): Promise<AuthoringCommit> {
  if (step.text === undefined) return step;
  const { path } = session.location;
  const text = normalizeLineEnds(await formatProjectFile(session, path, step.text));
  if (text === step.text) return step;
  const { record } = step;
  const [before, after] = [parseSpecDocument(path, step.text), parseSpecDocument(path, text)];
  const digest = (document: SpecDocument) => digestSubstance({ ...state, record, document });
  const scored = record.scored === digest(before) ? digest(after) : record.scored;
  return { ...step, text, record: { ...record, scored, written: digestAgentParts(before, after, record.written) } };
}

/** While the user has no copy of the spec, the newest text is the base that a later copy will merge from. */
async function trackMergeBase({ repo, location }: Session, { record }: ReadySnapshot, step: AuthoringCommit) {
  const { text } = step;
  const { lent } = step.record;
  const { path } = location;
  const own = record.copies.find((copy) => copy.path === path);
  if (text === undefined || own?.blob !== lent || existsSync(join(repo.root, path))) {
    return { lent, copies: record.copies };
  }
  const blob = await repo.objects.write("blob", text);
  const replaced = own && (await repo.objects.has(own.blob)) ? [digestCopy(await repo.objects.readText(own.blob))] : [];
  const older = unique([...(own?.older ?? []), ...replaced]).filter((digest) => digest !== digestCopy(text));
  return { lent: blob, copies: [...record.copies.filter((copy) => copy !== own), { path, blob, older }] };
}
