import type { Command } from "commander";

/** Each command's examples map a purpose to the arguments that serve it. */
const EXAMPLES: Record<string, Record<string, string>> = {
  run: {
    "Start a plan, or continue it": "docs/spec.md",
    "See what would happen": "docs/spec.md --dry-run",
    "Leave it overnight, for 20 dollars or so": "docs/spec.md --yes --detach --budget 20",
    "Run three plans within one budget": "a.md b.md c.md --budget 50",
    "Build one plan on another": "api.md client.md --in-order",
    "Do two tasks only": "docs/spec.md --only T1 T2",
  },
  do: {
    "Make a small change, or continue it": '"Round halves up"',
    "Do not ask first, and spend 2 dollars or so": '"Round halves up" --yes --budget 2',
  },
  change: {
    "Change the finished branch of the only plan": '"Move roundPrice to money.ts"',
    "Name the plan, and do not ask first": 'docs/spec.md "Move roundPrice to money.ts" --yes',
  },
  sync: {
    "Take in your branch's newer commits": "docs/spec.md",
    "Take in a fetched branch": "docs/spec.md origin/main",
  },
  budget: { "Raise it, even during a run": "docs/spec.md 40", "Lift it": "docs/spec.md none" },
  stop: { "End the one run of this repository": "", "End one of several": "docs/spec.md" },
  status: { "See the only plan": "", "Read one from a script": "docs/spec.md --json" },
  check: { "Lint a plan and draw its graph": "docs/spec.md", "Save the graph": "docs/spec.md --mermaid > graph.mmd" },
  trace: {
    "Test the parent in a fresh worktree": "docs/spec.md",
    "Use the reports of CI": "docs/spec.md --report reports/*.xml",
  },
  log: {
    "Read the ledger": "docs/spec.md",
    "Read a task's record and transcripts": "docs/spec.md T1",
    "Watch its agents at work": "docs/spec.md T1 --follow",
  },
  tell: { "Steer a task, whether or not it is running": 'docs/spec.md T1 "Use the existing queue."' },
  resolve: {
    "Send a task back with advice": 'docs/spec.md T1 --retry --note "Use the existing parser."',
    "Override its review": "docs/spec.md T1 --accept",
    "Allow a removed criterion's tests to be deleted": "docs/spec.md --drop-tests AC-3",
  },
  answer: { "Answer a question": 'docs/spec.md Q1 "No, refuse it."' },
  open: { "Get a worktree of the parent": "docs/spec.md", "Get one of a task": "docs/spec.md T1" },
  spec: { "Write a spec from its sources": "SHOP-1 notes/notices.md", "Update it after they change": "SHOP-1" },
  approve: { "Approve a spec that you have read": "docs/spec.md" },
  followup: {
    "Have a problem routed": 'docs/spec.md "A title of 0 is refused."',
    "Route it yourself": 'docs/spec.md "A title of 0 is refused." --as defect --criteria AC-2',
  },
  contract: { "Make the API document": "docs/spec.md" },
  backlog: { "List the features": "", "Add one": 'add "Pin a notice to the top"' },
  publish: { "Push the work": "docs/spec.md", "Open a pull request too": "docs/spec.md --pr" },
  watch: {
    "Answer the pull request until it is merged": "docs/spec.md",
    "Answer what is there now, from cron or CI": "docs/spec.md --once --yes --budget 30",
  },
  ui: { "See every plan": "", "Only print the address of one": "docs/spec.md --port 4000 --no-open" },
  init: { "Write the config": "", "Detect it all again": "--force" },
  doctor: { "Check the set-up before a run": "" },
  clean: { "See what would be removed": "--dry-run", "Remove it": "" },
  skills: { "For Codex and Gemini CLI, in this project": "", "For Codex, in all of your projects": "codex --user" },
  worker: { "Take four jobs at once": "--temporal 127.0.0.1:7233 --repo git@example.com:shop.git --jobs 4" },
};

const FIRST_STEPS = {
  "Check the agent and the tests, at no cost": "doctor",
  "Make a small change": 'do "Round halves up"',
  "Start a plan, or continue it": "run docs/spec.md",
  "See where it stands": "status",
  "See a command's options and examples": "run --help",
};

const OPTIONS = /\[options\] ?/;

export const suggestHelp = (command: string): string =>
  `For usage and examples: landfall ${Object.hasOwn(EXAMPLES, command) ? `${command} ` : ""}--help`;

export function addHelp(program: Command): void {
  program.configureHelp({
    subcommandTerm: (command) => `${command.name()} ${command.usage().replace(OPTIONS, "")}`.trim(),
  });
  program.showHelpAfterError(suggestHelp("")).addHelpText("after", formatExamples("landfall", FIRST_STEPS));
  for (const command of program.commands) {
    const name = command.name();
    for (const part of [command, ...command.commands]) {
      part.showHelpAfterError(suggestHelp(name));
      if (EXAMPLES[name]) part.addHelpText("after", formatExamples(`landfall ${name}`, EXAMPLES[name]));
    }
  }
}

function formatExamples(start: string, all: Record<string, string>): string {
  const lines = Object.entries(all).map(([purpose, rest]) => `  # ${purpose}\n  ${start} ${rest}`.trimEnd());
  return `\nExamples:\n${lines.join("\n\n")}`;
}
