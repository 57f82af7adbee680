import fc from "fast-check";
import { expect, test } from "vitest";
import { readPlan } from "../../../src/core/plan/read.ts";
import { listOpenFindings } from "../../../src/core/records/base-record.ts";
import { planRecordSchema } from "../../../src/core/records/plan-record.ts";
import { decide, hasWorkLeft } from "../../../src/core/rules/decide.ts";
import { getCurrentFinish, markReviewed } from "../../../src/core/rules/finish.ts";
import { listDueGates, markChecked, recordGateResult } from "../../../src/core/rules/gates.ts";
import { createBatch, listBatchTasks } from "../../../src/core/rules/merge-queue.ts";
import { addFailedTry } from "../../../src/core/rules/record-updates.ts";
import { replySchemas } from "../../../src/core/rules/replies.ts";
import { STEPS } from "../../../src/core/rules/steps.ts";
import {
  applyFailedMerge,
  applyImplementerReply,
  applyTaskJudgement,
  applyTaskReview,
  applyVerification,
  beginTaskRecord,
  completeTaskRecord,
} from "../../../src/core/rules/transitions.ts";
import { CHECKS, GATES, listTaskStatuses } from "../../../src/run/gates/table.ts";
import { PLAN, specOf } from "../../support/world.ts";

const TIP = "a".repeat(40);
const POLICY = { gates: GATES, rounds: 2, park: true };

function snapshotOf(graph, files = {}) {
  const texts = new Map([[PLAN, specOf(graph)]]);
  const plan = readPlan(PLAN, texts);
  for (const task of plan.tasks) task.files = files[task.id] ?? [];
  const record = planRecordSchema.parse({ format: 1, plan: PLAN, parent: "p", baseline: { commands: "" } });
  return {
    parent: "local",
    tip: TIP,
    code: "",
    plan,
    files: texts,
    untaken: new Map(),
    record,
    landed: new Map(),
    branches: new Map(),
    refs: [],
  };
}

const settings = (jobs) => ({ jobs, lookahead: 2, suites: 2, only: undefined, commands: "", policy: POLICY });
const busy = (running = [], pausedRoles = []) => ({ running, pausedRoles, tested: [] });
const named = (steps) =>
  steps.map(({ kind, task, batch }) => [kind, task?.id ?? (batch ? listBatchTasks(batch) : [])].flat().join(" "));

test("the longest chain starts first", () => {
  const snapshot = snapshotOf({ S1: [], S2: [], L1: [], L2: ["L1"], L3: ["L2"] });
  expect(named(decide(snapshot, busy(), settings(2)))).toEqual(["begin L1", "begin S1"]);
});

test("tasks that declare the same file do not start together", () => {
  const snapshot = snapshotOf({ T1: [], T2: [], T3: [] }, { T1: ["a.ts"], T2: ["a.ts"] });
  expect(named(decide(snapshot, busy(), settings(3)))).toEqual(["begin T1", "begin T3"]);
});

test("nothing starts before the base has been tested with these commands", () => {
  expect(named(decide(snapshotOf({ T1: [] }), busy(), { ...settings(3), commands: "other" }))).toEqual(["baseline"]);
});

const QUICK = GATES.filter(({ step }) => step === "verify");

/** Each task is "working", past its "quick" gates, or "approved". */
function withTasks(snapshot, stages) {
  for (const task of snapshot.plan.tasks.filter(({ id }) => stages[id])) {
    const record = beginTaskRecord(snapshot, task, "task");
    const gates = { quick: QUICK, approved: GATES }[stages[task.id]];
    snapshot.branches.set(task.id, {
      record: gates ? markChecked({ ...record, stage: "gates" }, gates) : record,
      local: true,
    });
  }
  return snapshot;
}

const tested = (snapshot, outcomes, isOverdue = false) => ({
  ...busy(),
  tested: Object.entries(outcomes).map(([ids, outcome]) => ({
    ...createBatch(snapshot, ids.split(" ")),
    outcome,
    isOverdue,
  })),
});

