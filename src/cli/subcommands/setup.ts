import { Argument, InvalidArgumentError } from "commander";
import { ASK_PLANNER } from "../../adapters/test-runners/index.ts";
import {
  cleanRepository,
  type Diagnosis,
  diagnoseSetup,
  initConfig,
  installSkills,
  proposeCommands,
  runWorker,
  type SkillHost,
  type SkillInstallation,
  type WorkerOptions,
} from "../../commands/index.ts";
import { HOST_AND_PORT, MUST_BE_HOST_AND_PORT } from "../../config/index.ts";
import { formatCount, joinParagraphs, LandfallError } from "../../lib/index.ts";
import { EXIT } from "../exit.ts";
import { type CliContext, parseJobs } from "../subcommand.ts";
import { formatBlock, indentLines } from "../views/format.ts";
import { renderInit, renderProposedCommands } from "../views/init.ts";

type InitFlags = { force?: boolean; propose?: boolean; yes?: boolean };

const OFFER = "Have the planner read the CI workflow and the contributing guide, and propose commands in one turn?";
const STATE_COLUMNS = 8;
const MAX_DETAIL_LINES = 20;

/** Claude Code is not a default, since it has the plugin. */
const DEFAULT_HOSTS: SkillHost[] = ["codex", "gemini"];

export function defineSetupCommands(context: CliContext): void {
  const { program, system, terminal } = context;
  program
    .command("init")
    .description("write landfall.yaml, and show the commands that are detected")
    .option("--force", "write over an existing one")
    .option("--propose", "try the detected commands, and have an agent propose others if none work")
    .option("-y, --yes", "the same, and run and write the proposal without asking")
    .action((flags: InitFlags) => runInit(context, flags));

  program
    .command("doctor")
    .description("try the agent, setup and the tests, at no cost")
    .action(() =>
      diagnoseSetup(system, (diagnosis) => {
        terminal.say(renderDiagnosis(diagnosis));
        if (diagnosis.state === "problem") process.exitCode = EXIT.environment;
      }),
    );

  program
    .command("clean")
    .description("remove the branches that are merged and the worktrees that are unused")
    .option("--dry-run", "only say what would be removed")
    .action(async ({ dryRun = false }) => {
      const { removed, kept, unpublish } = await cleanRepository(system, dryRun);
      const report = joinParagraphs(
        formatBlock(dryRun ? "Would remove" : "Removed", removed),
        formatBlock("Kept", kept),
        formatBlock("Merged, and still published at your last fetch. To delete them", unpublish),
      );
      terminal.say(report || "There is nothing to clean.");
    });

  program
    .command("skills")
    .description("install the slash commands for coding agents")
    .addArgument(new Argument("[agent...]", "by default codex and gemini").choices([...DEFAULT_HOSTS, "claude"]))
    .option("--user", "for all of your projects, and not this one alone")
    .action(async (agents: SkillHost[], { user }: { user?: boolean }) => {
      const hosts = agents.length > 0 ? agents : DEFAULT_HOSTS;
      terminal.say(renderInstallations(await installSkills(system, hosts, user ? "user" : "project")));
    });

  program
    .command("worker")
    .description("take agent turns and test runs on this machine, for runs on others")
    .requiredOption("--temporal <address>", "the Temporal server's host and port", parseAddress)
    .requiredOption("--repo <url>", "the git remote that the runs push their jobs to")
    .option("--jobs <n>", "turns and test runs at once", parseJobs, 3)
    .option("--namespace <name>", "the Temporal namespace", "default")
    .option("--queue <name>", "the task queue; by default it is named by the repository's first commit")
    .option("--tls", "connect with TLS, as an API key or a certificate also does", false)
    .action(async (options: WorkerOptions) => {
      await runWorker(system, options);
      terminal.warn("The worker has stopped.");
    });
}

async function runInit(context: CliContext, { force = false, propose, yes }: InitFlags): Promise<void> {
  const { system, terminal, invocation } = context;
  // An agent that runs Landfall may not agree in a person's place.
  const ask = async (question: string) => !invocation.hostAgent && (await terminal.confirm(question, system.signal));
  const result = await initConfig(system, force);
  terminal.print(renderInit(result));
  terminal.print("");
  const mayPropose = result.areDetected && result.hasCommit;
  const isWanted = propose || (mayPropose && (yes || (!result.commands && (await ask(OFFER)))));
  if (!isWanted) return terminal.print(result.commands ? "Try it with: landfall doctor" : ASK_PLANNER);

  const outcome = await proposeCommands(system, {
    report: (diagnosis) => terminal.say(renderDiagnosis(diagnosis)),
    async confirm(proposal) {
      terminal.print(renderProposedCommands(proposal));
      terminal.print("");
      if (yes || (await ask("Run them, and write them if they pass?"))) return;
      const hint = "Once a person has agreed to them, run `landfall init --yes`, which costs no further turn.";
      throw new LandfallError("person", "The commands were neither run nor written.", hint);
    },
  });
  const written = `Wrote the commands to ${result.file}.`;
  terminal.say(outcome === "written" ? written : "The detected commands work, so no agent was asked.");
}

function renderDiagnosis({ state, text, detail }: Diagnosis): string {
  const lines = detail ? indentLines(detail.trim().split("\n").slice(-MAX_DETAIL_LINES)) : [];
  return [state.padEnd(STATE_COLUMNS) + text, ...lines.map((line) => " ".repeat(STATE_COLUMNS) + line)].join("\n");
}

function renderInstallations(installations: SkillInstallation[]): string {
  const edited = installations.flatMap(({ folder, files }) =>
    files.filter(({ state }) => state === "edited").map(({ path }) => `${folder}/${path}`),
  );
  return joinParagraphs(
    ...installations.map(({ agent, folder, commands, files }) => {
      const written = files.filter(({ state }) => state === "written").length;
      const outcome = written > 0 ? `wrote ${formatCount(written, "file")}` : "nothing to write";
      return formatBlock(`${agent}: ${outcome} in ${folder}`, [commands.join(", ")]);
    }),
    formatBlock("Kept, since you wrote or edited them. To replace one, delete it and run this again", edited),
    "An agent that is running finds the commands after a restart.",
  );
}

function parseAddress(typed: string): string {
  if (!HOST_AND_PORT.test(typed)) throw new InvalidArgumentError(`It ${MUST_BE_HOST_AND_PORT}.`);
  return typed;
}
