import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { TurnRequest } from "../../../src/adapters/agents/agent.ts";
import { createAgent } from "../../../src/adapters/agents/create-agent.ts";
import type { AgentChoice } from "../../../src/config/agent.ts";
import { sandboxSchema } from "../../../src/config/sandbox.ts";
import { startSupervisor } from "../../../src/platform/process/supervisor.ts";
import { agentEnvironment } from "../../support/model-server/environment.ts";
import { inOrder, type Script, type Step, startModelServer } from "../../support/model-server/server.ts";
import { writeFiles } from "../../support/script.ts";

export const DONE = { status: "done" };
export const done: Step = { reply: DONE };

/** What Claude Code needs on PATH to have a sandbox. */
export const SANDBOX_TOOLS = process.platform === "linux" ? ["bwrap", "socat"] : [];

const SCHEMA = {
  type: "object",
  properties: { status: { type: "string" } },
  required: ["status"],
  additionalProperties: false,
};

/** Sends a signal to the agent that this test started last. A script in front of the agent notes its id. */
export function interceptSignals(program: string, folder: string) {
  const [link, pidFile] = [join(folder, "bin", program), join(folder, "pid")];
  renameSync(link, `${link}-itself`);
  writeFileSync(link, `#!/bin/sh\necho $$ > ${pidFile}\nexec ${program}-itself "$@"`, { mode: 0o755 });
  return (signal: NodeJS.Signals): Step => {
    process.kill(Number(readFileSync(pidFile, "utf8")), signal);
    return { stall: true };
  };
}

/** A checkout with a bare remote, a worktree of it, and an agent whose model follows a script. */
export async function setUp(choice: AgentChoice, { files = {}, tools = [] as string[] } = {}) {
  // Not /tmp, which sandboxes leave writable.
  const folder = realpathSync(mkdtempSync("/var/tmp/landfall-agents-"));
  let script: Script = inOrder(done);
  const server = await startModelServer((request) => script(request));
  const env = agentEnvironment(folder, server.url, tools);
  const supervisor = startSupervisor(randomUUID(), env);
  const machine = { run: supervisor.run, env };
  onTestFinished(async () => {
    await Promise.all([supervisor.close(), server.close()]);
    rmSync(folder, { recursive: true, force: true });
  });

  const [checkout, worktree, remote, home] = ["my checkout", "pool/작업 1", "remote.git", "home"].map((name) =>
    join(folder, name),
  );
  const git = (...args: string[]) => execFileSync("git", args, { cwd: checkout, env, encoding: "utf8" }).trim();
  writeFiles(checkout, { "a.txt": "hello\n", "docs/plan.md": "the plan\n", ...files });
  git("init", "-qb", "main");
  git("add", ".");
  git("commit", "-qm", "Start");
  git("init", "-q", "--bare", remote);
  git("remote", "add", "origin", remote);
  git("worktree", "add", "-q", "--detach", worktree);

  const agent = createAgent(choice, machine);
  const context = {
    cwd: worktree,
    checkout,
    sandbox: sandboxSchema.parse({}),
    protectedPaths: ["docs/plan.md", "landfall.yaml", ".landfall"],
    transcript: join(folder, "transcripts/turn"),
    env: {},
    timeoutMs: 100_000,
    signal: new AbortController().signal,
  };
  return {
    agent,
    context,
    server,
    machine,
    /** The agent's environment, which a test may change. */
    env,
    folder,
    checkout,
    worktree,
    remote,
    home,
    git,
    /** The text of a file in the worktree, or undefined. */
    read: (path: string) => (existsSync(join(worktree, path)) ? readFileSync(join(worktree, path), "utf8") : undefined),
    /** The model's last request. */
    last: () => server.requests.at(-1),
    turn(steps: Step[] | Script, request: Partial<TurnRequest> = {}) {
      script = Array.isArray(steps) ? inOrder(...steps) : steps;
      return agent.turn({
        ...context,
        role: "implementer",
        task: null,
        findings: [],
        prompt: "Do the task.",
        schema: SCHEMA,
        allowed: [],
        model: undefined,
        strong: false,
        conversation: undefined,
        ...request,
      });
    },
  };
}
