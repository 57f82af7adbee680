import { describe, expect, test } from "vitest";
import { planRecordSchema, taskRecordSchema } from "../../../src/core/records/index.ts";
import {
  breakDownSpend,
  chooseTier,
  chooseTurnCap,
  estimateRun,
  findConversation,
} from "../../../src/core/rules/index.ts";
import { extendSummary, formatWholeSummary, listCarriedSummaries } from "../../../src/core/rules/summaries.ts";

const oid = "1".repeat(40);
const turn = (role, seconds, usd, tier?) => ({
  role,
  at: "2027",
  tier,
  seconds,
  usd,
  inputTokens: null,
  outputTokens: null,
});
const record = (fields = {}) =>
  taskRecordSchema.parse({
    ...{ format: 2, plan: "spec.md", task: "T1", title: "", kind: "task", stage: "complete", generation: 1 },
    ...{ base: oid, head: oid, requirements: { text: "t" } },
    ...fields,
  });
const finding = (state, gate = "review") => ({ id: "F1", gate, parkable: true, state, text: "Wrong" });

describe("the model of a turn", () => {
  const choose = (role, fields = {}, task = {}, { economy = true, tasks = 2 } = {}) => {
    const snapshot = { plan: { tasks: Array(tasks) } };
    return chooseTier(
      role,
      { snapshot, task: { title: "Build", ...task }, branch: { record: record(fields) } },
      { economy, rounds: 5 },
    );
  };

  test("is the middle one for a routine task, and only with economy", () => {
    expect([choose("implementer"), choose("reviewer")]).toEqual(["middle", "middle"]);
    expect(choose("implementer", {}, {}, { economy: false })).toBeUndefined();
  });

  test.each([
    ["a fix round", { round: 1 }],
    ["a failed try", { failures: ["It crashed"] }],
    ["a conflict", { findings: [finding("open", "merge")] }],
    ["a rework", { generation: 2 }],
    ["the fix wave", { kind: "wave" }],
    ["a retry of a task that had moved up", { turns: [turn("implementer", 1, 1)] }],
  ])("is the usual one for %s", (_, fields) => expect(choose("implementer", fields)).toBeUndefined());

  test("is the usual one for a task that the planner or the author has marked", () => {
    expect(choose("implementer", {}, { strong: true })).toBeUndefined();
    expect(choose("reviewer", {}, { title: "Lock carts (Strong)" })).toBeUndefined();
  });

  test("is the usual one for the review that stands in for the whole-branch review", () => {
    expect(choose("reviewer", {}, {}, { tasks: 1 })).toBeUndefined();
  });

  test("is the strong one for an implementer's last two rounds", () => {
    expect([3, 4, 5].map((round) => choose("implementer", { round }))).toEqual([undefined, "strong", "strong"]);
    expect(choose("reviewer", { round: 5 })).toBeUndefined();
  });

  test("starts a new conversation when it moves up, and only then", () => {
    const conversation = { id: "c", usd: 1 };
    const after = (last, tier) =>
      findConversation(record({ conversation, turns: [turn("implementer", 1, 1, last)] }), tier);
    expect([after("middle", "middle"), after(undefined, undefined)]).toEqual([conversation, conversation]);
    expect([after("middle", undefined), after(undefined, "strong")]).toEqual([undefined, undefined]);
  });
});

describe("a turn's cap", () => {
  const cap = (facts) => chooseTurnCap("reviewer", { budget: 12, turns: [], reserved: [], atOnce: 4, ...facts });

  test("leaves the other turns their shares", () => {
    expect([[], [3], [3, 3], [3, 3, 3]].map((reserved) => cap({ reserved }))).toEqual([3, 3, 3, 3]);
  });

  test("is twice the role's dearest turn where a share would cut it short", () => {
    expect(cap({ turns: [turn("reviewer", 1, 2), turn("implementer", 1, 5)] })).toBe(4);
  });

  test("waits for the turns in progress when too little is free, and then takes what is left", () => {
    const turns = [turn("reviewer", 1, 5)];
    expect([cap({ turns, reserved: [3] }), cap({ turns })]).toEqual(["wait", 7]);
  });

  test("is refused once the budget is spent", () => expect(cap({ turns: [turn("judge", 1, 12)] })).toBe("spent"));
});

