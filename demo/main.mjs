// Runs the built CLI on the service in this folder, kills it halfway, and runs it again.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Command, Option } from "commander";
import { pollUntil } from "../dist/platform/process/clock.js";
import { countTurns, listProcesses, listUnsavedFiles } from "./measure.mjs";
import { AGENTS, createStage, here } from "./stage.mjs";
import { narrate, showClaim, showCommand, showOutput } from "./terminal.mjs";

const CLI = here("../dist/bin/landfall.cjs");
const SPEC = "docs/spec.md";
const BUDGET_USD = "10";
const LANDED_BY_HALFWAY = 3;
const WATCHDOG_WAIT_MS = 10_000;

const GRAPH = `  T1 codes ──────┬── T4 links ──┐
  T2 addresses ──┘              ├── T5 HTTP
  T3 rate limit ────────────────┘`;

const { agent } = new Command("npm run demo --")
  .addOption(new Option("--agent <name>", "who takes the turns").choices(Object.keys(AGENTS)).default("replay"))
  .parse()
  .opts();
const stage = createStage(agent);
const runArguments = ["run", SPEC, "--yes", ...(agent === "replay" ? [] : ["--budget", BUDGET_USD])];

function startRun(env = {}) {
  showCommand(["landfall", ...runArguments].join(" "));
  const child = spawn(process.execPath, [CLI, ...runArguments], { cwd: stage.repo, env: { ...stage.env, ...env } });
  const run = { child, landings: 0, closed: once(child, "close") };
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => {
      if (line.includes(" landed: ")) run.landings++;
      showOutput(line);
    });
  }
  return run;
}

function readStatus() {
  const options = { cwd: stage.repo, env: stage.env, encoding: "utf8" };
  return JSON.parse(execFileSync(process.execPath, [CLI, "status", SPEC, "--json"], options));
}

/** Returns undefined if the run ended by itself before it could be killed. */
async function killHalfway(run) {
  const isRunning = () => run.child.exitCode === null && run.child.signalCode === null;
  while (isRunning() && (run.landings < LANDED_BY_HALFWAY || listUnsavedFiles(stage).length === 0)) await sleep(250);
  await sleep(1000);
  if (!isRunning()) return undefined;

  const children = (await listProcesses(stage)).filter(({ pid }) => pid !== run.child.pid).length;
  narrate("2. Kill it", `An agent is in the middle of a turn, with ${listUnsavedFiles(stage).join(", ")} unsaved.`);
  showCommand(`kill -9 ${run.child.pid}`);
  run.child.kill("SIGKILL");
  await run.closed;
  await pollUntil(async () => (await listProcesses(stage)).length === 0, WATCHDOG_WAIT_MS);
  const landed = readStatus().tasks.flatMap(({ id, state }) => (state === "landed" ? [id] : []));
  return { children, survivors: (await listProcesses(stage)).length, landed, turns: countTurns(stage, landed) };
}

async function measureClaims(kill, { tasks, criteria, done }, mainBefore) {
  const landed = tasks.filter(({ state }) => state === "landed").length;
  const proven = criteria.filter(({ state, red }) => state === "proven" && red === "red shown").length;
  const repeated = countTurns(stage, kill.landed) - kill.turns;
  const left = (await listProcesses(stage)).length;
  const changes = stage.git("diff", "--name-only", mainBefore).split("\n").filter(Boolean).length;
  return [
    { holds: done, text: `${landed} of ${tasks.length} tasks landed.` },
    {
      holds: proven === criteria.length,
      text: `${proven} of ${criteria.length} criteria have a test that failed first and passes now.`,
    },
    {
      holds: kill.turns > 0 && repeated === 0,
      text: `${repeated} of the ${kill.turns} turns that ${kill.landed.join(", ")} took before the kill were taken again.`,
    },
    {
      holds: kill.children > 0 && kill.survivors + left === 0,
      text: `${kill.survivors} of ${kill.children} child processes outlived the kill, and ${left} are running now.`,
    },
    { holds: changes === 0, text: `${changes} files changed in the checkout.` },
  ];
}

async function play() {
  const mainBefore = stage.git("rev-parse", "main");
  narrate(
    "Landfall builds a link shortener from its spec",
    `\n${GRAPH}\n`,
    agent === "replay"
      ? "Landfall, git and the tests are real. The agent is not: it replays prepared changes and reviews."
      : `The agent is Claude Code (${stage.program ?? "not found"}), on your account. No turn starts after $${BUDGET_USD}.`,
  );
  narrate("1. Run the spec", "Three tasks start side by side. Each is tested and reviewed before it lands.");
  const kill = await killHalfway(startRun({ DEMO_STALL: "T4" }));
  if (!kill) {
    narrate("The run ended before it could be killed", "Its last lines say why.");
    return false;
  }

  narrate("3. Type the same command again", "There is nothing to repair. What to do next is read from git.");
  const [exitCode] = await startRun().closed;
  const status = readStatus();

  narrate(
    "4. What came of it",
    "The branch to merge has a commit for each task. The figures below were measured just now.",
  );
  const log = ["log", "--oneline", `main..${status.deliverable ?? status.parent}`];
  showCommand(["git", ...log].join(" "));
  for (const line of [...stage.git(...log).split("\n"), ""]) showOutput(line);
  const measured = await measureClaims(kill, status, mainBefore);
  measured.forEach(showClaim);
  return exitCode === 0 && measured.every(({ holds }) => holds);
}

if (!(await play())) process.exitCode = 1;
narrate(`The repository is in ${stage.repo}`, `Look around, and delete ${stage.folder} when you have finished.`);
