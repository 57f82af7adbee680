import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { renderRunPreview } from "../../../src/cli/views/preview.ts";
import { readTaskLog } from "../../../src/commands/log/log.ts";
import { tellTask } from "../../../src/commands/tell.ts";
import { parseConfig } from "../../../src/config/parse.ts";
import { JobRunner } from "../../../src/execution/temporal/job-runner.ts";
import { writePayload } from "../../../src/execution/temporal/messages.ts";
import { editTree } from "../../../src/platform/git/trees.ts";
import { createRoleAgents } from "../../../src/run/role-agents.ts";
import { withWorkspace } from "../../../src/run/workspace.ts";
import { withProject } from "../../../src/store/project.ts";
import { builds, writeFiles, writes } from "../../support/script.ts";
import { PLAN, World } from "../../support/world.ts";
import { addRemote, allOnRemote, refsOn } from "./kit.ts";

// All of a job's journey but Temporal, whose place is taken by a map. test/toolchains has the real server.
const temporal = vi.hoisted(() => ({ dispatcher: undefined }));
vi.mock("../../../src/execution/temporal/dispatcher.ts", () => ({
  TemporalDispatcher: { connect: async () => temporal.dispatcher },
}));

/** A world whose jobs are done by one worker in this process. `forge` may replace a result before it is pushed. */
async function withWorker(options = {}) {
  const w = new World({ ...options, config: { workers: { temporal: "127.0.0.1:1" }, ...options.config } });
  const clone = join(w.folder, "clone");
  w.git("clone", "--quiet", "--no-local", addRemote(w), clone);

  const system = w.system({ cwd: clone, report: () => {} });
  const plan = { name: "worker", home: join(w.folder, "worker"), config: parseConfig(""), commands: undefined };
  const events = new EventEmitter();
  const stopped = withProject(system, (project) =>
    withWorkspace(project, plan, (workspace) => {
      const context = { ...system, name: "one", createAgents: (config) => createRoleAgents(project, config) };
      events.emit("ready", new JobRunner(workspace, context), project.repo);
      return once(events, "over");
    }),
  );
  const [runner, repo] = await once(events, "ready");
  onTestFinished(async () => {
    events.emit("over");
    await stopped;
  });

  const worker = { clone, jobs: new Map(), forge: undefined, afterJob: undefined };
  async function attempt(input) {
    const honest = await runner.run(input, "attempt-1-0", system.signal);
    const payload = {
      message: JSON.parse(await repo.objects.readFile(honest, "message.json")),
      files: (await repo.objects.findEntry(honest, "files"))?.id,
      parent: input.brief,
    };
    const forged = await worker.forge?.(payload, repo);
    const pointer = { attempt: "attempt-1-0", commit: forged ? await writePayload(repo, forged) : honest };
    await runner.pushResult(input, pointer);
    return pointer;
  }
  temporal.dispatcher = {
    start: async (input) => void worker.jobs.set(input.job, attempt(input)),
    async awaitOutcome(job) {
      const pointer = await worker.jobs.get(job);
      worker.afterJob?.(job);
      return pointer;
    },
    cancel: async () => {},
    close: async () => {},
  };
  return { w, worker };
}

/** The controller stops once, when a job of this kind is done and its result has not been read. */
function stopAfter(worker, kind) {
  worker.afterJob = (job) => {
    if (!job.includes(`/${kind}-`)) return;
    worker.afterJob = undefined;
    throw new Error("stopped");
  };
}

test("a worker does the work of a queue, whose plans have tasks with the same id", async () => {
  const files = { "first.md": "- [ ] Add one\n", "second.md": "- [ ] Add two\n", "third.md": "- [ ] Add three\n" };
  const { w } = await withWorker({ files });
  w.script.always("implementer", ({ write, task }) => write({ [`src/${task.title}`]: "" }));
  expect((await w.queue(["first.md", "second.md"])).succeeded).toBe(true);
  expect((await w.queue(["second.md", "third.md"], { inOrder: true })).succeeded).toBe(true);
  expect(w.git("ls-tree", "--name-only", "landfall/third.ready", "src/")).toBe("src/Add three\nsrc/Add two");
  expect(refsOn(w)).toEqual(["refs/heads/main"]);
});

