import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Exit, Run } from "../../process/command.ts";
import { type Assignment, policyFor } from "../bounds.ts";
import { succeeded } from "../endings.ts";
import { hookCommand, hookEnvironment } from "../hooking.ts";
import { withFolderIn } from "../probe.ts";
import { denialsOf, lastWords, newTranscript } from "../transcript.ts";
import { type Report, readReport } from "./events.ts";
import { removePlaceholders } from "./placeholders.ts";
import { sandboxSettings } from "./sandbox.ts";
import type { Inherited } from "./user-settings.ts";

const HEADLESS = ["--print", "--output-format", "stream-json", "--verbose", "--permission-mode", "dontAsk"];
/** A project's hooks and MCP servers would otherwise run with no question asked. */
const ISOLATED = ["--setting-sources=", "--strict-mcp-config", "--disable-slash-commands"];
const READING_TOOLS = ["Read", "Glob", "Grep", "Bash"];
const EDITING_TOOLS = ["Edit", "Write"];
const PROVIDER_KEYS =
  "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_FOUNDRY_API_KEY CLAUDE_CODE_OAUTH_TOKEN AWS_BEARER_TOKEN_BEDROCK";
const SANDBOX_NOTE =
  "Inside the sandbox, git may list empty dotfiles such as .bashrc as untracked, and `git add -A` fails on them. " +
  "They are the sandbox's placeholders, not part of your change: leave them alone.\n\n";
const COMMAND_TIMEOUT_MS = 10 * 60_000;

const FIXED_ENVIRONMENT = {
  // "@/some/path" in a prompt would inline that file.
  CLAUDE_CODE_DISABLE_FILE_MENTIONS: "1",
  // Memory is shared between worktrees, and would carry an implementer's words to its reviewer.
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  // The first two drop hooks, and the third litters the worktree.
  CLAUDE_CODE_SIMPLE: "0",
  CLAUDE_CODE_SAFE_MODE: "0",
  CLAUDE_CODE_SUBPROCESS_ENV_SCRUB: "0",
};

export interface Launch {
  assignment: Assignment;
  isSandboxed: boolean;
  inherited: Inherited;
  prompt: string;
  guidance: string;
  flags: string[];
}

/** Runs Claude Code once, within the assignment's bounds. */
export async function launchClaude(
  run: Run,
  launch: Launch,
): Promise<{ exit: Exit; report: Report; complaint: string }> {
  const { assignment, isSandboxed, inherited } = launch;
  const { timeoutMs, signal } = assignment;
  const transcript = await newTranscript(assignment.transcript);
  const policy = await policyFor(assignment, isSandboxed);
  const tools = policy.readOnly ? READING_TOOLS : [...READING_TOOLS, ...EDITING_TOOLS];
  const guidance = isSandboxed ? SANDBOX_NOTE + launch.guidance : launch.guidance;
  const settings = {
    ...inherited.provider,
    permissions: { deny: inherited.deny },
    hooks: { PreToolUse: [{ matcher: "Bash|Edit|Write", hooks: [{ type: "command", command: hookCommand() }] }] },
    sandbox: isSandboxed ? sandboxSettings(assignment, policy) : { enabled: false },
  };

  const exit = await withFolderIn(dirname(transcript.stdout), async (folder) => {
    const save = async (name: string, text: string) => {
      await writeFile(join(folder, name), text);
      return join(folder, name);
    };
    const argv = [
      ...["claude", ...HEADLESS, ...ISOLATED, ...launch.flags, "--tools", tools.join(",")],
      ...["--settings", await save("settings.json", JSON.stringify(settings))],
      ...["--append-system-prompt-file", await save("guidance.md", guidance)],
    ];
    const env = {
      // Its own ten tries would spend three minutes on a key that is simply wrong.
      CLAUDE_CODE_MAX_RETRIES: process.env.CLAUDE_CODE_MAX_RETRIES ?? "4",
      // A test run may first have to wait for a slot.
      BASH_DEFAULT_TIMEOUT_MS: String(COMMAND_TIMEOUT_MS),
      BASH_MAX_TIMEOUT_MS: String(Math.max(timeoutMs, COMMAND_TIMEOUT_MS)),
      ...inherited.env,
      ...assignment.env,
      ...FIXED_ENVIRONMENT,
      ...hookEnvironment({ policy, denials: transcript.denials, grants: true }),
      CLAUDE_ENV_FILE: await save("before-each-command.sh", `unset ${PROVIDER_KEYS}\n`),
    };
    // A prompt that starts with a slash would be taken for a command.
    const input = launch.prompt.trimStart().startsWith("/") ? `Your task:\n\n${launch.prompt}` : launch.prompt;
    return run({ argv, cwd: policy.worktree, env, input, ...transcript, timeoutMs, signal });
  });
  if (isSandboxed && !succeeded(exit)) await removePlaceholders(run, policy.worktree);

  const report = await readReport(transcript.stdout, isSandboxed ? policy : undefined);
  const denials = await denialsOf(transcript, report.denials);
  return { exit, report: { ...report, denials }, complaint: await lastWords(transcript.stderr) };
}
