import type {
  Approval,
  BacklogAddition,
  BacklogFeature,
  ContractResult,
  FollowupOutcome,
  FollowupProposal,
  SpecOutcome,
  SpecRequest,
} from "../../commands/index.ts";
import type { Question } from "../../core/plan/index.ts";
import { formatScoreTrend, formatScoreVerdict } from "../../features/authoring/index.ts";
import type { FollowUpRoute } from "../../features/follow-ups/index.ts";
import { formatCount, joinParagraphs, quoteForShell, toOneLine } from "../../lib/index.ts";
import { formatBlock, formatSpend, formatTable, formatTableBlock } from "./format.ts";

function renderSpecRequest({ path, parent, typed, isDue }: SpecRequest): string {
  if (!isDue) return `${path} on ${parent} has taken this in already.`;
  return `It is now a source of ${path} on ${parent}, and no run acts on it yet.\nTo write it into the spec: landfall spec ${typed}`;
}

export function renderApproval({
  path,
  parent,
  changed,
  by,
  hasDraftCopy,
  open,
  unmerged,
  typed,
  follows,
}: Approval): string {
  const copy = hasDraftCopy ? " Your own copy says draft until you merge that branch." : "";
  return joinParagraphs(
    changed ? `${path} is approved on ${parent} by ${by}.${copy}` : `${path} is approved already.`,
    formatBlock("Open questions, which hold the work that they name", open.map(formatQuestion)),
    unmerged.length > 0 &&
      `The criteria do not have the answer to ${unmerged.join(", ")} yet. To merge it first: landfall spec ${typed}`,
    follows,
  );
}

export function renderSpecOutcome(outcome: SpecOutcome): string {
  const { path, parent, draft, criteria, tasks, remarks, spend, scores, findings, open } = outcome;
  const score = scores.at(-1);
  const size = `${formatCount(criteria, "criterion", "criteria")} and ${formatCount(tasks, "task")}`;
  const cost = spend.turns > 0 ? `This took ${formatSpend(spend)}.` : "Nothing is new, so no agent was called.";
  return joinParagraphs(
    `${path} on ${parent}: ${draft ? "a draft" : "approved"}, with ${size}`,
    [...remarks.map(toOneLine), cost].join("\n"),
    score && `Score: ${formatScoreTrend(score, scores.at(-2))}; ${formatScoreVerdict(score)}`,
    formatBlock("What the reviewer still finds", findings),
    formatBlock("Open questions", open.map(formatQuestion)),
    formatTableBlock("Next", listNextCommands(outcome)),
  );
}

function listNextCommands({
  path,
  parent,
  typed,
  draft,
  open,
  story,
  unposted,
  blocking,
  follows: { live, run },
}: SpecOutcome): string[][] {
  const toMerge =
    story !== undefined && open.length > unposted.length ? "Collect the replies" : "Merge answers and edits";
  const commands = [
    ["Read it", `git show ${quoteForShell(`${parent}:${path}`)}`],
    ["Edit it, and commit there", `cd "$(landfall open ${typed})"`],
    unposted.length > 0 && [`Post ${unposted.join(", ")} to ${story}`, `landfall spec ${typed} --post`],
    open[0] && ["Answer a question yourself", `landfall answer ${typed} ${open[0].id} <answer>`],
    (open.length > 0 || blocking.length > 0) && [toMerge, `landfall spec ${typed}`],
    draft && blocking.length === 0 && ["Approve it", `landfall approve ${typed}`],
    !draft && (live ? [`Follow the ${live} that builds it`, `landfall log ${typed} --follow`] : ["Build it", run]),
  ];
  return commands.filter((command) => Array.isArray(command));
}

function formatQuestion({ id, text, scope, criteria, tasks }: Question): string {
  return `${id} (${scope === "structural" ? "every task" : [...criteria, ...tasks].join(", ")}): ${text}`;
}

export function renderContract({ path, parent, written, draft, routes, unnamed }: ContractResult): string {
  const heading = written
    ? `${path} is committed on ${parent}.`
    : `The spec has not changed since ${path} was written.`;
  const rows = routes.map(({ route, criteria }) => [route, criteria.join(", ")]);
  return joinParagraphs(
    formatTableBlock(heading, rows),
    unnamed.length > 0 && `No operation names ${unnamed.join(", ")}.`,
    draft && "The spec is a draft, so this may still change.",
    `Get it with: git show ${quoteForShell(`${parent}:${path}`)}`,
  );
}

export function renderBacklog(features: readonly BacklogFeature[]): string {
  if (features.length === 0) return 'The register is empty. Add to it with: landfall backlog add "<a feature>"';
  const describe = ({ title, parent }: BacklogFeature) => (parent ? `${title} (on ${parent})` : title);
  return formatTable(features.map((feature) => [feature.status, feature.slug, describe(feature)])).join("\n");
}

export function renderAddition({ written, slug, path, status }: BacklogAddition): string {
  if (!written) return `The register has that already: ${slug} (${status}).`;
  return `Wrote ${path}. It is not staged or committed.\nStart its spec with: landfall spec ${quoteForShell(slug)}`;
}

export function renderProposal({ route, reasons, criteria, tasks, naming }: FollowupProposal): string {
  const [named, owners] = [criteria.join(", "), tasks.join(", ")];
  const holds = named
    ? `It is about ${named}, so until it is answered it holds any work on ${owners || "that"}.`
    : "It names no criterion, so it holds no work. --criteria names the work that should wait for it.";
  const newSpec =
    "id" in naming ? `a spec of its own, ${naming.id}` : `a ticket under ${naming.story}, and a spec named after that`;
  const proposals: Record<FollowUpRoute, string> = {
    defect: `A defect in ${named}. It gets a line in History and a comment on any ticket, and the next run reworks ${owners}.`,
    spec: "A mistake in the spec. It becomes a source that `landfall spec` merges, and a changed criterion makes it a draft again.",
    new: `A new requirement. It becomes an open question, with options. ${holds}`,
    technical: `A technical matter. It gets ${newSpec}, which \`landfall spec\` drafts for you to approve.`,
  };
  const reasoning = reasons.map(({ question, answer, why }) => formatBlock(`${question} ${answer}`, [toOneLine(why)]));
  return joinParagraphs(reasoning.join("\n"), route && proposals[route]);
}

export function renderFollowup(outcome: FollowupOutcome): string {
  if (outcome.kind === "spec") return renderSpecOutcome(outcome);
  if (outcome.kind === "request") return renderSpecRequest(outcome);
  const { parent, typed } = outcome;
  if (outcome.kind === "question") {
    const { id = "Q", story } = outcome;
    const opened = `${id} is open on ${parent}. Answer it with: landfall answer ${typed} ${id} <answer>`;
    if (!story) return opened;
    if (!story.isAsked) return `${opened}\nPost it on ${story.key} with: landfall spec ${typed} --post`;
    return `${opened}\nIt is posted on ${story.key}. Collect the replies with: landfall spec ${typed}`;
  }
  const tickets = outcome.tickets.length > 0 ? `, and on ${outcome.tickets.join(", ")}` : "";
  return `The defect is in History on ${parent}${tickets}. ${outcome.follows}`;
}
