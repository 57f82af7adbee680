import { expect, test } from "vitest";
import { openWorktree } from "../../src/commands/open.ts";
import { publishPlan } from "../../src/commands/publish.ts";
import { blocks, builds, fails, writeFiles } from "../support/script.ts";
import { PARENT, PLAN, specOf, World } from "../support/world.ts";

const KEY = "k9x8w7v6u5t4s3r2";
// Put together here, so that no scanner takes this file for a leak.
const SHAPED = ["ghp", "x9Y8z7W6v5U4t3S2r1Q0p9O8n7M6l5K4j3I2"].join("_");

const withKey = ({ files, ...options } = {}) =>
  new World({
    ...options,
    files: { ".worktreeinclude": ".env\n", ".env": `PAY_KEY=${KEY}\nHOST=localhost\n`, ...files },
  });

const everything = (w, refs = "--all") => w.git("log", refs, "--patch", "-m", "--text");

function withRemote(w) {
  w.sh("git init -q --bare -b main ../origin.git && git remote add origin ../origin.git && git push -q origin main");
  return () => publishPlan(w.system(), { plan: w.plan });
}

test("a secret is masked wherever an agent, a test, a command or a person says it", async () => {
  const w = withKey({
    files: {
      ".gitignore": "reports/\n.env\nlandfall.yaml\nlocal.yml\n",
      "local.yml": Buffer.from("# café\ndb:\n  password: hunter2\n", "latin1"),
    },
    config: { checks: { lint: "API_TOKEN=letmein9 test ! -e src/bad" } },
  });
  w.env.MODEL_API_KEY = "m1n2b3v4c5x6";
  const said = `${KEY} hunter2 m1n2b3v4c5x6 ${SHAPED} on localhost`;
  w.script.on(
    "implementer",
    () => ({ ending: { kind: "failed", reason: said } }),
    builds({ "src/bad": "" }, { summary: said, rulings: [{ decision: said, why: said, costIfWrong: said }] }),
    builds({ "src/bad": null }, { status: "stop", summary: said }),
  );
  await w.run();
  const held = everything(w);
  await w.decide("T1", "retry", said);
  expect((await w.run()).succeeded).toBe(true);
  expect(held + everything(w)).not.toMatch(new RegExp(`${KEY}|hunter2|m1n2b3|letmein9|${SHAPED}`));
  expect(w.git("log", "-1", "--merges", "--format=%b", PARENT)).toContain("[redacted] [redacted] on localhost");
});

test("an unignored file of secrets that is made during the run counts", async () => {
  const w = new World();
  w.script.on("implementer", (turn) => {
    w.write({ ".env.local": `PAY_KEY=${KEY}\n` });
    return builds({}, { summary: `Tried ${KEY}` })(turn);
  });
  await w.run();
  expect(w.show(".landfall/shop-1/tasks/T1.md")).toContain("Tried [redacted]");
});

test("a secret in a test's name is in no record", async () => {
  const w = withKey({
    config: { test: { command: `sh runner.sh; sed -i "s/holds/$(cut -d= -f2 .env | head -1)/" reports/*.xml` } },
  });
  expect((await w.run()).succeeded).toBe(true);
  expect(w.show(".landfall/shop-1/tasks/T1.md")).toContain("AC-1: [redacted]");
  expect(everything(w)).not.toContain(KEY);
});

test("a secret in a file is replaced by a marker before any commit", async () => {
  const w = withKey();
  const files = {
    "src/pay.js": `pay("${KEY}", "localhost");\n`,
    "src/gh.js": SHAPED,
    "cache.db": `\0${KEY}`,
    "win.ps1": Buffer.from(`\uFEFF${KEY}`, "utf16le"),
  };
  w.script.on("implementer", builds(files), fails, fails, fails);
  await w.run();
  expect(everything(w)).not.toMatch(new RegExp(`${KEY}|${SHAPED}`));
  expect(w.show("src/pay.js", `${PARENT}--T1`)).toMatch(/^pay\("\[landfall .*PAY_KEY from .env]", "localhost"\);$/);
  expect(w.script.taken("implementer")[1].findings[0].text).toMatch(
    /cache\.db.*src\/gh\.js.*src\/pay\.js \(PAY_KEY from \.env\).*win\.ps1/,
  );
  expect(w.script.taken("reviewer")).toEqual([]);
});

test("a secret in a file's name is in no commit, whether or not git ignores the file", async () => {
  const w = withKey({
    config: { review: { rounds: 0 } },
    files: { ".gitignore": "reports/\n.env\nlandfall.yaml\n*.dat" },
  });
  w.script.on("implementer", builds({ [`calls/${KEY}.json`]: "{}", [`${KEY}.dat`]: "" }));
  expect((await w.run()).succeeded).toBe(false);
  expect(everything(w)).not.toContain(KEY);
  expect(w.show("calls/[landfall removed a secret: PAY_KEY from .env].json", `${PARENT}--T1`)).toBe("{}");
});

