import { describePlanPath, parseTicketKey, stripStrongMark } from "../../core/plan/index.ts";
import { getTaskFile, PLAN_FILE, type Ruling } from "../../core/records/index.ts";
import {
  type CommitStyle,
  type CommitType,
  detectCommitStyle,
  formatSubject,
  isAdvice,
} from "../../core/rules/index.ts";
import { formatList, joinParagraphs, stripControls, toOneLine, truncate, wrapWords } from "../../lib/index.ts";
import type { Oid, Repo } from "../../platform/git/index.ts";
import { loadSecrets, type Session } from "../session.ts";
import { chooseWording, listCommitWordings } from "../write/commit-messages.ts";
import type { LandedTask } from "./history.ts";
import { type DeliveredPlan, isPrivate } from "./plans.ts";

export interface DeliveryMessage {
  type: CommitType;
  words: string;
  body: string;
  trailers: string[];
  /** The ticket's key. */
  key: string | undefined;
}

const WIDTH = 72;
/** The strictest usual limit on a subject. */
const SHORT_SUBJECT = 50;
const LONGEST_FINDING = 400;
const COMMITS_READ = 50;
const LINTER_CONFIG = /^(?:commitlint\.config\.|\.commitlintrc|cog\.toml$|\.cz\.(?:toml|ya?ml|json)$)/;

/** `commit` is the base's, so that the parent's own commits have no say. */
export async function readCommitStyle(repo: Repo, commit: Oid | undefined): Promise<CommitStyle> {
  if (!commit) return detectCommitStyle([], false);
  const format = "--format=%s%n%(trailers:key=Signed-off-by)";
  const log = await repo.gitFields([
    "log",
    "-z",
    `-${COMMITS_READ}`,
    "--no-merges",
    "--no-show-signature",
    format,
    commit,
    "--",
  ]);
  const commits = log
    .map((entry) => entry.split("\n"))
    .map(([subject = "", trailer]) => ({ subject, isSignedOff: !!trailer }));
  return detectCommitStyle(
    commits,
    (await repo.objects.listNames(commit, ".")).some((name) => LINTER_CONFIG.test(name)),
  );
}

/** Words a message in the repository's style. A commit-msg hook that rejects it is offered ever plainer forms. */
export async function wordDeliveryMessage(
  session: Session,
  style: CommitStyle,
  message: DeliveryMessage,
  paths: string[],
) {
  const { type, words, key } = message;
  const { committer } = await session.repo.getIdentity();
  const template = session.config.commitSubject;
  const signOff =
    style.isSignedOff && !template?.includes("Signed-off-by")
      ? [`Signed-off-by: ${committer.replace(/>.*/, ">")}`]
      : [];
  const trailers = [...message.trailers, ...signOff].join("\n");
  const body = joinParagraphs(wrapWords(stripControls(message.body), WIDTH), trailers);

  const conventional: CommitStyle = { ...style, prefix: "type", scopes: [], isLowerCase: true };
  const subjects = [
    formatSubject(style, { type, words, key, paths }, WIDTH),
    formatSubject(
      conventional,
      { type, words: words.replace(/^\S+/, (word) => word.toLowerCase()), key, paths },
      WIDTH,
    ),
    formatSubject(style, { type, words, key, paths }, SHORT_SUBJECT),
  ];
  // The parent's commits have passed the hook in these forms.
  const plain = { type: type === "feat" || type === "fix" ? type : "chore", subject: words } as const;
  const id = key ?? session.location.name;
  const wordings = [
    ...(template ? [] : subjects.map((subject) => joinParagraphs(subject, body))),
    ...listCommitWordings({ ...plain, body }, id, template),
    ...listCommitWordings(plain, id, template),
  ];
  return chooseWording(session, await (await loadSecrets(session)).mask(wordings));
}

