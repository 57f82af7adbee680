import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { instantTasks } from "../plans.mjs";
import { Project } from "../project.mjs";
import { amount, atMost, duration, median } from "../table.mjs";

const WARM_UPS = 2;
const SAMPLES = 3;
const FILES_A_FOLDER = 100;
const LINES_A_FILE = 40;

export function worktrees({ scratch, sized }) {
  const count = sized(20_000);
  // The last task is never run, so that no time includes the whole-branch review and its own fresh worktree.
  const project = new Project(scratch, instantTasks(WARM_UPS + 2 * SAMPLES + 1), { files: library(count) });
  const waiting = [...project.tasks];
  const timeTasks = (number, prepare) =>
    waiting.splice(0, number).map((task) => {
      prepare?.();
      return project.runOnly(task);
    });

  timeTasks(WARM_UPS);
  const pool = poolSize(project);
  const warm = median(timeTasks(SAMPLES));
  assert.ok(pool > 0 && poolSize(project) === pool, "The warm tasks did not keep to the worktrees that there were.");
  const idle = median(Array.from({ length: SAMPLES }, () => project.runOnly(project.tasks[0])));
  const fresh = median(timeTasks(SAMPLES, () => removePool(project)));
  project.checkLanded(project.tasks.slice(0, -1));

  const made = `${poolSize(project)} made for a fresh one`;
  return [
    {
      workload: `A task in warm worktrees, ${amount(count)} files`,
      ...atMost(0.2, (warm - idle) / (fresh - idle), "one in fresh worktrees"),
      detail: `${duration(warm)} against ${duration(fresh)}, each less ${duration(idle)} of start-up; ${made}`,
    },
  ];
}

function library(count) {
  const files = Array.from({ length: count }, (_, number) => [
    `lib/${Math.floor(number / FILES_A_FOLDER)}/${number}.txt`,
    `This is a line of file ${number}.\n`.repeat(LINES_A_FILE),
  ]);
  return Object.fromEntries(files);
}

/** The list starts with the user's own checkout. */
const poolSize = (project) => project.git("worktree", "list").trim().split("\n").length - 1;

function removePool(project) {
  rmSync(project.env.LANDFALL_HOME, { recursive: true });
  project.git("worktree", "prune");
}
