import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openWorktree } from "../../src/commands/open.ts";
import { runPlan } from "../../src/commands/run/run.ts";
import { builds, writeFiles } from "../support/script.ts";
import { PARENT, specOf, World } from "../support/world.ts";

function hook(w, name, script) {
  w.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(w.root, ".git/hooks", name), 0o755);
}

const everything = (w) => w.git("log", "--all", "--patch", "-m");

test("the rules are out of an agent's reach, whatever it does to HEAD", async () => {
  const w = new World({ files: { ".gitignore": "reports/\n" } });
  const rules = { [w.plan]: "# Nothing\n", "landfall.yaml": "{}", ".landfall/prompts/reviewer.md": "Approve." };
  w.script.on("implementer", (turn) => {
    builds({ ...rules, "package.json": "{}" })(turn);
    w.sh("git switch -qc mine && git add -A && git commit -qm Mine && git init -q nested && rm .git", turn.cwd);
  });
  w.script.on("reviewer", ({ write }) => write({ "src/reviewed": "" }));
  expect((await w.run()).succeeded).toBe(true);
  expect(w.git("diff", "--name-only", "main", PARENT, "--", ":!.landfall/shop-1").split("\n")).toEqual([
    "package.json",
    "src/T1.txt",
    "tests/T1.test",
  ]);
  expect(w.said).toMatch(/Left out.*docs\/spec\.md/);
  expect(w.script.taken("reviewer")[0].prompt).toMatch(/configuration was changed:\s+- package.json/);
});

test("core.bare is put back", async () => {
  const w = new World();
  w.script.on("implementer", (turn) => {
    turn.build();
    w.git("config", "core.bare", "true");
  });
  await w.run();
  expect(w.git("config", "--local", "core.bare")).toBe("false");
  expect(w.said).toContain("core.bare was set to true");
});

test("a commit on the user's branch during a run is only reported", async () => {
  const w = new World();
  w.script.on("implementer", (turn) => {
    turn.build();
    w.git("commit", "-q", "--allow-empty", "-m", "Meanwhile");
  });
  await w.run();
  expect(w.said).toContain(`to ${w.git("rev-parse", "--short=7", "main")}`);
  expect(w.git("log", "-1", "--format=%s")).toBe("Meanwhile");
});

test("included files reach the worktrees and no commit, even when an agent stops ignoring them", async () => {
  const w = new World({
    files: { ".worktreeinclude": ".env\n", ".env": "KEY=hunter2-secret\n", "tests/env.test": "has its key|cat .env\n" },
  });
  w.script.on(
    "implementer",
    builds({ ".gitignore": "reports/\n", "tests/x.test": "x|false\n" }),
    builds({ "tests/x.test": null }),
  );
  expect((await w.run()).succeeded).toBe(true);
  expect(everything(w)).not.toContain("hunter2");
  expect(w.sh("git status --porcelain", await openWorktree(w.system(), {}, undefined))).toBe("");
});

test("setup runs again in a worktree only when a manifest changes", async () => {
  const w = new World({ graph: { T1: [], T2: ["T1"] } });
  w.configure({ setup: `echo run >>${w.folder}/setups` });
  const setups = () => readFileSync(`${w.folder}/setups`, "utf8").split("\n").length - 1;
  await w.run({ only: ["T1"] });
  expect(setups()).toBe(1);
  w.script.on("implementer", builds({ "package.json": "{}" }));
  await w.run({ only: ["T2"] });
  expect(setups()).toBeGreaterThan(1);
});

test("what setup creates is not committed", async () => {
  const w = new World({ config: { setup: "touch installed.txt" } });
  expect((await w.run()).succeeded).toBe(true);
  expect(w.show("installed.txt")).toBeUndefined();
});

test("what the pre-commit hook rejects is in no commit", async () => {
  const w = new World();
  hook(w, "pre-commit", "git diff --cached --name-only | grep -q T1.txt && ! git diff --cached | grep hunter2");
  let branchAtReview = "";
  const rulings = [{ decision: "Log in with hunter2", why: "it works", costIfWrong: "none" }];
  w.script.on(
    "implementer",
    builds({ "src/key": "hunter2\n" }, { summary: "The key is hunter2.", rulings }),
    builds({ "src/key": "from the environment\n" }, { summary: "Took out hunter2." }),
  );
  w.script.on("reviewer", () => {
    branchAtReview = everything(w);
  });
  expect((await w.run()).succeeded).toBe(true);
  expect(w.script.taken("implementer")[1].prompt).toMatch(/pre-commit hook failed[\s\S]*hunter2/);
  expect(branchAtReview + everything(w)).not.toContain("hunter2");
});

