import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { renderApproval } from "../../src/cli/views/authoring.ts";
import { renderStatus } from "../../src/cli/views/status.ts";
import { approveSpec } from "../../src/commands/approve.ts";
import { changeBranch } from "../../src/commands/change.ts";
import { doSentence } from "../../src/commands/do.ts";
import { resolveHold } from "../../src/commands/resolve.ts";
import { tellTask } from "../../src/commands/tell.ts";
import { listStandingRulings, quoteOverruled } from "../../src/core/rules/overruling.ts";
import { blocks, builds, fails, revises, writes } from "../support/script.ts";
import { addRemote, cloneOf, publishes, syncs } from "../support/team.ts";
import { DELIVERABLE, PARENT, PLAN, until, World } from "../support/world.ts";

const ADVICE = "Use the queue that exists";

const tell = (w, task, text = ADVICE) => tellTask(w.system(), { plan: w.plan }, task, text);
const listRoles = (w, task = "T1") => w.script.turns.filter((turn) => turn.task?.id === task).map(({ role }) => role);
const readTask = async (w, id = "T1") => (await w.status()).tasks.find((task) => task.id === id);

/** A turn in which `act` happens, and which then goes on until it is stopped. */
const lastsThrough =
  (act, result = {}) =>
  async (turn) => {
    const stopped = once(turn.signal, "abort");
    await act(turn);
    await stopped;
    return { ending: { kind: "interrupted" }, ...result };
  };

/** A world whose tests, the first time that they see this file, go on until they are stopped. */
function withEndlessTests(file, options = {}) {
  const w = new World(options);
  const mark = join(w.folder, "testing");
  const command = `if [ -e ${file} ] && [ ! -e ${mark} ]; then touch ${mark}; sleep 600; fi; sh runner.sh`;
  w.configure({ test: { command } });
  return { w, untilTesting: () => until(() => existsSync(mark)) };
}

