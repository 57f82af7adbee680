import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { joinStatuses, renderLiveView, updateActiveEvents } from "../../../src/cli/views/live.ts";

const NOON = Date.parse("2027-01-04T12:00:00Z");
const at = (seconds) => new Date(NOON + seconds * 1000).toISOString();
const task = (id, title, state = "started", round = 0) => ({ id, title, state, round });
const step = (seconds, task, step, text, activity) => ({ at: at(seconds), kind: "step", task, step, text, activity });

function scene({ tasks, events = [], questions = [], spend = {} }) {
  const total = { turns: 0, usd: null, unpriced: 0, budget: null, overBudget: false, ...spend };
  return {
    status: { title: "Notices", tasks, questions, spend: total },
    events: events.reduce(updateActiveEvents, []),
    activity: new Map(events.map((event) => [event, event.activity])),
    began: NOON,
    now: NOON + 200_000,
    stopping: false,
  };
}

const drawn = (parts, columns = 80, rows = 24) => renderLiveView(scene(parts), columns, rows).map(({ text }) => text);

test("shows what is happening, what it costs and who is needed", () => {
  const lines = drawn({
    tasks: [
      task("T1", "Store", "landed"),
      task("T2", "공지사항 제목을 검증한다", "started", 2),
      task("T3", "List them"),
      task("T4", "Pin"),
      task("T5", "Unpin"),
      task("T6", "Drop", "held"),
    ],
    events: [
      step(0, "T1", "land", "landing"),
      { ...step(5, "T1", "land", "landing"), kind: "over" },
      step(60, "T3", "review", "reviewing", "reading src/notices/list-of-notices.ts"),
      step(77, "T2", "implement", "fix round 2", "$ npm test"),
      step(190, "T5", "suite", "running the whole suite, with T4"),
      { at: at(196), kind: "waiting", until: NOON + 500_000, text: "Codex is at a limit." },
    ],
    questions: [{ id: "Q1" }],
    spend: { turns: 9, usd: 4.5, unpriced: 2, budget: 20 },
  });
  expect(lines).toEqual([
    "███░░░░░░░░░░░░░░░░░ 1/6 done  3m 20s  Notices",
    "  T2  공지사항 제목을…  fixing, round 2  2m 3s   $ npm test",
    "  T3  List them         reviewing        2m 20s  reading src/notices/list-of-no…",
    "Merge queue: T5 running the whole suite, with T4 (10s)",
    "Resuming in 5m 0s: Codex is at a limit.",
    "Needs you: T6 held; Q1 open. See `landfall status`.",
    "Spent $4.50 of $20.00 in 9 agent turns, 2 of unknown cost",
  ]);
});

test("steps that run side by side each show their own activity", () => {
  const events = [
    step(0, undefined, "fresh-test", "testing", "running test"),
    step(0, undefined, "branch-review", "reviewing", "reading a.ts"),
  ];
  expect(drawn({ tasks: [], events }).slice(1, 3)).toEqual([
    expect.stringMatching(/testing .* running test$/),
    expect.stringMatching(/reviewing .* reading a.ts$/),
  ]);
});

test("a wait that has ended is gone, and a cost that nobody reported is not shown as zero", () => {
  const events = [{ at: at(1), kind: "waiting", until: NOON + 60_000, text: "At a limit." }];
  expect(drawn({ tasks: [], events, spend: { turns: 3 } }).slice(1)).toEqual([
    "Spent an unknown amount in 3 agent turns",
  ]);
});

test("of 200 tasks at work it shows those that fit, and counts the rest", () => {
  const tasks = Array.from({ length: 200 }, (_, i) => task(`T${i + 1}`, "Build"));
  const lines = drawn({ tasks, events: tasks.map(({ id }) => step(0, id, "implement", "implementing")) });
  expect(lines).toHaveLength(24);
  expect(lines.slice(-2)).toEqual(["  and 179 more at work", "Spent $0.00 in 0 agent turns"]);
});

test("whatever the text and the size, it fits the terminal", () => {
  const text = fc.string({ unit: fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom("가나", "\n", "\x1b[2J")) });
  const fits = (title, doing, columns, rows) => {
    const events = [step(0, "T1", "implement", "implementing", doing)];
    const lines = drawn({ tasks: [task("T1", title)], events }, columns, rows);
    return lines.length <= rows && lines.every((line) => stringWidth(line) <= columns && !/\p{Cc}/u.test(line));
  };
  fc.assert(fc.property(text, text, fc.integer({ min: 1, max: 120 }), fc.nat(30), fits), { seed: 1, numRuns: 60 });
});

test("shows a queue as one run, and tells apart the plans' tasks that share an id", () => {
  const spend = { turns: 2, usd: 1.5, budget: 20, shared: { plans: [], usd: 3 } };
  const plans = [
    { name: "shop", status: scene({ tasks: [task("T1", "Store"), task("T2", "Drop", "held")], spend }).status },
    { name: "feed", status: scene({ tasks: [task("T1", "List")], spend }).status },
  ];
  const inPlan = (name, event) => ({ ...event, plan: `docs/${name}.md`, name });
  const events = [
    inPlan("feed", step(0, "T1", "implement", "implementing", "Edit feed.ts")),
    inPlan("shop", step(0, "T1", "implement", "implementing")),
    inPlan("shop", { ...step(50, "T1", "implement", "implementing"), kind: "over" }),
    inPlan("shop", step(60, "T1", "review", "reviewing")),
  ];
  const state = { ...scene({ events }), status: joinStatuses(plans) };
  expect(renderLiveView(state, 80, 24).map(({ text }) => text)).toMatchInlineSnapshot(`
    [
      "░░░░░░░░░░░░░░░░░░░░ 0/3 done  3m 20s  0 of 2 plans",
      "  shop  T1  Store  reviewing     2m 20s",
      "  feed  T1  List   implementing  3m 20s  Edit feed.ts",
      "Needs you: shop T2 held. See \`landfall status\`.",
      "Spent $3.00 of $20.00 in 4 agent turns",
    ]
  `);
});