test("a task cannot land while a secret's marker remains", async () => {
  const w = withKey({ config: { review: { rounds: 0 } } });
  w.script.on("implementer", builds({ "env.copy": w.read(".env") }), builds({ "env.copy": null }));
  await w.run();
  await expect(w.decide("T1", "accept")).rejects.toThrow("A secret was written into env.copy");
  await w.decide("T1", "retry", "Delete the copy.");
  expect((await w.run()).succeeded).toBe(true);
  expect(everything(w)).not.toMatch(/env\.copy\n|k9x8/);
});

test("a fake key lands if a test says so, the config allows it, or the project has it already", async () => {
  const [marked, allowed, known] = ["a", "b", "c"].map((letter) => SHAPED.slice(0, -1) + letter);
  const w = new World({ config: { secrets: { allow: ["fixtures/**"] } }, files: { "old.txt": known } });
  const files = { "tests/a.js": `"${marked}" // secretlint-disable-line`, "fixtures/b": allowed, "src/c": known };
  w.script.on("implementer", builds(files));
  expect((await w.run()).succeeded).toBe(true);
  expect(Object.keys(files).map((path) => w.show(path))).toEqual(Object.values(files));
});

test("what a reviewer had taken out is in no commit and no record that lands", async () => {
  const w = new World();
  w.script.on(
    "implementer",
    builds({ "src/db.js": 'const password = "swordfish";' }, { summary: "Logs in with swordfish." }),
    builds({ "src/db.js": "const password = env.DB;" }),
  );
  w.script.on("reviewer", blocks('The password "swordfish" is hard-coded.'));
  expect((await w.run()).succeeded).toBe(true);
  expect(everything(w)).not.toContain("swordfish");
});

test("a key that only the whole-branch review notices is not published", async () => {
  const w = new World({ graph: { T1: [], T2: [] } });
  const push = withRemote(w);
  w.script.on("implementer T1", builds({ "src/pay.js": `pay("${KEY}");` }));
  w.script.on("implementer fix-1", ({ write }) => write({ "src/pay.js": "pay(env.KEY);" }));
  w.script.on("reviewer final", blocks("pay.js has a hard-coded key."));
  expect((await w.run()).succeeded).toBe(true);
  expect(w.show(".landfall/shop-1/progress.md")).toContain(
    "A key was taken out of src/pay.js, and stays in the history",
  );
  await expect(push()).rejects.toThrow("adds a secret to src/pay.js (a key from a reviewer's finding)");
});

test("a secret in a person's commits to a task's branch leaves its history", async () => {
  const w = withKey();
  w.script.on("implementer", builds({}, { status: "stop" }));
  await w.run();
  const folder = await openWorktree(w.system(), { plan: PLAN }, "T1");
  for (const text of [KEY, "fixed"]) {
    writeFiles(folder, { "src/mine": text });
    w.sh("git add src && git commit -qm Mine", folder);
  }
  w.script.on("reviewer", fails, fails, fails);
  await w.run();
  expect(everything(w, "--branches")).not.toContain(KEY);
  expect(w.show("src/mine", `${PARENT}--T1`)).toBe("fixed");
});

test("a plan that holds a secret is refused, with its line", async () => {
  const w = withKey();
  w.write({ [PLAN]: `${specOf({ T1: [] })}\nPay with ${KEY}.\n` });
  await expect(w.run()).rejects.toThrow("docs/spec.md:18 holds a secret, PAY_KEY from .env");
  expect(everything(w)).not.toContain(KEY);
});

test("publish refuses a parent that has a secret anywhere in its new history", async () => {
  const w = withKey();
  const push = withRemote(w);
  await w.run();
  w.git("switch", "-q", PARENT);
  w.commit("Add", { "mine.txt": KEY });
  w.commit("Move", { "mine.txt": "", "moved.txt": KEY });
  await expect(push()).rejects.toThrow("adds a secret to mine.txt (PAY_KEY from .env), so nothing was pushed");
});

test("a held task is published without the ignored files that its implementer wrote", async () => {
  const w = new World({ files: { ".gitignore": "reports/\nlandfall.yaml\n*.sql\n" } });
  const push = withRemote(w);
  w.script.on("implementer", builds({ "dump.sql": "customers" }, { status: "stop" }));
  await w.run();
  expect((await push()).branches.map(({ state }) => state)).toEqual(["pushed", "pushed"]);
  expect(everything(w, "--remotes")).not.toContain("customers");
  expect((await push()).branches.map(({ state }) => state)).toEqual(["current", "current"]);
});

test("a plan that git ignores is pushed only with pushIgnored", async () => {
  const w = new World({ files: { ".gitignore": "reports/\nlandfall.yaml\ndocs/\n" } });
  const push = withRemote(w);
  await w.run();
  expect(w.previews[0].notes.join()).toContain(`Git ignores ${PLAN}, which is kept on ${PARENT}`);
  await expect(push()).rejects.toMatchObject({ hint: expect.stringContaining("pushIgnored: true") });
  expect(w.git("ls-remote", "origin", PARENT)).toBe("");
  w.configure({ pushIgnored: true });
  expect((await push()).branches[0]).toMatchObject({ branch: PARENT, state: "pushed" });
});
