import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { renderRunPreview } from "../../src/cli/views/preview.ts";
import { renderSummary } from "../../src/cli/views/status.ts";
import { blocks, builds, rule, writes } from "../support/script.ts";
import { PARENT, PLAN, specOf, World } from "../support/world.ts";

const costs = (usd) => ({ usage: { usd } });
const listModels = (w, who) => w.script.taken(who).map(({ model }) => model);

/** Gives the world's agent more of what real ones have. */
const withAgent = (w, more) => ({ createAgent: async () => ({ ...(await w.system().createAgent()), ...more }) });

describe("economy", () => {
  test("starts routine tasks on the middle model, and keeps the usual one for everything else", async () => {
    const spec = specOf({ T1: [], T2: [], T3: [] }).replace("Build T3", "Build T3 (strong)");
    const w = new World({ spec, config: { economy: true, model: "big" } });
    const dispute = () => ({ disputes: [{ finding: "F1", why: "Not asked for" }] });
    w.script.on("reviewer T2", blocks("Add a cache")).on("implementer T2", builds(), dispute).on("judge", rule("park"));

    const summary = await w.run({}, withAgent(w, { findModels: async (usual) => ({ usual, middle: "mid" }) }));

    expect(["implementer T1", "reviewer T1"].flatMap((who) => listModels(w, who))).toEqual(["mid", "mid"]);
    expect(listModels(w, "implementer T2")).toEqual(["mid", "big"]);
    const kept = ["implementer T3", "reviewer T3", "judge", "reviewer final"];
    expect(kept.flatMap((who) => listModels(w, who))).toEqual(["big", "big", "big", "big"]);
    expect(/Agents\n.*?\n\n/s.exec(renderRunPreview(w.previews[0]))[0]).toMatchInlineSnapshot(`
      "Agents
        implementer  script, mid for routine tasks, else big, paid by: unknown
        reviewer     script, mid for routine tasks, else big, paid by: unknown
        judge        script, big, paid by: unknown
        economy      on: a task moves up after a failed round. Marked as strong: T3.
        limits       none

      "
    `);
    expect(renderSummary(summary)).toMatch(/^ {2}implementer \(middle\) +2 agent turns in /m);
    expect(w.git("log", "--format=%s", PARENT)).not.toContain("(strong)");
  });

  test("keeps the usual model for a task that the planner has marked", async () => {
    const w = new World({ spec: "Store carts.\n\nThen lock them.\n", config: { economy: true, economyModel: "mid" } });
    const tasks = [
      { id: "1", title: "Store", lines: [[1, 1]] },
      { id: "2", title: "Lock", lines: [[3, 3]], strong: true },
    ];
    w.script.on("planner", () => ({ tasks }));
    await w.run();
    expect([listModels(w, "implementer 1"), listModels(w, "implementer 2")]).toEqual([["mid"], [undefined]]);
  });

  test("stays on the middle model after a turn that was killed", async () => {
    const w = new World({ config: { economy: true, economyModel: "mid" } });
    w.script.on("implementer", () => Promise.reject(new Error("Power cut")));
    await expect(w.run()).rejects.toThrow("Power cut");
    await w.run();
    expect([w.said, listModels(w, "implementer")]).toEqual([expect.stringContaining("Kept the files"), ["mid", "mid"]]);
  });

  test("says so when the agent has no middle model", async () => {
    const w = new World({ config: { economy: true } });
    await w.run({ dryRun: true });
    expect(renderRunPreview(w.previews[0])).toContain("no cheaper model is known. Name one with `economyModel`.");
  });
});

test("the estimate is missing at first, and then goes by another plan's tasks", async () => {
  const w = new World({ files: { "docs/next.md": specOf({ T1: [], T2: [], T3: [] }).replace("SHOP-1", "SHOP-2") } });
  w.script.on("implementer", builds({}, costs(2))).on("reviewer", () => costs(0.5));
  await w.run();
  await w.run({ plan: "docs/next.md", dryRun: true });
  const [first, second] = w.previews.map(renderRunPreview);
  expect(first).toContain("Estimate: none, since no task with recorded turns has landed in this repository.");
  expect(second).toMatch(/Estimate: about \w+ and \$7\.50 for 3 tasks, going by 1 task that landed/);
});

describe("an agent with a cap of its own", () => {
  const spendsItAll = (turn) => ({ ending: { kind: "capped" }, ...costs(turn.maxUsd), ...turn.build() });

  test("keeps the budget though every turn in progress runs away, and no try is used", async () => {
    const w = new World({ graph: { T1: [], T2: [], T3: [] } });
    w.script.always("implementer", spendsItAll);
    const { status } = await w.run({ budget: 9 }, withAgent(w, { hasSpendCap: true }));
    expect(status.spend).toMatchObject({ usd: expect.closeTo(9), overBudget: true });
    expect(w.script.turns[0].maxUsd).toBe(3);
    expect(status.tasks.map(({ state }) => state)).toEqual(["started", "started", "started"]);
  });

  test("goes on from a capped turn while money is left", async () => {
    const w = new World({ graph: { T1: [], T2: ["T1"] } });
    w.script.on("implementer T1", spendsItAll, () => ({}));
    const { succeeded } = await w.run({ budget: 8 }, withAgent(w, { hasSpendCap: true }));
    expect([succeeded, ...w.script.taken("implementer T1").map(({ maxUsd }) => maxUsd)]).toEqual([true, 4, 4]);
    expect(w.said).toContain("its share of the budget, $4.00");
  });
});

