import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { commitAnswer } from "../../src/commands/answer.ts";
import { approveSpec } from "../../src/commands/approve.ts";
import { checkPlan } from "../../src/commands/check.ts";
import { publishPlan } from "../../src/commands/publish.ts";
import { runPlan } from "../../src/commands/run/run.ts";
import { syncParent } from "../../src/commands/sync/sync.ts";
import { withWorkspace } from "../../src/run/workspace.ts";
import { withSession } from "../../src/store/session.ts";
import { blocks, fails, writeFiles, writes } from "../support/script.ts";
import { PARENT, specOf, World } from "../support/world.ts";

const DOCUMENT = "# Add carts\n\nThe shop has none.\n\nFirst store carts in memory.\nThen give each a total.\n";
const TASKS = [
  { id: "1", title: "Store carts", lines: [[5, 5]] },
  { id: "2", title: "Price carts", lines: [[6, 6]], dependsOn: ["1"] },
];

const listTurns = (w) => w.script.taken().map(({ role, task }) => `${role} ${task?.id ?? ""}`.trim());
const writesCode = (turn) => turn.write({ [`src/${turn.task.id}.txt`]: `${turn.prompt.length}\n` });

function createWorld(tasks = TASKS) {
  const w = new World({ plan: "carts.md", spec: DOCUMENT, files: { "tests/old.test": "old|true\n" } });
  w.script.on("planner", () => ({ tasks })).always("implementer", writesCode);
  return w;
}

function moveOutside(w, files = { "plans/carts.md": DOCUMENT }) {
  writeFiles(w.folder, files);
  w.plan = join(w.folder, Object.keys(files)[0]);
  return w;
}

describe("a free-form plan", () => {
  test("is not done before it is split", async () => {
    const w = createWorld();
    expect(await w.status()).toMatchObject({ done: false, needsSplit: true, next: ["landfall run carts.md"] });
    await expect(w.run({ only: ["1"] })).rejects.toThrow(/not been split/);
  });

  test("keeps a split that was declined", async () => {
    const w = createWorld();
    const prompter = {
      show() {},
      confirm: async () => true,
      showSplit() {},
      confirmSplit: () => Promise.reject(new Error("No")),
    };
    await expect(runPlan(w.system(), { plan: w.plan }, prompter)).rejects.toThrow("No");
    expect(listTurns(w)).toEqual(["planner"]);
    expect((await checkPlan(w.system(), w.plan)).tasks).toHaveLength(2);
    expect((await w.run()).succeeded).toBe(true);
    expect(w.script.taken("planner")).toHaveLength(1);
  });

  test("stops after three bad splits, each sent back with its reason", async () => {
    const w = createWorld([]);
    await expect(w.run()).rejects.toThrow(/could not be split/);
    expect(listTurns(w)).toEqual(["planner", "planner", "planner"]);
    expect(w.script.taken()[1].prompt).toContain("There is no task.");
    w.commit("Go on", { "other.txt": "" });
    expect((await syncParent(w.system(), { plan: w.plan })).succeeded).toBe(true);
    w.script.on("planner", () => ({ tasks: TASKS }));
    expect((await w.run()).succeeded).toBe(true);
  });

  test("builds neither a finished nor a manual step", async () => {
    const w = createWorld([
      { ...TASKS[0], done: true },
      { ...TASKS[1], manual: true },
    ]);
    await w.run();
    expect([await w.states(), listTurns(w)]).toEqual([{ 1: "landed", 2: "held" }, ["planner"]]);
  });

  test("redoes what each edit calls for, and no more", async () => {
    const w = createWorld();
    await w.run();
    w.script.turns.length = 0;
    w.edit(w.plan, "in memory", "on disk");
    await w.run();
    expect(listTurns(w).splice(0)).toEqual(["implementer 1", "reviewer 1", "reviewer"]);
    expect(w.script.taken()[0].prompt).toContain("This task has landed before");

    w.script.turns.length = 0;
    w.edit(w.plan, "has none.", "has none.\nUse cents.");
    expect((await w.status()).done).toBe(false);
    w.script.on("planner", () => ({ reopen: [{ id: "2", why: "Totals are in cents." }] }));
    expect((await w.run()).succeeded).toBe(true);
    expect(listTurns(w)).toEqual(["planner", "implementer 2", "reviewer 2", "reviewer"]);
    expect(w.script.taken()[0].prompt).toContain("+Use cents.");
  });

  test("needs no planner for a question and its answer", async () => {
    const w = createWorld();
    w.script.on("implementer 1", () => ({ status: "question", questions: [{ text: "For how long?" }] }));
    await w.run();
    await commitAnswer(w.system(), { plan: w.plan }, "Q1", "An hour.");
    expect((await w.run()).succeeded).toBe(true);
    expect(w.script.taken("planner")).toHaveLength(1);
  });
});

