import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { WorktreePool } from "../../src/execution/local/pool.ts";
import { prepareSlot } from "../../src/execution/local/workspace.ts";
import { processTable } from "../../src/platform/process/table/processes.ts";
import { withWorkspace } from "../../src/run/workspace.ts";
import { withSession } from "../../src/store/session.ts";
import { openRepo } from "../platform/git/kit.ts";
import { PLAN, until, World } from "../support/world.ts";

const MORE = "docs/more.md";
const FEED = "# More\n\n### Task 1: Add a feed\n\n- [ ] **Step 1: Write it**\n";

const startRun = (w, plan, options = {}) => w.start(["run", plan, "--yes", "--no-detach"], options);
const readLines = (w, name) => readFileSync(join(w.folder, name), "utf8").trim().split("\n");

test("test.slots holds across processes, linked worktrees and values of LANDFALL_HOME", async () => {
  const w = new World({ graph: { T1: [], T2: [] }, files: { [MORE]: FEED } });
  const busy = join(w.folder, "busy");
  w.commit("Notice overlaps", {
    "alone.sh": `mkdir ${busy} || touch ${w.folder}/overlap; sleep 0.2; rm -r ${busy}; sh runner.sh`,
  });
  w.configure({ test: { slots: 1, command: "sh alone.sh" } });
  await w.relay();
  w.sh("git worktree add -q ../linked && cp landfall.yaml ../linked");
  w.script.always("implementer", async (turn) => {
    turn.build();
    await w.spawn(/Run them as `(.+?)`/.exec(turn.prompt)[1], turn);
  });

  const elsewhere = { cwd: join(w.folder, "linked"), env: { LANDFALL_HOME: join(w.folder, "other-home") } };
  const runs = [startRun(w, PLAN), startRun(w, MORE, elsewhere), w.start(["doctor"])];
  const [first, second] = await Promise.all(runs.map(({ ended }) => ended));
  expect([first.code, second.code, existsSync(`${w.folder}/overlap`)]).toEqual([0, 0, false]);
});

test("a killed run's slot comes back once its tests have ended", async () => {
  const w = new World({ files: { [MORE]: FEED } });
  const [pid, overlap] = [join(w.folder, "pid"), join(w.folder, "overlap")];
  // The first suite never ends by itself, and each later one looks for signs of it.
  const stubborn = `trap '' TERM; echo $$ >${pid}; while :; do touch ${pid}.alive; sleep 0.05; done`;
  const watchful = `rm -f ${pid}.alive; sleep 0.2; [ -e ${pid}.alive ] && touch ${overlap}; sh runner.sh`;
  w.commit("Hang once", { "once.sh": `if [ -e ${pid} ]; then ${watchful}; else ${stubborn}; fi` });
  w.configure({ sandbox: false, test: { slots: 1, command: "sh once.sh" } });
  await w.relay();

  const killed = startRun(w, PLAN);
  await until(() => existsSync(`${pid}.alive`));
  const next = startRun(w, MORE);
  await until(() => next.printed.output.includes(`shares test.slots (pid ${killed.child.pid})`));
  killed.child.kill("SIGKILL");
  expect([(await next.ended).code, existsSync(overlap)]).toEqual([0, false]);
  expect(processTable.find(Number(readLines(w, "pid")[0]))?.zombie ?? true).toBe(true);
});

function withPortFile() {
  const w = new World();
  w.configure({ setup: `[ -e .env ] || echo $LANDFALL_SLOT >.env; echo $LANDFALL_SLOT >>${w.folder}/setups` });
  writeFileSync(join(w.folder, "setups"), "");
  /** Sets the plan's first worktree up, as a run would, and returns the number in its file. */
  const setUp = () =>
    withSession(w.system(), { plan: PLAN }, (session) => {
      const commands = { setup: w.config.setup, checks: {}, test: "true", reports: [] };
      return withWorkspace(session, { ...session.location, config: session.config, commands }, (workspace) =>
        workspace.pool.withSlot("", async (slot) => {
          await prepareSlot(workspace, slot, session.location.origin, "check");
          return Number(readFileSync(join(slot.path, ".env"), "utf8"));
        }),
      );
    });
  async function takeNumber() {
    const pool = new WorktreePool(await openRepo(w), join(w.folder, "other"), "other", w.env);
    await pool.reserve("");
    return pool;
  }
  return { w, setUp, takeNumber };
}

test("a warm worktree keeps its number, though a lower one is free", async () => {
  const { w, setUp, takeNumber } = withPortFile();
  const other = await takeNumber();
  await setUp();
  await other.close();
  expect([await setUp(), readLines(w, "setups")]).toEqual([2, ["2"]]);
});

test("a worktree whose number is taken loses the files that setup wrote with it", async () => {
  const { setUp, takeNumber } = withPortFile();
  await setUp();
  const other = await takeNumber();
  expect(await setUp().finally(() => other.close())).toBe(2);
});

test("a worktree is set up again if another has had its number meanwhile", async () => {
  const { w, setUp, takeNumber } = withPortFile();
  await setUp();
  await (await takeNumber()).close();
  await setUp();
  expect(readLines(w, "setups")).toEqual(["1", "1"]);
});
