import { expect, test } from "vitest";
import { commitAnswer } from "../../src/commands/answer.ts";
import { builds, rule, writes } from "../support/script.ts";
import { PARENT, specOf, World } from "../support/world.ts";

const TWO = { T1: [], T2: [] };
const asks = (question) => builds({}, { status: "question", questions: [question] });

test("a reworded criterion makes its task stale, and the rework is told what changed", async () => {
  const w = new World({ graph: TWO });
  await w.run();
  w.edit(w.plan, "gives 2.", "gives 20.");
  expect(await w.states()).toEqual({ T1: "landed", T2: "stale" });

  expect((await w.run()).succeeded).toBe(true);
  expect(w.script.taken("implementer").at(-1).prompt).toContain(
    'AC-2 was "Part T2 gives 2." and is now "Part T2 gives 20."',
  );
  expect([w.script.taken("implementer").length, w.script.taken("reviewer final").length]).toEqual([3, 2]);
});

test("a change during a task's review is caught before it lands", async () => {
  const w = new World();
  w.script.on("reviewer T1", () => w.edit(w.plan, "gives 1.", "gives 10."));
  await w.run();
  expect(w.show("src/T1.txt")).toContain("gives 10.");
  expect(w.ledger.match(/T1: complete/g)).toHaveLength(1);
});

test("a defect reopens its criterion once: the old tests stay, and the reproduction is the new red test", async () => {
  const w = new World();
  await w.run();
  w.edit(w.plan, /$/, "\n## History\n\n- 2027-01-09: defect: zero is refused (affects AC-1)\n");
  const fix = { "src/zero": "", "tests/zero.test": "SHOP-1 AC-1: takes zero|[ -f src/zero ]\n" };
  w.script.on("implementer", writes({ ...fix, "tests/T1.test": null }), builds());

  const { status } = await w.run();
  const [first, second] = w.script.taken("implementer").slice(1);
  expect([first.prompt, second.findings[0].text]).toEqual([
    expect.stringContaining("zero is refused"),
    expect.stringContaining("keeps the old tests"),
  ]);
  expect(status).toMatchObject({
    done: true,
    criteria: [{ red: "red shown", tests: [expect.any(String), expect.any(String)] }],
  });
});

test("rework that needs no change goes straight to the judge", async () => {
  const w = new World();
  await w.run();
  w.edit(w.plan, "Build T1", "Build part one");
  w.script.on("judge", rule("park"));
  expect((await w.run()).succeeded).toBe(true);
  expect(w.script.taken("reviewer T1")).toHaveLength(1);
});

test("a question that is open at the start leaves the task's other criteria to be done", async () => {
  const spec = `${specOf(TWO)
    .replace("| AC-1 |", "| AC-1, AC-2 |")
    .replace(/\| T2.*\n/, "")}\n## Questions\n\n- [OPEN] Q1 (AC-2): Which unit?\n`;
  const w = new World({ spec });
  await w.run();
  await w.run();
  expect([await w.states(), w.script.turns.length]).toEqual([{ T1: "held" }, 1]);

  await commitAnswer(w.system(), {}, "Q1", "Cents");
  expect((await w.run()).succeeded).toBe(true);
  expect(w.script.taken("implementer")[1].prompt).toContain("Answer: Cents");
  expect(w.read(w.plan)).toBe(spec);
});

test("after a structural question nothing new starts or lands", async () => {
  const w = new World({ graph: TWO, config: { jobs: 1 } });
  w.script.on("implementer T1", asks({ text: "One shop or many?", scope: "structural" }));
  await w.run();
  expect(await w.states()).toEqual({ T1: "held", T2: "waiting" });
  await commitAnswer(w.system(), {}, "Q1", "One");
  expect((await w.run()).succeeded).toBe(true);
  expect(w.script.taken("implementer T2")[0].prompt).toContain("Answer: One");
});

test("an edit beside the parent's question merges, and an older copy is refused with both choices", async () => {
  const w = new World({ graph: TWO });
  const original = w.read(w.plan);
  w.script.on("implementer T1", asks({ text: "Which unit?", criteria: ["AC-1"] }));
  await w.run();
  w.edit(w.plan, /$/, "\n## Scope\n\nNo refunds.\n");
  await w.run();
  expect(w.show(w.plan)).toMatch(/No refunds/);
  expect(w.show(w.plan)).toMatch(/\[OPEN\] Q1/);

  w.write({ [w.plan]: original });
  const refusal = await w.run().catch((error) => error);
  expect(refusal).toMatchObject({ kind: "person", hint: expect.stringContaining("--use-my-copy") });
  w.sh(refusal.hint.match(/git restore.*/)[0]);
  expect(await w.states()).toEqual({ T1: "held", T2: "landed" });

  w.write({ [w.plan]: original });
  await w.run({ useMyCopy: true });
  expect(w.show(w.plan)).not.toMatch(/No refunds/);
});

