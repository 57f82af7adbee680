import { collectsReports, formatOwnTestsCommand } from "../../adapters/test-runners/index.ts";
import type { ProjectCommands } from "../../config/index.ts";
import { formatBullets, formatCodeBlock, formatSection, joinParagraphs, quoteForShell } from "../../lib/index.ts";
import { prepareReporting } from "./reports.ts";
import type { Slot } from "./slot.ts";
import { writeTestScript } from "./test-script.ts";
import type { PreparedSlot, Workspace } from "./workspace.ts";

const TITLE = "How your work is tested";
const RUNNERS = "Vitest, Jest, node:test, pytest, Go, Cargo, Gradle, Maven, RSpec, PHPUnit, CTest or .NET";

/**
 * Writes the end of an implementer's brief, and lists the commands that it names. Only the machine that holds the
 * worktree knows them.
 */
export async function prepareTestInstructions(
  workspace: Workspace,
  slot: Slot,
  { commands, setupFailure }: PreparedSlot,
  canChoose: boolean,
): Promise<{ text: string; commands: string[] }> {
  if (!commands) {
    const setUp = `Set up one of ${RUNNERS} in the usual way, with a lock file and a .gitignore, and run its tests.`;
    const text = `The project has no test runner yet. ${setUp} Landfall finds it from the manifest.`;
    return { text: formatSection(TITLE, text), commands: [] };
  }
  const { setup, checks, test } = commands;
  const { whole, own } = await writeTestScripts(workspace, slot, commands, canChoose);
  const text = formatSection(
    TITLE,
    formatBullets([
      ...(setup ? [`Setup, which has been run: \`${setup}\``] : []),
      ...Object.entries(checks).map(([name, command]) => `The ${name} check: \`${command}\``),
      `The tests: \`${test}\`. Run them as \`${whole}\`, which waits for a free test slot and passes on any arguments.`,
      ...(own
        ? [
            `Your own tests: \`${own} <test file>...\`, which runs only those files, after any build. It runs nothing of a file that the test command would not pick up.`,
          ]
        : []),
    ]),
    own
      ? "Run only your own tests: the files that you add or change, and those that cover the code that you change. " +
          "The whole suite is Landfall's job. It runs after your turn, and any failure comes back to you with its output."
      : "Run all of the tests before you finish.",
    setupFailure && joinParagraphs(`Setup ${setupFailure.how}:`, formatCodeBlock(setupFailure.output)),
  );
  return { text, commands: [whole, own ?? [], test, setup ?? [], Object.values(checks)].flat() };
}

async function writeTestScripts(workspace: Workspace, slot: Slot, commands: ProjectCommands, canChoose: boolean) {
  const write = async (command: string, wrapper?: string[]) =>
    quoteForShell(await writeTestScript(slot, command, wrapper));
  const whole = await write(commands.test, await prepareReporting(workspace, slot, commands));
  if (!commands.select && !(canChoose && collectsReports(commands))) return { whole };
  return { whole, own: await write(formatOwnTestsCommand(slot.path, workspace.config.folder, commands)) };
}