test("a worker can do all of a run's work", async () => {
  const { w } = await withWorker({ config: { notify: "true # for the controller alone" } });
  w.script.on("implementer", (turn) => {
    turn.build();
    writeFiles("/", { [`${turn.transcript}.out`]: `${"early words\n".repeat(10_000)}last words\n` });
  });
  const noAgentHere = { createAgent: async () => ({ name: "not on the controller" }) };

  expect((await w.run({}, noAgentHere)).succeeded).toBe(true);

  expect(renderRunPreview(w.previews[0])).toContain("Code and briefs are pushed to origin");
  expect(w.script.turns.map(({ cwd }) => cwd.startsWith(join(w.folder, "worker/")))).not.toContain(false);
  expect(w.show("src/T1.txt")).toContain("Part T1 gives 1.");
  expect(refsOn(w)).toEqual(["refs/heads/main"]);
  expect(allOnRemote(w)).not.toContain("for the controller alone");
  const transcript = (await readTaskLog(w.system(), { plan: PLAN }, "T1")).files.find(({ path }) =>
    path.endsWith("implementer.out"),
  );
  expect(readFileSync(transcript.path, "utf8")).toMatch(
    /^\[All of it is on worker one, in .*\]\nearly words\n.*last words\n$/s,
  );
});

test("a worker tears down what it set up, and gives a role its own skills", async () => {
  const config = { teardown: 'echo down >>"$HOME/log"', roles: { reviewer: { skills: ["audit"] } } };
  const { w, worker } = await withWorker({ config });
  writeFiles(worker.clone, { ".claude/skills/audit/SKILL.md": "---\ndescription: Check the books.\n---\n" });
  expect((await w.run()).succeeded).toBe(true);
  expect(w.script.taken("reviewer")[0].prompt).toContain("Check the books.");
  expect(w.sh("cat ../log")).toBe("down");
});

test("a worker whose clone is locked refuses the jobs of an unlocked checkout", async () => {
  const { w } = await withWorker({ files: { ".gitattributes": "vault/** filter=git-crypt\n" } });
  w.git("config", "filter.git-crypt.clean", "cat");
  await expect(w.run()).rejects.toThrow(/Worker one has no key for git-crypt.*git-crypt unlock/);
});

test("a finished turn is collected by the next run, even when Temporal has forgotten it", async () => {
  const { w, worker } = await withWorker();
  stopAfter(worker, "implementer");
  await expect(w.run()).rejects.toThrow("stopped");
  stopAfter(worker, "reviewer");
  await expect(w.run()).rejects.toThrow("stopped");
  worker.jobs.clear();

  expect((await w.run()).succeeded).toBe(true);

  expect(w.script.taken("implementer")).toHaveLength(1);
  expect(w.script.taken("reviewer T1")).toHaveLength(1);
  expect(refsOn(w)).toEqual(["refs/heads/main"]);
});

test.each([
  ["implementer", "advice", 3],
  ["implementer", "a skip", 1],
  ["reviewer", "advice", 4],
  ["reviewer", "a skip", 2],
])("the turn of a worker's %s counts, though a kill and then %s came before its result", async (role, act, turns) => {
  const { w, worker } = await withWorker();
  stopAfter(worker, role);
  await expect(w.run()).rejects.toThrow("stopped");
  await (act === "advice" ? tellTask(w.system(), { plan: PLAN }, "T1", "Keep it small") : w.decide("T1", "skip"));

  const { status } = await w.run();

  expect([status.done, status.tasks[0].spend.turns, refsOn(w)]).toEqual([true, turns, ["refs/heads/main"]]);
  expect(w.show("src/T1.txt", act === "advice" ? undefined : "landfall/shop-1--T1")).toContain("Part T1 gives 1.");
});

const COSTLY = { usage: { usd: 2 } };

/** T1's implementer has finished on a worker, and the controller was killed before it read the result. */
async function leaveTurnOpen(options) {
  const { w, worker } = await withWorker(options);
  w.script.on("implementer T1", builds({ "src/early": "paid for\n" }, COSTLY));
  stopAfter(worker, "implementer");
  await expect(w.run({ only: ["T1"] })).rejects.toThrow("stopped");
  return w;
}

async function skipAndRetry(w) {
  await w.decide("T1", "skip");
  await w.decide("T1", "retry", "Mind the limits");
}