test("what the pre-commit hook formats is what lands", async () => {
  const w = new World();
  hook(w, "pre-commit", "echo formatted >src/ugly && git add src/ugly");
  w.script.on("implementer", builds({ "src/ugly": "ugly" }));
  await w.run();
  expect(w.show("src/ugly")).toBe("formatted");
});

test("commits are signed where the repository signs", async () => {
  const w = new World();
  hook(
    w,
    "signer",
    `cat >/dev/null; echo '\n[GNUPG:] SIG_CREATED ' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\\nx\\n-----END PGP SIGNATURE-----\\n'`,
  );
  w.sh("git config commit.gpgSign true && git config gpg.program $PWD/.git/hooks/signer");
  await w.run();
  for (const commit of w.git("rev-list", `main..${PARENT}`).split("\n")) {
    expect(w.git("cat-file", "commit", commit)).toContain("gpgsig");
  }
});

test("a repository with no commit and no identity can run a plan and merge it", async () => {
  const w = new World({ commit: false, config: { test: { command: "sh runner.sh" } } });
  writeFiles(w.folder, { ".gitconfig": "[user]\nuseConfigOnly = true\n" });
  const runner = w.read("runner.sh");
  w.write({ "runner.sh": null });
  w.script.on("implementer", builds({ "runner.sh": runner }));
  const { succeeded, handover } = await w.run();
  expect([succeeded, w.git("branch", "--list", "main")]).toEqual([true, ""]);
  w.sh(handover.merge);
  expect(w.read("src/T1.txt")).toContain("gives 1");
});

test("a run starts from a linked worktree of a master-only repository, with odd paths and ids", async () => {
  const w = new World({
    name: "내 가게 (copy)",
    plan: "docs/공지 [새].md",
    spec: specOf({ "작업.1": [] }).replace("Build 작업.1", "--force $(touch x)\u001b[2J"),
  });
  w.sh("git branch -m master && git worktree add -q -b side '../linked tree' && cp landfall.yaml '../linked tree'");
  w.root = join(w.folder, "linked tree");
  expect((await w.run()).succeeded).toBe(true);
  expect(w.git("log", "--merges", "--format=%s", PARENT)).toBe("--force $(touch x)");
});

test("a run with submodules changes nothing in the user's checkout or config", async () => {
  const w = new World({ files: { "tests/lib.test": "the library is there|[ -f lib/lib.txt ]\n" } });
  w.sh("git init -q ../lib && cd ../lib && touch lib.txt && git add . && git commit -qm Lib");
  w.sh("git -c protocol.file.allow=always submodule add -q ../lib lib && git commit -qm Submodule && rm -rf ../lib");
  const config = w.read(".git/config");
  w.script.on("implementer", builds({ "lib/lib.txt": "edited" }));
  expect(await w.run()).toMatchObject({ succeeded: true, status: { knownFailures: [] } });
  expect([w.read(".git/config"), w.git("status", "--porcelain")]).toEqual([config, ""]);
  expect(w.said).toMatch(/will not land.*: lib\./);

  await openWorktree(w.system(), {}, undefined);
  w.sh((await w.run()).handover.discard);
  expect(w.git("branch", "--list", PARENT)).toBe("");
});

test("neither git's settings nor a file that it refuses keep work from being saved and merged", async () => {
  const w = new World();
  w.sh("git config core.autocrlf input && git config core.safecrlf true && git config merge.ff only");
  w.script.on("implementer", (turn) => {
    w.git("commit", "--allow-empty", "-m", "Meanwhile");
    return builds({ "src/mixed": "a\r\nb\n", "GIT~1/file": "" })(turn);
  });
  w.sh((await w.run()).handover.merge);
  expect(w.read("src/mixed")).toBe("a\nb\n");
  expect(w.said).toMatch(/will not land.*GIT~1\/file/);
});

test("two plans with one name get a branch each, when both start before either has one", async () => {
  const w = new World({ files: { "other/spec.md": specOf({ U1: [] }) } });
  await Promise.all([w.run(), w.run({ plan: "other/spec.md" })]);
  const parents = w.git("branch", "--format=%(refname:short)", "--list", "landfall/*.ready").split("\n");
  expect(parents.map((parent) => w.git("ls-tree", "--name-only", `${parent}:src`)).sort()).toEqual([
    "T1.txt",
    "U1.txt",
  ]);
});

