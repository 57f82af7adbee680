import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { resolveHold } from "../../src/commands/resolve.ts";
import { runPlan, runPlans } from "../../src/commands/run/run.ts";
import { readPlanStatus } from "../../src/commands/status.ts";
import { execGit } from "../../src/platform/git/exec.ts";
import { startSupervisor } from "../../src/platform/process/supervisor.ts";
import { findProgram } from "./programs.ts";
import { Script, writeFiles } from "./script.ts";

export const PLAN = "docs/spec.md";
export const PARENT = "landfall/shop-1";
export const DELIVERABLE = "landfall/shop-1.ready";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const CLI = here("../../dist/bin/landfall.cjs");

/** A spec from { task: [its dependencies] }, in which the nth task owns AC-n. */
export function specOf(graph) {
  const tasks = Object.entries(graph);
  return `---
id: SHOP-1
status: approved
---

# Shop

## Acceptance criteria

${tasks.map(([id], i) => `- AC-${i + 1}: Part ${id} gives ${i + 1}.`).join("\n")}

## Tasks

| ID | Task | Criteria | Depends on |
| --- | --- | --- | --- |
${tasks.map(([id, needs], i) => `| ${id} | Build ${id} | AC-${i + 1} | ${needs.join(", ")} |`).join("\n")}
`;
}

export async function until(condition) {
  while (!(await condition())) await sleep(10);
}

/** A real repository with a plan, a test runner and scripted agents, which is removed when the test ends. */
export class World {
  script = new Script();
  events = [];
  /** What each run showed before it asked for confirmation. */
  previews = [];

  constructor({
    graph = { T1: [] },
    spec = specOf(graph),
    plan = PLAN,
    config = {},
    files = {},
    name = "repo",
    commit = true,
    parentFolder = tmpdir(),
  } = {}) {
    this.folder = realpathSync(mkdtempSync(join(parentFolder, "landfall-")));
    onTestFinished(() => rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 }));
    this.root = join(this.folder, name);
    this.plan = plan;
    this.env = {
      PATH: this.#barePath(),
      HOME: this.folder,
      LANDFALL_HOME: join(this.folder, "home"),
      GIT_CONFIG_NOSYSTEM: "1",
      // No test cuts the power, so git need not wait for the disk.
      GIT_TEST_FSYNC: "0",
      LANG: "C.UTF-8",
    };
    writeFiles(this.folder, { ".gitconfig": "[user]\nname = Tester\nemail = tester@example.com\n" });
    this.write({
      "runner.sh": readFileSync(here("runner.sh")),
      ".gitignore": "reports/\n.env\nlandfall.yaml\n",
      [plan]: spec,
      ...files,
    });
    // Work that starts ahead races with the review under it, so a test has to ask for that.
    this.configure({ lookahead: 0, ...config });
    this.git("init", "-q", "-b", "main");
    if (commit) this.commit("Start");
  }

  /** Has the tools that a project needs, and no agent that this machine may have installed. */
  #barePath() {
    const bin = join(this.folder, "bin");
    mkdirSync(bin);
    for (const [tool, path] of TOOLS) symlinkSync(path, join(bin, tool));
    return bin;
  }

  configure(config) {
    this.config = { ...this.config, ...config };
    const test = { command: "sh runner.sh", report: "reports/*.xml", ...this.config.test };
    this.write({ "landfall.yaml": JSON.stringify({ ...this.config, test }) });
  }

  write(files) {
    writeFiles(this.root, files);
  }

  read(path) {
    return readFileSync(join(this.root, path), "utf8");
  }

  edit(path, from, to) {
    this.write({ [path]: this.read(path).replace(from, to) });
  }

  sh(command, cwd = this.root) {
    return execFileSync("sh", ["-c", command], { cwd, env: this.env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  git(...args) {
    return execFileSync("git", args, { cwd: this.root, env: this.env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  commit(message, files = {}) {
    this.write(files);
    this.git("add", "-A");
    this.git("commit", "-q", "-m", message);
  }

  /** A file on a branch, or undefined. */
  show(path, branch = PARENT) {
    return this.git("ls-tree", branch, "--", path) ? this.git("show", `${branch}:${path}`) : undefined;
  }

  get ledger() {
    return this.show(".landfall/shop-1/progress.md");
  }

  get said() {
    return this.events.map(({ text }) => text).join("\n");
  }

  /** For calling a command in this process. */
  system(overrides = {}) {
    const agent = {
      name: "script",
      check: async () => ({ payer: "unknown", confinement: "none" }),
      turn: (request) => this.script.play(request),
    };
    return {
      cwd: this.root,
      env: this.env,
      execGit,
      startSupervisor: (runId) => startSupervisor(runId, this.env),
      createAgent: async () => agent,
      now: () => new Date(),
      signal: new AbortController().signal,
      report: (event) => this.events.push(event),
      ...overrides,
    };
  }

  run(options = {}, overrides = {}) {
    return runPlan(this.system(overrides), { plan: this.plan, ...options }, this.prompter());
  }

  /** Runs several plans as one queue. */
  queue(plans, options = {}, overrides = {}) {
    return runPlans(this.system(overrides), { plans, ...options }, this.prompter());
  }

  /** A person who agrees to every run. */
  prompter() {
    const show = (preview) => this.previews.push(preview);
    return { show, showQueue: show, confirm: async () => true, showSplit: async () => {} };
  }

  decide(task, choice, note) {
    return resolveHold(this.system(), { plan: this.plan }, task, { choice, note });
  }

  /** Runs a command as an agent would in its turn, without blocking the run. */
  spawn(command, { cwd, env }) {
    return promisify(execFile)("sh", ["-c", command], { cwd, env: { ...this.env, ...env } });
  }

  status() {
    return readPlanStatus(this.system(), { plan: this.plan });
  }

  async states() {
    return Object.fromEntries((await this.status()).tasks.map(({ id, state }) => [id, state]));
  }

  /** Makes the built CLI's agent play this world's script. */
  async relay() {
    const server = createServer((socket) => {
      // A killed agent resets its connection, and readline passes that error on as its own.
      createInterface({ input: socket })
        .on("error", () => {})
        .once("line", async (line) => socket.end(JSON.stringify(await this.script.play(JSON.parse(line)))));
      socket.on("error", () => {});
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close());
    this.configure({ agent: { command: ["node", here("relay.mjs"), String(server.address().port)] } });
    return this;
  }

  /** Starts the built CLI. `ended` gives its exit code and all that it printed. */
  start(args, { env = {}, cwd = this.root } = {}) {
    if (!existsSync(CLI)) throw new Error("The CLI is not built. Run `npm run build`.");
    const child = spawn(process.execPath, [CLI, ...args], {
      cwd,
      env: { ...this.env, ...env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    const printed = { stdout: "", output: "" };
    child.stdout.setEncoding("utf8").on("data", (text) => {
      printed.stdout += text;
    });
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        printed.output += text;
      });
    }
    return { child, printed, ended: once(child, "close").then(([code]) => ({ code, ...printed })) };
  }

  cli(...args) {
    return this.start(args).ended;
  }
}

const TOOL_NAMES =
  "git sh env cat cp grep ln ls mkdir mv readlink rm sed sleep touch uname basename dirname wc tr cut expr sort head ps ssh-keygen";

const TOOLS = [
  ["node", process.execPath],
  ...TOOL_NAMES.split(" ").flatMap((tool) => {
    const path = findProgram(tool);
    return path ? [[tool, path]] : [];
  }),
];
