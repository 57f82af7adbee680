import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openWorktree } from "../../src/commands/open.ts";
import { resolveHold } from "../../src/commands/resolve.ts";
import { blocks, builds, fails, insists, rule, writes } from "../support/script.ts";
import { DELIVERABLE, PARENT, until, World } from "../support/world.ts";

test("a graph lands in dependency order, with each task in one merge, and a second run does nothing", async () => {
  const w = new World({ graph: { T1: [], T2: ["T1"], T3: [] } });
  let sawDependency = false;
  w.script.on("implementer T2", (turn) => {
    sawDependency = existsSync(join(turn.cwd, "src/T1.txt"));
    turn.build();
  });
  const main = w.git("rev-parse", "main");

  expect((await w.run()).succeeded).toBe(true);
  expect(sawDependency).toBe(true);
  // Tasks that are ready together share a merge.
  const merges = w.git("log", "--first-parent", "--merges", "--format=%b", PARENT);
  expect(merges.match(/(?<=^Task: ).*/gm).sort()).toEqual(["T1", "T2", "T3"]);
  expect(w.git("branch", "--format=%(refname:short)")).toBe(`${PARENT}\n${DELIVERABLE}\nmain`);
  expect([w.git("rev-parse", "main"), w.git("status", "--porcelain")]).toEqual([main, ""]);

  const before = [w.git("rev-parse", PARENT), w.script.turns.length];
  expect((await w.run()).succeeded).toBe(true);
  expect([w.git("rev-parse", PARENT), w.script.turns.length]).toEqual(before);
});

test("a task starts as soon as its own dependency has landed, while a slower one is still at work", async () => {
  const w = new World({ graph: { Slow: [], Quick: [], Next: ["Quick"] } });
  w.script.on("implementer Slow", async (turn) => {
    await until(() => w.script.taken("implementer Next").length > 0);
    turn.build();
  });
  expect((await w.run()).succeeded).toBe(true);
});

test("a brief holds what the task builds on, and nothing of other tasks", async () => {
  const w = new World({ graph: { T1: [], T2: [], T3: ["T1"] }, config: { jobs: 1 } });
  w.edit(w.plan, "# Shop\n", "# Shop\n\nPrices are whole cents.\n");
  w.write({ ".landfall/prompts/implementer.md": "Use tabs." });
  const rulings = [{ decision: "Ids are strings", why: "the API has them so", costIfWrong: "a migration" }];
  w.script.on("implementer T1", builds({}, { interfaces: "findItem(id)", rulings }));
  w.script.on("implementer T2", builds({}, { interfaces: "unrelated()" }));
  await w.run();

  const [{ prompt }] = w.script.taken("implementer T3");
  for (const words of ["Part T3 gives 3.", "Prices are whole cents.", "findItem(id)", "Ids are strings", "Use tabs."]) {
    expect(prompt).toContain(words);
  }
  expect(prompt).not.toMatch(/unrelated|Part T2/);
});

test("the reviewer gets the diff and none of the implementer's reasons, and a re-review only the fix", async () => {
  const w = new World({ graph: { T1: [], T2: [] } });
  const excuse = { summary: "EXCUSE", rulings: [{ decision: "Keep it in memory", why: "EXCUSE", costIfWrong: "" }] };
  w.script.on(
    "implementer T1",
    builds({ "src/first.txt": "first draft\n" }, excuse),
    builds({ "src/fix.txt": "the fix\n" }, excuse),
  );
  w.script.on("reviewer T1", blocks("Empty input crashes"), (turn) => {
    expect(w.sh("git log -p; grep -r EXCUSE . || true", turn.cwd)).not.toContain("EXCUSE");
    return { findings: [{ severity: "minor", text: "A vague name" }] };
  });
  await w.run();

  const [first, second] = w.script.taken("reviewer T1").map(({ prompt }) => prompt);
  expect(first).toContain("+first draft");
  expect(second).toMatch(/Empty input crashes[\s\S]*\+the fix/);
  expect(second).not.toContain("+first draft");
  expect(first + second).not.toContain("EXCUSE");
  expect(w.ledger).toContain("Task T1: fix round 1/5 (1 addressed, 0 open)");
  expect(w.ledger).toContain("Task T1: minor (deferred): A vague name");
  expect(w.script.taken("reviewer final")[0].prompt).toContain("A vague name");
});

test("early rounds continue the conversation, and the last two start afresh on the stronger model", async () => {
  const w = new World({ config: { model: "usual", strongModel: "strong", review: { rounds: 3 } } });
  w.script.always("implementer", builds({}, { conversation: { id: "talk", usd: 0 } }));
  w.script.on("reviewer T1", blocks("Wrong")).always("reviewer T1", insists);
  await w.run();

  const turns = w.script.taken("implementer").map(({ model, conversation }) => [model, conversation?.id]);
  expect(turns).toEqual([
    ["usual", undefined],
    ["usual", "talk"],
    ["strong", undefined],
    ["strong", undefined],
  ]);
  expect(await w.states()).toEqual({ T1: "held" });
});

