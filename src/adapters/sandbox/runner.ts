import { constants } from "node:os";
import { shortHash } from "../../lib/index.ts";
import type { Command, Exit, RunCommand } from "../../platform/process/index.ts";
import { findSandbox } from "./find.ts";
import { buildSandboxRules, makeWritableFolders, type SandboxPolicy } from "./policy.ts";
import { explainSandboxRefusals } from "./refusals.ts";

export interface SandboxedRunner {
  /** The sandbox's name. It is undefined where there is no sandbox, and commands run unchanged. */
  sandbox: string | undefined;
  run: RunCommand;
  /** Returns one line for each thing that the sandbox refused, going by what a command printed. */
  explain(output: string): string[];
}

export async function createSandboxedRunner(run: RunCommand, policy: SandboxPolicy): Promise<SandboxedRunner> {
  const sandbox = await findSandbox({ run, env: policy.env }, policy.settings);
  if (!sandbox.name) return { sandbox: undefined, run, explain: () => [] };
  return {
    sandbox: sandbox.name,
    async run(command) {
      makeWritableFolders(policy, command);
      const argv = [...sandbox.buildPrefix(buildSandboxRules(policy)), ...command.argv];
      const env = { ...OUTSIDE_HOME, ...isolateCompilerServer(command), ...command.env };
      const exit = await run({ ...command, argv, env });
      return sandbox.name === "bubblewrap" ? decodeSignalExit(exit) : exit;
    },
    explain: (output) => (output ? explainSandboxRefusals(output, buildSandboxRules(policy), policy.env) : []),
  };
}

/** Before version 15, nyc and the runners built on it write to a folder with a random name in the home folder. */
const OUTSIDE_HOME = { SPAWN_WRAP_SHIM_ROOT: "/tmp" };

/** A compiler's server can write only the worktree that it was started in, so each worktree gets its own port. */
function isolateCompilerServer({ cwd }: Command): Record<string, string> {
  return { SCCACHE_SERVER_PORT: String(20_000 + (Number.parseInt(shortHash(cwd), 16) % 10_000)) };
}

const USUAL_SIGNALS = ["SIGHUP", "SIGINT", "SIGABRT", "SIGKILL", "SIGSEGV", "SIGTERM"] as const;

/** Like a shell, bubblewrap reports a signal as 128 plus its number. */
function decodeSignalExit(exit: Exit): Exit {
  const signal = exit.kind === "exited" && USUAL_SIGNALS.find((name) => exit.code === 128 + constants.signals[name]);
  return signal ? { kind: "signalled", signal } : exit;
}