const CHECKLIST =
  "# Chores\r\n\r\n- [x] Old chore\r\n- [ ] Add the store\r\n- [ ] Add the page\r\n- [ ] Get the key (manual)\r\n";

test("another tool's plan is planned once, ticked as it lands, and its finished items are not redone", async () => {
  const w = new World({ plan: "todo.md", spec: CHECKLIST });
  const [old, store, page, key] = Object.keys(await w.states());
  const rulings = [{ decision: "Call it Store", why: "two names", costIfWrong: "a rename" }];
  w.script.on("planner", () => ({
    tasks: [
      { id: store, dependsOn: [page] },
      { id: page, dependsOn: [store] },
    ],
  }));
  w.script.on("planner", () => ({
    tasks: [
      { id: store, dependsOn: [page] },
      { id: page, dependsOn: [] },
    ],
    rulings,
  }));
  await w.run();
  expect(await w.states()).toEqual({ [old]: "landed", [store]: "landed", [page]: "landed", [key]: "held" });
  expect(w.script.taken("planner")[1].prompt).toMatch(/cycle/i);
  expect(w.script.taken("implementer").map(({ task }) => task.id)).toEqual([page, store]);
  expect(w.script.taken("implementer")[0].prompt).toContain("Call it Store");

  await w.decide(key, "accept");
  w.sh((await w.run()).handover.merge);
  expect([w.read("todo.md"), w.script.taken("planner").length]).toEqual([CHECKLIST.replaceAll("[ ]", "[x]"), 2]);
});

test("a task may rewrite a document that it lists, never the requirements, and a deferred one is skipped", async () => {
  const folder = "specs/001-shop";
  const spec = `## Phase 1: Describe it

- [ ] T001 Update quickstart.md and \`${folder}/data-model.md\` to match \`${folder}/spec.md\` and plan.md

## Phase 2: Extras

- [ ] T002 Add themes (deferred)
`;
  const documents = ["quickstart.md", "data-model.md", "spec.md", "plan.md"].map((name) => `${folder}/${name}`);
  const all = (text) => Object.fromEntries(documents.map((path) => [path, text]));
  const w = new World({ plan: `${folder}/tasks.md`, spec, files: all("Old\n") });
  w.script.on("implementer", writes(all("New words\n")));

  const { handover, status } = await w.run();

  expect(status.tasks.map(({ state }) => state)).toEqual(["landed", "skipped"]);
  expect(w.script.taken("reviewer")[0].prompt).toContain("+New words");
  w.sh(handover.merge);
  expect(documents.map((path) => w.read(path))).toEqual(["New words\n", "New words\n", "Old\n", "Old\n"]);
});

test("without the planner's answer, the plan's order holds", async () => {
  const w = new World({ plan: "todo.md", spec: "- [ ] First\n- [ ] Second\n" });
  w.script.always("planner", () => ({ tasks: "none" }));
  const { status } = await w.run();
  expect(status).toMatchObject({
    done: true,
    rulings: [{ by: "landfall" }],
    tasks: [{ dependsOn: [] }, { dependsOn: [status.tasks[0].id] }],
  });
});

test("a run by hand is picked up: completions that are in the history, its rulings, and the next fix round", async () => {
  const plan = "docs/plans/shop-1.md";
  const w = new World({
    plan,
    spec: `# Shop\n\n${[1, 2, 3].map((n) => `### Task ${n}: Part ${n}\n\nWrite it.\n\n`).join("")}`,
  });
  const head = w.git("rev-parse", "--short", "HEAD");
  w.write({
    ".superpowers/sdd/shop-1/progress.md": `# SDD ledger — plan: ${plan}
Task 1: parked — No cache — ruling: not needed yet
Task 1: complete (commits ${head}..${head}, 1 parked)
Task 2: complete (commits abcdef1..abcdef2, review clean)
Task 3: fix round 2/5 (0 addressed, 1 open — Leaks a handle; commits ${head}..${head})
`,
  });
  const { status } = await w.run();
  expect(w.script.taken("implementer").map(({ task, findings }) => [task.id, findings.length])).toEqual([
    ["2", 0],
    ["3", 1],
  ]);
  expect(w.previews[0].notes.join()).toMatch(/not taken as done, since the history lacks their commits: 2/);
  expect(w.show(".landfall/shop-1/progress.md", PARENT)).toContain("Task 3: fix round 3/5 (1 addressed, 0 open");
  expect(status.rulings).toMatchObject([{ task: "1", why: "not needed yet" }]);
  expect(w.script.taken("reviewer final")[0].prompt).toContain("No cache");
});

test("a question that is added and answered by hand reaches a task in progress", async () => {
  const w = new World();
  w.script.on("reviewer T1", () =>
    w.edit(w.plan, /$/, "\n## Questions\n\n- [ANSWERED] Q1 (AC-1): Which unit? Answer: Cents.\n"),
  );
  await w.run();
  expect(w.script.taken("implementer")[1].prompt).toContain("Answer: Cents");
});