describe("advice during a run", () => {
  test("a steered turn keeps its files, its cost and its conversation, and uses no try or round", async () => {
    const w = new World();
    const conversation = { id: "c1", usd: 2 };
    const writeAndTell = async (turn) => {
      turn.write({ "src/half.txt": "half\n" });
      await tell(w, "T1");
    };
    w.script.on("implementer", lastsThrough(writeAndTell, { usage: { usd: 2 }, conversation }));
    expect((await w.run()).succeeded).toBe(true);
    const [, steered] = w.script.taken("implementer");
    expect(steered).toMatchObject({ conversation, prompt: expect.stringContaining(ADVICE) });
    expect(steered.prompt).not.toContain("The last try at this turn failed");
    expect(w.show("src/half.txt")).toBe("half");
    expect(await readTask(w)).toMatchObject({ round: 0, spend: { usd: 2, turns: 3 } });
  });

  test("the run says that the advice has come, once", async () => {
    const w = new World();
    w.script.on(
      "implementer",
      lastsThrough(() => tell(w, "T1")),
    );
    await w.run();
    expect(w.events.filter(({ text }) => text.includes(ADVICE))).toMatchObject([{ kind: "notice", task: "T1" }]);
  });

  test("any number of steered turns in a row is no reason to end the run", async () => {
    const w = new World();
    const texts = ["one", "two", "three", "four", "five", "six"].map((word) => `Advice ${word}`);
    w.script.on("implementer", ...texts.map((text) => lastsThrough(() => tell(w, "T1", text))));
    expect((await w.run()).succeeded).toBe(true);
    expect(w.script.taken("implementer").at(-1).prompt).toMatch(new RegExp(texts.join("[^]*")));
  });

  test("a turn that ends just after the advice is followed by one that has it", async () => {
    const w = new World();
    w.script.on("implementer", async (turn) => {
      turn.build();
      await Promise.all([tell(w, "T1", "First this"), tell(w, "T1", "Then that")]);
    });
    await w.run();
    expect(listRoles(w)).toEqual(["implementer", "implementer", "reviewer"]);
    for (const text of ["First this", "Then that"]) expect(w.script.taken("implementer")[1].prompt).toContain(text);
  });

  test("tests in progress are stopped, and the implementer is next", async () => {
    const { w, untilTesting } = withEndlessTests("src/T1.txt");
    const running = w.run();
    await untilTesting();
    await tell(w, "T1");
    expect((await running).succeeded).toBe(true);
    expect(listRoles(w)).toEqual(["implementer", "implementer", "reviewer"]);
  });

  test("a review in progress is stopped, and its cost is kept", async () => {
    const w = new World();
    w.script.on(
      "reviewer T1",
      lastsThrough(() => tell(w, "T1"), { usage: { usd: 1 } }),
    );
    await w.run();
    expect(listRoles(w)).toEqual(["implementer", "reviewer", "implementer", "reviewer"]);
    expect((await readTask(w)).spend.usd).toBe(1);
  });

  test("approved work does not land before the advice is acted on, and is reviewed again though unchanged", async () => {
    const w = new World();
    w.script.on("reviewer T1", async () => void (await tell(w, "T1")));
    w.script.on("implementer", builds(), () => void expect(w.show("src/T1.txt")).toBeUndefined());
    expect((await w.run()).succeeded).toBe(true);
    expect(listRoles(w)).toEqual(["implementer", "reviewer", "implementer", "reviewer"]);
    expect(w.script.taken("reviewer T1")[1].prompt).toContain(ADVICE);
  });

  test("approved work that waits for the whole suite is taken out of the merge queue", async () => {
    const w = new World({ graph: { T1: [], T2: [] }, config: { jobs: 2 } });
    const mark = join(w.folder, "testing");
    const command = `if [ -e src/T1.txt ] && [ -e src/T2.txt ] && [ ! -e src/T2.fix ]; then touch ${mark}; sleep 600; fi; sh runner.sh`;
    w.configure({ test: { command } });
    w.script.on("implementer T1", async (turn) => {
      await until(() => listRoles(w, "T2").length > 0);
      turn.build();
    });
    const buildLast = async (turn) => {
      await until(() => w.show("src/T1.txt"));
      turn.build();
    };
    w.script.on("implementer T2", buildLast, revises);
    const running = w.run();
    await until(async () => existsSync(mark) && (await readTask(w, "T2")).spend.turns === 2);
    await tell(w, "T2");
    expect((await running).succeeded).toBe(true);
    expect(listRoles(w, "T2")).toEqual(["implementer", "reviewer", "implementer", "reviewer"]);
  });

  test("a task that stands on a steered one is moved onto its new work", async () => {
    const w = new World({ graph: { T1: [], T2: ["T1"] }, config: { lookahead: 2 } });
    const tellOnceStoodOn = async () => {
      await until(() => listRoles(w, "T2").length > 0);
      await tell(w, "T1");
    };
    w.script.on("reviewer T1", lastsThrough(tellOnceStoodOn));
    w.script.on("implementer T1", builds({ "src/way.txt": "old\n" }), builds({ "src/way.txt": "new\n" }));
    expect((await w.run()).succeeded).toBe(true);
    expect(w.show("src/way.txt")).toBe("new");
    expect(w.script.taken("implementer T2")).toHaveLength(1);
  });

  test("advice that a kill keeps from being taken up reaches the next run, with the turn's files", async () => {
    const w = await new World().relay();
    const first = w.start(["run", PLAN, "--yes"]);
    w.script.on("implementer", async (turn) => {
      turn.write({ "src/half.txt": "half\n" });
      first.child.kill("SIGKILL");
    });
    await first.ended;
    await tell(w, "T1");
    expect((await w.cli("run", PLAN, "--yes")).code).toBe(0);
    expect(w.script.taken("implementer").at(-1).prompt).toContain(ADVICE);
    expect(w.show("src/half.txt")).toBe("half");
  });

  test("the task of a sentence and a change are steered like any other", async () => {
    const w = new World();
    const prompter = { show() {}, confirm: async () => true };
    const choice = { plan: "round-halves-up" };
    const steer = ({ task }) => tellTask(w.system(), choice, task.id, `Advice for ${task.id}`);
    w.script.on("implementer", lastsThrough(steer), writes({ "src/a.txt": "a\n" }));
    w.script.on("implementer", lastsThrough(steer), writes({ "src/b.txt": "b\n" }));
    expect((await doSentence(w.system(), "Round halves up", {}, prompter)).succeeded).toBe(true);
    expect((await changeBranch(w.system(), "Add b", choice, prompter)).succeeded).toBe(true);
    const told = w.script.taken("implementer").map(({ prompt, task }) => prompt.includes(`Advice for ${task.id}`));
    expect(told).toEqual([false, true, false, true]);
  });

  test("the message does not suggest a second run", async () => {
    const w = new World({ graph: { T1: [], T2: ["T1"] } });
    let message = "";
    w.script.on("reviewer T1", async () => {
      message = await tell(w, "T2");
    });
    await w.run();
    expect(message).toBe("T2 gets the advice when it starts. The run that is under way takes this up.");
  });

  test("a run with --only is said to take up a decision only on a task that it works on", async () => {
    const w = new World({ graph: { T1: [], T2: [], T3: [], T4: [] }, config: { jobs: 1 } });
    let messages = [];
    w.script.on("implementer T1", async (turn) => {
      messages = [await tell(w, "T2"), await tell(w, "T3"), await w.decide("T4", "skip")];
      turn.build();
    });
    await w.run({ only: ["T1", "T2"] });
    const later = `The run that is under way works only on T1, T2. For the rest, once it has ended: landfall run ${PLAN}`;
    expect(messages).toEqual([
      "T2 gets the advice when it starts. The run that is under way takes this up.",
      `T3 gets the advice when it starts. ${later}`,
      `T4 is skipped. ${later}`,
    ]);
  });
});

