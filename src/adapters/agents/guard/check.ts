import { quoteForShell } from "../../../lib/index.ts";
import { resolveRealPath } from "../../../platform/files/index.ts";
import { formatDenial, type GuardPolicy, type GuardRefusal, guardRemedies } from "./policy.ts";
import { checkExternalEffects } from "./rules/external.ts";
import { checkFileCommand, checkPathChange } from "./rules/files.ts";
import { checkGitCommand } from "./rules/git.ts";
import { isHarmlessCall, takesFiles } from "./rules/harmless.ts";
import { getProgramName, isKnownWord, type ProgramCall, UnreadableError } from "./shell/call.ts";
import type { KnownFolders } from "./shell/expansion.ts";
import { listProgramCalls } from "./shell/script.ts";

const PLAIN_OPERAND = /^[\w./][\w./:-]*$/;
const TAKES_SCRIPT_NAME = ["run", "exec", "-m"];

export function findCommandDenial(command: string, cwd: string, policy: GuardPolicy): string | undefined {
  const refusal = checkShellCommand(command, resolveRealPath(cwd), policy);
  return refusal && formatDenial(command, refusal);
}

export function findEditDenial(files: string[], policy: GuardPolicy): string | undefined {
  for (const file of files) {
    const refusal = checkPathChange(resolveRealPath(file), policy);
    if (refusal) return formatDenial(`edit ${file}`, refusal);
  }
  return undefined;
}

/** Returns the reason to refuse a command line, if any. A line that cannot be followed is refused. */
export function checkShellCommand(source: string, cwd: string, policy: GuardPolicy): GuardRefusal | undefined {
  try {
    const calls = listProgramCalls(source, cwd, policy);
    const refusals = calls.flatMap(flattenCall).map((call) => checkCall(call, policy));
    return refusals.find(Boolean) ?? checkAllowList(calls, policy);
  } catch (error) {
    return { why: error instanceof UnreadableError ? error.message : `the guard could not follow it (${error})` };
  }
}

/** Applies the rules that hold whatever the allow list says. */
function checkCall(call: ProgramCall, policy: GuardPolicy): GuardRefusal | undefined {
  if (getProgramName(call.words) === "git") return checkGitCommand(call, policy);
  return checkExternalEffects(call) ?? checkFileCommand(call, policy);
}

function checkAllowList(calls: ProgramCall[], policy: GuardPolicy): GuardRefusal | undefined {
  const { commands = [], allowed = [] } = policy.unsandboxed ?? {};
  const leavesSandbox = calls.flatMap(flattenCall).some((call) => matchesAny(call, commands));
  const effectivePolicy = leavesSandbox ? { ...policy, allowed } : policy;
  const [unallowed] = calls.flatMap((call) => listUnallowedCalls(call, effectivePolicy));
  if (!unallowed) return undefined;
  if (policy.readOnly) return { why: "this role may only run commands that read its worktree" };
  const cause = leavesSandbox ? "it would run outside the sandbox" : "there is no sandbox";
  const remedy = guardRemedies.command(chooseAllowPrefix(unallowed).map(quoteForShell).join(" "));
  return { why: `${cause}, and it is not among the allowed commands`, remedy };
}

/** Lists the patterns that let each part of a command line run, with any further arguments. */
export function toAllowPatterns(commandLine: string, folders: KnownFolders): string[] {
  try {
    return listProgramCalls(commandLine, folders.worktree, folders).map(({ words }) => `${words.join(" ")} *`);
  } catch (error) {
    if (error instanceof UnreadableError) return [];
    throw error;
  }
}

export function flattenCall(call: ProgramCall): ProgramCall[] {
  return [call, ...call.inner.flatMap(flattenCall)];
}

function listUnallowedCalls(call: ProgramCall, policy: GuardPolicy): ProgramCall[] {
  if (matchesAny(call, policy.allowed)) return [];
  // A wrapper named by a path could be any program.
  const onlyWraps = call.transparent && call.words[0] === getProgramName(call.words);
  if (!onlyWraps && !isHarmlessCall(call, policy)) return [call];
  return call.inner.flatMap((inner) => listUnallowedCalls(inner, policy));
}

function matchesAny({ words }: ProgramCall, patterns: string[]): boolean {
  const line = words.join(" ");
  return patterns.some((pattern) => matchesPattern(line, pattern) || matchesPattern(`${line} `, pattern));
}

function matchesPattern(text: string, pattern: string): boolean {
  const [first = "", ...pieces] = pattern.split("*");
  const last = pieces.pop();
  if (last === undefined) return text === pattern;
  let position = first.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.startsWith(first) && text.slice(position).endsWith(last);
}

/** Suggests a program with its subcommand, script or files, which is narrow and still covers the next try. */
function chooseAllowPrefix({ words }: ProgramCall): string[] {
  if (takesFiles(getProgramName(words))) return words.every(isKnownWord) ? words : words.slice(0, 1);
  const prefix = words.slice(0, TAKES_SCRIPT_NAME.includes(words[1] ?? "") ? 3 : 2);
  return prefix.length === 1 || PLAIN_OPERAND.test(prefix.at(-1) ?? "") ? prefix : prefix.slice(0, -1);
}