describe("an estimate", () => {
  const plan = (fields = {}) => planRecordSchema.parse({ format: 2, plan: "spec.md", parent: "p", ...fields });
  const built = (seconds, usd, tier?, fields = {}) =>
    record({ turns: [turn("implementer", seconds, usd, tier)], ...fields });
  const status = (id, dependsOn = [], state = "ready") => ({ task: { id, dependsOn }, state });
  const estimate = (landed, facts = {}) =>
    estimateRun({
      past: [{ record: plan(), landed }],
      statuses: [status("A")],
      isWholePlan: true,
      jobs: 2,
      economy: false,
      ...facts,
    });

  test("is missing until a task has landed with a turn", () => {
    expect(estimate([record({ kind: "ticked" }), built(1, 1, undefined, { stage: "skipped" })])).toBeUndefined();
  });

  test("takes as long as the longest chain, or as the jobs allow", () => {
    const landed = [built(50, 1, undefined, { gateSeconds: { tests: 10 } }), built(140, 3)];
    const chain = [status("A"), status("B", ["A"]), status("C", ["B"])];
    expect(estimate(landed, { statuses: chain })).toMatchObject({ tasks: 3, samples: 2, seconds: 300, usd: 6 });
    expect(estimate(landed, { statuses: ["A", "B", "C"].map((id) => status(id)) })).toMatchObject({ seconds: 200 });
  });

  test("adds the finish only if the run can reach it", () => {
    const finished = plan({
      finish: { key: "k", reviewDue: false },
      turns: [turn("reviewer", 30, 2), turn("author", 900, 9)],
    });
    const past = [{ record: finished, landed: [built(100, 1)] }];
    expect(estimate([], { past })).toMatchObject({ seconds: 130, usd: 3 });
    const statuses = [
      status("A"),
      status("B", [], "held"),
      status("C", ["B"], "waiting"),
      status("D", ["C"], "waiting"),
    ];
    expect(estimate([], { past, statuses })).toMatchObject({ tasks: 1, seconds: 100, usd: 1 });
  });

  test("never takes an unknown cost for zero", () => {
    expect(estimate([built(1, null)]).usd).toBeNull();
    expect(estimate([built(1, null), built(1, 4)]).usd).toBe(4);
  });

  test("goes by the tasks that ran as this run will", () => {
    const landed = [built(1, 5), built(1, 2, "middle", { plan: "other.md" })];
    expect([estimate(landed).usd, estimate(landed, { economy: true }).usd]).toEqual([5, 2]);
  });
});

test("spend is added up by role, model and gate", () => {
  const records = [
    record({
      turns: [turn("reviewer", 2, null), turn("implementer", 5, 1, "middle")],
      gateSeconds: { mutants: 2, tests: 1 },
    }),
    record({ turns: [turn("implementer", 7, 2, "middle"), turn("implementer", 9, 4)], gateSeconds: { tests: 3 } }),
  ];
  expect(breakDownSpend(records)).toMatchObject({
    byRole: [
      { role: "implementer", tier: "middle", turns: 2, seconds: 12, usd: 3 },
      { role: "implementer", tier: "usual", turns: 1, usd: 4 },
      { role: "reviewer", usd: null },
    ],
    byGate: [
      { gate: "tests", seconds: 4 },
      { gate: "mutants", seconds: 2 },
    ],
  });
});

describe("a task's summary", () => {
  test("grows with new work, and not with a fix", () => {
    expect(extendSummary(record({ summary: "Built." }), "Added more.")).toBe("Built.\n\nAdded more.");
    expect(extendSummary(record({ summary: "Built.", fixing: { findings: ["F1"] } }), "Fixed F1.")).toBe("Built.");
    expect(extendSummary(record({ summary: "Built.", findings: [finding("open", "merge")] }), "Merged.")).toBe(
      "Built.",
    );
  });

  test("keeps its start and its latest reworks", () => {
    const earlierSummaries = listCarriedSummaries(record({ earlierSummaries: [..."abcdef"], summary: "g" }));
    expect(earlierSummaries).toEqual([..."adefg"]);
    expect(formatWholeSummary({ earlierSummaries: ["Built."], summary: "Fixed." })).toBe("Built.\n\nReworked: Fixed.");
  });
});