test("a step that waits for a rate limit does not hold up the merge queue", () => {
  const snapshot = withTasks(snapshotOf({ T1: [], T2: [] }), { T1: "working", T2: "approved" });
  expect(named(decide(snapshot, busy([], ["implementer"]), settings(1)))).toEqual(["suite T2"]);
});

test("a run that only waits for a rate limit still has work left", () => {
  const snapshot = withTasks(snapshotOf({ T1: [] }), { T1: "working" });
  expect(decide(snapshot, busy([], ["implementer"]), settings(1))).toEqual([]);
  expect(hasWorkLeft(snapshot, [], settings(1))).toBe(true);
});

const CHAIN = { T1: [], T2: ["T1"], T3: ["T2"], T4: ["T3"] };

test("past its quick gates, a task's proof, its suite and its dependant run side by side", () => {
  const snapshot = withTasks(snapshotOf(CHAIN), { T1: "quick" });
  expect(named(decide(snapshot, busy(), settings(4)))).toEqual(["prove T1", "begin T2", "suite T1"]);
});

test.each([
  [0, { T1: "approved" }, false],
  [1, { T1: "approved" }, true],
  [1, { T1: "approved", T2: "approved" }, false],
  [2, { T1: "approved", T2: "approved" }, true],
  [2, { T1: "working", T2: "approved" }, false],
])("with lookahead %i and %j, the next task begins: %s", (lookahead, stages, begins) => {
  const steps = decide(withTasks(snapshotOf(CHAIN), stages), busy(), { ...settings(4), lookahead });
  expect(steps.some(({ kind }) => kind === "begin")).toBe(begins);
});

test("nothing begins on work that is known to fail", () => {
  const snapshot = withTasks(snapshotOf(CHAIN), { T1: "quick" });
  expect(named(decide(snapshot, tested(snapshot, { T1: "failed" }), settings(4)))).toEqual(["send-back T1"]);
});

test.each([
  [{}, ["suite A B C D"]],
  [{ "A B": "passed" }, ["land A B", "suite A B C D"]],
  [{ "A B C D": "failed" }, ["suite A B"]],
  [{ "A B C D": "failed", "A B": "passed" }, ["land A B", "suite A B C"]],
  [{ "A B C D": "failed", "A B": "failed" }, ["suite A"]],
  [{ "A B": "failed", A: "passed" }, ["land A"]],
  [{ "A B C D": "conflict" }, ["suite A B C"]],
])("after %j, the merge queue goes on with %j", (outcomes, expected) => {
  const stages = { A: "approved", B: "approved", C: "approved", D: "approved" };
  const snapshot = withTasks(snapshotOf({ A: [], B: [], C: [], D: [] }), stages);
  expect(named(decide(snapshot, tested(snapshot, outcomes), settings(4)))).toEqual(expected);
});

test("a batch does not land without a dependency that it has gained since its test", () => {
  const snapshot = withTasks(snapshotOf({ T1: [], T2: ["T1"] }), { T1: "approved", T2: "approved" });
  expect(named(decide(snapshot, tested(snapshot, { T2: "passed" }), settings(2)))).toEqual(["suite T1 T2"]);
  const failed = tested(snapshot, { T2: "passed", "T1 T2": "failed" });
  expect(named(decide(snapshot, failed, settings(2)))).toEqual(["suite T1"]);
});

test("no turn starts on top of work that is known to fail", () => {
  const snapshot = withTasks(snapshotOf({ T1: [], T2: ["T1"] }), { T1: "approved", T2: "working" });
  expect(named(decide(snapshot, tested(snapshot, { T1: "failed" }), settings(2)))).toEqual(["send-back T1"]);
});

test("approved work waits for the rest of its batch, but only for so long", () => {
  const snapshot = withTasks(snapshotOf({ A: [], B: [] }), { A: "quick", B: "approved" });
  const choose = (isOverdue) => named(decide(snapshot, tested(snapshot, { "A B": "passed" }, isOverdue), settings(4)));
  expect([choose(false), choose(true)]).toEqual([["prove A"], ["prove A", "suite B"]]);
});

