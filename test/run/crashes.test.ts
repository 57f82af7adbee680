import { expect, test } from "vitest";
import { tellTask } from "../../src/commands/tell.ts";
import { BOTH, buildsAny, createQueueWorld, listOutcomes } from "../support/queue.ts";
import { blocks, builds, writes } from "../support/script.ts";
import { DELIVERABLE, PARENT, PLAN, World } from "../support/world.ts";

/** The git commands that change a ref or a worktree. The others read, or add objects that nothing names yet. */
const WRITES = ["update-ref", "worktree", "checkout", "clean", "add"];

class Crash extends Error {}

/**
 * A system that dies at the first moment, before or after an effect, at which no earlier one has died. From then on
 * nothing that it is asked to do happens.
 */
function mortal(w, survived, finished) {
  const system = w.system();
  let step = "start";
  let counts = new Map();
  let isDead = false;

  function pass(moment) {
    counts.set(moment, (counts.get(moment) ?? 0) + 1);
    const name = `${step}, with ${finished.length} turns finished: ${moment} #${counts.get(moment)}`;
    isDead ||= !survived.has(name) && Boolean(survived.add(name));
    if (isDead) throw new Crash(name);
  }

  async function effect(name, perform) {
    pass(`before ${name}`);
    const result = await perform();
    pass(`after ${name}`);
    return result;
  }

  return {
    report(event) {
      if (event.kind !== "step") return;
      step = `${event.task ?? event.name ?? "plan"} ${event.step}`;
      counts = new Map();
    },
    execGit(call) {
      const command = call.args.find((word) => WRITES.includes(word));
      return command ? effect(`git ${command}`, () => system.execGit(call)) : system.execGit(call);
    },
    startSupervisor(runId) {
      const { run, close } = system.startSupervisor(runId);
      return { run: (command) => effect(command.argv[0], () => run(command)), close };
    },
    async createAgent() {
      const agent = await system.createAgent();
      async function turn(request) {
        // Dying after this effect is dying in the turn: its files are written, and its reply is never heard.
        const result = await effect("turn", () => agent.turn(request));
        finished.push(`${request.role} ${request.task?.id ?? "final"}`);
        return result;
      }
      return { ...agent, turn };
    },
  };
}

/** `persist` runs again after each crash, until a run ends by itself. */
function crashEverywhere(w) {
  const survived = new Set();
  const finished = [];
  async function persist({ plans, ...options }) {
    for (;;) {
      const system = mortal(w, survived, finished);
      const summary = await (plans ? w.queue(plans, options, system) : w.run(options, system)).catch((error) => {
        if (!(error instanceof Crash)) throw error;
      });
      // A queue outlives the failure of its plans, and reports them.
      if (summary && !summary.plans?.some(({ error }) => error instanceof Crash)) return summary;
    }
  }
  return { survived, finished, persist };
}

/** The agents go by the request alone, so they act the same after any crash. */
const atFirst = (first, later) => (turn) => (turn.findings.length === 0 ? first : later)(turn);

test("a run with a fix round and a conflict survives a crash before and after every effect", {
  timeout: 280_000,
}, async () => {
  const w = new World({ graph: { T1: [], T2: [] }, files: { "routes.txt": "none\n" }, config: { jobs: 1 } });
  w.script.always("implementer T1", atFirst(builds({ "routes.txt": "one\n" }), writes({ "src/fix": "" })));
  w.script.always(
    "reviewer T1",
    atFirst(blocks("Not yet"), () => ({})),
  );
  w.script.always(
    "implementer T2",
    atFirst(builds({ "routes.txt": "two\n" }, { status: "stop" }), writes({ "routes.txt": "one and two\n" })),
  );

  const { survived, finished, persist } = crashEverywhere(w);
  // T2 is held while T1 lands, which is what makes them conflict.
  await persist({ only: ["T2"] });
  await persist({ only: ["T1"] });
  await w.decide("T2", "accept");
  expect((await persist({})).succeeded).toBe(true);

  expect(survived.size).toBeGreaterThan(150);
  // The conflict may be found before T2's first review, or during it.
  expect(finished.join()).toMatch(
    /^implementer T2,(implementer T1,reviewer T1,){2}(reviewer T2,)?implementer T2,reviewer T2,reviewer final$/,
  );
  expect(w.ledger.match(/(?<=^Task )T\d: (fix round 1|complete)/gm)).toEqual([
    "T1: fix round 1",
    "T1: complete",
    "T2: complete",
  ]);
  expect([w.show("routes.txt"), w.git("status", "--porcelain"), w.git("fsck", "--no-dangling")]).toEqual([
    "one and two",
    "",
    "",
  ]);
  expect(w.git("for-each-ref", "--format=%(refname:short)")).toBe(`${PARENT}\n${DELIVERABLE}\nmain`);
  expect(w.git("diff", PARENT, DELIVERABLE, "--", ":!.landfall")).toBe("");
  for (const commit of w.git("rev-list", "--first-parent", PARENT).split("\n")) {
    w.sh(`git checkout -q ${commit} && sh runner.sh`);
  }
});

