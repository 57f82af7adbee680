import { Option } from "commander";
import {
  addToBacklog,
  approveSpec,
  type FollowupOptions,
  type FollowupPrompter,
  listBacklog,
  routeFollowup,
  writeContract,
  writeSpec,
} from "../../commands/index.ts";
import type { SpecOptions } from "../../features/authoring/index.ts";
import { FOLLOW_UP_ROUTES } from "../../features/follow-ups/index.ts";
import type { QuestionConfirmer } from "../../features/tickets/index.ts";
import { LandfallError } from "../../lib/index.ts";
import { EXIT } from "../exit.ts";
import { type CliContext, PLAN_HELP, parsePlanAndText } from "../subcommand.ts";
import {
  renderAddition,
  renderApproval,
  renderBacklog,
  renderContract,
  renderFollowup,
  renderProposal,
  renderSpecOutcome,
} from "../views/authoring.ts";

type SpecFlags = Omit<SpecOptions, "id" | "sources"> & { post?: boolean };
type FollowupFlags = Pick<FollowupOptions, "as" | "criteria"> & { yes?: boolean; post?: boolean };

export function defineAuthoringCommands(context: CliContext): void {
  const { program, system, terminal } = context;
  program
    .command("spec")
    .description("write a spec from its sources, or bring it up to date")
    .argument("<id>", "the spec's id, such as its story's key; a feature's slug; or the path of a spec")
    .argument("[source...]", "sentences in quotes, files, URLs and issues' keys")
    .option("--post", "post the open questions to the story without asking")
    .option("--parent <branch>", "the branch that a new spec lives on")
    .option("--path <file>", "where a new spec goes; by default docs/specs/<id>.md")
    .option("--feature <slug>", "start from a feature in the register")
    .addOption(new Option("--kind <kind>", "for a new spec that changes no behaviour").choices(["technical"]))
    .action(async (id: string, sources: string[], { post, ...flags }: SpecFlags) => {
      const outcome = await writeSpec(system, { id, sources, ...flags }, createPostPrompter(context, post));
      terminal.say(renderSpecOutcome(outcome));
      if (outcome.needsPerson) process.exitCode = EXIT.person;
    });

  program
    .command("approve")
    .description("approve a draft, so that it can run")
    .argument("[spec]", PLAN_HELP)
    .option("--parent <branch>", "the parent branch to create, for a spec that has none yet")
    .action(async (plan: string | undefined, { parent }: { parent?: string }) => {
      terminal.say(renderApproval(await approveSpec(system, { plan, parent })));
    });

  program
    .command("followup")
    .description("sort a problem found later, and act on it")
    .usage("[spec] <text> [options]")
    .argument("<words...>", "the spec, and the problem in quotes")
    .addOption(new Option("--as <route>", "sort it yourself, with no agent").choices(FOLLOW_UP_ROUTES))
    .option("--criteria <id...>", "the criteria that it is about")
    .option("-y, --yes", "act without asking")
    .option("--post", "post questions to the story without asking")
    .action(async (words: string[], flags: FollowupFlags) => {
      const example = 'followup docs/spec.md "A title of 0 is refused"';
      const { plan, text } = parsePlanAndText(words, "followup takes a spec, and the problem in quotes.", example);
      const outcome = await routeFollowup(system, { ...flags, plan, text }, createFollowupPrompter(context, flags));
      terminal.say(renderFollowup(outcome));
      if (outcome.kind === "spec" && outcome.needsPerson) process.exitCode = EXIT.person;
    });

  program
    .command("contract")
    .description("write a spec's API as an OpenAPI document, before the code exists")
    .argument("[spec]", PLAN_HELP)
    .action(async (plan: string | undefined) => terminal.say(renderContract(await writeContract(system, { plan }))));

  const backlog = program
    .command("backlog")
    .description("list the features in the register")
    .option("--json", "print them as JSON")
    .action(async ({ json }: { json?: boolean }) => {
      const features = await listBacklog(system);
      if (json) terminal.printJson({ features });
      else terminal.say(renderBacklog(features));
    });
  backlog
    .command("add")
    .description("add a feature to the register")
    .argument("<text...>", "what the feature is")
    .action(async (words: string[]) => terminal.say(renderAddition(await addToBacklog(system, words.join(" ")))));
}

/** Shows what would be posted to a story, and asks unless `--post` was given. */
function createPostPrompter({ system, terminal }: CliContext, post = false): QuestionConfirmer {
  return {
    async confirm(preview) {
      terminal.print(preview);
      const isAllowed = post || (await terminal.confirm("Post?", system.signal));
      terminal.print("");
      return isAllowed;
    },
  };
}

function createFollowupPrompter(context: CliContext, { yes, post }: FollowupFlags): FollowupPrompter {
  const { system, terminal, invocation } = context;
  return {
    ...createPostPrompter(context, post),
    show: (proposal) => terminal.say(renderProposal(proposal)),
    async agree() {
      if (yes || (await terminal.confirm("Go ahead?", system.signal))) return;
      const cause = invocation.canAsk ? "Nothing was done." : "There is no terminal to ask on, so nothing was done.";
      throw new LandfallError("person", cause, "Add --yes to go ahead, or choose another route with --as.");
    },
  };
}