describe("a plan outside the repository", () => {
  test("leaves no path of this machine in git", async () => {
    const w = moveOutside(createWorld());
    await w.run();
    expect(w.git("log", "--all", "--patch")).not.toContain(w.folder);
  });

  test("has its edits noticed under its name, after a merge too", async () => {
    const w = moveOutside(createWorld(), { "plans/shop.md": specOf({ T1: [] }) });
    w.script.always("implementer", (turn) => turn.build());
    w.sh((await w.run()).handover.merge);
    expect(readFileSync(w.plan, "utf8")).toBe(specOf({ T1: [] }));
    expect((await w.status()).done).toBe(true);
    writeFiles(w.folder, { "plans/shop.md": specOf({ T1: [] }).replace("gives 1", "gives 7") });
    w.plan = "shop-1";
    expect(await w.states()).toEqual({ T1: "stale" });
    expect((await w.run()).succeeded).toBe(true);
  });

  test("brings the documents beside it", async () => {
    const files = {
      "specs/carts/tasks.md": "## Phase 1\n\n- [ ] T001 Store carts\n",
      "specs/carts/plan.md": "Use cents.\n",
    };
    const w = moveOutside(createWorld(), files);
    expect((await w.run()).succeeded).toBe(true);
    expect(w.script.taken("implementer")[0].prompt).toContain("Use cents.");
  });

  test("does not collide with another of the same name", async () => {
    const w = moveOutside(createWorld(), { "a/todo.md": "- [ ] Store carts\n" });
    await w.run();
    moveOutside(w, { "b/todo.md": "- [ ] Price carts\n" });
    expect(await w.status()).toMatchObject({ done: false, parent: expect.stringMatching(/^landfall\/todo-\w+/) });
  });

  test("is not pushed with a later plan, once its parent is merged", async () => {
    const w = moveOutside(createWorld(), { "a/private.md": "- [ ] Store carts\n" });
    w.sh("git clone -q --bare . ../origin.git && git remote add origin ../origin.git");
    w.git("merge", "-q", (await w.run()).status.parent);
    w.commit("Plan more", { "next.md": "---\nstatus: draft\n---\n\n- [ ] Price carts\n" });
    await approveSpec(w.system(), { plan: "next.md" });
    await expect(publishPlan(w.system(), { plan: "next.md" })).rejects.toThrow(/private.md.*nothing was pushed/);
    w.git("push", "-q", "origin", "main");
    expect((await publishPlan(w.system(), { plan: "next.md" })).branches[0].state).toBe("pushed");
  });

  test("does not keep a later plan from being pushed, once its deliverable is merged", async () => {
    const w = moveOutside(createWorld(), { "a/private.md": "- [ ] Store carts\n" });
    w.sh("git clone -q --bare . ../origin.git && git remote add origin ../origin.git");
    w.sh((await w.run()).handover.merge);
    w.commit("Plan more", { "next.md": "---\nstatus: draft\n---\n\n- [ ] Price carts\n" });
    await approveSpec(w.system(), { plan: "next.md" });
    expect((await publishPlan(w.system(), { plan: "next.md" })).branches[0].state).toBe("pushed");
  });

  test("is approved by the command that its refusal prints", async () => {
    const w = moveOutside(createWorld(), { "a/todo.md": "---\nstatus: draft\n---\n\n- [ ] Store carts\n" });
    const { hint } = await w.run().catch((error) => error);
    expect((await approveSpec(w.system(), { plan: hint.split(" ").at(-1) })).changed).toBe(true);
  });

  test("is pushed only with leave, and continues in a clone without the file", async () => {
    const w = moveOutside(createWorld([TASKS[0], { ...TASKS[1], manual: true }]));
    w.sh("git clone -q --bare . ../origin.git && git remote add origin ../origin.git");
    await w.run();
    await expect(publishPlan(w.system(), { plan: w.plan })).rejects.toThrow(
      /outside the repository.*nothing was pushed/,
    );
    w.configure({ pushIgnored: true });
    await publishPlan(w.system(), { plan: w.plan });
    rmSync(w.plan);
    w.sh("git clone -q ../origin.git ../clone && cp landfall.yaml ../clone");
    Object.assign(w, { root: join(w.folder, "clone"), plan: "carts" });
    await w.decide("2", "accept");
    expect((await w.run()).succeeded).toBe(true);
    expect(w.script.taken("planner")).toHaveLength(1);
  });
});

