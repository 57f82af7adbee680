import { randomUUID } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { execGit } from "../../../src/platform/git/exec.ts";
import { buildGitEnvironment, nameCommandMarker } from "../../../src/platform/process/child-environment.ts";
import { acquireLock, findLockHolder, stopLockHolder } from "../../../src/platform/process/lock/lock.ts";
import { processTable } from "../../../src/platform/process/table/processes.ts";
import { alive, controllerArgv, kill, pidIn, scratch, start, startController, until } from "./kit.ts";

/** A separate process that holds a lock. */
async function held() {
  const [folder, runId] = [scratch(), randomUUID()];
  const holder = startController(folder, `await acquireLock("plan", "${runId}"); note("holder"); stay();`);
  await pidIn(folder, "holder");
  return { folder, lock: join(folder, "plan"), runId, holder };
}

function editClaim(lock, changes) {
  const file = join(lock, readdirSync(lock)[0]);
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), ...changes }));
  return file;
}

async function expectTakeover(lock) {
  expect(await findLockHolder(lock)).toBeUndefined();
  await acquireLock(lock, "taker");
  expect(await findLockHolder(lock)).toMatchObject({ pid: process.pid, runId: "taker" });
  expect(readdirSync(lock)).toHaveLength(1);
}

const leftBy = (runId) => ({ env: { ...process.env, [nameCommandMarker(runId)]: "1." } });

test("asking about a lock writes nothing", async () => {
  const lock = join(scratch(), "landfall", "plan");
  expect(await findLockHolder(lock)).toBeUndefined();
  expect(existsSync(lock)).toBe(false);
});

test("a lock is held until it is released", async () => {
  const lock = join(scratch(), "plan");
  const { release } = await acquireLock(lock, "first");
  await release();
  await expectTakeover(lock);
  await release();
  expect((await findLockHolder(lock)).runId).toBe("taker");
});

describe("a second controller is turned away", () => {
  test("with the holder's pid, even after the repository was moved", async () => {
    const { lock, holder, runId } = await held();
    renameSync(lock, `${lock}-moved`);
    const refusal = { kind: "environment", message: expect.stringContaining(`pid ${holder.pid}`) };
    await expect(acquireLock(`${lock}-moved`, "second")).rejects.toMatchObject(refusal);
    expect(await findLockHolder(`${lock}-moved`)).toMatchObject({ pid: holder.pid, runId });
  });

  test("with the file to remove, if the holder is on another machine", async () => {
    const { lock } = await held();
    const file = editClaim(lock, { host: "build-7", machine: "another", boot: "another" });
    const refusal = { message: expect.stringContaining("build-7"), hint: expect.stringContaining(file) };
    await expect(acquireLock(lock, "second")).rejects.toMatchObject(refusal);
    expect(await stopLockHolder(lock)).toBeUndefined();
  });
});

describe("a holder on the other side of a sandbox", () => {
  test("is known to be alive by its heartbeat", async () => {
    const { lock, runId } = await held();
    editClaim(lock, { namespace: "another", started: 1 });
    expect(await findLockHolder(lock)).toMatchObject({ runId });
  });

  test("is not said to have been stopped", async () => {
    const { lock } = await held();
    editClaim(lock, { namespace: "another", started: 1 });
    await expect(stopLockHolder(lock)).rejects.toThrow("cannot be stopped from here");
  });

  test("loses its lock once it has been silent", async () => {
    const { lock, holder } = await held();
    await kill(holder);
    utimesSync(editClaim(lock, { namespace: "another" }), 0, 0);
    await expectTakeover(lock);
  });
});

describe("a lock is taken over", () => {
  test("from a dead holder, once its children are ended", async () => {
    const { lock, holder, runId } = await held();
    const [child, stranger] = [start(["sleep", "100"], leftBy(runId)), start(["sleep", "100"], leftBy("other"))];
    await kill(holder);
    await expectTakeover(lock);
    expect([child.pid, stranger.pid].map(alive)).toEqual([false, true]);
  });

  test("from a zombie", async () => {
    const folder = scratch();
    const holder = controllerArgv(`await acquireLock("plan", crypto.randomUUID()); note("holder");`);
    start(["sh", "-c", '"$@" & exec sleep 100', "sh", ...holder], { cwd: folder });
    const pid = await pidIn(folder, "holder");
    await until(() => !alive(pid));
    await expectTakeover(join(folder, "plan"));
  });

  test.each([
    ["whose pid now names another process", { started: 1 }],
    ["from before a reboot", { boot: "earlier" }],
    ["that a power cut spoiled", { pid: null }],
  ])("%s", async (_, changes) => {
    const { lock, holder } = await held();
    editClaim(lock, changes);
    await expectTakeover(lock);
    expect(alive(holder.pid)).toBe(true);
  });

  test("in a copy of the repository, without touching the original's run", async () => {
    const { lock, runId } = await held();
    const child = start(["sleep", "100"], leftBy(runId));
    cpSync(lock, `${lock}-copy`, { recursive: true });
    await expectTakeover(`${lock}-copy`);
    expect(alive(child.pid)).toBe(true);
    expect((await findLockHolder(lock)).runId).toBe(runId);
  });

  test("by exactly one of many takers", async () => {
    const { lock, holder } = await held();
    await kill(holder);
    const results = await Promise.allSettled(Array.from({ length: 8 }, () => acquireLock(lock, randomUUID())));
    expect(results.filter((result) => result.status === "fulfilled")).toHaveLength(1);
    expect(results.filter((result) => result.reason?.kind === "environment")).toHaveLength(7);
  });

  test("after the dead run's git has finished, even if an earlier taker died waiting for it", async () => {
    const { folder, lock, holder, runId } = await held();
    const options = { cwd: folder, env: buildGitEnvironment(process.env, runId) };
    const slow = ["-c", "alias.slow=!echo $PPID > git; while [ -e git ] && [ ! -e go ]; do sleep 0.02; done", "slow"];
    const finished = execGit({ args: slow, ...options });
    const git = await pidIn(folder, "git");
    const gpgAgent = start(["sleep", "100"], options);
    await kill(holder);
    const taker = startController(folder, `await acquireLock("plan", crypto.randomUUID())`);
    await until(async () => (await findLockHolder(lock))?.pid === taker.pid);
    await kill(taker);

    const gitWasRunning = acquireLock(lock, "last").then(() => alive(git));
    await until(() => findLockHolder(lock));
    writeFileSync(join(folder, "go"), "");

    expect(await gitWasRunning).toBe(false);
    expect((await finished).code).toBe(0);
    expect(alive(gpgAgent.pid)).toBe(true);
  });
});

test("a detached run outlives its starter, in a group of its own, until it is stopped", async () => {
  const folder = scratch();
  const lock = join(folder, "plan");
  const run = controllerArgv(`
    const { release } = await acquireLock("plan", crypto.randomUUID());
    process.on("SIGINT", () => release().then(() => process.stdout.write("saved", () => process.exit(130))));
    note("ready");
    stay();`);
  await startController(folder, `note("run", startDetached(${JSON.stringify(run)}, "logs/run.log", process.env))`)
    .exited;
  const pid = await pidIn(folder, "run");
  await pidIn(folder, "ready");
  expect(processTable.find(pid)).toMatchObject({ group: pid, session: pid });

  expect(await stopLockHolder(lock)).toBe(pid);
  expect(alive(pid)).toBe(false);
  expect(readFileSync(join(folder, "logs/run.log"), "utf8")).toBe("saved");
  expect(await stopLockHolder(lock)).toBeUndefined();
});