test.each([
  ["waits while gates run and a task waits for a job", { A: [], B: [], C: [], D: [] }, "prove", 2, []],
  ["starts once it has as many tasks as there are jobs", { A: [], B: [], C: [], D: [] }, "prove", 1, ["suite A"]],
  ["does not wait for a turn", { A: [], B: [], C: [], D: [] }, "review", 2, ["suite A"]],
  ["does not wait when no task is left to begin", { A: [], B: [] }, "prove", 2, ["suite A"]],
  ["does not wait when a task depends on it", { A: [], B: [], C: [], D: ["A"] }, "prove", 2, ["suite A"]],
])("a batch %s", (_, graph, kind, jobs, expected) => {
  const snapshot = withTasks(snapshotOf(graph), { A: "quick", B: "working" });
  const [a, b] = snapshot.plan.tasks;
  const running = [
    { kind, task: a },
    { kind: "implement", task: b },
  ];
  const steps = named(decide(snapshot, busy(running), settings(jobs)));
  expect(steps.filter((step) => step.startsWith("suite"))).toEqual(expected);
});

/** Plays a run in memory. A piece of work is its head, and some heads break the whole suite. */
class Simulation {
  tested = [];
  broken = new Set();
  #heads = 0;

  constructor(snapshot) {
    this.snapshot = snapshot;
  }