test.each([
  ["a skip and a retry", skipAndRetry],
  ["an edit of its criterion", (w) => w.edit(w.plan, "gives 1", "gives 7")],
  [
    "another task's landing, a skip and a retry",
    async (w) => {
      await w.run({ only: ["T2"] });
      await skipAndRetry(w);
    },
  ],
])("a worker's turn keeps its cost and its files through a kill and then %s", async (_, act) => {
  const w = await leaveTurnOpen({ graph: { T1: [], T2: [] } });
  await act(w);

  const { status } = await w.run();

  expect([status.done, status.tasks[0].spend.usd, w.show("src/early")]).toEqual([true, 2, "paid for"]);
  expect([w.script.taken("implementer T1").length, refsOn(w)]).toEqual([2, ["refs/heads/main"]]);
});

test("a worker's turn is set aside and still counted when a person has committed to its branch since", async () => {
  const w = await leaveTurnOpen();
  w.git("switch", "-q", "landfall/shop-1--T1");
  w.commit("Mine", { "src/mine": "" });
  w.git("switch", "-q", "main");

  const { status } = await w.run();

  const [ref] = w.said.match(/refs\/landfall\/aside\/\w+/);
  expect([status.spend.usd, w.show("src/early", ref), w.show("src/mine")]).toEqual([2, "paid for", ""]);
});

test("a worker's turn counts once, though a kill came between its commit and the removal of its job", async () => {
  const w = await leaveTurnOpen({ graph: { T1: [], T2: [] } });
  const jobs = w.git("-C", "../origin.git", "for-each-ref", "--format=%(refname) %(objectname)", "refs/landfall/jobs");
  await w.run({ only: ["T1"] });
  for (const job of jobs.split("\n")) w.git("-C", "../origin.git", "update-ref", ...job.split(" "));

  const { status } = await w.run();

  expect([status.spend.usd, refsOn(w), w.git("for-each-ref", "refs/landfall/aside")]).toEqual([
    2,
    ["refs/heads/main"],
    "",
  ]);
});

test("a step whose result has been used is really done again", async () => {
  const { w } = await withWorker({ config: { setup: 'test -e "$HOME/fixed"' } });
  await expect(w.run()).rejects.toThrow("On the base: Setup");
  writeFiles(w.folder, { fixed: "" });
  w.script.on("implementer", () => ({ ending: { kind: "unavailable", reason: "Nobody is logged in.", hint: "" } }));
  await expect(w.run()).rejects.toThrow("On worker one: Nobody is logged in.");
  w.script.on("implementer", () => ({ ending: { kind: "interrupted" } }));

  expect((await w.run()).succeeded).toBe(true);
  expect(w.script.taken("implementer")).toHaveLength(3);
});

test("the controller does not take a worker's result on trust", async () => {
  const { w, worker } = await withWorker();
  worker.forge = (payload) => {
    if (payload.files) payload.message.outcome.spend.usd = -5;
    return payload;
  };
  await expect(w.run()).rejects.toThrow(/was refused.*usd/s);

  const adding = (edits) => async (payload, repo) =>
    payload.files && { ...payload, files: await editTree(repo, payload.files, edits) };
  worker.forge = adding(new Map([[".git/config", ""]]));
  await expect(w.run()).rejects.toThrow("hasDotgit");

  const edits = new Map([
    ["landfall.yaml", "jobs: 9"],
    [".landfall/shop-1/tasks/T2.md", "landed"],
    ["src/extra.txt", "fine"],
  ]);
  worker.forge = adding(edits);
  expect((await w.run()).succeeded).toBe(true);

  expect([...edits.keys()].map((path) => w.show(path))).toEqual([undefined, undefined, "fine"]);
  expect(w.said).toContain("may commit them: .landfall/shop-1/tasks/T2.md, landfall.yaml");
});