describe("advice with no run", () => {
  test("it reaches the implementer, the reviewer and the judge in every round, and no other task", async () => {
    const w = new World({ graph: { T1: [], T2: [] }, config: { review: { rounds: 1 } } });
    expect(await tell(w, "t1")).toBe(`T1 gets the advice when it starts. Continue with: landfall run ${PLAN}`);
    w.script.on("reviewer T1", blocks("Wrong."), blocks("Still wrong.")).on("implementer T1", builds(), revises);
    await w.run();
    expect(listRoles(w)).toEqual(["implementer", "reviewer", "implementer", "reviewer", "judge"]);
    for (const { task, prompt } of w.script.turns) expect(prompt.includes(ADVICE)).toBe(task.id === "T1");
  });

  test("it is in the ledger and the rulings at once, and only once after the task has landed", async () => {
    const w = new World();
    await tell(w, "T1", "Two\nlines");
    for (const _ of ["before the run", "after it"]) {
      expect(w.ledger.match(/.*Two.*/g)).toEqual(["Plan: advice for T1: Two lines"]);
      expect((await w.status()).rulings).toMatchObject([{ task: "T1", by: "person", why: "Two\nlines" }]);
      await w.run();
    }
  });

  test("it reaches a clone", async () => {
    const w = new World();
    await tell(w, "T1");
    const clone = join(w.folder, "clone");
    w.sh(`git clone -q . ${clone} && cp landfall.yaml ${clone}`);
    await w.run({}, { cwd: clone });
    expect(w.script.taken("implementer")[0].prompt).toContain(ADVICE);
  });

  test("from another clone, it reopens a task that has landed here meanwhile", async () => {
    const w = addRemote(new World());
    await tell(w, "T1", "First this");
    await publishes(w);
    const other = cloneOf(w);
    await tell(other, "T1");
    await publishes(other);
    await w.run();
    await syncs(w);
    expect(await w.states()).toEqual({ T1: "stale" });
    w.script.on("implementer", revises);
    expect((await w.run()).succeeded).toBe(true);
    expect(w.script.taken("implementer T1").at(-1).prompt).toMatch(new RegExp(`First this[^]*${ADVICE}`));
  });

  test("it follows a task that the planner joins to another", async () => {
    const spec = "# Shop\n\n### Task 1: Store\n\n- [ ] **Step 1: Do**\n\n### Task 2: Price\n\n- [ ] **Step 1: Do**\n";
    const w = new World({ spec });
    await tell(w, "2");
    w.script.on("planner", () => ({ tasks: [{ id: "1", dependsOn: [], joins: ["2"], manual: false }] }));
    await w.run();
    expect(w.script.taken("implementer").map(({ prompt }) => prompt.includes(ADVICE))).toEqual([true]);
  });

  test("it releases a task that waits for a decision", async () => {
    const w = new World();
    w.script.on("implementer", fails, fails, fails);
    await w.run();
    await tell(w, "T1");
    expect((await w.run()).succeeded).toBe(true);
  });

  test("it does not answer a question", async () => {
    const w = new World();
    w.script.on("implementer", builds({}, { status: "question", questions: [{ text: "Which?", scope: "local" }] }));
    await w.run();
    expect(await tell(w, "T1")).toContain("T1 has the advice, and is still held. Q1: Which?");
    await w.run();
    expect([await w.states(), listRoles(w)]).toEqual([{ T1: "held" }, ["implementer"]]);
  });

  test("it reopens a landed task", async () => {
    const w = new World();
    await w.run();
    expect(await tell(w, "T1")).toContain("T1 has landed, so it is reopened");
    w.script.on("implementer", builds({ "src/way.txt": "new\n" }));
    expect((await w.run()).succeeded).toBe(true);
    expect(w.script.taken("implementer")[1].prompt).toContain(ADVICE);
    expect(w.show("src/way.txt")).toBe("new");
  });

  test("for the whole branch, it starts a fix wave", async () => {
    const w = new World({ graph: { T1: [], T2: [] } });
    await expect(tell(w, "final")).rejects.toThrow("waits for the tasks");
    await w.run();
    await tell(w, "final");
    w.script.on("implementer fix-1", revises);
    expect((await w.run()).succeeded).toBe(true);
    expect(w.script.taken("implementer fix-1")[0].prompt).toContain(ADVICE);
  });

  test("for a skipped task, it is refused with the command that takes the task up again", async () => {
    const w = new World();
    await w.decide("T1", "skip");
    const hint = `To have it built: landfall resolve ${PLAN} T1 --retry --note <advice>`;
    await expect(tell(w, "T1")).rejects.toMatchObject({ hint });
  });

  test.each([
    ["T1", " \n", "The advice is empty."],
    ["T1", "x".repeat(10_001), "the limit is 10000"],
    ["T9", ADVICE, "There is no task T9."],
  ])("bad input %# is refused before any branch is made", async (task, text, cause) => {
    const w = new World();
    await expect(tell(w, task, text)).rejects.toThrow(cause);
    expect(w.git("branch", "--list", PARENT)).toBe("");
  });

  test("a secret in it is committed nowhere", async () => {
    const secret = "s3cr3t-9f8e7d6c5b4a3210";
    const w = new World({ files: { ".env": `API_TOKEN=${secret}\n` } });
    expect(await tell(w, "T1", `Log in with ${secret}`)).toContain("A secret in it was masked.");
    await w.run();
    expect(w.git("log", "--all", "-p")).toContain("Log in with");
    expect(w.git("log", "--all", "-p")).not.toContain(secret);
  });

  test("on the command line, it may start with a dash", async () => {
    const w = new World();
    expect((await w.cli("tell", PLAN, "T1", "--force is $(wrong)")).code).toBe(0);
    expect(w.ledger).toContain("advice for T1: --force is $(wrong)");
  });
});

