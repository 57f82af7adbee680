import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { type Spend, spendSchema } from "../core/records/index.ts";
import { MAX_TRIES } from "../core/rules/index.ts";
import { createLocalExecutor, maskExecutor } from "../execution/index.ts";
import { LandfallError, type MarkdownPart, shortHash } from "../lib/index.ts";
import { readNote, writeNote } from "../platform/files/index.ts";
import type { Oid } from "../platform/git/index.ts";
import { loadSecrets, type Project, type Session } from "../store/index.ts";
import { assembleBrief, describeLastFailure } from "./briefs/sections.ts";
import { createRoleAgents } from "./role-agents.ts";
import { type ReplyRules, readTurn, TurnRunner } from "./turns.ts";
import { withWorkspace } from "./workspace.ts";

/** One read-only turn that is no part of any task, such as drafting a spec. */
export interface AgentRequest<Reply> extends ReplyRules<Reply> {
  role: "author" | "reviewer" | "planner";
  /** The name of the turn's file in prompts/. */
  duty: string;
  /** What the agent's worktree holds. */
  commit: Oid;
  title: string;
  sections: MarkdownPart[];
  attachments?: Record<string, string>;
}

export interface AgentAnswer<Reply> {
  reply: Reply;
  /** The turns that the answer cost. The caller commits them with the reply. */
  turns: Spend[];
}

export type AskAgent = <Reply>(request: AgentRequest<Reply>) => Promise<AgentAnswer<Reply>>;

/** What asking takes of a session. A command that has no plan names a place of its own. */
type Asker = Project & Pick<Session, "config"> & { location: Pick<Session["location"], "name" | "home" | "origin"> };

const POLL_MS = 1000;

/** Lets a command ask an agent. It has a lock and worktrees of its own, so it also works during a run. */
export async function withAskAgent<T>(session: Asker, work: (ask: AskAgent) => Promise<T>): Promise<T> {
  const { location, config } = session;
  const agents = await createRoleAgents(session, config);
  const own = { name: `${location.name}.advice`, home: `${location.home}.advice`, config, commands: undefined };
  return withWorkspace(session, own, async (workspace) => {
    const executor = maskExecutor(createLocalExecutor(workspace, agents), await loadSecrets(session));
    const turns = new TurnRunner(session.system, executor, agents);
    return work((request) => askAgent(session, turns, request));
  });
}

/** Tries up to three times, and waits out limits. An answer is remembered by its question, so it is never paid for twice. */
async function askAgent<Reply>(session: Asker, runner: TurnRunner, request: AgentRequest<Reply>) {
  const { system, location } = session;
  const { role, duty, commit, title, sections, attachments, reply: schema } = request;
  const question = shortHash([duty, assembleBrief(session, duty, title, ...sections)]);
  const note = join(location.home, "advice", `${question}.json`);
  const remembered = readNote(note, z.object({ reply: schema.optional(), turns: z.array(spendSchema) }));
  // Turns that came to nothing are remembered too, so that their cost is committed with the answer.
  const turns = remembered?.turns ?? [];
  if (remembered?.reply !== undefined) return { reply: remembered.reply, turns };

  const failures: string[] = [];
  while (failures.length < MAX_TRIES) {
    while (runner.listPausedRoles().includes(role)) await sleep(POLL_MS, undefined, { signal: system.signal });
    system.signal.throwIfAborted();
    const text = assembleBrief(session, duty, title, ...sections, describeLastFailure({ failures }));
    const assignment = { role, duty, commit, attachments, key: `${question}-${turns.length}` };
    let answer: AgentAnswer<Reply> | undefined;
    await runner.take({ ...assignment, prompt: text, reply: schema }, async (result) => {
      turns.push(result.spend);
      const { reply, failure } = readTurn(result, request);
      if (failure !== undefined) failures.push(failure);
      if (reply !== undefined) answer = { reply, turns };
      writeNote(note, { reply, turns });
    });
    if (answer) return answer;
  }
  const cause = `The ${role} failed ${MAX_TRIES} times: ${failures.at(-1)}`;
  throw new LandfallError("environment", cause, "Run the same command to try again.");
}
