import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { LandfallError } from "../errors.ts";

export interface GitCall {
  args: readonly string[];
  cwd: string;
  env: Record<string, string>;
  input?: string | undefined;
}

export interface GitResult {
  code: number;
  stdout: string;
  stderr: string;
}

export type ExecGit = (call: GitCall) => Promise<GitResult>;

/** Git gets a process group of its own and is left to finish: a killed one leaves locks in the user's repository. */
export function spawnGit({ args, cwd, env }: GitCall) {
  const child = spawn("git", args, { cwd, env, detached: true });
  // A git that ends early says why in its exit code.
  child.stdin.on("error", () => {});
  return child;
}

export const execGit: ExecGit = async (call) => {
  const child = spawnGit(call);
  child.stdin.end(call.input);
  try {
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    return { code: child.exitCode ?? 128, stdout, stderr };
  } catch (error) {
    throw new LandfallError("environment", `Cannot start git: ${error}`, "Put git 2.38 or later on your PATH.");
  }
};

export function gitFailure(command: string, stderr: string): LandfallError {
  const hint = /No space left|Disk quota/.test(stderr)
    ? "The disk is full. Free some space and run the same command again; nothing is lost."
    : "Mend that and run the same command again.";
  return new LandfallError("environment", `git ${command} failed: ${stderr.trim()}`, hint);
}
