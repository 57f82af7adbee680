import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cleanRepository } from "../../../src/commands/clean/clean.ts";
import { openWorktree } from "../../../src/commands/open.ts";
import { makeDefaultRepoHome } from "../../../src/platform/files/landfall-home.ts";
import { withSession } from "../../../src/store/session.ts";
import { prepareParent } from "../../../src/store/write/parent.ts";
import { builds, writeFiles } from "../../support/script.ts";
import { World } from "../../support/world.ts";

function moveTo(w, name) {
  renameSync(w.root, join(w.folder, name));
  w.root = join(w.folder, name);
}

/** A run that ends with a turn's files in its worktree, and in no commit. */
async function interrupted(w = new World()) {
  w.script.on("implementer", (turn) => {
    turn.write({ "src/half.txt": "half\n" });
    throw new Error("Killed");
  });
  await expect(w.run()).rejects.toThrow("Killed");
  return w;
}

async function opened(w = new World()) {
  await withSession(w.system(), { plan: w.plan }, prepareParent);
  return openWorktree(w.system(), {}, undefined);
}

test("a turn that ends after the repository was renamed is not paid for again", async () => {
  const w = new World();
  w.script.on("implementer", (turn) => {
    moveTo(w, "renamed");
    builds()(turn);
  });
  await expect(w.run()).rejects.toThrow("was moved or deleted");
  // The lock moved with the repository. It would end with its process, which here is the test's own.
  w.sh("rm .git/landfall/plans/*/lock-*");
  expect([(await w.run()).succeeded, w.script.taken("implementer").length]).toEqual([true, 1]);
  expect(existsSync(join(w.folder, "repo"))).toBe(false);
});

test.each([
  ["was moved", "mv home elsewhere"],
  ["names another folder", "true"],
])("an interrupted turn's files are kept when LANDFALL_HOME %s", async (_, move) => {
  const w = await interrupted();
  w.sh(move, w.folder);
  w.env.LANDFALL_HOME = join(w.folder, "elsewhere");
  await w.run({ only: ["T1"] });
  expect(w.show("src/half.txt")).toBe("half");
});

test("a copy of the repository leaves the original its worktrees", async () => {
  const w = new World();
  const folder = await opened(w);
  writeFiles(folder, { "notes.txt": "mine" });
  w.sh("cp -R repo copy", w.folder);
  const copy = w.system({ cwd: join(w.folder, "copy") });
  expect(await openWorktree(copy, {}, undefined)).not.toBe(folder);
  await cleanRepository(copy, false);
  expect(w.sh("git rev-parse --git-common-dir && git status -s", folder)).toBe(`${w.root}/.git\n?? notes.txt`);
});

test("a new clone in a moved repository's place leaves it its worktrees", async () => {
  const w = new World();
  const folder = await opened(w);
  w.sh("mv repo old && git clone -q old repo", w.folder);
  expect(await openWorktree(w.system(), {}, undefined)).not.toBe(folder);
  expect(await openWorktree(w.system({ cwd: join(w.folder, "old") }), {}, undefined)).toBe(folder);
});

test("a worktree and its submodule work again after the repository has moved", async () => {
  const w = new World();
  w.sh("git init -q lib && git -C lib commit -q --allow-empty -m Start", w.folder);
  w.sh("git -c protocol.file.allow=always submodule -q add ../lib lib && git commit -qm Lib");
  const folder = await opened(w);
  moveTo(w, "renamed");
  await w.status();
  expect(w.sh("git status -s && git -C lib rev-parse --show-toplevel", folder)).toBe(join(folder, "lib"));
  expect(await withSession(w.system({ cwd: folder }), {}, async ({ repo }) => repo.root)).toBe(w.root);
});

const modeOf = (path) => statSync(path).mode & 0o777;

test("any command closes a home that an earlier release left open", async () => {
  const w = new World();
  await opened(w);
  const folders = [w.env.LANDFALL_HOME, join(w.env.LANDFALL_HOME, readdirSync(w.env.LANDFALL_HOME)[0])];
  expect(folders.map(modeOf)).toEqual([0o700, 0o700]);
  for (const folder of folders) chmodSync(folder, 0o755);
  await w.status();
  expect(folders.map(modeOf)).toEqual([0o700, 0o700]);
});

test("in a LANDFALL_HOME that holds other things, only Landfall's own folder is closed", () => {
  const { env } = new World();
  mkdirSync(join(env.LANDFALL_HOME, "other"), { recursive: true });
  chmodSync(env.LANDFALL_HOME, 0o755);
  expect([makeDefaultRepoHome(env, "worker/1"), env.LANDFALL_HOME].map(modeOf)).toEqual([0o700, 0o755]);
});
