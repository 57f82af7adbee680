import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tellTask } from "../../src/commands/tell.ts";
import { blocks, builds, fails, revises } from "../support/script.ts";
import { PARENT, PLAN, until, World } from "../support/world.ts";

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

  test("the message does not suggest a second run", async () => {
    const w = new World({ graph: { T1: [], T2: ["T1"] } });
    let message = "";
    w.script.on("reviewer T1", async () => {
      message = await tell(w, "T2");
    });
    await w.run();
    expect(message).toBe("T2 gets the advice when it starts. The run that is under way takes this up.");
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