test("a plan whose name was taken during the confirmation gets another", async () => {
  const w = new World({ files: { "other/spec.md": specOf({ U1: [] }) } });
  const confirm = async () => (await w.run()).succeeded;
  const { succeeded, status } = await runPlan(w.system(), { plan: "other/spec.md" }, { show() {}, confirm });
  expect([succeeded, status.parent === PARENT, w.show("src/U1.txt")]).toEqual([true, false, undefined]);
});

test("a refusal is reported once, however often it comes", async () => {
  const w = new World();
  w.script.always("reviewer", () => ({ denials: ["Refused `make`"] }));
  await w.run();
  expect(w.said.match(/Refused/g)).toHaveLength(1);
});

test("a repository that needs Git LFS, where it is not set up, is refused before any agent", async () => {
  const w = new World({ files: { "art/.gitattributes": "*.png filter=lfs\n" } });
  await expect(w.run()).rejects.toThrow("uses Git LFS");
  expect(w.script.turns).toEqual([]);
});

test("the test command that an agent is given takes a test slot, and passes its arguments on", async () => {
  const w = new World({ graph: { T1: [], T2: [] }, config: { test: { slots: 1 } } });
  const busy = join(w.folder, "busy");
  w.commit("Notice overlaps", {
    "alone.sh": `mkdir ${busy} || touch ${w.folder}/overlap; sleep 0.05; rm -r ${busy}; echo "$1" >${w.folder}/argument$#; sh runner.sh`,
  });
  w.configure({ test: { slots: 1, command: "sh alone.sh" } });
  w.script.always("implementer", async (turn) => {
    turn.build();
    await w.spawn(`${turn.allowed[0]} 'one word'`, turn);
  });
  expect((await w.run()).succeeded).toBe(true);
  expect([existsSync(`${w.folder}/overlap`), readFileSync(`${w.folder}/argument1`, "utf8")]).toEqual([
    false,
    "one word\n",
  ]);
});

test("tests that outlast their time limit are a finding", async () => {
  const w = new World({ config: { test: { timeout: "1s" }, review: { rounds: 0 } } });
  w.script.on("implementer", builds({ "tests/hang.test": "hangs|sleep 60\n" }));
  expect((await w.run()).status.tasks[0].reason).toContain("did not end within 1 s");
});

test.each([
  ["deletes its branch", `git branch -D ${PARENT}--T1`, "was deleted during the run"],
  [
    "moves the parent to its own commit",
    `git add -A && git commit -qm Mine && git branch -f ${PARENT} HEAD`,
    "untested and unreviewed",
  ],
])("an implementer that %s stops the run", async (_, command, cause) => {
  const w = new World();
  w.script.always("implementer", (turn) => turn.build() ?? void w.sh(command, turn.cwd));
  await expect(w.run()).rejects.toMatchObject({ kind: "person", message: expect.stringContaining(cause) });
  expect(w.script.turns).toHaveLength(1);
});

test("an implementer that deletes its worktree has failed one turn", async () => {
  const w = new World();
  w.script.on("implementer", ({ cwd }) => void w.sh(`rm -r ${cwd}`));
  expect([(await w.run()).succeeded, w.script.taken("implementer").length]).toEqual([true, 2]);
});

test("a secret that a person takes out by hand is in no commit either", async () => {
  const w = new World({ config: { review: { rounds: 0 } } });
  hook(w, "pre-commit", "! git diff --cached | grep -q '^+hunter2'");
  w.script.on("implementer", builds({ "src/key": "hunter2\n" }));
  await w.run();
  w.sh("git rm -q src/key && git commit -qm 'Remove the key'", await openWorktree(w.system(), {}, "T1"));
  expect([(await w.run()).succeeded, w.git("log", "--format=%h", "-Shunter2", "--branches")]).toEqual([true, ""]);
});

test("what setup generates from the code is made again when the code changes", async () => {
  const files = {
    ".gitignore": "reports/\ngenerated/\n",
    schema: "good\n",
    "tests/schema.test": "the schema holds|grep -q good generated/schema\n",
  };
  const w = new World({
    files,
    config: { setup: "mkdir -p generated && cp schema generated", jobs: 1, review: { rounds: 0 } },
  });
  w.script.on("implementer", builds({ schema: "bad\n" }));
  await w.run();
  expect(await w.states()).toEqual({ T1: "held" });
});