test("another tool's draft is left to that tool's statuses", async () => {
  const spec = "---\nid: TASK-7\ntitle: Price carts\nstatus: Draft\n---\n";
  const w = new World({ plan: "backlog/tasks/task-7.md", spec });
  const refusal = { hint: expect.stringContaining("Set it to To Do") };
  await expect(w.run()).rejects.toMatchObject(refusal);
  await expect(approveSpec(w.system(), { plan: w.plan })).rejects.toMatchObject(refusal);
});

describe("a plan of one task", () => {
  test("is reviewed again if another commit is on the parent", async () => {
    const w = new World();
    await w.run({ only: ["T1"] });
    w.git("switch", "-q", PARENT);
    w.commit("By hand", { "extra.txt": "unseen\n" });
    w.git("switch", "-q", "main");
    await w.run();
    expect(w.script.taken("reviewer final")[0].prompt).toContain("extra.txt");
  });

  test("is reviewed as a whole if its own review was waived", async () => {
    const w = new World();
    w.script.always("reviewer T1", fails);
    await w.run();
    await w.decide("T1", "accept");
    await w.run();
    const told = "T1: Build T1 (accepted by a person without a review";
    expect(w.script.taken("reviewer final")).toMatchObject([{ prompt: expect.stringContaining(told) }]);
  });
});

describe("landfall do", () => {
  test.each([
    "Round halves up",
    '-y is "broken", isn\'t it? $(touch x) `y`',
    "반올림을 고친다\n\n---\nstatus: draft\n<<<<<<< a\n```\n## Questions\n- Q1 [OPEN] Why?",
  ])("takes %j to the merge in two turns", async (text) => {
    const w = await createWorld().relay();
    const { code, stdout } = await w.cli("do", text, "--yes");
    expect(code).toBe(0);
    expect(w.script.taken("implementer")[0].prompt).toContain(text);
    w.sh(/merge: +(.*)/.exec(stdout)[1]);
    expect(await w.cli("do", text)).toMatchObject({ code: 0, stdout: expect.stringContaining("Done") });
    expect([listTurns(w), w.git("status", "--porcelain")]).toEqual([["implementer 1", "reviewer 1"], ""]);
  });

  test("is found by its name, or by none, before it has a record", async () => {
    const w = createWorld();
    await withSession(w.system(), { plan: undefined, sentence: "Round halves up" }, (session) =>
      withWorkspace(session, { ...session.location, config: session.config, commands: undefined }, async () => {
        for (w.plan of ["round-halves-up", undefined]) {
          expect(await w.status()).toMatchObject({ title: "Round halves up", running: process.pid });
        }
      }),
    );
  });

  test("prints commands that settle a hold", async () => {
    const w = await createWorld().relay();
    w.script.on("implementer", writes({ "a.txt": "a" }), () => ({ status: "stop" })).on("reviewer", blocks("Wrong"));
    const { stdout } = await w.cli("do", "Round halves up", "--yes");
    const resolved = await w.cli(.../landfall (resolve .* --accept)/.exec(stdout)[1].split(" "));
    expect((await w.cli(.../landfall (run .*)/.exec(resolved.stdout)[1].split(" "), "--yes")).code).toBe(0);
  });
});
