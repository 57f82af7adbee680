import { expect, test } from "vitest";
import { readPlan } from "../../../src/core/plan/index.ts";
import { createTaskRecord } from "../../../src/core/rules/transitions.ts";
import { describeDependencies } from "../../../src/run/briefs/dependencies.ts";
import { PLAN, specOf, World } from "../../support/world.ts";

/** Describes the first task to the second, while both are on their branches. */
function describeUnlanded(fields) {
  const plan = readPlan(PLAN, new Map([[PLAN, specOf({ T1: [], T2: ["T1"] })]]));
  const [first, second] = plan.tasks.map((task) => createTaskRecord(plan, task, "task", "1".repeat(40)));
  const snapshot = { plan, landed: new Map(), branches: new Map([["T1", { record: { ...first, ...fields } }]]) };
  const repo = { objects: { has: async () => false } };
  return describeDependencies(repo, { snapshot, task: plan.tasks[1], branch: { record: second } });
}

test("a dependency that has not landed is described from the record on its branch", async () => {
  expect(await describeUnlanded({ summary: "Stores carts." })).toMatch(/Stores carts\..*AC-1: Part T1 gives 1\./s);
});

test("a long summary is cut, and does not push out the rest", async () => {
  const text = await describeUnlanded({ summary: "x".repeat(100_000), interfaces: "total(items)" });
  expect(text).toMatch(/x….*total\(items\).*AC-1/s);
  expect(text.length).toBeLessThan(24_500);
});

test("a task is told what has landed in its files", async () => {
  const spec = specOf({ T1: [], T2: ["T1"], T3: ["T2"] })
    .replace("| Depends on |\n| --- ", "| Depends on | Files |\n| --- | --- ")
    .replace(/^\| T3 .*/m, "$& src |");
  const w = new World({ spec });
  await w.run();
  const [{ prompt }] = w.script.taken("implementer T3");
  expect(prompt).toMatch(/- \w{7} T2 \(Build T2\), in src\/T2\.txt\n/);
  expect(prompt).not.toContain("Stand on");
});
