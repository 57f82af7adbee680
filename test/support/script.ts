import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Writes text and bytes as they are, and other data as JSON. Null deletes a file. */
export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    const file = join(root, path);
    mkdirSync(dirname(file), { recursive: true });
    if (content === null) rmSync(file, { force: true });
    else
      writeFileSync(
        file,
        typeof content === "string" || ArrayBuffer.isView(content) ? content : JSON.stringify(content),
      );
  }
}

/** A turn as its step sees it: the request, and what an agent can do in its worktree. */
function turnOf(request) {
  const write = (files) => writeFiles(request.cwd, files);
  /** Code that holds each criterion's words, and a test for each that fails without it. */
  const build = () => {
    const { id, criteria } = request.task;
    write({
      [`src/${id}.txt`]: [id, ...criteria.map(({ text }) => text), ""].join("\n"),
      [`tests/${id}.test`]: criteria.map((c) => `SHOP-1 ${c.id}: holds|grep -qxF '${c.text}' src/${id}.txt\n`).join(""),
    });
  };
  return { ...request, write, build };
}

const USUAL = {
  planner: () => ({ tasks: [] }),
  implementer: ({ task }) => ({ status: "done", summary: `Built ${task.id}.` }),
  reviewer: ({ findings }) => ({ verdict: "approve", addressed: findings.map(({ id }) => id) }),
  judge: rule("hold"),
  impact: ({ prompt }) => ({
    tasks: [...prompt.matchAll(/^## Landed task (\S+):/gm)].map(([, id]) => ({ id, redo: false, why: "Unaffected." })),
  }),
};

/**
 * Plays every role. A step is a function of the turn, and what it returns is laid over the role's usual reply; it may
 * also return `{ ending }` or `{ usage }`. With no step, the implementer builds, the reviewer approves and the judge holds.
 * After a change to the text that binds every task, all tasks are kept.
 */
export class Script {
  turns = [];
  #steps = new Map();
  #always = new Map();

  /** `who` is a role or a duty, perhaps with a task: "reviewer", "reviewer T1", "reviewer final". */
  on(who, ...steps) {
    this.#steps.set(who, [...(this.#steps.get(who) ?? []), ...steps]);
    return this;
  }

  always(who, step) {
    this.#always.set(who, step);
    return this;
  }

  /** The turns so far, of everyone or as `on` names them. */
  taken(who) {
    return this.turns.filter((turn) => who === undefined || namesOf(turn).includes(who));
  }

  async play(request) {
    const turn = turnOf(request);
    this.turns.push(turn);
    const names = namesOf(turn);
    const step =
      names
        .map((name) => this.#steps.get(name))
        .find((steps) => steps?.length)
        ?.shift() ?? names.map((name) => this.#always.get(name)).find(Boolean);
    if (!step && turn.role === "implementer") turn.build();
    const { ending, usage, conversation, denials = [], ...reply } = (await step?.(turn)) ?? {};
    const usual = USUAL[turn.duty ?? turn.role]?.(turn);
    return {
      ...(ending ?? { kind: "answered", reply: { ...usual, ...reply } }),
      usage: { usd: null, inputTokens: null, outputTokens: null, ...usage },
      conversation,
      denials,
    };
  }
}

const namesOf = ({ role, duty, task }) => (duty ? [duty] : [`${role} ${task?.id ?? "final"}`, role]);

/** An implementer that builds its task, writes these files too (null deletes), and adds this to its reply. */
export const builds =
  (files = {}, reply = {}) =>
  (turn) => {
    turn.build();
    turn.write(files);
    return reply;
  };

/** A fix round has to change something, or it is not reviewed. */
export const revises = (turn) => builds({ [`src/${turn.task.id}.fix`]: `${randomUUID()}\n` })(turn);

export const writes = (files) => (turn) => turn.write(files);
export const blocks = (text) => () => ({
  verdict: "revise",
  findings: [{ severity: "blocking", text }],
  addressed: [],
});
export const insists = () => ({ verdict: "revise", addressed: [] });
export const fails = () => ({ ending: { kind: "failed", reason: "it crashed" } });

export function rule(outcome) {
  return ({ findings }) => ({
    rulings: findings.map(({ id }) => ({ finding: id, outcome, why: "the judge's reason", costIfWrong: "the cost" })),
  });
}
