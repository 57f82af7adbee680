import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { locateSlotRequests, serveTestScripts, writeTestScript } from "../../../src/execution/local/test-script.ts";
import { TestSlots } from "../../../src/execution/local/test-slots.ts";
import { locateWorkerTestSlots } from "../../../src/execution/temporal/worker.ts";
import { tryOrUndefined } from "../../../src/lib/index.ts";
import { listPathsIn } from "../../../src/platform/files/index.ts";
import { createLockClaim, writeLockClaim } from "../../../src/platform/process/lock/claims.ts";
import { openRepo } from "../../platform/git/kit.ts";
import { addRemote, cloneOf } from "../../support/team.ts";
import { until, World } from "../../support/world.ts";

const { signal } = new AbortController();
const SUITE = { limit: 1, isShort: false, signal };

/** A repository's git folder, in which any number of runs take slots. */
function makeRepository() {
  const commonDir = mkdtempSync(join(tmpdir(), "landfall-slots-"));
  onTestFinished(() => rmSync(commonDir, { recursive: true }));
  const folder = join(commonDir, "landfall", "test-slots");
  const readClaims = () =>
    listPathsIn(folder).flatMap((path) => tryOrUndefined(() => JSON.parse(readFileSync(path, "utf8"))) ?? []);
  return {
    commonDir,
    startRun: () => new TestSlots({ commonDir }, "run", () => {}),
    untilOneWaits: () => until(() => readClaims().some(({ holds }) => !holds)),
    async leaveClaim(fields) {
      const file = join(folder, "lock-other.json");
      await writeLockClaim(file, { ...(await createLockClaim(folder, "other")), since: 0, limit: 1, ...fields });
      return file;
    },
  };
}

test("chosen tests go before the suites that wait, but not beside the one that runs", async () => {
  const [slots, order] = [makeRepository().startRun(), []];
  let chosen = Promise.resolve(0);
  const running = slots.withSlot(SUITE, async () => {
    chosen = slots.withSlot({ ...SUITE, isShort: true }, async () => order.push("chosen"));
    order.push("running");
  });
  await Promise.all([running, slots.withSlot(SUITE, async () => order.push("waiting"))]);
  await chosen;
  expect(order).toEqual(["running", "chosen", "waiting"]);
});

test("runs together fill the slots, and no more", async () => {
  const { startRun } = makeRepository();
  let [running, most] = [0, 0];
  const runSuite = async () => {
    most = Math.max(most, ++running);
    await until(() => most >= 3);
    await promisify(execFile)("true");
    running--;
  };
  const runs = [startRun(), startRun(), startRun()];
  await Promise.all([...runs, ...runs, ...runs].map((slots) => slots.withSlot({ ...SUITE, limit: 3 }, runSuite)));
  expect(most).toBe(3);
});

test("a run with a long queue takes turns with another", async () => {
  const { startRun, untilOneWaits } = makeRepository();
  const [busy, order] = [startRun(), []];
  let other = Promise.resolve(0);
  const first = busy.withSlot(SUITE, async () => {
    other = startRun().withSlot(SUITE, async () => order.push("other"));
    await untilOneWaits();
    const began = Date.now();
    await until(() => Date.now() > began);
  });
  const rest = [1, 2].map(() => busy.withSlot({ ...SUITE, isShort: true }, async () => order.push("busy")));
  await Promise.all([first, ...rest]);
  await other;
  expect(order).toEqual(["other", "busy", "busy"]);
});

test("a run with a higher limit does not start beside one with a lower", async () => {
  const { startRun, untilOneWaits } = makeRepository();
  const order = [];
  let other = Promise.resolve(0);
  await startRun().withSlot(SUITE, async () => {
    other = startRun().withSlot({ ...SUITE, limit: 3 }, async () => order.push("higher"));
    await untilOneWaits();
    order.push("lower");
  });
  await other;
  expect(order).toEqual(["lower", "higher"]);
});

