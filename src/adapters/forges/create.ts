import { AsyncCache, groupBy, joinParagraphs } from "../../lib/index.ts";
import { ignoreHttpStatuses } from "../../platform/http/index.ts";
import { parseGitHubBody, withWriteLock } from "../trackers/index.ts";
import type { ForgeApi, PullRequestText } from "./api.ts";
import type { CommitCheck, Feedback, Forge, ForgeUser, NewPullRequest } from "./forge.ts";
import { tidyLog } from "./log.ts";
import { disarmMentions, formatForgeBody, formatPullRequest, hasOurText, revisePullRequest } from "./text.ts";

const MAX_LOG_BYTES = 1_000_000;
/** The token may not read the log, or there is none, or it has expired. */
const NO_LOG_STATUSES = [403, 404, 410];
const WORST_FIRST: CommitCheck["state"][] = ["failed", "pending", "passed", "skipped"];

export function createForge(api: ForgeApi): Forge {
  const selves = new AsyncCache<ForgeUser | undefined>(1);
  const readSelf = () => selves.get("self", api.readSelf);

  const mayMark = async (user: ForgeUser) =>
    (user.isBot && api.hasOnlyInvitedBots) || user.id === (await readSelf())?.id || api.hasWriteAccess(user);

  async function listFeedback(number: number): Promise<Feedback[]> {
    const answers = new AsyncCache<boolean>(100);
    const all: Feedback[] = [];
    for (const feedback of await api.listFeedback(number)) {
      const { author } = feedback;
      const { text, stamp } = parseGitHubBody(feedback.text);
      const isOurs = stamp && (await answers.get(author.login, () => mayMark(author)));
      if (text) all.push({ ...feedback, text, marker: isOurs ? stamp.marker : undefined });
    }
    return all.sort((a, b) => a.created.localeCompare(b.created));
  }

  const wordTitle = ({ title }: NewPullRequest) => (api.hasMentionsInTitles ? disarmMentions(title) : title);

  async function revise(open: PullRequestText & { number: number }, pull: NewPullRequest): Promise<void> {
    const revised = revisePullRequest(open, wordTitle(pull), pull.text);
    if (revised.title !== open.title || revised.body !== open.body) await api.editPull(open.number, revised);
  }

  return {
    name: api.name,
    readSelf,
    hasWriteAccess: api.hasWriteAccess,
    moveToBase: api.moveToBase,
    findPullRequest: async (branch) => (await api.findOpenPull(branch)) ?? api.findLastPull(branch),
    listFeedback: ({ number }) => listFeedback(number),

    async upsertPullRequest(pull) {
      const { branch, base, text, isDraft } = pull;
      const open = await api.findOpenPull(branch);
      if (!open) {
        const written = formatPullRequest(wordTitle(pull), text, (isDraft && api.draftPrefix) || "");
        const { url } = await api.createPull({ branch, base, isDraft, ...written });
        return { url, created: true };
      }
      await revise(open, pull);
      return { url: open.url, created: false };
    },

    async updatePullRequest(pull) {
      const open = await api.findOpenPull(pull.branch);
      if (open && hasOurText(open)) await revise(open, pull);
    },

    async listChecks(commit) {
      const rank = ({ state }: CommitCheck) => WORST_FIRST.indexOf(state);
      const checks = (await api.listChecks(commit)).sort((a, b) => rank(a) - rank(b));
      return [...groupBy(checks, ({ name }) => name).values()].flatMap((namesakes) => namesakes.slice(0, 1));
    },

    async readLog({ job }) {
      if (job === undefined) return undefined;
      const log = await ignoreHttpStatuses(NO_LOG_STATUSES, api.downloadLog(job, MAX_LOG_BYTES));
      if (!log) return undefined;
      // A line that is cut could end in part of a secret, which masking would not recognise.
      const start = log.length < MAX_LOG_BYTES ? 0 : log.indexOf("\n") + 1 || log.length;
      return tidyLog(log.toString("utf8", start)) || undefined;
    },

    commentOnce: ({ number }, marker, markdown, replyTo) =>
      withWriteLock(async () => {
        if ((await listFeedback(number)).some((feedback) => feedback.marker === marker)) return;
        if (replyTo?.thread && (await api.reply(number, replyTo, formatForgeBody(markdown, marker)))) return;
        const link = replyTo && `In reply to [${replyTo.author.login}](${replyTo.url}):`;
        await api.comment(number, formatForgeBody(joinParagraphs(link, markdown), marker));
      }),
  };
}
