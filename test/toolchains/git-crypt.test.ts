import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../support/programs.ts";
import { builds } from "../support/script.ts";
import { PARENT, PLAN, World } from "../support/world.ts";

const PASSWORD = "k9x8w7v6u5t4s3r2";
const CONF = `colour=green\n\n\n\npassword=${PASSWORD}\n\n\n\nsize=1\n`;
const ATTRIBUTES = "vault/** filter=git-crypt diff=git-crypt\nprod/** filter=git-crypt-prod diff=git-crypt-prod\n";

/** A checkout with a default and a named key, whose commands run in the sandbox. */
function unlocked(options = {}) {
  const w = new World({ parentFolder: "/var/tmp", ...options });
  for (const tool of ["git-crypt", "bwrap"]) symlinkSync(findProgram(tool), join(w.env.PATH, tool));
  w.sh("git-crypt init && git-crypt init -k prod");
  w.commit("Add the vault", {
    ".gitattributes": ATTRIBUTES,
    "vault/app.conf": CONF,
    "prod/app.conf": "tier=gold\n",
    "tests/vault.test": "is clear|grep -q size= vault/app.conf && grep -q tier= prod/app.conf\n",
  });
  return w;
}

const decrypt = (w, path) => w.git("cat-file", "--filters", `${PARENT}:${path}`);
const holdsInHistory = (w, text) => w.git("log", "--all", "-p", "--text", "--no-textconv").includes(text);
const changes = (from, to) => (turn) => {
  const text = readFileSync(join(turn.cwd, "vault/app.conf"), "utf8");
  return builds({ "vault/app.conf": text.replace(from, to) })(turn);
};

test("commands in the sandbox can use both keys, and what a task writes stays encrypted", async () => {
  const usesKeys = "git cat-file --filters HEAD:prod/app.conf | grep -q tier && touch vault/* && git diff --quiet";
  const w = unlocked({ config: { sandbox: true, setup: usesKeys } });
  w.script.on("implementer", builds({ "vault/new.conf": "shape=round\n", "prod/app.conf": "tier=silver\n" }));
  expect((await w.run()).succeeded).toBe(true);
  expect([decrypt(w, "vault/new.conf"), decrypt(w, "prod/app.conf")]).toEqual(["shape=round", "tier=silver"]);
  expect(["shape=round", "tier=silver", PASSWORD].filter((text) => holdsInHistory(w, text))).toEqual([]);
  expect(w.sh(`grep -rl GITCRYPTKEY ${w.folder} || true`).split("\n").sort()).toEqual(
    ["default", "prod"].map((name) => join(w.root, ".git/git-crypt/keys", name)),
  );
});

test("two tasks' changes to one encrypted file are merged by its lines", async () => {
  const w = unlocked({ graph: { T1: [], T2: [] } });
  w.script.on("implementer T1", changes("green", "blue")).on("implementer T2", changes("size=1", "size=2"));
  expect((await w.run()).succeeded).toBe(true);
  expect(decrypt(w, "vault/app.conf")).toBe(CONF.replace("green", "blue").replace("size=1", "size=2").trim());
  expect(w.script.taken("implementer")).toHaveLength(2);
});

test("a conflict in an encrypted file has markers, which cannot land", async () => {
  const w = unlocked({ graph: { T1: [], T2: [] } });
  const resolve = changes(/<{7}.*>{7} theirs/s, "colour=purple");
  w.script.on("implementer T1", changes("green", "blue"), builds(), resolve);
  w.script.on("implementer T2", changes("green", "red"), builds(), resolve);
  expect((await w.run()).succeeded).toBe(true);
  expect(decrypt(w, "vault/app.conf")).toBe(CONF.replace("green", "purple").trim());
  expect(w.said).toContain("Conflict markers are left in vault/app.conf");
  expect(holdsInHistory(w, "colour=")).toBe(false);
});

test.each([
  ["a value from an encrypted file", `echo ${PASSWORD} > copy`],
  ["the key", "git-crypt export-key copy"],
])("%s is a secret in any other file", async (_, command) => {
  const w = unlocked();
  const leaks = (turn) => {
    turn.build();
    w.sh(command, turn.cwd);
  };
  w.script.on("implementer", leaks, builds({ copy: null }));
  expect((await w.run()).succeeded).toBe(true);
  expect(w.said).toContain("A secret was written into copy");
  expect([holdsInHistory(w, PASSWORD), holdsInHistory(w, "GITCRYPTKEY")]).toEqual([false, false]);
});

test("a task that takes a file's attribute away does not commit the file in the clear", async () => {
  const w = unlocked({ config: { review: { rounds: 0 } } });
  w.script.on("implementer", builds({ ".gitattributes": "", "prod/app.conf": "tier=silver\n" }));
  await w.run();
  expect(w.said).toMatch(/Left out.*prod\/app.conf/);
  expect(holdsInHistory(w, "tier=silver")).toBe(false);
});

test("a locked checkout runs, says so, and commits nothing under an encrypted path", async () => {
  const w = unlocked({ graph: { T1: [], T2: ["T1"] }, config: { jobs: 1 } });
  w.commit("Drop the test", { "tests/vault.test": null });
  w.sh("git-crypt export-key ../key && git-crypt lock --all");
  w.script.on("implementer", builds({ "vault/new.conf": "shape=round\n" }));
  await w.run({ only: ["T1"] });
  expect(w.previews[0].notes.join()).toContain("Your checkout is locked");
  expect([(await w.states()).T1, holdsInHistory(w, "shape=round")]).toEqual(["landed", false]);

  w.sh("git-crypt unlock ../key");
  w.script.on("implementer", changes("green", "blue"));
  expect((await w.run()).succeeded).toBe(true);
  expect(decrypt(w, "vault/app.conf")).toContain("colour=blue");
});

test("`open` gives a worktree in the clear, and `clean` leaves the key", async () => {
  const w = unlocked();
  await w.run();
  const path = (await w.cli("open", PLAN)).stdout.trim();
  expect([w.sh("cat prod/app.conf", path), w.sh("git status --porcelain", path)]).toEqual(["tier=gold", ""]);
  await w.cli("clean");
  expect([existsSync(path), existsSync(join(w.root, ".git/git-crypt/keys/default"))]).toEqual([false, true]);
});

test("an encrypted plan is refused", async () => {
  const w = unlocked();
  w.commit("Hide the plan", { "vault/spec.md": w.read(PLAN), [PLAN]: null });
  await expect(w.run({ plan: "vault/spec.md" })).rejects.toThrow("Git encrypts vault/spec.md");
});

test("a missing key names the next step", async () => {
  const w = unlocked();
  w.sh("rm -r .git/git-crypt");
  await expect(w.run()).rejects.toMatchObject({ hint: expect.stringContaining("git-crypt unlock") });
});
