import { createHash } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasFix, listModuleFiles, OBJECTION } from "./modules.mjs";

/** What a task delivers: one source file, and one test that fails without it. */
export function listTaskFiles(task, isFixed = false) {
  if (task.isModule) return listModuleFiles(task, isFixed);
  const { id, criterion, spec = "BENCH-1" } = task;
  const source = `src/${id}.txt`;
  const text = `${id} is built\n`;
  const name = `${criterion ? `${spec} ${criterion}` : id}: the part is built`;
  return { [source]: text, [`tests/${id}.test.json`]: `${JSON.stringify({ name, source, text })}\n` };
}

export const listTaskPaths = (task) => Object.keys(listTaskFiles(task));

export function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** The project's folder, which holds the script and the logs, is the HOME of all that a workload starts. */
const resolveInHome = (name) => join(process.env.HOME, name);

export const readScript = () => JSON.parse(readFileSync(resolveInHome("script.json"), "utf8"));

export const findTask = (id) => readScript().tasks.find((task) => task.id === id);

export function logTurn(role, id, prompt) {
  const task = findTask(id);
  const ownPaths = (task ? [task] : readScript().tasks).flatMap(listTaskPaths).filter(existsSync);
  const turn = {
    role,
    task: id,
    bytes: Buffer.byteLength(prompt),
    at: Date.now(),
    // No task changes this file, so it is written once, when a worktree is made.
    worktree: statSync("runner.mjs").mtimeMs,
    content: ownPaths.reduce((hash, path) => hash.update(readFileSync(path)), createHash("sha1")).digest("hex"),
    lacksDependency: task?.needs.some((other) => !listTaskPaths(findTask(other)).every(existsSync)),
  };
  appendFileSync(resolveInHome("turns.jsonl"), `${JSON.stringify(turn)}\n`);
}

export async function implement(task, findings = []) {
  await sleep(task.seconds * 1000);
  writeFiles(".", listTaskFiles(task, hasFix(task.id) || findings.some(({ text }) => text.includes(OBJECTION))));
}
