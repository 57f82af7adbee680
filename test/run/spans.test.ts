import { expect, test } from "vitest";
import { listLastKilled } from "../../src/commands/common/plan-activity.ts";
import { listSpans } from "../../src/run/spans.ts";

const entry = (kind, task, time, more = {}) => {
  return { kind, task, step: "implement", text: "", at: new Date(time).toISOString(), ...more };
};
const ends = (spans) => spans.map(({ end, cut }) => [end, cut].filter((value) => value !== undefined));

const KILLED = [entry("step", "T1", 10), entry("step", "T2", 11), entry("over", "T1", 15)];
const PULSE = { since: 10, until: 600 };

test("a killed step lasts until its run's last sign of life", () => {
  expect(ends(listSpans(KILLED, [PULSE], undefined))).toEqual([[15], [600, "killed"]]);
});

test("a step that a killed run began is not under way in the next run", () => {
  const spans = listSpans([...KILLED, entry("step", "T2", 900)], [PULSE, { since: 900, until: 950 }], 800);
  expect(ends(spans)).toEqual([[15], [600, "killed"], [null]]);
});

test("a killed step without a pulse of its own gets no length from another run's", () => {
  const pulses = [
    { since: 1, until: 5 },
    { since: 900, until: 950 },
  ];
  expect(ends(listSpans(KILLED, pulses, undefined))).toEqual([[15], [11, "killed"]]);
});

test("a step that its run cut short is marked as stopped", () => {
  const journal = [entry("step", "T1", 10), entry("over", "T1", 15, { interrupted: true })];
  expect(ends(listSpans(journal, [], undefined))).toEqual([[15, "stopped"]]);
});

test("suites that overlap on one task all come to an end", () => {
  const suite = (kind, time, batch) => entry(kind, "T2", time, { step: "suite", batch });
  const both = ["T1", "T2"];
  const journal = [suite("step", 1, both), suite("step", 2), suite("step", 3)];
  journal.push(suite("over", 4, both), suite("over", 5), suite("over", 6));
  expect(ends(listSpans(journal, [], undefined))).toEqual([[4], [6], [5]]);
});

test("a kill is the last run's until another run takes a step", () => {
  const listKilled = (journal) => listLastKilled(listSpans(journal, [PULSE], undefined), PULSE.since);
  expect(listKilled(KILLED)).toMatchObject([{ task: "T2" }]);
  expect(listKilled([...KILLED, entry("step", "T3", 900), entry("over", "T3", 901)])).toEqual([]);
});