describe("skipping", () => {
  test("a turn is stopped with its files and its cost kept, and nothing of it lands", async () => {
    const w = new World({ graph: { T1: [], T2: ["T1"] } });
    const buildAndSkip = async (turn) => {
      turn.build();
      await w.decide("T1", "skip");
    };
    w.script.on("implementer T1", lastsThrough(buildAndSkip, { usage: { usd: 3 } }));
    const { succeeded, status } = await w.run();
    expect([succeeded, status.spend.usd, await w.states()]).toEqual([true, 3, { T1: "skipped", T2: "landed" }]);
    expect(w.show("src/T1.txt")).toBeUndefined();
    expect(w.show("src/T1.txt", `${PARENT}--T1`)).toContain("T1");

    await w.decide("T1", "retry");
    w.script.on("implementer T1", () => {});
    expect((await w.run()).status).toMatchObject({ done: true, spend: { usd: 3 } });
    expect(w.show("src/T1.txt")).toContain("T1");
  });

  test("a turn that ends with a question just after the skip is paid for, and asks nothing", async () => {
    const w = new World();
    w.script.on("implementer", async (turn) => {
      turn.build();
      await w.decide("T1", "skip");
      return { status: "question", questions: [{ text: "Which?", scope: "structural" }], usage: { usd: 3 } };
    });
    expect((await w.run()).status).toMatchObject({ done: true, questions: [], spend: { usd: 3 } });
  });

  test("tests in progress are stopped", async () => {
    const { w, untilTesting } = withEndlessTests("src/T1.txt");
    const running = w.run();
    await untilTesting();
    expect(await w.decide("T1", "skip")).toBe("T1 is skipped. The run that is under way takes this up.");
    expect((await running).succeeded).toBe(true);
    expect(listRoles(w)).toEqual(["implementer"]);
  });

  test("a dependant's turn is moved off the skipped work, with its own files", async () => {
    const w = new World({ graph: { T1: [], T2: ["T1"] }, config: { lookahead: 2 } });
    const sees = [];
    const look = ({ cwd }) => sees.push(["T1.txt", "half.txt"].filter((name) => existsSync(join(cwd, "src", name))));
    const writeAndSkip = async (turn) => {
      turn.write({ "src/half.txt": "half\n" });
      look(turn);
      await until(() => listRoles(w).includes("reviewer"));
      await w.decide("T1", "skip");
    };
    w.script.on(
      "reviewer T1",
      lastsThrough(() => {}, { usage: { usd: 1 } }),
    );
    w.script.on("implementer T2", lastsThrough(writeAndSkip), (turn) => {
      look(turn);
      turn.build();
    });
    expect((await w.run()).status).toMatchObject({ done: true, spend: { usd: 1 } });
    expect(sees).toEqual([["T1.txt", "half.txt"], ["half.txt"]]);
    expect([w.show("src/T1.txt"), w.show("src/half.txt")]).toEqual([undefined, "half"]);
  });

  test("a task that waits, and one that a question holds, are left out of a live run", async () => {
    const w = new World({ graph: { T1: [], T2: ["T1"], T3: [], T4: ["T2"] }, config: { jobs: 2 } });
    w.script.on("implementer T1", builds({}, { status: "question", questions: [{ text: "Which?", scope: "local" }] }));
    w.script.on("reviewer T3", async () => {
      await until(async () => (await w.states()).T1 === "held");
      for (const task of ["T2", "T1"]) await w.decide(task, "skip");
    });
    expect((await w.run()).succeeded).toBe(true);
    expect(await w.states()).toEqual({ T1: "skipped", T2: "skipped", T3: "landed", T4: "landed" });
  });
});

