import { expect, test } from "vitest";
import { arrangeLanes, listInterruptions } from "../../web/timeline/lanes.ts";

const span = (task, step, start, end, more = {}) => ({ task, step, start: start * 1000, end: end * 1000, ...more });
const draw = (spans) =>
  arrangeLanes(spans).map(({ task, rows }) => [task, ...rows.map((row) => row.map(({ step }) => step))]);
const listGaps = (spans) => listInterruptions(spans).map(({ start, end }) => [start / 1000, end && end / 1000]);

test("steps that run side by side get a row each, with the suite below", () => {
  const spans = [
    span("T1", "verify", 0, 1),
    span("T1", "suite", 1, 9),
    span("T1", "review", 2, 5),
    span("T1", "land", 9, 10),
  ];
  expect(draw(spans)).toEqual([["T1", ["verify", "review", "land"], ["suite"]]]);
});

test("a batch is drawn in the lane of each of its tasks", () => {
  expect(draw([span("T2", "suite", 0, 9, { batch: ["T1", "T2"] })])).toEqual([
    ["T1", ["suite"]],
    ["T2", ["suite"]],
  ]);
});

test("the gap after a kill runs from the last sign of life to the next step", () => {
  const killed = [span("T1", "implement", 0, 600, { cut: "killed" }), span("T2", "verify", 9, 600, { cut: "killed" })];
  expect(listGaps(killed)).toEqual([[600, null]]);
  expect(listGaps([...killed, span("T1", "implement", 601, 700)])).toEqual([[600, 601]]);
});

test("a stopped step is an interruption only if the run did not go on", () => {
  const stopped = span("T1", "implement", 0, 60, { cut: "stopped" });
  expect(listGaps([stopped, span("T1", "implement", 61, 90)])).toEqual([]);
  expect(listGaps([stopped, span("T2", "implement", 1, 90)])).toEqual([]);
  expect(listGaps([stopped, span("T1", "implement", 900, 990)])).toEqual([[60, 900]]);
});
