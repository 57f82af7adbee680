import { TRIES } from "../../engine/rules/casework.ts";
import { today } from "../../engine/session.ts";
import { LandfallError } from "../../errors.ts";
import { bullets, list, type Part, quoted, section } from "../../markdown.ts";
import { featureEdits, featureOf } from "../../register/index.ts";
import { theArtifacts, theKind, theSources } from "../briefs.ts";
import { type AdvisedDesk, announce, commit, type State } from "../desk.ts";
import { formatProblems } from "../grounds.ts";
import { handEditsOf } from "../hand-edits.ts";
import { highestOf, unmergedAnswers, unmergedSources } from "../next.ts";
import { revision } from "../replies.ts";
import { SECTIONS } from "../sections.ts";
import { afterWriting, type Writing } from "../writing.ts";

/** The author's turn: the first draft, an update, or the mending of what the reviewer found. */
export async function write(desk: AdvisedDesk, state: State): Promise<void> {
  const { session, fields } = desk;
  const isFirst = state.record.placeholder === true;
  announce(desk, state.record.rejected ? "Correcting the format" : `${isFirst ? "Drafting" : "Revising"} ${fields.id}`);
  const sources = await theSources(session, state.materials);
  const { reply, turns } = await desk.advise({
    role: "author",
    duty: "draft",
    commit: state.snapshot.tip,
    title: `${isFirst ? "The first draft" : "A revision"} of ${fields.id}`,
    sections: [sources.text, await theArtifacts(session, state), ...brief(state)],
    attachments: sources.attachments,
    reply: revision,
  });

  let writing: Writing | undefined;
  await commit(desk, async (fresh) => {
    writing = afterWriting(fresh, state, reply, today(session.system));
    const { tip, plan } = fresh.snapshot;
    const feature = writing.text === undefined ? undefined : featureOf(fresh.snapshot);
    const files = feature ? await featureEdits(session.repo, tip, feature, plan.path, "planned") : undefined;
    const verb = writing.record.rejected ? "Refuse a draft of" : isFirst ? "Draft" : "Revise";
    return { ...writing, subject: `${verb} ${fields.id}`, files, turns };
  });
  desk.remarks.push(...(writing?.remarks ?? []));

  const rejected = writing?.record.rejected;
  if (rejected && rejected.tries % TRIES === 0) {
    const cause = `The author's text failed the format check ${TRIES} times, so the spec is as it was:\n${bullets(rejected.problems)}`;
    throw new LandfallError("environment", cause, "Run the same command to go on from its last try.");
  }
}

function brief(state: State): Part[] {
  const { record, document, materials } = state;
  const { AC, T } = highestOf(state);
  const analyses = record.sources.map(({ id, analysis = "" }) =>
    section(`An analyst's notes on ${id}`, quoted(analysis)),
  );
  const { tries = 0, problems = [], reply = "" } = record.rejected ?? {};
  return [
    ...analyses,
    theKind(document),
    ...(record.placeholder
      ? []
      : theRevision(
          state,
          formatProblems(document, materials).map(({ message }) => message),
        )),
    section("Free ids", `New criteria start at AC-${AC + 1}, and new tasks at T${T + 1}.`),
    record.rejected &&
      section(
        `The format check refused try ${tries}`,
        bullets(problems),
        "None of that reply was applied. Give all of it again, corrected. It was:",
        quoted(reply, "json"),
      ),
  ];
}

function theRevision(state: State, problems: string[]): Part[] {
  const { record, document } = state;
  const { ids, lines } = handEditsOf(document, record.written);
  const isKnown = (id: string) => record.sources.some((source) => source.id === id && source.merged);
  const prose = [...lines].flatMap(([name, own]) => own.map((line) => `In ${SECTIONS[name].en}: ${line}`));
  return [
    section("The spec as it stands", quoted(document.text, "markdown")),
    section("What a person wrote or changed", bullets([...ids, ...prose])),
    section(
      "What is new",
      list(
        "Sources:",
        unmergedSources(state).map(({ id }) => `${id} ${isKnown(id) ? "has changed" : "is new"}.`),
      ),
      list(
        "Answers:",
        unmergedAnswers(state).map(({ id, text, answer }) => `${id}: ${text}\nAnswer: ${answer}`),
      ),
      list("The format check finds:", problems),
      record.due === "revise" && list("The reviewer finds:", record.findings),
    ),
  ];
}