test("work that starts ahead, is moved onto a fix and lands in a batch survives a crash at every effect", {
  timeout: 560_000,
}, async () => {
  const config = { lookahead: 2, test: { select: "sh runner.sh", mutants: 0 }, review: { rounds: 0 } };
  const w = new World({ graph: { T1: [], T2: ["T1"] }, config });
  const build = ({ task: { id, criteria }, write }) =>
    write({ [`src/${id}`]: "", [`tests/${id}.sh`]: `SHOP-1 ${criteria[0].id}: holds|[ -f src/${id} ]\n` });
  w.script.always("implementer", atFirst(build, writes({ "src/fix": "" })));
  const { finished, persist } = crashEverywhere(w);
  // T1 is held only once T2 has been built on it.
  w.script.always(
    "reviewer T1",
    atFirst(
      () => (finished.includes("implementer T2") ? blocks("Not yet")() : { ending: { kind: "interrupted" } }),
      () => ({}),
    ),
  );
  await persist({});
  expect(await w.states()).toEqual({ T1: "held", T2: "waiting" });
  await w.decide("T1", "retry");
  expect((await persist({})).succeeded).toBe(true);

  const count = (turn) => finished.filter((name) => name === turn).length;
  expect(["implementer T1", "implementer T2", "reviewer T2"].map(count)).toEqual([2, 1, 1]);
  expect(w.ledger.match(/T\d: complete/g)).toEqual(["T1: complete", "T2: complete"]);
  expect(w.git("ls-tree", "--name-only", `${PARENT}:src`)).toBe("T1\nT2\nfix");
  expect(w.git("for-each-ref", "--format=%(refname:short)")).toBe(`${PARENT}\n${DELIVERABLE}\nmain`);
  expect(w.git("diff", PARENT, DELIVERABLE, "--", ":!.landfall")).toBe("");
});

test("advice and a skip that stop a turn survive a crash at every effect", { timeout: 280_000 }, async () => {
  const w = new World({ graph: { T1: [], T2: [] }, config: { jobs: 1 } });
  const ADVICE = "Keep it small";
  const given = new Set();
  /** The person acts once, in the first turn that gets so far, and the turn ends as a stopped one does. */
  const isStoppedBy = async (act, { task, write }) => {
    write({ [`src/half-${task.id}`]: "" });
    if (!given.has(task.id)) await act();
    given.add(task.id);
    return { ending: { kind: "interrupted" } };
  };
  const tell = () => tellTask(w.system(), { plan: PLAN }, "T1", ADVICE);
  w.script.always("implementer T1", (turn) => (turn.prompt.includes(ADVICE) ? turn.build() : isStoppedBy(tell, turn)));
  w.script.always("implementer T2", (turn) => isStoppedBy(() => w.decide("T2", "skip"), turn));

  const { finished, persist } = crashEverywhere(w);
  expect((await persist({})).succeeded).toBe(true);

  expect(await w.states()).toEqual({ T1: "landed", T2: "skipped" });
  expect(w.git("ls-tree", "--name-only", `${DELIVERABLE}:src`)).toBe("T1.txt\nhalf-T1");
  expect(w.show("src/half-T2", `${PARENT}--T2`)).toBe("");
  expect(finished.filter((name) => name === "reviewer T1")).toHaveLength(1);
  expect(w.script.taken("reviewer T1").at(-1).prompt).toContain(ADVICE);
  expect(w.ledger.match(/advice for T1/g)).toHaveLength(1);
});

test("plans in order under one budget survive a crash at every effect", { timeout: 280_000 }, async () => {
  const w = createQueueWorld({ config: { jobs: 1 } });
  w.script.always("implementer", buildsAny({}, { usage: { usd: 1 } }));
  const { finished, persist } = crashEverywhere(w);

  const summary = await persist({ plans: BOTH, inOrder: true, budget: 50 });

  expect(listOutcomes(summary)).toEqual([true, true]);
  expect(finished.filter((name) => !name.endsWith("final")).join()).toBe(
    "implementer T1,reviewer T1,implementer M1,reviewer M1",
  );
  expect(summary.plans[1].status.spend).toMatchObject({ budget: 50, shared: { usd: 2 } });
  expect(w.git("ls-tree", "--name-only", "landfall/more-1.ready:src")).toBe("M1.txt\nT1.txt");
  expect(w.git("merge-base", DELIVERABLE, "landfall/more-1.ready")).toBe(w.git("rev-parse", DELIVERABLE));
});