describe("a plan that becomes a draft during a run", () => {
  /** Starts a run whose plan is changed during T1's review, and returns once the run waits. */
  async function runUntilWaiting(overrides = {}) {
    const notify = 'echo "$LANDFALL_EVENT $LANDFALL_MESSAGE" >> ../told';
    const w = new World({ graph: { T1: [], T2: ["T1"] }, config: { notify } });
    w.script.on("reviewer T1", () => {
      w.write({ [PLAN]: w.read(PLAN).replace("approved", "draft").replace("gives 2", "gives 20") });
    });
    const running = w.run({}, overrides);
    await until(() => w.events.some(({ awaits }) => awaits === "approval") && existsSync(join(w.folder, "told")));
    return { w, running };
  }

  test("the run says that it waits, lands nothing, and builds the new text once it is approved", async () => {
    const { w, running } = await runUntilWaiting();
    expect(renderStatus(await w.status())).toContain("waits for approval");
    expect([w.show("src/T1.txt"), listRoles(w, "T2")]).toEqual([undefined, []]);
    expect(renderApproval(await approveSpec(w.system(), { plan: PLAN }))).not.toContain("landfall run");
    expect((await running).succeeded).toBe(true);
    expect(w.show("src/T2.txt")).toContain("gives 20");
    expect(listRoles(w)).toEqual(["implementer", "reviewer"]);
    expect(w.read("../told").trim().split("\n")).toEqual([
      `needs-person ${PLAN} is a draft again, so the run waits for its approval. Read it, and then approve it: landfall approve ${PLAN}`,
      "done Everything has landed.",
    ]);
  });

  test("a mistake in the draft is reported, and does not end the wait", async () => {
    const { w, running } = await runUntilWaiting();
    w.edit(PLAN, "| AC-2 | T1 |", "| AC-2 | T9 |");
    await until(() => w.said.includes("T9"));
    w.edit(PLAN, "| AC-2 | T9 |", "| AC-2 | T1 |");
    await approveSpec(w.system(), { plan: PLAN });
    expect((await running).succeeded).toBe(true);
  });

  test("an interruption ends the wait", async () => {
    const interruption = new AbortController();
    const { running } = await runUntilWaiting({ signal: interruption.signal });
    interruption.abort();
    await expect(running).rejects.toBe(interruption.signal.reason);
  });
});