test("neither machine's included values reach the remote", async () => {
  const files = { ".worktreeinclude": ".env\n", ".env.example": "URL=http://localhost:3000\n" };
  const { w, worker } = await withWorker({ files });
  w.write({ ".env": "TOKEN=controller-s3cret\n" });
  writeFiles(worker.clone, { ".env": "TOKEN=worker-s3cret\nURL=http://localhost:3000\n" });
  const leaks = {
    "src/copy.txt": "worker-s3cret at http://localhost:3000",
    "tests/leak.test": "fails loudly|cat .env; false\n",
  };
  w.script.on(
    "implementer",
    builds(leaks, { summary: "Used worker-s3cret." }),
    builds({ "src/copy.txt": "http://localhost:3000" }),
    builds({ "tests/leak.test": null }),
  );

  expect((await w.run()).succeeded).toBe(true);

  const prompts = w.script.taken("implementer").map(({ prompt }) => prompt);
  expect(prompts[1]).toContain("src/copy.txt (TOKEN from .env)");
  expect(prompts[2]).toContain("TOKEN=[redacted]");
  expect(allOnRemote(w)).toContain("Used [redacted].");
  expect(allOnRemote(w)).not.toContain("s3cret");
});

test("an ignored file is back in the worker's worktree for the round that names it", async () => {
  const { w } = await withWorker({ files: { ".gitignore": "reports/\nlandfall.yaml\n*.sql\n" } });
  w.script.on("implementer", builds({ "db/1.sql": "kept" }), builds({ "db/.gitignore": "!*.sql\n" }));
  expect((await w.run()).succeeded).toBe(true);
  expect(w.show("db/1.sql")).toBe("kept");
});

test("neither an ignored plan nor a command's secret is sent to workers", async () => {
  const { w } = await withWorker({ files: { ".gitignore": "reports/\nlandfall.yaml\ndocs/\n" } });
  await expect(w.run()).rejects.toThrow("Git ignores docs/spec.md, which would reach origin");
  w.configure({ pushIgnored: true, checks: { scan: "API_TOKEN=hunter2 true" } });
  await expect(w.run()).rejects.toThrow("holds a secret: API_TOKEN from landfall.yaml");
  expect(refsOn(w)).toEqual(["refs/heads/main"]);
});

test("a repository that workers cannot serve is refused before anything is pushed", async () => {
  const { w } = await withWorker();
  w.sh("git rev-parse HEAD >.git/shallow");
  await expect(w.run()).rejects.toThrow("this clone is shallow");
  w.write({ ".gitattributes": "*.sh filter=lfs\n" });
  await expect(w.run()).rejects.toThrow("Git LFS");
  expect(refsOn(w)).toEqual(["refs/heads/main"]);
});

test("a worker chooses tests with no command for it, for red first and for mutants", async () => {
  const suite = (title, body) => `import { test } from "node:test";\ntest("${title}", async () => { ${body} });\n`;
  const { w } = await withWorker({
    config: { test: { command: "node --test", report: undefined, mutants: 1 } },
    files: { "other.test.mjs": suite("other", 'console.log("the other file ran");') },
  });
  w.script.on(
    "implementer",
    writes({
      "fee.mjs": "export function fee() {\n  return 5;\n}\n",
      "fee.test.mjs": `import assert from "node:assert";\nimport { fee } from "./fee.mjs";\n${suite("SHOP-1 AC-1: costs", "assert.equal(fee(), 5);")}`,
    }),
  );
  const { status } = await w.run();
  expect(status.criteria).toMatchObject([{ red: "red shown", mutants: { caught: 1, tried: 1 } }]);
  const { files } = await readTaskLog(w.system(), { plan: PLAN }, "T1");
  const runs = files.map(({ path }) => readFileSync(path, "utf8")).filter((log) => log.includes("AC-1: costs"));
  const failing = runs.filter((log) => log.includes("AssertionError"));
  expect(failing.map((log) => log.includes("the other file ran"))).toEqual([false, false]);
});

test("a worker gets a turn's tier and cap, and offers the implementer its own tests", async () => {
  const { w } = await withWorker({ config: { economy: true, economyModel: "mid", test: { select: "sh runner.sh" } } });
  w.script.on("implementer", ({ maxUsd }) => ({ ending: { kind: "capped" }, usage: { usd: maxUsd } }));
  const createAgent = async () => ({ ...(await w.system().createAgent()), hasSpendCap: true });
  const { status } = await w.run({ budget: 3 }, { createAgent });
  expect(w.script.turns).toMatchObject([
    { model: "mid", maxUsd: 3, prompt: expect.stringContaining("Your own tests") },
  ]);
  expect(status.spend).toMatchObject({ overBudget: true, byRole: [{ role: "implementer", tier: "middle", usd: 3 }] });
});