describe("a brief", () => {
  const SPEC = `${specOf({ T1: [], T2: [], T3: ["T1", "T2"] })}
## Constraints

Use tabs.

## Questions

- [ANSWERED] Q1 (AC-1): In which currency? Answer: Euros.
`
    .replace("| Depends on |\n| --- ", "| Depends on | Files |\n| --- | --- ")
    .replace("| T1, T2 |", "| T1, T2 | cart.js, new.js, big.js |");
  const big = Array.from({ length: 3000 }, (_, i) => `export function part${i}() {}\n`).join("");

  test("outlines the declared files and the dependencies within a fixed size, after what all tasks share", async () => {
    const w = new World({ spec: SPEC, files: { "big.js": big } });
    const cart = { "cart.js": "// Carts\nexport function total(items) { return 'body'; }\n" };
    w.script.on("implementer T1", builds(cart, { summary: "Totals carts.", interfaces: "total(items)" }));
    await w.run();

    const [first, last] = ["T1", "T3"].map((id) => w.script.taken(`implementer ${id}`)[0].prompt);
    expect(last).toContain("cart.js: 2 lines\n  2: export function total(items)\nnew.js: does not exist yet");
    expect(last).toMatch(/part0\(\)\n.*\nand \d+ more\n/s);
    expect(last).toMatch(/What has landed in those files.*\n\n- \w{7} T1 \(Build T1\), in cart\.js\n/);
    expect(/- T1 \(Build T1\).*?(?=- T2)/s.exec(last)[0].replace(/ +$/gm, "")).toMatchInlineSnapshot(`
      "- T1 (Build T1)

        Totals carts.

        total(items)

        It changed cart.js, src/T1.txt, tests/T1.test.

        Its criteria:

        - AC-1: Part T1 gives 1.

        The answers behind it:

        - Q1: In which currency?
          Answer: Euros.
      "
    `);
    expect(last.length - first.length).toBeLessThan(14_000);
    const [shared] = first.split("# Task T1");
    expect([shared.includes("Use tabs."), last.startsWith(`${shared}# Task T3`)]).toEqual([true, true]);
  });

  test("shows how a task's text changed, and its dependant learns of both the work and the rework", async () => {
    const w = new World({ spec: `${specOf({ T1: [], T2: ["T1"] })}\n### T1\n\nKeep carts for a day.\n` });
    w.script.on(
      "implementer T1",
      builds({}, { summary: "Stores carts." }),
      builds({ week: "" }, { summary: "Keeps them longer." }),
    );
    await w.run({ only: ["T1"] });
    w.edit(PLAN, "a day", "a week");
    await w.run();

    for (const role of ["implementer", "reviewer"]) {
      expect(w.script.taken(`${role} T1`)[1].prompt).toContain("-Keep carts for a day.\n+Keep carts for a week.");
    }
    expect(w.script.taken("implementer T2")[0].prompt).toMatch(/Stores carts\.\s+Reworked: Keeps them longer\./);
  });

  test("drops the output of a red base once the task has fixed it", async () => {
    const w = new World({ config: { checks: { build: "[ -f fixed ] || { echo NO-$((6 * 7)); exit 1; }" } } });
    w.script.on("implementer", builds({ fixed: "" }), writes({ more: "" })).on("reviewer", blocks("Add more"));
    await w.run();
    expect(w.script.taken("implementer").map(({ prompt }) => prompt.includes("NO-42"))).toEqual([true, false]);
  });
});

describe("an implementer's own tests", () => {
  const findScript = ({ prompt }) => /Your own tests: `(\S+) /.exec(prompt)?.[1];

  test("run by file where tests can be chosen, and the whole suite is left to Landfall", async () => {
    const note = (name) => `import { test } from "node:test"; test("${name}", () => console.log("RAN ${name}"));\n`;
    const w = new World({ spec: "- [ ] Add b\n", files: { "a.test.mjs": note("a") } });
    w.write({ "landfall.yaml": JSON.stringify({ test: { command: "node --test *.test.mjs" } }) });
    const seen = {};
    w.script.on("implementer", async (turn) => {
      turn.write({ "b.test.mjs": note("b") });
      seen.own = (await w.spawn(`${findScript(turn)} b.test.mjs`, turn)).stdout;
      seen.typo = await w.spawn(`${findScript(turn)} c.test.mjs`, turn).catch((error) => error);
    });
    await w.run();

    const [turn] = w.script.taken("implementer");
    expect(seen.own.match(/RAN \w/g)).toEqual(["RAN b"]);
    expect(seen.typo).toMatchObject({ code: 2, stderr: expect.stringContaining("c.test.mjs is not a file") });
    expect(turn.prompt).toContain("The whole suite is Landfall's job.");
    expect(turn.allowed).toContain(findScript(turn));
  });

  test("go to test.select, whose failure is the script's", async () => {
    const w = new World({ config: { test: { select: "sh runner.sh" } } });
    const seen = {};
    w.script.on("implementer", async (turn) => {
      turn.write({ "tests/it's.test": "mine|false\n", "tests/other.test": "other|true\n" });
      seen.code = (await w.spawn(`${findScript(turn)} "tests/it's.test"`, turn).catch((error) => error)).code;
      seen.report = readFileSync(`${turn.cwd}/reports/junit.xml`, "utf8");
      return { status: "stop" };
    });
    await w.run();
    expect([seen.code, seen.report.match(/ name="\w+"/g)]).toEqual([1, [' name="mine"']]);
  });

  test("are not offered where tests cannot be chosen", async () => {
    const w = new World();
    w.script.on("implementer", () => ({ status: "stop" }));
    await w.run();
    const [turn] = w.script.turns;
    expect([findScript(turn), turn.prompt.includes("Run all of the tests before you finish.")]).toEqual([
      undefined,
      true,
    ]);
  });
});