describe("what is said of the owner's decisions", () => {
  const ruling = { decision: "Lists are sorted by date.", why: "It is simplest.", costIfWrong: "One sort." };

  test("an overruled ruling no longer stands, for the task, its dependants or any reviewer", async () => {
    const w = new World({ graph: { T1: [], T2: ["T1"] } });
    w.script.on("implementer T1", async (turn) => ({ ...(await builds()(turn)), rulings: [ruling] }));
    await w.run({ only: ["T1"] });
    const earlier = w.script.turns.length;
    await tell(w, "T1", `${quoteOverruled((await w.status()).rulings.at(-1))}\nInstead: By title`);
    w.script.on("implementer T1", writes({ "src/sort.txt": "title\n" }));
    expect((await w.run()).succeeded).toBe(true);
    const prompts = w.script.turns.slice(earlier).map(({ prompt }) => prompt);
    expect(prompts[0]).toContain("Instead: By title");
    for (const prompt of prompts) expect(prompt).not.toMatch(/(?<!overruled: “)Lists are sorted by date/);
  });

  test("overruling one piece of advice quotes it, and leaves the others standing", async () => {
    const w = new World();
    await tell(w, "T1", "Sort by date");
    await tell(w, "T1", "Trim titles");
    await tell(w, "T1", `${quoteOverruled((await w.status()).rulings[0])}\nInstead: By title`);
    expect(listStandingRulings((await w.status()).rulings).map(({ why }) => why)).toEqual([
      "Trim titles",
      "This ruling is overruled: “Sort by date”\nInstead: By title",
    ]);
  });

  test("the commit of a task that advice reopened gives the advice, and blames no change of the plan", async () => {
    const w = new World();
    await w.run();
    await tell(w, "T1");
    w.script.on("implementer", writes({ "src/queue.txt": "used\n" }));
    await w.run();
    const message = w.git("log", "-1", "--format=%b", DELIVERABLE, "--", "src/queue.txt");
    expect(message).toContain(`This task of ${PLAN} was reopened.`);
    expect(message).toContain(`- The owner's advice: ${ADVICE}.`);
  });

  test("advice that came before the start speaks of no earlier turn", async () => {
    const w = new World();
    await tell(w, "T1");
    await w.run();
    expect(w.script.taken("implementer")[0].prompt).toMatch(/Keep to it\.\s+```\s+Use the queue/);
  });

  test("a skip is reported, and the last reviewer is not held to the task's criteria", async () => {
    const w = new World({ graph: { T1: [], T2: [], T3: [] } });
    w.script.on(
      "implementer T3",
      lastsThrough(() => resolveHold(w.system(), { plan: w.plan }, "T3", { choice: "skip" })),
    );
    await w.run();
    expect(w.events).toContainEqual(expect.objectContaining({ task: "T3", text: "is skipped" }));
    const waived = w.script.taken("reviewer final")[0].prompt.match(/^- AC-\d(?=.*Its task was skipped)/gm);
    expect(waived).toEqual(["- AC-3"]);
  });
});
