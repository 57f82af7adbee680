import { once } from "node:events";
import { devNull } from "node:os";
import { InvalidArgumentError } from "commander";
import type { NewPullRequest } from "../../adapters/forges/index.ts";
import { type PublishOptions, type PublishResult, publishPlan } from "../../commands/index.ts";
import type { BranchOutcome } from "../../features/pull-requests/index.ts";
import { joinParagraphs, quoteForShell } from "../../lib/index.ts";
import { type Environment, isMacOS } from "../../platform/os/index.ts";
import { spawnToFiles } from "../../platform/process/index.ts";
import { withPageServer } from "../../server/index.ts";
import { EXIT } from "../exit.ts";
import { type CliContext, PLAN_HELP } from "../subcommand.ts";
import { formatBlock, formatTableBlock } from "../views/format.ts";

const MAX_PORT = 65535;

export function defineSharingCommands({ program, system, terminal }: CliContext): void {
  program
    .command("publish")
    .description("push the work, for review or so that another machine can continue")
    .argument("[plan]", PLAN_HELP)
    .option("--pr", "open or update the pull request")
    .option("--base <branch>", "what a new pull request goes into; by default the plan's base")
    .option("--remote <name>", "the remote to push to")
    .action(async (plan: string | undefined, flags: Omit<PublishOptions, "plan">) => {
      const result = await publishPlan(system, { ...flags, plan });
      terminal.say(renderPublishResult(result));
      const { pullRequest } = result;
      if (pullRequest?.state === "unsent") terminal.print(`\n${renderUnsent(result.remote, pullRequest.pull)}`);
      if (result.needsPerson) process.exitCode = EXIT.person;
    });

  program
    .command("ui")
    .description("see every plan and steer its run, on a page that only you can open")
    .argument("[plan...]", "the plan to open, or several to list even though they have not been run")
    .option("--port <n>", "the port on 127.0.0.1; 0 takes a free one", parsePort, 0)
    .option("--no-open", "print the address without opening a browser")
    .action((plans: string[], { port, open }: { port: number; open: boolean }) =>
      withPageServer(system, plans, port, async ({ address, invitation }) => {
        const warning = "Whoever has this address can start and steer runs. Ctrl-C ends the page, and never a run.";
        terminal.print(`${address}\n${warning}`);
        if (open) openBrowser(invitation, system.env);
        if (!system.signal.aborted) await once(system.signal, "abort");
      }),
    );
}

const OUTCOMES: Record<BranchOutcome["state"], string> = {
  pushed: "pushed",
  current: "up to date",
  deleted: "deleted, since it has landed",
  unchecked:
    "not pushed: its work has not passed the pre-commit hook or the check for secrets. Run the plan, then publish again",
  rewritten: "not pushed: it was rewritten. `landfall status` says what to do",
  theirs: "left alone: the remote's branch has work that this clone lacks",
  kept: "not deleted: its task has landed, but the remote's branch has work that did not",
};

const PULL_REQUEST_OUTCOMES = { opened: "Opened", updated: "Updated", merged: "All of this has been merged in" };

function renderPublishResult({ remote, name, branches, pullRequest }: PublishResult): string {
  const rows = branches.map(({ branch, state }) => [branch, OUTCOMES[state]]);
  const renderChoices = ({ branch }: BranchOutcome) =>
    formatBlock(`For ${branch}:`, [
      `See theirs:     git log ${quoteForShell(`${remote}/${branch}`)}`,
      `Take theirs:    git branch -D ${quoteForShell(branch)}`,
      `Discard theirs: git push ${quoteForShell(remote)} --delete ${quoteForShell(branch)}`,
    ]);
  return joinParagraphs(
    formatTableBlock(`On ${remote}:`, rows),
    ...branches.filter(({ state }) => state === "theirs").map(renderChoices),
    pullRequest && pullRequest.state !== "unsent" && `${PULL_REQUEST_OUTCOMES[pullRequest.state]} ${pullRequest.url}`,
    `Continue in another clone with: git fetch && landfall run ${quoteForShell(name)}`,
  );
}

/** The description comes last and is not wrapped, so that it can be copied as it is. */
function renderUnsent(remote: string, { branch, base, title, text }: NewPullRequest): string {
  return joinParagraphs(
    `${remote} is on no forge that Landfall knows. For your own GitHub, GitLab or Gitea, set \`forge\` in landfall.yaml.\n` +
      `Otherwise open a pull request from ${branch} into ${base}, with this title and description:`,
    title,
    text,
  );
}

/** A failure to start a browser is ignored, since the address has been printed. */
function openBrowser(address: string, env: Environment): void {
  const argv = [isMacOS ? "open" : "xdg-open", address];
  const opener = spawnToFiles(argv, { env, stdin: "ignore", stdout: devNull, stderr: devNull });
  opener.on("error", () => {}).unref();
}

function parsePort(typed: string): number {
  if (/^\d+$/.test(typed) && Number(typed) <= MAX_PORT) return Number(typed);
  throw new InvalidArgumentError(`It must be a whole number from 0 to ${MAX_PORT}.`);
}
