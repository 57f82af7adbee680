import { existsSync, rmSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { approveSpec } from "../../../src/commands/approve.ts";
import { readEveryStatus } from "../../../src/commands/plans.ts";
import { publishPlan } from "../../../src/commands/publish.ts";
import { acquireLock, findLockHolder } from "../../../src/platform/process/lock/lock.ts";
import { GitHubForge } from "../../support/forges/github.ts";
import { GitLabForge } from "../../support/forges/gitlab.ts";
import { fails, writes } from "../../support/script.ts";
import { answers } from "../../support/team.ts";
import { PARENT, until } from "../../support/world.ts";
import { editsCode, findIn, listRoles, listTexts, openPullRequest, READY, testWatching, watches } from "./watching.ts";

const NOTIFY = 'echo "$LANDFALL_EVENT $LANDFALL_MESSAGE" >> ../told';
const readTold = (w) => (existsSync(`${w.folder}/told`) ? w.read("../told").trim().split("\n") : []);

async function open(Forge = GitHubForge, config = {}) {
  const service = await new Forge().start();
  const opened = await openPullRequest(service, { config: { notify: NOTIFY, ...config } });
  opened.w.script.always("implementer", editsCode);
  return { service, ...opened };
}

const countFixes = (w, tip) => w.git("ls-tree", "--name-only", tip, "src/").match(/edit-/g)?.length ?? 0;
const readDescription = async (service) => (await service.listPulls())[0].body;
const WATCH_LOCK = ".git/landfall/plans/shop-1/watch";
const WATCH = ["watch", "docs/spec.md", "--yes"];

describe.each([
  ["GitHub", GitHubForge],
  ["GitLab", GitLabForge],
])("on %s", (_, Forge) => {
  testWatching(() => new Forge().start());

  test("a job's log reaches the implementer in part and masked, and never git", async () => {
    const { service, w, tip } = await open(Forge);
    const noise = Array.from({ length: 2000 }, (_, at) => `step ${at}`);
    const log = [...noise, `Error: no header, with ${Object.values(service.env)[0]}`, ...noise].join("\n");
    service.runJobs(tip(), [{ name: "licence", state: "failed", log }]);
    await watches(w);
    const [{ prompt }] = w.script.turns;
    expect(prompt).toContain("Error: no header");
    expect(prompt).not.toContain("step 1000");
    expect(prompt).not.toContain(Object.values(service.env)[0]);
    expect(w.git("log", "--all", "--patch")).not.toContain("no header");
  });

  test("a kill during the reply repeats neither it nor the fix", async () => {
    const { service, w, replies, clone } = await open(Forge);
    await w.relay();
    for (const text of ["Call it total", "Add a comment"]) service.comment("colleague", text);
    const { child, ended } = w.start([...WATCH, "--once"]);
    service.fault(/^POST .*\/(comments|notes)$/, () => child.kill("SIGKILL"));
    await ended;
    expect(await replies()).toHaveLength(1);
    for (const each of [clone(), w]) expect((await watches(each)).succeeded).toBe(true);
    expect([listRoles(w).length, (await replies()).length]).toEqual([2, 2]);
  });
});

describe("across kills and clones", () => {
  async function killDuringTurn(w) {
    await w.relay();
    const { child, ended } = w.start([...WATCH, "--once"]);
    w.script.on("implementer", async (turn) => {
      turn.write({ "src/half.txt": "Half done\n" });
      child.kill("SIGKILL");
      await ended;
    });
    await ended;
  }

  /** Lands the fix in this clone, and gets no further. */
  async function failToPush(w) {
    const hook = `${w.root}/.git/hooks/pre-push`;
    writeFileSync(hook, "#!/bin/sh\nexit 1\n", { mode: 0o755 });
    await expect(watches(w)).rejects.toThrow("git push origin failed");
    rmSync(hook);
  }

  test("a killed turn is continued with its files", async () => {
    const { service, w, tip, replies } = await open();
    service.comment("colleague", "Call it total");
    await killDuringTurn(w);
    await watches(w);
    expect(w.show("src/half.txt", tip())).toBe("Half done");
    expect(await replies()).toHaveLength(1);
  });

  test.each([
    ["the same feedback", []],
    ["more feedback", ["Add a comment"]],
  ])("a killed turn is not continued once another clone has answered %s", async (_, more) => {
    const { service, w, tip, replies, clone } = await open();
    service.comment("colleague", "Call it total");
    await killDuringTurn(w);
    for (const text of more) service.comment("colleague", text);
    await watches(clone());
    const turns = listRoles(w).length;
    expect((await watches(w)).succeeded).toBe(true);
    expect([listRoles(w).length, (await replies()).length, countFixes(w, tip())]).toEqual([turns, 1 + more.length, 1]);
  });

  test("a clone that may not push pays nothing, and says why", async () => {
    const { service, w } = await open();
    service.comment("colleague", "Call it total");
    writeFileSync(`${w.folder}/remote.git/hooks/pre-receive`, "#!/bin/sh\necho Read only\nexit 1\n", { mode: 0o755 });
    await expect(watches(w)).rejects.toThrow("Read only");
    expect(listRoles(w)).toEqual([]);
  });

  test("a fix that could not be pushed gets no reply until it is", async () => {
    const { service, w, tip, replies } = await open();
    service.comment("colleague", "Call it total");
    await failToPush(w);
    expect(await replies()).toEqual([]);
    await watches(w);
    expect([listRoles(w).length, (await replies()).length, countFixes(w, tip())]).toEqual([2, 1, 1]);
  });

  test("of two clones that fixed the same thing, the second keeps its work aside", async () => {
    const { service, w, tip, replies, clone } = await open();
    service.comment("colleague", "Call it total");
    await failToPush(w);
    const own = w.git("rev-parse", PARENT);
    await watches(clone());
    expect((await watches(w)).succeeded).toBe(true);
    expect([listRoles(w).length, (await replies()).length, countFixes(w, tip())]).toEqual([4, 1, 1]);
    expect(w.git("rev-parse", READY)).toBe(tip());
    expect(w.git("for-each-ref", "refs/landfall/aside")).toContain(own);
  });

  test("a person's commit on the second clone's deliverable is not put aside with the fix", async () => {
    const { service, w, tip, clone } = await open();
    service.comment("colleague", "Call it total");
    await failToPush(w);
    w.git("switch", "-q", READY);
    w.commit("Fix a typo", { "src/notes.txt": "Fixed\n" });
    w.git("switch", "-q", "main");
    await watches(clone());
    await watches(w);
    expect(w.show("src/notes.txt", tip())).toBe("Fixed");
  });

  test("two clones that fixed different things keep both", async () => {
    const { service, w, tip, replies, clone } = await open();
    service.review("colleague", "", [{ path: "src/T1.txt", line: 1, text: "Call it total" }]);
    await failToPush(w);
    service.resolve("Call it total");
    service.comment("colleague", "Add a comment");
    await watches(clone());
    expect((await watches(w)).succeeded).toBe(true);
    expect([w.script.taken("implementer").length, (await replies()).length, countFixes(w, tip())]).toEqual([2, 2, 2]);
  });

  test("a person whose commit had to be fixed is told why", async () => {
    const { w, tip, replies, clone } = await open();
    const [other, proof] = [clone(), `${w.show("tests/T1.test")}\n`];
    other.git("switch", "-q", READY);
    other.commit("Drop a slow test", { "tests/T1.test": null });
    other.git("push", "-q");
    w.script.on("implementer", writes({ "tests/T1.test": proof }));
    expect((await watches(w)).succeeded).toBe(true);
    expect(listTexts(await replies())).toEqual([
      expect.stringMatching(new RegExp(`did not pass.*Addressed in ${tip().slice(0, 7)}.*AC-1`, "s")),
    ]);
  });

  test("a person's commit on the pull request is taken in, and the fix goes on top", async () => {
    const { service, w, tip, replies, clone } = await open();
    const other = clone();
    other.git("switch", "-q", READY);
    other.commit("Fix a typo", { "src/notes.txt": "Fixed\n" });
    other.git("push", "-q");
    service.comment("colleague", "Call it total");
    expect((await watches(w)).succeeded).toBe(true);
    expect([w.show("src/notes.txt"), w.show("src/notes.txt", tip()), countFixes(w, tip())]).toEqual([
      "Fixed",
      "Fixed",
      1,
    ]);
    expect(await replies()).toHaveLength(1);
  });
});

describe("when a person is needed", () => {
  const responds = (kind, answer, criteria) => (turn) => ({
    responses: [{ finding: findIn(turn, ""), kind, answer, criteria }],
  });

  test("a comment against the spec waits for the owner's answer, which reworks the task", async () => {
    const { service, w, tip, replies } = await open();
    service.comment("colleague", "It should give 2");
    w.script.on("implementer", responds("spec", "Should it give 2?", ["AC-1", "AC-9"]));
    for (const _ of [1, 2]) {
      const needs = ["A comment waits for your decision: landfall answer docs/spec.md Q1 <answer>"];
      expect(await watches(w)).toMatchObject({ succeeded: false, needs });
    }
    expect(listRoles(w)).toEqual(["implementer"]);
    expect(w.show("docs/spec.md").match(/\[OPEN\].*/g)).toEqual([
      expect.stringMatching(/Q1 \(AC-1\): colleague .* give 2\?/),
    ]);
    expect(listTexts(await replies())).toEqual([expect.stringContaining("its owner is asked in Q1")]);
    expect(readTold(w)).toEqual([expect.stringMatching(/^needs-person .*Should it give 2/)]);

    await answers(w, "Q1", "Yes.");
    const test = "SHOP-1 AC-1: gives 2|grep -q 2 src/two.txt\n";
    w.script.on("implementer T1", writes({ "src/two.txt": "2\n", "tests/two.test": test }));
    expect((await watches(w)).succeeded).toBe(true);
    expect(w.show("src/two.txt", tip())).toBe("2");
    const [rework, message] = w.git("log", "-1", "--format=%H%x00%B", tip(), "--", "src/two.txt").split("\0");
    expect(message).toMatch(/^Revise "Build T1".*outrank the criteria:\n- Q1: Yes\./is);
    await watches(w);
    expect(listTexts(await replies()).slice(1)).toEqual([
      expect.stringContaining(`has answered Q1: Yes.\n\nAddressed in ${rework.slice(0, 7)}.`),
    ]);
    expect(await readDescription(service)).toMatch(/AC-1 .*\n.*answer to Q1.*: Yes\./);

    service.comment("colleague", "Call it total");
    await watches(w);
    for (const { prompt } of w.script.turns.slice(-2)) expect(prompt).toMatch(/Q1: .*\s+Answer: Yes\./);
  });

  test("a no from the owner costs nothing, and is passed on", async () => {
    const { service, w, replies } = await open();
    service.comment("colleague", "It should give 2");
    w.script.on("implementer", responds("spec", "Should it give 2?", ["AC-1"]));
    await watches(w);
    const { output } = await w.cli("status");
    expect(output).toMatch(/Next.*landfall answer docs\/spec.md Q1/s);
    expect(output).not.toContain("Merge ");
    await answers(w, "Q1", "No.");
    expect([(await watches(w)).succeeded, listRoles(w)]).toEqual([true, ["implementer"]]);
    expect(listTexts(await replies()).at(-1)).toContain('Q1: No.\n\nThat means "Do not build it", so nothing changes');
  });

  test("an answer that changes no file is passed on without a commit", async () => {
    const { service, w, replies } = await open();
    service.comment("colleague", "It should give 2");
    w.script.on("implementer", responds("spec", "Should it give 2?", ["AC-1"]));
    await watches(w);
    await answers(w, "Q1", "Only on Sundays.");
    const parks = ({ findings }) => ({
      rulings: findings.map(({ id }) => ({ finding: id, outcome: "park", why: "So it stays" })),
    });
    w.script.on("implementer T1", () => ({})).on("judge", parks);
    expect((await watches(w)).succeeded).toBe(true);
    expect(listTexts(await replies()).at(-1)).toMatch(/has answered Q1: Only on Sundays\.\n\n.Written by/);
  });

  test("a fix and a question share one fresh test and one commit, and the description has both", async () => {
    const { service, w, tip } = await open();
    const [before, parent] = [tip(), tip(PARENT)];
    for (const text of ["It should give 2", "Call it total"]) service.comment("colleague", text);
    w.script.on("implementer", (turn) => {
      editsCode(turn);
      return { ...responds("spec", "Should it give 2?", ["AC-1"])(turn), subject: "Name the total" };
    });
    await watches(w);
    expect(w.git("log", "--format=%s", `${parent}..${PARENT}`).match(/fresh worktree/g)).toHaveLength(1);
    expect(w.git("log", "--format=%s", `${before}..${tip()}`)).toBe("Name the total (SHOP-1)");
    expect(await readDescription(service)).toMatch(/Name the total.*Open question Q1/s);
  });

  test("a dispute is said to the comment's author, and adds no commit", async () => {
    const { service, w, tip, replies } = await open();
    const before = tip();
    service.comment("colleague", "Delete this");
    w.script.on("implementer", () => ({ disputes: [{ finding: "F1", why: "The cart calls it." }] }));
    await watches(w);
    expect([listRoles(w), tip()]).toEqual([["implementer"], before]);
    expect(listTexts(await replies())).toEqual([expect.stringContaining("for this reason:\n\nThe cart calls it.")]);
    expect(readTold(w)).toHaveLength(1);
  });

  test("a check that keeps failing gets three tries", async () => {
    const { service, w, tip, replies } = await open();
    const outcomes = [];
    for (const _ of [1, 2, 3, 4, 5]) {
      service.report(tip(), "deploy", "failed", "No preview");
      outcomes.push((await watches(w)).needs.length);
    }
    expect([outcomes, w.script.taken("implementer").length]).toEqual([[0, 0, 0, 1, 1], 3]);
    expect(listTexts(await replies()).slice(3)).toEqual([expect.stringContaining("It has had 3 tries")]);
    expect(readTold(w)).toHaveLength(1);
  });

  test("a check that was declined on one pull request is tried on the next, at the same commit", async () => {
    const { service, w, tip, replies } = await open();
    service.report(tip(), "deploy", "failed", "No preview");
    w.script.on("implementer", responds("disagreement", "The host is down."));
    await watches(w);
    service.end("closed");
    await publishPlan(w.system(), { plan: w.plan, pr: true });
    expect((await watches(w)).succeeded).toBe(true);
    expect(listTexts(await replies())).toEqual([expect.stringContaining("Addressed in")]);
  });

  test("held work is said once, is not paid for again in another clone, and is answered when it lands", async () => {
    const { service, w, replies, clone } = await open();
    service.comment("colleague", "Call it total");
    w.script.on("implementer", fails, fails, fails);
    const { status } = await watches(w);
    expect((await watches(clone())).succeeded).toBe(false);
    expect([listRoles(w).length, readTold(w).length]).toEqual([3, 1]);
    await w.decide(status.tasks.at(-1).id, "retry");
    expect((await watches(w)).succeeded).toBe(true);
    expect(listTexts(await replies())).toEqual([
      expect.stringContaining("is held"),
      expect.stringContaining("Addressed in"),
    ]);
  });

  test("feedback waits while the budget is spent", async () => {
    const { service, w, replies } = await open();
    service.comment("colleague", "Call it total");
    for (const _ of [1, 2]) expect((await watches(w, { budget: 0 })).succeeded).toBe(false);
    expect(listRoles(w)).toEqual([]);
    expect(listTexts(await replies())).toEqual([expect.stringContaining("budget is spent")]);
    expect((await watches(w, { budget: 5 })).succeeded).toBe(true);
    expect(await replies()).toHaveLength(2);
  });

  test("a fix that comes too late for the merge is neither pushed nor claimed", async () => {
    const { service, w, tip, replies } = await open();
    const before = tip();
    service.comment("colleague", "Call it total");
    w.script.on("reviewer", () => service.end("merged"));
    expect(await watches(w)).toMatchObject({ succeeded: false, needs: [expect.stringContaining("were not merged")] });
    expect([tip(), await replies()]).toEqual([before, []]);
  });
});

test("a bot causes work only if the config names it", async () => {
  const { service, w } = await open();
  service.comment("robot", "Call it total");
  await watches(w);
  expect([listRoles(w), w.said]).toEqual([[], expect.stringContaining("robot[bot] is a bot that")]);
  w.configure({ watch: { bots: ["robot[bot]"] } });
  await watches(w);
  expect(listRoles(w)).toEqual(["implementer", "reviewer"]);
});

test("a watch outlasts an outage, and tells a person of it once", async () => {
  const { service, w, replies } = await open();
  const watching = watches(w, { once: false, interval: 0.01 });
  await until(() => service.unchanged > 0 && w.previews.length > 1);
  service.down();
  await until(() => readTold(w).length > 0);
  service.comment("colleague", "Call it total");
  service.up();
  await until(async () => (await replies()).length > 0);
  service.end("closed");
  expect((await watching).pullRequest.state).toBe("closed");
  expect(readTold(w)).toEqual([expect.stringMatching(/^needs-person .*503/), expect.stringMatching(/^done .*closed/)]);
});

test("a spec that becomes a draft holds the feedback until it is approved, and the watch goes on", async () => {
  const { service, w, replies } = await open();
  w.script.on("reviewer", () => w.edit(w.plan, "approved", "draft"));
  service.comment("colleague", "Call it total");
  const watching = watches(w, { once: false, interval: 0.01 });
  await until(() => readTold(w).some((line) => line.includes("is a draft")));
  expect(await replies()).toEqual([]);
  await approveSpec(w.system(), { plan: w.plan });
  await until(async () => (await replies()).length > 0);
  service.end("closed");
  expect((await watching).succeeded).toBe(true);
  expect(listRoles(w)).toEqual(["implementer", "reviewer"]);
});

test("a watch that starts during an outage waits for its end", async () => {
  const { service, w, replies } = await open();
  service.comment("colleague", "Call it total");
  service.down();
  const watching = watches(w, { once: false, interval: 0.01 });
  await Promise.race([watching, until(() => w.said.includes("The watch goes on."))]);
  expect(w.previews.at(-1).watch.url).toBe(`the pull request from ${READY}`);
  service.up();
  await until(async () => (await replies()).length > 0);
  service.end("merged");
  expect((await watching).succeeded).toBe(true);
});

test("a watch whose token is rejected does not start", async () => {
  const { service, w } = await open();
  for (const name of Object.keys(service.env)) w.env[name] = "a-token-that-has-expired";
  await expect(watches(w, { once: false })).rejects.toThrow("401");
});

test("a poll that finds nothing to do pushes nothing", async () => {
  const { w } = await open();
  writeFileSync(`${w.folder}/remote.git/hooks/pre-receive`, "#!/bin/sh\ntouch pushed\n", { mode: 0o755 });
  expect((await watches(w)).succeeded).toBe(true);
  expect(existsSync(`${w.folder}/remote.git/pushed`)).toBe(false);
});

describe("status of a finished plan", () => {
  const NEXT = ["landfall watch docs/spec.md"];

  async function killIdleWatch(w, service) {
    await w.relay();
    const { child, ended } = w.start([...WATCH, "--interval", "1"]);
    await until(async () => service.unchanged > 0 && (await findLockHolder(`${w.root}/${WATCH_LOCK}`)));
    expect((await w.status()).failure).toBeNull();
    child.kill("SIGKILL");
    await ended;
  }

  test("shows a watch that is live, even while it is idle", async () => {
    const { w } = await open();
    const lock = await acquireLock(`${w.root}/${WATCH_LOCK}`, "a-watch");
    expect((await readEveryStatus(w.system())).plans).toMatchObject([{ running: null, watching: process.pid }]);
    expect((await w.cli("status")).stdout).toContain(`its pull request is watched (pid ${process.pid})`);
    await lock.release();
    expect((await w.status()).watching).toBeNull();
  });

  test("shows a watch that failed, until one gets through", async () => {
    const { service, w } = await open();
    service.down();
    await expect(watches(w)).rejects.toThrow("503");
    const failure = { command: "watch", killed: false, cause: expect.stringContaining("503") };
    expect(await w.status()).toMatchObject({ done: true, failure, next: NEXT });
    expect((await readEveryStatus(w.system())).plans).toMatchObject([{ state: "held", needs: [{ kind: "failure" }] }]);
    service.up();
    await watches(w);
    expect(await w.status()).toMatchObject({ failure: null, next: [] });
  });

  test("shows a watch that failed to push its fix", async () => {
    const { service, w } = await open();
    service.comment("colleague", "Call it total");
    writeFileSync(`${w.root}/.git/hooks/pre-push`, "#!/bin/sh\nexit 1\n", { mode: 0o755 });
    await expect(watches(w)).rejects.toThrow("git push origin failed");
    expect((await w.cli("status")).stdout).toMatch(/The last watch ended early.*git push.*Next\n {2}landfall watch/s);
  });

  test("shows a watch that was killed, until the pull request is seen to have ended", async () => {
    const { service, w } = await open();
    await killIdleWatch(w, service);
    expect(await w.status()).toMatchObject({ failure: { command: "watch", killed: true }, next: NEXT });
    expect((await readEveryStatus(w.system())).plans).toMatchObject([{ state: "stopped" }]);
    service.end("closed");
    await watches(w);
    expect((await w.status()).failure).toBeNull();
  });

  test("shows no failure once the plan is merged", async () => {
    const { service, w } = await open();
    await killIdleWatch(w, service);
    w.git("merge", "-q", READY);
    expect(await w.status()).toMatchObject({ merged: true, failure: null });
  });
});

describe("the command", () => {
  test("says that it will push and reply, and does neither without a yes", async () => {
    const { service, w } = await open();
    await w.relay();
    service.comment("colleague", "Call it total");
    const { code, output } = await w.cli("watch", "docs/spec.md");
    expect(output.replace(/\s+/g, " ")).toMatch(
      /colleague: Call it total.*will push the plan's branches to origin, and reply on http/,
    );
    expect([code, listRoles(w), service.pulls[0].notes.length]).toEqual([3, [], 1]);
  });

  test("exits 1 with --once while the forge is down, and 2 without a pull request", async () => {
    const { service, w } = await open();
    service.down();
    expect((await w.cli(...WATCH, "--once")).code).toBe(1);
    service.up();
    service.pulls.length = 0;
    expect(await w.cli(...WATCH, "--once")).toMatchObject({
      code: 2,
      output: expect.stringContaining("landfall publish"),
    });
  });

  test("says how to get an uncommitted plan out of the way of the pull", async () => {
    const { service, w } = await open();
    service.end("merged");
    expect((await w.cli(...WATCH)).output).not.toContain("git stash");
    w.write({ "docs/spec.md": `${w.read("docs/spec.md")}\n` });
    expect((await w.cli(...WATCH)).output).toContain(
      "git stash push -m before-landfall --include-untracked -- docs/spec.md",
    );
  });

  test("says so too when the merge is fetched already, and no longer once it is pulled", async () => {
    const { service, w } = await open();
    service.end("merged");
    w.git("push", "-q", "origin", `${READY}:main`);
    const edit = () => w.write({ "docs/spec.md": `${w.read("docs/spec.md")}\n` });
    edit();
    w.sh(`${(await watches(w)).beforePull} && git pull -q origin main`);
    edit();
    expect((await watches(w)).beforePull).toBeUndefined();
  });

  test("goes to the background, allows no second watch, and is ended by stop", async () => {
    const { w } = await open();
    await w.relay();
    expect((await w.cli(...WATCH, "--detach")).output).toContain("Running in the background");
    const second = await w.cli(...WATCH);
    expect((await w.cli("stop")).output).toContain("`landfall watch` continues it");
    expect([second.code, (await w.status()).failure]).toEqual([1, null]);
  });
});
