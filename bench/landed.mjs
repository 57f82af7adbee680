import assert from "node:assert/strict";
import { readPlan } from "../dist/core/plan/read.js";
import { formatRecord, parseRecord } from "../dist/core/records/file.js";
import { getLedgerPath, getTaskRecordPath } from "../dist/core/records/paths.js";
import { taskRecordSchema } from "../dist/core/records/task-record.js";
import { readRequirements } from "../dist/core/rules/requirements.js";
import { buildInstantTasks, formatSpec } from "./plans.mjs";
import { listTaskFiles } from "./programs/work.mjs";
import { PLAN, Project } from "./project.mjs";

const NAME = "bench-1";

/** Makes a finished plan. Its first task and its final review and test are really run; the rest are copies of the first. */
export function createLandedProject(scratch, count) {
  const project = new Project(scratch, buildInstantTasks(count));
  const [first] = project.tasks;
  project.landfall(["run", PLAN, "--yes", "--only", first.id]);
  project.checkLanded([first]);
  copyFirstTask(project);
  project.landfall(["run", PLAN, "--yes"]);

  const { done, tasks, criteria } = project.status();
  assert.ok(done, "The plan is not done.");
  assert.equal(tasks.filter(({ state }) => state === "landed").length, count, "Not every task counts as landed.");
  assert.equal(criteria.filter(({ state }) => state === "proven").length, count, "Not every criterion is proven.");
  assert.equal(project.turns().filter(({ task }) => task).length, 2, "A copied task was worked on again.");
  return project;
}

/** Really runs plans of one task each. The first half are merged as they finish, and their branches are kept. */
export function createProjectOfPlans(scratch, count) {
  const tasks = buildInstantTasks(count).map((task, index) => ({ ...task, spec: `PART-${index + 1}` }));
  const plans = tasks.map((task) => [`docs/${task.spec}.md`, formatSpec([task])]);
  const project = new Project(scratch, tasks, { files: Object.fromEntries(plans) });
  for (const [index, [path]] of plans.entries()) {
    project.landfall(["run", path, "--yes"]);
    if (index < count / 2) project.git("merge", "--quiet", `landfall/part-${index + 1}.ready`);
  }
  const listed = JSON.parse(project.landfall(["status", "--json"]).stdout).plans;
  const expected = plans.map((_, index) => (index < count / 2 ? "merged" : "done"));
  assert.deepEqual(
    listed.map(({ state }) => state),
    expected,
    "Not every plan is listed as it stands.",
  );
  return project;
}

/** Gives every other task a commit and a merge on the parent, with its code, its record and its line in the ledger. */
function copyFirstTask(project) {
  const [first, ...others] = project.tasks;
  const { parent } = project.status();
  const show = (path) => project.git("show", `${parent}:${path}`);
  const plan = readPlan(PLAN, new Map([[PLAN, formatSpec(project.tasks)]]));
  const original = show(getTaskRecordPath(NAME, first.id));
  let ledger = show(getLedgerPath(NAME));
  const ledgerLine = ledger.trimEnd().split("\n").at(-1);
  let tip = project.git("rev-parse", parent).trim();

  const commits = others.flatMap((task, index) => {
    const replaceIds = (text) => text.replaceAll(first.id, task.id).replaceAll(first.criterion, task.criterion);
    const path = getTaskRecordPath(NAME, task.id);
    const record = {
      ...parseRecord(taskRecordSchema, path, replaceIds(original)),
      requirements: readRequirements(plan, plan.tasks[index + 1]),
    };
    ledger += `${replaceIds(ledgerLine)}\n`;
    const landing = { ...listTaskFiles(task), [path]: formatRecord(record), [getLedgerPath(NAME)]: ledger };
    const [base, work, merge] = [tip, `:${2 * index + 1}`, `:${2 * index + 2}`];
    tip = merge;
    return [
      formatImportedCommit(parent, work, `Build ${task.id}`, [`from ${base}`], listTaskFiles(task)),
      formatImportedCommit(parent, merge, `Land ${task.id}`, [`from ${base}`, `merge ${work}`], landing),
    ];
  });
  // The objects stay loose, as a run leaves them, because one pack would be quicker to read.
  const unpacked = `fastimport.unpackLimit=${100 * project.tasks.length}`;
  project.exec(["git", "-c", unpacked, "fast-import", "--quiet"], { input: commits.join("") });
}

function formatImportedCommit(branch, mark, message, parents, files) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}`;
  const committer = `committer Bench <bench@example.com> ${Math.floor(Date.now() / 1000)} +0000`;
  const changes = Object.entries(files).map(([path, text]) => `M 100644 inline ${path}\n${data(text)}`);
  return `${[`commit refs/heads/${branch}`, `mark ${mark}`, committer, data(message), ...parents, ...changes].join("\n")}\n`;
}
