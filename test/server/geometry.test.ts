import fc from "fast-check";
import { expect, test } from "vitest";
import { findCriticalPath } from "../../src/commands/ui/overview.ts";
import { BOX, findNeighbour, layOut } from "../../web/graph/layout.ts";
import { createScale } from "../../web/timeline/scale.ts";

const tasksOf = (graph) => Object.entries(graph).map(([id, dependsOn]) => ({ id, dependsOn }));
const MINUTE = 60_000;

test("the critical path is the longest chain, and tasks that stand alone have none", () => {
  expect(findCriticalPath(tasksOf({ A: [], B: [], C: ["B"], D: ["A", "C"], E: ["A"] }))).toEqual(["B", "C", "D"]);
  expect(findCriticalPath(tasksOf({ A: ["landed"], B: [] }))).toEqual([]);
});

test("in any graph no two boxes overlap, all are in the picture, and edges run from left to right", () => {
  const graphs = fc.array(fc.array(fc.nat(), { maxLength: 4 }), { minLength: 1, maxLength: 90, size: "max" });
  const check = (picks) => {
    const tasks = picks.map((needs, i) => ({
      id: `T${i}`,
      dependsOn: [...new Set(i ? needs.map((n) => `T${n % i}`) : [])],
    }));
    const { places, edges, width, height } = layOut(tasks);
    const boxes = [...places.values()];
    const overlap = (a, b) => a !== b && Math.abs(a.x - b.x) < BOX.width && Math.abs(a.y - b.y) < BOX.height;
    expect(boxes).toHaveLength(tasks.length);
    expect(boxes.filter((a) => boxes.some((b) => overlap(a, b)))).toEqual([]);
    expect(boxes.filter(({ x, y }) => !(x > 0 && x < width && y > 0 && y < height))).toEqual([]);
    expect(edges).toHaveLength(tasks.flatMap(({ dependsOn }) => dependsOn).length);
    expect(edges.filter(({ from, to }) => places.get(from).x >= places.get(to).x)).toEqual([]);
  };
  fc.assert(fc.property(graphs, check), { seed: 1, numRuns: 15 });
});

test("arrow keys go to the next column, or along this one, whatever the tasks are called", () => {
  const { places } = layOut(tasksOf({ constructor: [], toString: ["constructor"], alone: [] }));
  expect(findNeighbour(places, "constructor", { x: 1, y: 0 })).toBe("toString");
  expect(findNeighbour(places, "constructor", { x: 0, y: 1 })).toBe("alone");
  expect(findNeighbour(places, "constructor", { x: -1, y: 0 })).toBeUndefined();
});

test("a night between two runs takes little of the timeline", () => {
  const morning = 600 * MINUTE;
  const { at, pauses, ticks } = createScale([
    { start: 0, end: 30 * MINUTE },
    { start: morning, end: morning + 30 * MINUTE },
  ]);
  expect([at(0), at(morning + 30 * MINUTE)]).toEqual([0, 1]);
  expect(at(morning) - at(30 * MINUTE)).toBeLessThan(0.05);
  expect(pauses).toEqual([{ start: 30 * MINUTE, end: morning }]);
  expect(ticks.filter((tick) => tick > 30 * MINUTE && tick < morning)).toEqual([]);
});
