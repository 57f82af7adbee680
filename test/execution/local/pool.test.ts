import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { WorktreePool } from "../../../src/execution/local/pool.ts";
import { locateTeardown } from "../../../src/execution/local/setup/teardown.ts";
import { openRepo } from "../../platform/git/kit.ts";
import { addRemote, cloneOf } from "../../support/team.ts";
import { World } from "../../support/world.ts";

async function openPool(w = new World()) {
  const pool = new WorktreePool(await openRepo(w), w.env.LANDFALL_HOME, "run", w.env);
  onTestFinished(() => pool.close());
  return pool;
}

const getPath = async (slot) => slot.path;

test("a task gets the worktree that it had last", async () => {
  const pool = await openPool();
  const [first, second] = await pool.withSlot("T1", async (slot) => [slot.path, await pool.withSlot("T2", getPath)]);

  expect([await pool.withSlot("T1", getPath), await pool.withSlot("T2", getPath)]).toEqual([first, second]);
  expect(first).not.toBe(second);
});

test("a worktree with uncommitted work is not given out again", async () => {
  const pool = await openPool();
  const claimed = await pool.withSlot("T1", async (slot) => {
    slot.claim({ task: "T1", tip: "abc" });
    return slot.path;
  });

  expect(await pool.withSlot("T1", getPath)).not.toBe(claimed);
  expect(pool.listClaimed().map(({ path }) => path)).toEqual([claimed]);
});

const takeNumber = async (pool) => (await pool.reserve("")).number;

test("two clones get different numbers, even under different values of LANDFALL_HOME", async () => {
  const w = addRemote(new World());
  const pools = [await openPool(w), await openPool(cloneOf(w))];
  const numbers = await Promise.all([...pools, ...pools].map(takeNumber));
  expect(new Set(numbers).size).toBe(4);
  expect(Math.max(...numbers)).toBeLessThan(9);
});

test("without a home folder to write to, repositories that share LANDFALL_HOME get different numbers", async () => {
  const [w, other] = [new World(), new World()];
  other.env.LANDFALL_HOME = w.env.LANDFALL_HOME;
  for (const { folder } of [w, other]) writeFileSync(join(folder, ".local"), "");
  expect([await takeNumber(await openPool(w)), await takeNumber(await openPool(other))]).toEqual([1, 2]);
});

test("a number is free again when its run ends", async () => {
  const w = addRemote(new World());
  const first = await openPool(w);
  await takeNumber(first);
  await first.close();
  expect(await takeNumber(await openPool(cloneOf(w)))).toBe(1);
});

test("a number that is owed a teardown goes to no other repository until then", async () => {
  const w = addRemote(new World());
  const killed = await openPool(w);
  const owed = locateTeardown(await openRepo(w), await takeNumber(killed));
  mkdirSync(dirname(owed));
  writeFileSync(owed, "{}");
  await killed.close();

  const pool = await openPool(cloneOf(w));
  expect(await takeNumber(pool)).toBe(2);
  rmSync(owed);
  expect(await takeNumber(pool)).toBe(1);
});
