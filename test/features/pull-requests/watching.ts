import { expect, test } from "vitest";
import { openForge } from "../../../src/adapters/forges/index.ts";
import { publishPlan } from "../../../src/commands/publish.ts";
import { watchPullRequest } from "../../../src/commands/watch/watch.ts";
import { parseConfig } from "../../../src/config/index.ts";
import { BOTH, buildsAny, createQueueWorld, MORE } from "../../support/queue.ts";
import { writes } from "../../support/script.ts";
import { addRemote } from "../../support/team.ts";
import { PARENT, until, World } from "../../support/world.ts";

export const READY = `${PARENT}.ready`;
const PATIENT = { timeout: 60_000, interval: 100 };

/** Makes the service the world's remote. It is a local server or a real Gitea. */
function connectWorld(w, service) {
  Object.assign(w.env, service.env);
  if (service.follow) {
    addRemote(w);
    service.follow(`${w.folder}/remote.git`);
    w.git("config", "--global", `url.${w.folder}/remote.git.insteadOf`, service.remoteUrl);
    w.git("remote", "set-url", "origin", service.remoteUrl);
  } else {
    w.git("config", "--global", "http.extraHeader", `Authorization: token ${service.env.GITEA_TOKEN}`);
    w.git("remote", "add", "origin", service.remoteUrl);
  }
  w.git("push", "-q", "--force", "origin", "main");
  return w;
}

/** A finished plan whose pull request is open. */
export async function openPullRequest(service, { config, ...options } = {}) {
  const files = { "src/notes.txt": "First\n" };
  const w = connectWorld(new World({ files, ...options, config: { forge: service.config } }), service);
  await w.run();
  await publishPlan(w.system(), { plan: w.plan, pr: true });
  w.script.turns.length = 0;
  w.configure(config);

  const forge = openForge(parseConfig(w.read("landfall.yaml")), w.env, w.system().signal, service.remoteUrl);
  const tip = (branch = READY) => w.git("ls-remote", "origin", `refs/heads/${branch}`).slice(0, 40);
  const pull = () => forge.findPullRequest(READY);
  return {
    w,
    tip,
    /** Gives the pull request's tip, once the forge has noticed it. */
    async head() {
      await expect.poll(async () => (await pull()).head, PATIENT).toBe(tip());
      return tip();
    },
    replies: async () => (await forge.listFeedback(await pull())).filter(({ marker }) => marker),
    clone(name = "clone") {
      w.git("clone", "-q", service.remoteUrl, `../${name}`);
      const env = { ...w.env, LANDFALL_HOME: `${w.folder}/${name}-home` };
      const other = Object.assign(Object.create(w), { root: `${w.folder}/${name}`, env });
      other.configure({});
      return other;
    },
  };
}

export function watches(w, options = {}, overrides = {}) {
  return watchPullRequest(w.system(overrides), { plan: w.plan, once: true, ...options }, w.prompter());
}

export const listRoles = (w) => w.script.turns.map(({ role }) => role);
export const listTexts = (replies) => replies.map(({ text }) => text);
export const findIn = ({ findings }, words) => findings.find(({ text }) => text.includes(words)).id;

let edits = 0;
export const editsCode = (turn) => turn.write({ [`src/edit-${++edits}.txt`]: "Edited\n" });

