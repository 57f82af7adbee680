import { PLAN, specOf, World } from "./world.ts";

export const MORE = "docs/more.md";
export const LAST = "docs/last.md";

/** A task's first letter says which plan it is in. */
const IDS = { T: "SHOP-1", M: "MORE-1", L: "LAST-1" };

/** Builds a task of any of the three plans, and writes these files too. */
export const buildsAny =
  (files = {}, reply = {}) =>
  (turn) => {
    const { id, criteria } = turn.task;
    const tests = criteria.map((criterion) => `${IDS[id[0]]} ${criterion.id}: holds|test -f src/${id}.txt\n`);
    turn.write({ [`src/${id}.txt`]: `${id}\n`, [`tests/${id}.test`]: tests.join(""), ...files });
    return reply;
  };

/** A world with three plans: shop-1, more-1 and last-1. */
export function createQueueWorld({ graph = { T1: [] }, more = { M1: [] }, files = {}, ...options } = {}) {
  const others = {
    [MORE]: specOf(more).replace("SHOP-1", "MORE-1").replace("# Shop", "# More"),
    [LAST]: specOf({ L1: [] }).replace("SHOP-1", "LAST-1").replace("# Shop", "# Last"),
  };
  const w = new World({ graph, files: { ...others, ...files }, ...options });
  w.script.always("implementer", buildsAny());
  return w;
}

export const BOTH = [PLAN, MORE];

export const listBuilt = (w) => w.script.taken("implementer").map(({ task }) => task.id);

export const listOutcomes = ({ plans }) => plans.map(({ succeeded }) => succeeded);