test("a dispute goes to the judge at once, who alone hears it", async () => {
  const w = new World();
  w.script.on("implementer", builds(), () => ({ disputes: [{ finding: "F1", why: "The spec forbids a cache" }] }));
  w.script.on("reviewer T1", blocks("Wants a cache")).on("judge", rule("park"));

  const { status } = await w.run();
  expect(w.script.taken("judge")[0].prompt).toContain("The spec forbids a cache");
  expect(
    w.script
      .taken("reviewer")
      .map(({ prompt }) => prompt)
      .join(),
  ).not.toContain("forbids");
  expect(status.rulings).toMatchObject([
    { task: "T1", by: "judge", why: "the judge's reason", costIfWrong: "the cost" },
  ]);
  expect(w.ledger).toMatch(/Task T1: complete \(commits \w+\.\.\w+, 1 parked\)/);
});

test("with parking off, no judge is paid and the task is held", async () => {
  const w = new World({ config: { review: { rounds: 0, park: false } } });
  w.script.on("reviewer T1", blocks("Wants a cache"));
  expect((await w.run()).status.tasks).toMatchObject([{ state: "held", reason: "F1: Wants a cache" }]);
  expect(w.script.taken("judge")).toEqual([]);
});

test.each([
  ["a crash", fails],
  ["a reply that does not fit", () => ({ verdict: "fine" })],
  ["a refusal that names nothing", insists],
])("%s is no approval: after three tries the task is held, and stays so", async (_, step) => {
  const w = new World();
  w.script.always("reviewer", step);
  await w.run();
  await w.run();
  expect(await w.states()).toEqual({ T1: "held" });
  expect(w.script.taken("reviewer")).toHaveLength(3);
});

test("an approval that leaves a finding open is no approval", async () => {
  const w = new World({ config: { review: { rounds: 1 } } });
  w.script.on("reviewer T1", blocks("Loses data"), () => ({ verdict: "approve", addressed: [] }));
  await w.run();
  expect(await w.states()).toEqual({ T1: "held" });
});

test("a failing check is a finding that no judge is asked to park", async () => {
  const w = new World({ config: { checks: { lint: "! grep -rs TODO src" }, review: { rounds: 1 } } });
  w.script.always("implementer", builds({ "src/note.txt": "TODO later\n" })).always("judge", rule("park"));
  await w.run();
  expect(await w.states()).toEqual({ T1: "held" });
  expect(w.script.taken("implementer")[1].prompt).toMatch(/The lint check[\s\S]*TODO later/);
  expect(w.script.taken().map(({ role }) => role)).toEqual(["implementer", "implementer"]);
});

test("a checkpoint that changes nothing goes straight to the judge", async () => {
  const w = new World();
  w.edit(w.plan, /$/, "| T2 | Check it all | | T1 |\n");
  w.script.on("implementer T2", writes({})).on("judge", rule("park"));
  expect((await w.run()).succeeded).toBe(true);
  expect(
    w.script
      .taken()
      .filter(({ task }) => task?.id === "T2")
      .map(({ role }) => role),
  ).toEqual(["implementer", "judge"]);
});

test("an implementer that stops holds its task with its work committed, and the rest goes on", async () => {
  const w = new World({ graph: { T1: [], T2: ["T1"], T3: [] } });
  w.script.on("implementer T1", builds({}, { status: "stop", summary: "It would drop a table" }));
  const { status, succeeded } = await w.run();
  expect([succeeded, await w.states()]).toEqual([false, { T1: "held", T2: "waiting", T3: "landed" }]);
  expect(status.tasks[0].reason).toContain("It would drop a table");
  expect(w.show("src/T1.txt", `${PARENT}--T1`)).toBeDefined();
});

test("--only lands the chosen tasks, and names a dependency that is missing from them", async () => {
  const w = new World({ graph: { T1: [], T2: ["T1"], T3: [] } });
  await expect(w.run({ only: ["T2"] })).rejects.toMatchObject({ kind: "input", hint: "Add T1 to --only." });
  expect((await w.run({ only: ["t1", "T2"] })).succeeded).toBe(true);
  expect(await w.states()).toEqual({ T1: "landed", T2: "landed", T3: "ready" });
  expect(w.script.taken("reviewer final")).toEqual([]);
});

test("a manual task waits for its dependencies, and is then done by hand on the parent", async () => {
  const w = new World({ graph: { T1: [], T2: ["T1"] } });
  w.edit(w.plan, "Build T2", "Build T2 (manual)");
  expect(await w.states()).toEqual({ T1: "ready", T2: "waiting" });
  await w.run();
  expect(await w.states()).toEqual({ T1: "landed", T2: "held" });
  expect(await openWorktree(w.system(), {}, "T2")).toBe(await openWorktree(w.system(), {}, undefined));
  await resolveHold(w.system(), {}, "T2", { choice: "accept" });
  expect((await w.status()).rulings).toMatchObject([{ task: "T2", decision: "It was done by hand" }]);
});