  /** `seen` is the snapshot that the step was chosen on. */
  finish({ kind, task, batch }, seen, goesWell) {
    const { snapshot } = this;
    const { landed, branches, record: plan } = snapshot;
    if (kind === "fresh-test") plan.fresh = { code: snapshot.code };
    if (kind === "branch-review") plan.finish = markReviewed(getCurrentFinish(snapshot), snapshot);
    const records = batch ? listBatchTasks(batch).map((id) => seen.branches.get(id).record) : [];
    const fails = records.some(({ head }) => this.broken.has(head));
    if (kind === "suite") this.tested.push({ ...batch, outcome: fails ? "failed" : "passed", isOverdue: !goesWell });
    for (const record of kind === "land" ? records : []) {
      expect([fails, listOpenFindings(record), listDueGates(record, GATES)]).toEqual([false, [], []]);
      const { dependsOn } = snapshot.plan.tasks.find(({ id }) => id === record.task);
      expect(dependsOn.filter((id) => !landed.has(id))).toEqual([]);
      landed.set(record.task, completeTaskRecord(record));
      branches.delete(record.task);
    }
    if (task) branches.set(task.id, { record: this.#play(kind, task, seen, goesWell), local: true, edited: false });
  }

  #play(kind, task, seen, goesWell) {
    const { record } = seen.branches.get(task.id) ?? {};
    const open = record?.findings.map(({ id }) => id);
    const below = listTaskStatuses(seen).find((status) => status.task === task).footing?.tasks ?? [];
    const standsOn = below.map((id) => ({ task: id, head: seen.branches.get(id).record.head }));
    const head = String(++this.#heads).padStart(40, "0");
    const runGates = () => {
      const gates = CHECKS.filter(({ step }) => step === kind);
      let checked = record;
      for (let [gate] = listDueGates(checked, gates); gate; [gate] = listDueGates(checked, gates)) {
        checked = recordGateResult(checked, gate, goesWell || gate.name !== "tests" ? [] : [{ text: "red" }]);
      }
      return applyVerification(checked, POLICY);
    };
    return {
      begin: () => ({ ...beginTaskRecord(seen, task, "task"), standsOn }),
      restack: () => ({ ...record, standsOn, head }),
      implement: () => {
        if (!goesWell) return addFailedTry(record, "implementer", "no");
        if (this.#heads % 5 === 0) this.broken.add(head);
        return applyImplementerReply(
          { ...record, head },
          replySchemas.implementer.parse({ status: "done" }),
          "",
          POLICY,
        );
      },
      verify: runGates,
      prove: runGates,
      review() {
        const findings = goesWell ? [] : [{ severity: "blocking", text: "bad" }];
        return applyTaskReview(record, { addressed: goesWell ? open : [], stillOpen: [], findings }, POLICY);
      },
      judge() {
        const outcome = goesWell ? "park" : "hold";
        const rulings = open.map((finding) => ({ finding, outcome, why: "", costIfWrong: "" }));
        return applyTaskJudgement(record, { rulings }, "", POLICY);
      },
      "send-back": () => {
        expect(this.broken).toContain(record.head);
        this.tested = this.tested.filter((batch) => !listBatchTasks(batch).includes(task.id));
        const findings = [{ gate: "tests", parkable: false, text: "red" }];
        return applyFailedMerge(record, { merge: record.head, tip: TIP, findings }, POLICY);
      },
    }[kind]();
  }
}

const scenario = fc.record({
  tasks: fc.array(fc.record({ needs: fc.uniqueArray(fc.nat(7), { maxLength: 3 }), file: fc.nat(5) }), {
    minLength: 1,
    maxLength: 8,
  }),
  limits: fc.record({
    jobs: fc.integer({ min: 1, max: 4 }),
    lookahead: fc.nat(3),
    suites: fc.integer({ min: 1, max: 3 }),
  }),
  luck: fc.infiniteStream(fc.noBias(fc.nat(99))),
});

test("whatever ends first, fails or is killed, the rules hold and the run ends with all done that can be", () => {
  const property = fc.property(scenario, ({ tasks, limits, luck }) => {
    const graph = Object.fromEntries(
      tasks.map(({ needs }, i) => [`T${i}`, needs.filter((n) => n < i).map((n) => `T${n}`)]),
    );
    const snapshot = snapshotOf(graph, Object.fromEntries(tasks.map(({ file }, i) => [`T${i}`, [`${file}.ts`]])));
    const run = new Simulation(snapshot);
    const roll = () => luck.next().value;
    const running = new Map();
    const choose = () =>
      decide(snapshot, { ...busy([...running.keys()]), tested: run.tested }, { ...settings(1), ...limits });
    const measureDepth = (id) =>
      Math.max(0, ...graph[id].map((d) => (snapshot.landed.has(d) ? 0 : 1 + measureDepth(d))));

    for (let turn = 0; ; turn++) {
      expect(turn).toBeLessThan(2000);
      const seen = { ...snapshot, branches: new Map(snapshot.branches), landed: new Map(snapshot.landed) };
      for (const step of choose()) {
        const { kind, task, batch } = step;
        if (!task && !batch) expect(snapshot.landed.size).toBe(tasks.length);
        if (task) expect(snapshot.branches.get(task.id)?.record.held).toBeUndefined();
        if (kind === "begin") expect(measureDepth(task.id)).toBeLessThanOrEqual(limits.lookahead);
        running.set(step, seen);
      }
      const count = (isCounted) => [...running.keys()].filter(({ kind }) => isCounted(kind)).length;
      expect(count((kind) => STEPS[kind].role)).toBeLessThanOrEqual(limits.jobs);
      expect(count((kind) => kind === "suite")).toBeLessThanOrEqual(limits.suites);
      if (running.size === 0) break;

      const [step, chosenOn] = [...running][roll() % running.size];
      running.delete(step);
      if (roll() >= 5) run.finish(step, chosenOn, roll() < 75);
      else {
        running.clear();
        run.tested = [];
      }
    }

    const states = listTaskStatuses(snapshot).map(({ state }) => state);
    expect(states.filter((state) => !["landed", "held", "waiting"].includes(state))).toEqual([]);
    expect(snapshot.record.finish !== undefined).toBe(!states.includes("held"));
  });
  fc.assert(property, { seed: 20270104, numRuns: 80 });
});