/** An address or a GitHub issue's number becomes the key that people write in a commit. */
function formatKey(ticket: string | undefined): string | undefined {
  if (!ticket || !/^(?:https?:|#?\d+$|[A-Z][A-Z\d_]+-\d+$|[\w.-]+\/[\w.-]+#\d+$)/.test(ticket)) return undefined;
  const { key } = parseTicketKey(ticket);
  if (!ticket.startsWith("http") && !/^\d+$/.test(ticket)) return ticket;
  return /^\d+$/.test(key) ? `#${key}` : /^[A-Z][A-Z\d_]*-\d+$/.exec(key)?.[0];
}

function findStoryKey({ config }: Session, { plan, record }: DeliveredPlan): string | undefined {
  // A plan's id that is a bare number is seldom an issue's.
  return formatKey(config.tracker?.stories[record.plan] ?? plan?.story ?? plan?.id?.replace(/^\d+$/, ""));
}

const nameOf = ({ plan, location }: DeliveredPlan) => plan?.title || location.name;

const listItems = (heading: string, items: string[]) =>
  items.length > 0 && [heading, ...items.map((item) => `- ${toOneLine(item)}`)].join("\n");

const toSentence = (text: string) => text.trim().replace(/(?<![.!?])$/, ".");

/** Rulings are only ever added to a record, and those that the receipt has are in an earlier commit. */
function describeNewRulings({ receipt }: DeliveredPlan, file: string, rulings: Ruling[]) {
  const earlier = receipt?.records.get(file)?.rulings;
  const added = rulings.slice(Array.isArray(earlier) ? earlier.length : 0);
  return listItems("Rulings:", added.map(describeRuling));
}

function describeRuling(ruling: Ruling): string {
  const { decision, why, costIfWrong } = ruling;
  if (isAdvice(ruling)) return `The owner's advice: ${toSentence(why)}`;
  return `${toSentence(decision)} Why: ${toSentence(why)} If wrong: ${toSentence(costIfWrong)}`;
}

/** `workMessage` is the message of the task's commit on the parent, which names the people who had a hand in it. */
export function describeTask(
  session: Session,
  { plan, record }: LandedTask,
  workMessage: string,
  all: DeliveredPlan[],
): DeliveryMessage {
  const { task, kind, generation, title, summary, requirements, rulings, findings } = record;
  const ticket = plan.plan?.tasks.find(({ id }) => id === task)?.ticket ?? plan.tickets.get(task);
  const criteria = requirements.criteria.map(({ id, words }) => (isPrivate(plan) ? id : `${id}: ${words}`));
  const answers = (isPrivate(plan) ? [] : (plan.plan?.questions ?? []))
    .filter(({ id }) => Object.hasOwn(requirements.answers ?? {}, id))
    .flatMap(({ id, answer }) => (answer ? `${id}: ${answer}` : []));
  // What others wrote stays out of a commit's message, where a forge would act on words such as "closes #1".
  const isOwn = kind !== "task" && kind !== "change";
  const fixed = isOwn ? findings.filter(({ state, round }) => state === "addressed" && round === 0) : [];
  const source = describePlanPath(plan.record.plan);
  const asker = kind === "change" ? `Feedback on ${nameOf(plan)}` : nameOf(plan);
  const reason = generation > 1 ? `This task of ${source} was reopened.` : `${asker} (${source}) asks for this.`;
  return {
    type: kind === "task" && generation === 1 ? "feat" : (record.changeType ?? "fix"),
    words: kind === "task" && generation > 1 ? `Revise "${stripStrongMark(title)}"` : stripStrongMark(title),
    key: formatKey(ticket) ?? findStoryKey(session, plan),
    body: joinParagraphs(
      summary.trim(),
      listItems(
        "It fixes:",
        fixed.map(({ text }) => truncate(text.replace(/^`{3,}\w*$/gm, ""), LONGEST_FINDING)),
      ) ||
        listItems(`${reason} It has to meet:`, criteria) ||
        reason,
      listItems("The owner's answers, which outrank the criteria:", answers),
      describeNewRulings(plan, getTaskFile(task), rulings),
    ),
    trailers: [
      // Plans that share a parent may have tasks with one id.
      ...(all.length > 1 ? [`Plan: ${plan.location.name}`] : []),
      `Task: ${toOneLine(task)}`,
      ...(workMessage.match(/^Co-authored-by: .*/gm) ?? []),
    ],
  };
}

export function describeDocuments(session: Session, plan: DeliveredPlan, isNew: boolean): DeliveryMessage {
  const words = `${isNew ? "Add" : "Update"} the plan for ${nameOf(plan)}`;
  const body = "The commits that follow were built and reviewed against this text.";
  return { type: "docs", words, key: findStoryKey(session, plan), body, trailers: [] };
}

export const describePlanRulings = (plans: DeliveredPlan[]): string =>
  joinParagraphs(...plans.map((plan) => describeNewRulings(plan, PLAN_FILE, plan.record.rulings)));

export function describeReceipts(session: Session, plan: DeliveredPlan, all: DeliveredPlan[]): DeliveryMessage {
  const why =
    "The receipt says what is built and which tests prove it, so that a later change to the plan reopens only the tasks that it concerns.";
  const body = joinParagraphs(why, describePlanRulings(all));
  return {
    type: "chore",
    words: `Record the proofs for ${nameOf(plan)}`,
    key: findStoryKey(session, plan),
    body,
    trailers: [],
  };
}

export function describeMerge(session: Session, plan: DeliveredPlan, sources: string[]): DeliveryMessage {
  const words = sources.length > 0 ? `Merge ${formatList(sources)}` : `Catch up with ${session.location.parent}`;
  return { type: "chore", words, key: findStoryKey(session, plan), body: "", trailers: [] };
}