test("a request that is interrupted gives up its place", async () => {
  const { startRun, untilOneWaits } = makeRepository();
  const [other, stop] = [startRun(), new AbortController()];
  await startRun().withSlot(SUITE, async () => {
    const waiting = other.withSlot({ ...SUITE, signal: stop.signal }, async () => {});
    await untilOneWaits();
    stop.abort();
    await expect(waiting).rejects.toThrow("aborted");
  });
  expect(await other.withSlot(SUITE, async () => "ran")).toBe("ran");
});

test("a dead holder's slot comes back, though another process has its pid", async () => {
  const { startRun, leaveClaim } = makeRepository();
  const file = await leaveClaim({ holds: true, started: 1 });
  expect(await startRun().withSlot(SUITE, async () => existsSync(file))).toBe(false);
});

test("a paused run does not hold up the queue", async () => {
  const { startRun, leaveClaim } = makeRepository();
  utimesSync(await leaveClaim({ holds: false }), 0, 0);
  expect(await startRun().withSlot(SUITE, async () => "ran")).toBe("ran");
});

test("workers share a machine's slots if they have clones of one repository, and only then", async () => {
  const w = addRemote(new World());
  const other = new World({ graph: { U1: [] } });
  const locate = async (world, home, queue) =>
    locateWorkerTestSlots(await openRepo(world), { HOME: w.folder, LANDFALL_HOME: join(w.folder, home) }, queue);
  const folder = await locate(w, "a", "one");
  expect(await locate(cloneOf(w), "b", "two")).toBe(folder);
  expect(await locate(other, "a", "one")).not.toBe(folder);
});

describe("an agent's script", () => {
  function makeWorktree() {
    const repository = makeRepository();
    const slot = { path: join(repository.commonDir, "plan/worktrees/1"), number: 7 };
    const workspace = { testSlots: repository.startRun(), config: { test: { slots: 1 } } };
    const env = { PATH: process.env.PATH, LANDFALL_SLOT: "7" };
    return {
      ...repository,
      locate: (name) => join(locateSlotRequests(slot), `7.${name}`),
      serve: (turn) => serveTestScripts(workspace, slot, turn),
      runScript: async (command) => promisify(execFile)(await writeTestScript(slot, command), { env }),
    };
  }

  test("waits for a slot that another run holds", async () => {
    const { commonDir, startRun, untilOneWaits, serve, runScript } = makeWorktree();
    let turn = Promise.resolve({ stdout: "" });
    await startRun().withSlot(SUITE, async () => {
      turn = serve(() => runScript(`cat ${commonDir}/last`));
      await untilOneWaits();
      writeFileSync(join(commonDir, "last"), "the other run");
    });
    expect((await turn).stdout).toBe("the other run");
  });

  test("frees its slot while the turn goes on", async () => {
    const { startRun, serve, runScript } = makeWorktree();
    const turn = () => runScript("true").then(() => startRun().withSlot(SUITE, async () => "ran"));
    expect(await serve(turn)).toBe("ran");
  });

  test("that was killed in its tests frees its slot when the turn ends", async () => {
    const { startRun, serve, runScript } = makeWorktree();
    await expect(serve(() => runScript("kill -9 $PPID"))).rejects.toMatchObject({ signal: "SIGKILL" });
    expect(await startRun().withSlot(SUITE, async () => "ran")).toBe("ran");
  });

  test("that was killed as it waited keeps no slot", async () => {
    const { startRun, serve, locate } = makeWorktree();
    const turn = async () => {
      writeFileSync(locate("wanted"), "");
      await until(() => !existsSync(locate("wanted")));
      return startRun().withSlot(SUITE, async () => "ran");
    };
    expect(await serve(turn)).toBe("ran");
  });

  test("does not wait outside a turn", async () => {
    const { startRun, runScript } = makeWorktree();
    expect((await startRun().withSlot(SUITE, () => runScript("echo ran"))).stdout).toBe("ran\n");
  });

  test("cannot have Landfall write through a link", async () => {
    const { commonDir, serve, locate } = makeWorktree();
    await serve(async () => {
      symlinkSync(join(commonDir, "victim"), locate("offered"));
      writeFileSync(locate("wanted"), "");
      await until(() => !existsSync(locate("wanted")));
    });
    expect(existsSync(join(commonDir, "victim"))).toBe(false);
  });
});
