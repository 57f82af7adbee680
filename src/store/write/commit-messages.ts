import { randomUUID } from "node:crypto";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { createSandboxedRunner } from "../../adapters/sandbox/index.ts";
import type { Plan } from "../../core/plan/index.ts";
import { hasHook, isInstalledBySetup, runHook } from "../../execution/index.ts";
import { LandfallError, stripControls, toOneLine, truncate, unique } from "../../lib/index.ts";
import { readTail } from "../../platform/files/index.ts";
import {
  findHookCommand,
  LOCAL_REFS,
  linkHookFiles,
  redirectGlobalConfig,
  writePrivateRepo,
} from "../../platform/git/index.ts";
import { exitedCleanly } from "../../platform/process/index.ts";
import type { Session } from "../session.ts";

export interface CommitMessage {
  /** The type of a conventional commit, for a repository that wants them. */
  type: "feat" | "fix" | "chore";
  subject: string;
  body?: string;
}

const LONGEST_SUBJECT = 72;
/** The strictest usual limit on a message's first line. */
const SHORT_LINE = 50;
const SHORTEST_SUBJECT = 20;
const HOOK_LIMIT_MS = 120_000;
const COMPLAINT_BYTES = 1500;

/** The lines of a template after the first are trailers, which stay last in the message. */
function fillTemplate(template: string, { type, subject, body }: CommitMessage, id: string): string {
  const words = template.startsWith("{type}") ? subject.charAt(0).toLowerCase() + subject.slice(1) : subject;
  const filled = template
    .replaceAll("{type}", type)
    .replaceAll("{id}", () => id)
    .replaceAll("{subject}", () => words);
  const [firstLine, ...trailers] = filled.split(/\n+/);
  return body ? [firstLine, "", stripControls(body), ...trailers].join("\n") : filled;
}

/**
 * Returns the two wordings to offer a commit-msg hook. By default they are a plain and a conventional commit. With
 * `commitSubject` they are the whole message and a short form, for a hook that limits the length of lines.
 */
export function listCommitWordings(message: CommitMessage, id: string, template: string | undefined): [string, string] {
  const whole = { ...message, subject: truncate(toOneLine(message.subject), LONGEST_SUBJECT) };
  if (!template) return [fillTemplate("{subject}", whole, id), fillTemplate("{type}: {subject}", whole, id)];
  const [frame = ""] = fillTemplate(template, { type: message.type, subject: "" }, id).split("\n");
  const subject = truncate(whole.subject, Math.max(SHORT_LINE - frame.length, SHORTEST_SUBJECT));
  return [fillTemplate(template, whole, id), fillTemplate(template, { type: message.type, subject }, id)];
}

/** Returns the first wording that the repository's commit-msg hook accepts, with any changes that the hook made. */
export async function chooseWording(session: Session, wordings: string[]): Promise<string> {
  const { repo, location } = session;
  if (!hasHook(repo, "commit-msg")) return wordings[0] ?? "";

  const folder = join(location.home, "messages", randomUUID());
  const file = join(folder, "COMMIT_EDITMSG");
  await mkdir(folder, { recursive: true });
  try {
    let complaint: string | undefined;
    for (const wording of unique(wordings)) {
      await writeFile(file, `${wording}\n`);
      complaint = await runCommitMsgHook(session, file);
      if (complaint === undefined) return await readFile(file, "utf8");
    }
    const subjects = unique(wordings.map((wording) => `"${wording.split("\n")[0]}"`));
    throw new LandfallError(
      "environment",
      `The repository's commit-msg hook rejected ${subjects.join(" and ")}:\n${complaint}`,
      'Set commitSubject in landfall.yaml to a form that the hook accepts, such as "{type}({id}): {subject}" or ' +
        '"[TEAM-1] {subject}". A trailer goes after "\\n\\n". Then run the same command again.',
    );
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export function wordCommitMessage(session: Session, plan: Plan, message: CommitMessage): Promise<string> {
  const { location, config } = session;
  const list = (offered: CommitMessage) =>
    listCommitWordings(offered, toOneLine(plan.id ?? location.name), config.commitSubject);
  // A hook may limit the length of the body's lines, as commitlint does. The records say all that the body says.
  return chooseWording(session, [...list(message), ...list({ ...message, body: undefined })]);
}

/** Falls back on the bare subject, since saving work must not depend on a hook. */
export function wordWorkMessage(session: Session, plan: Plan, message: CommitMessage): Promise<string> {
  return wordCommitMessage(session, plan, message).catch(() => toOneLine(message.subject));
}

/** Runs the commit-msg hooks on a file. The hooks may write in its folder. Returns their output if they reject it. */
async function runCommitMsgHook(session: Session, file: string): Promise<string | undefined> {
  const { repo, hookWorkspace: workspace, location } = session;
  const { commit } = location.head;
  const folder = dirname(file);
  await rm(join(folder, "hook.log"), { force: true });
  if (!workspace || !commit || !isInstalledBySetup(repo, "commit-msg")) return runInCheckout(session, folder, file);
  return workspace.messageWorktree.withSlot(workspace, commit, async (slot) => {
    const log = join(folder, "hook");
    return (await runHook(workspace, slot, "commit-msg", { log, args: [file], writable: [folder] }))?.output;
  });
}

/** The user's own hook runs in the checkout, where the hook's tools are sure to be installed. */
async function runInCheckout(session: Session, folder: string, file: string): Promise<string | undefined> {
  const { repo, location, config, system } = session;
  const hook = findHookCommand(repo, "commit-msg");
  if (!hook) return undefined;
  // The private repository has an empty index, so a hook that would stash the user's edits finds none.
  const gitDir = join(folder, "git");
  const { branch, commit } = location.head;
  await writePrivateRepo(repo, gitDir, branch ? `ref: ${LOCAL_REFS}${branch}` : (commit ?? ""), []);
  linkHookFiles(repo, "commit-msg", gitDir);
  const { run, explain } = await createSandboxedRunner(session.run, {
    settings: config.sandbox,
    env: system.env,
    checkout: repo.root,
    commonDir: repo.commonDir,
    writable: [folder],
    readable: [],
  });
  const log = join(folder, "hook.log");
  const exit = await run({
    argv: [...hook, file],
    cwd: repo.root,
    env: { GIT_DIR: gitDir, GIT_WORK_TREE: repo.root, ...redirectGlobalConfig(gitDir) },
    stdout: log,
    stderr: log,
    timeoutMs: HOOK_LIMIT_MS,
  });
  if (exitedCleanly(exit)) return undefined;
  const complaint = await readTail(log, COMPLAINT_BYTES);
  return [complaint, ...explain(complaint)].join("\n");
}