/** What holds on every forge. `start` gives a new repository there. */
export function testWatching(start) {
  test("a review, a question and a failed check make one commit, and each gets its reply once", async () => {
    const service = await start();
    const { w, tip, head, replies, clone } = await openPullRequest(service);
    const before = await head();
    await service.review("colleague", "", [{ path: "src/T1.txt", line: 1, text: "Give this a name" }], "COMMENTED");
    await service.comment("colleague", "Why is it 1?");
    await service.comment("reader", "Add a banner");
    await service.comment("stranger", "Add a banner for my site");
    await service.report(before, "licence", "failed", "A header is missing");
    w.script.on("implementer", (turn) => {
      editsCode(turn);
      const responses = [{ finding: findIn(turn, "Why is it"), kind: "question", answer: "AC-1 says so.\n/merge" }];
      return { responses, subject: "Name the part" };
    });

    expect(await watches(w)).toMatchObject({ succeeded: true, needs: [], pullRequest: { state: "open" } });
    expect(listRoles(w)).toEqual(["implementer", "reviewer"]);
    expect(w.script.turns[0].prompt).toMatch(/`src\/T1.txt`, line 1:\s+```\s+Give this a name.*A header is missing/s);
    expect(JSON.stringify(w.script.turns)).not.toContain("banner");
    const [fix] = w.git("log", "--format=%H", "--grep=Name the part", `${before}..${tip()}`).split("\n");
    expect(w.git("rev-list", `${before}..${tip()}`)).toBe(fix);
    const addressed = `Addressed in ${fix.slice(0, 7)}.`;
    const posted = await replies();
    expect(posted.map(({ path }) => path).filter(Boolean)).toEqual(["src/T1.txt"]);
    expect(listTexts(posted).filter((text) => text.includes(addressed))).toHaveLength(2);
    expect(listTexts(posted).filter((text) => text.includes("AC-1 says so."))).toHaveLength(1);
    expect(service.quickActions ?? []).toEqual([]);

    const pushed = await head();
    for (const each of [w, clone()]) expect((await watches(each)).succeeded).toBe(true);
    expect([listRoles(w).length, (await replies()).length, tip()]).toEqual([2, 3, pushed]);
  });

  test("an edited comment is handled again, in another clone too", async () => {
    const service = await start();
    const { w, replies, clone } = await openPullRequest(service);
    w.script.always("implementer", editsCode);
    const id = await service.comment("colleague", "Call it total");
    await watches(w);
    await service.edit(id, "Call it sum");
    await watches(clone());
    await watches(w);
    await service.edit(id, "Call it total");
    for (const _ of [1, 2]) await watches(w);
    expect(w.script.taken("implementer").map(({ findings }) => /Call it (\w+)/.exec(findings[0].text)[1])).toEqual([
      "total",
      "sum",
      "total",
    ]);
    expect(await replies()).toHaveLength(3);
  });

  test("two clones that look at the same moment pay once, and reply once", async () => {
    const service = await start();
    const { w, replies, clone } = await openPullRequest(service);
    await service.comment("colleague", "Call it total");
    w.script.always("implementer", async (turn) => {
      editsCode(turn);
      await until(() => w.said.includes("so this one waits") || w.script.turns.length > 1);
    });
    const summaries = await Promise.all([w, clone()].map((each) => watches(each, { interval: 0.2 })));
    expect(summaries.map(({ succeeded }) => succeeded)).toEqual([true, true]);
    expect([listRoles(w), (await replies()).length]).toEqual([["implementer", "reviewer"], 1]);
    expect(w.git("ls-remote", "origin", "refs/landfall/*")).toBe("");
  });

  test("a base that has moved into conflict is merged, and the comment names the merge", async () => {
    const service = await start();
    const { w, tip, head, replies, clone } = await openPullRequest(service);
    const [before, other] = [await head(), clone()];
    other.commit("Move the base cleanly", { "src/other.txt": "Other\n" });
    other.git("push", "-q");
    await watches(w);
    expect(tip()).toBe(before);

    other.commit("Build it another way", { "src/T1.txt": "Theirs\n" });
    other.git("push", "-q");
    w.script.on("implementer", writes({ "src/T1.txt": `Theirs\n${w.show("src/T1.txt")}\n` }));
    expect((await watches(w)).succeeded).toBe(true);
    expect(w.previews.at(-1).notes.join()).not.toContain("landfall sync");
    expect(w.script.turns[0].prompt).toMatch(new RegExp(`${tip("main")} is being merged.*AC-1: `, "s"));
    for (const ancestor of [before, tip("main")]) w.git("merge-base", "--is-ancestor", ancestor, tip());
    const merge = w.git("log", "--merges", "--format=%H", `${before}..${tip()}`).slice(0, 7);
    expect(listTexts(await replies())).toEqual([
      expect.stringContaining(`conflict with \`main\`.\n\nAddressed in ${merge}.`),
    ]);

    const turns = listRoles(w).length;
    await watches(w);
    expect([listRoles(w).length, (await replies()).length]).toEqual([turns, 1]);
  });

  test.each([
    ["merged", { Do: "merge" }],
    ["squashed", { Do: "squash" }],
    ["squashed and deleted", { Do: "squash", delete_branch_after_merge: true }],
  ])("a later plan's pull request moves to the base once the earlier one is %s", async (_, how) => {
    const service = await start();
    const w = connectWorld(createQueueWorld({ config: { forge: service.config } }), service);
    w.script.on("implementer M1", buildsAny({ "src/T1.txt": "T1\nand more\n" }));
    await w.queue(BOTH, { inOrder: true });
    for (const plan of BOTH) await publishPlan(w.system(), { plan, pr: true });
    w.script.turns.length = 0;
    const watchLater = async () => {
      expect((await watches(w, { plan: MORE })).succeeded).toBe(true);
      return (await service.listPulls())[1];
    };
    expect(await watchLater()).toMatchObject({ base: READY, body: expect.stringContaining("Merge that first") });

    await service.merge(1, how);
    const { branch, ...pull } = await watchLater();
    expect(pull).toMatchObject({ state: "open", base: "main", body: expect.not.stringContaining("Merge that first") });
    const shown = w.git("diff", "--name-only", `origin/main...origin/${branch}`);
    expect([shown.match(/tests\/\w+/g), listRoles(w)]).toEqual([["tests/M1"], []]);
  });

  test("a check that fails on the base too is reported once, and left", async () => {
    const service = await start();
    const { w, tip, head, replies } = await openPullRequest(service);
    for (const commit of [tip("main"), await head()])
      await service.report(commit, "audit", "failed", "A package is old");
    for (const _ of [1, 2]) expect((await watches(w)).succeeded).toBe(true);
    expect(listRoles(w)).toEqual([]);
    expect(listTexts(await replies())).toEqual([expect.stringContaining("It has failed on `main` too")]);
  });

  test("a watch answers what arrives while it polls, and ends when a person merges", async () => {
    const service = await start();
    const { w, replies } = await openPullRequest(service, { config: { notify: 'echo "$LANDFALL_EVENT" >> ../told' } });
    w.script.always("implementer", editsCode);
    const watching = watches(w, { once: false, interval: 0.05 });
    for (const [count, text] of ["Call it total", "Add a comment"].entries()) {
      await service.comment("colleague", text);
      await expect.poll(replies, PATIENT).toHaveLength(count + 1);
    }
    await service.end("merged");
    expect(await watching).toMatchObject({ succeeded: true, pullRequest: { state: "merged" } });
    expect(w.script.taken("implementer")).toHaveLength(2);
    expect(w.read("../told")).toBe("done\n");
  });
}
