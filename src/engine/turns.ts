import { rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { Conversation, Role, Turn, TurnRequest, Workplace } from "../agents/agent.ts";
import type { Oid } from "../git/objects.ts";
import { readNote, writeNote } from "../project/files.ts";
import { type Casework, type Finding, type Spend, spend } from "../records/casework.ts";
import { conversation } from "../records/task-record.ts";
import type { Lease } from "../workspace/pool.ts";
import { newLog, requireSpace, slotEnvironment, type Workshop } from "../workspace/workshop.ts";
import type { Controller } from "./controller.ts";
import { type Replies, replies, strictSchema } from "./replies.ts";
import { afterFailure, paid } from "./rules/casework.ts";

export interface Brief<R extends Role> extends Partial<Pick<TurnRequest, "allowed" | "protectedPaths" | "strong">> {
  role: R;
  /** Names this turn and no other, such as the tip of the branch that its result will be committed to. */
  key: string;
  task: TurnRequest["task"];
  findings: Finding[];
  prompt: string;
  conversation?: Conversation | undefined;
}

const taken = z.object({
  spend,
  conversation: conversation.optional(),
  /** Neither is there when the turn was cut short, which costs no try. */
  answer: z.object({ reply: z.unknown() }).optional(),
  failure: z.string().optional(),
});

/** A turn that is over, and not yet committed. */
export type Taken = z.infer<typeof taken>;

const notePath = ({ location }: Controller, key: string) => join(location.home, "turns", `${key}.json`);

/** A turn that ended just before the last controller did. */
export function recallTurn(controller: Controller, key: string): Promise<Taken | undefined> {
  return readNote(notePath(controller, key), taken);
}

export function forgetTurn(controller: Controller, key: string): Promise<void> {
  return rm(notePath(controller, key), { force: true });
}

export function workplace(workshop: Workshop, lease: Lease, transcript: string): Workplace {
  const { config, repo, testSlots, signal } = workshop;
  return {
    cwd: lease.slot.path,
    checkout: repo.root,
    sandbox: { hosts: config.sandbox.hosts, paths: [...config.sandbox.paths, testSlots.folder] },
    env: slotEnvironment(lease),
    timeoutMs: config.timeout,
    ...{ transcript, signal },
  };
}

/** Takes one turn in a worktree that is ready for it, and has `commit` put the result in git before anything else. */
export async function takeTurn<R extends Role>(
  controller: Controller,
  lease: Lease,
  brief: Brief<R>,
  commit: (turn: Taken) => Promise<void>,
): Promise<void> {
  const { workshop, system, limits } = controller;
  const { role, key, task, prompt, strong = false, allowed = [] } = brief;
  const { agent, model, strongModel } = controller.cast[role];
  system.signal.throwIfAborted();

  const began = system.now().getTime();
  const turn = await agent.turn({
    ...workplace(workshop, lease, newLog(workshop.home, task?.id, role)),
    ...{ role, task, prompt, strong, allowed },
    findings: brief.findings.map(({ id, text }) => ({ id, text })),
    schema: strictSchema(replies[role]),
    model: strong ? strongModel : model,
    conversation: brief.conversation,
    protectedPaths: brief.protectedPaths,
  });
  if (turn.kind === "failed") await requireSpace(workshop.home);
  const result = summarise(turn, { role, seconds: Math.round((system.now().getTime() - began) / 1000), ...turn.usage });
  await writeNote(notePath(controller, key), result);

  await Promise.all([workshop.tripwire.check(), workshop.testSlots.releaseAll(lease.number)]);
  for (const text of turn.denials) system.report({ kind: "notice", task: task?.id, text });
  await commit(result);
  await forgetTurn(controller, key);
  limits.note(agent, turn);
}

function summarise(turn: Turn, spend: Spend): Taken {
  const answer = turn.kind === "answered" ? { reply: turn.reply } : undefined;
  return { spend, conversation: turn.conversation, answer, failure: turn.kind === "failed" ? turn.reason : undefined };
}

/** The turn of a role that only reads. Whatever it writes goes with the worktree's next reset. */
export async function consult<R extends Role>(
  controller: Controller,
  at: Oid,
  brief: Brief<R>,
  commit: (turn: Taken) => Promise<unknown>,
): Promise<void> {
  const recalled = await recallTurn(controller, brief.key);
  if (recalled) {
    await commit(recalled);
    return forgetTurn(controller, brief.key);
  }
  await controller.workshop.pool.use(brief.task?.id ?? "", async (lease) => {
    await lease.slot.reset(at);
    await takeTurn(controller, lease, brief, async (turn) => void (await commit(turn)));
  });
}

export interface Handling<R extends Role, T> {
  role: R;
  /** Why a reply of the right shape still will not do. */
  problem(reply: Replies[R]): string | undefined;
  apply(record: T, reply: Replies[R]): T;
}

/** The record after a turn: paid for whatever came of it, and moved on only by a valid reply. */
export function afterTurn<R extends Role, T extends Casework>(record: T, turn: Taken, handling: Handling<R, T>): T {
  const { role } = handling;
  const charged = paid(record, turn.spend);
  if (turn.failure !== undefined) return afterFailure(charged, role, turn.failure);
  if (!turn.answer) return charged;
  const reply = replies[role].safeParse(turn.answer.reply);
  if (!reply.success)
    return afterFailure(charged, role, `Its reply does not fit the schema. ${z.prettifyError(reply.error)}`);
  const problem = handling.problem(reply.data);
  return problem === undefined ? handling.apply(charged, reply.data) : afterFailure(charged, role, problem);
}
