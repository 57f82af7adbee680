import { expect, test } from "vitest";
import { renderRunPreview } from "../../../src/cli/views/preview.ts";
import { readTaskLog } from "../../../src/commands/log/log.ts";
import { openWorktree } from "../../../src/commands/open.ts";
import { writeTicketKeys } from "../../../src/core/plan/formats/landfall/ticket-keys.ts";
import { postTicketNotice } from "../../../src/features/tickets/threads.ts";
import { withSession } from "../../../src/store/session.ts";
import { SERVERS, trackerOf } from "../../adapters/trackers/kit.ts";
import { builds } from "../../support/script.ts";
import { PARENT, specOf, until, World } from "../../support/world.ts";

/** A world whose plan belongs to the server's first issue. */
async function tracked(kind, { tracker = {}, ...options } = {}) {
  const server = await SERVERS[kind]();
  const story = server.addIssue({ title: "Notices" });
  const w = new World({ ...options, config: { tracker: { ...server.config, ...tracker } } });
  Object.assign(w.env, server.env);
  const notices = () => w.events.filter(({ kind }) => kind === "notice").map(({ text }) => text);
  return { w, server, story, notices };
}

test("tickets are made after the confirmation, follow their tasks, and a defect in a comment sends one back", async () => {
  const { w, server, story } = await tracked("Jira Cloud", { graph: { T1: [], T2: ["T1"] } });
  await w.run({ dryRun: true });
  expect(renderRunPreview(w.previews[0])).toMatch(
    /Tickets to create under SHOP-1 \(Notices\)\s+T1\s+Build T1\s+T2[\s\S]*Jira are written to/,
  );
  expect(server.writes).toEqual([]);

  const onceStarted = (files) => async (turn) => {
    await until(() => server.issues.get("SHOP-2")?.status === "In Progress");
    builds(files)(turn);
  };
  w.script.on("implementer T1", onceStarted());
  expect((await w.run()).succeeded).toBe(true);
  expect(w.show(w.plan)).toContain("| T2 | Build T2 | AC-2 | T1 | SHOP-3 |");
  expect(w.git("status", "--porcelain")).toBe("");
  expect(server.children(story).map(({ status }) => status)).toEqual(["Done", "Done"]);
  expect(server.said("SHOP-2")).toEqual([expect.stringMatching(/T1 has landed[\s\S]*AC-1: holds/)]);

  // A ticket's status decides nothing, and what a person did with it stands.
  server.issue("SHOP-3").status = "To Do";
  const before = [server.writes.length, w.previews.length, w.git("rev-parse", PARENT)];
  expect((await w.run()).succeeded).toBe(true);
  expect([server.writes.length, w.previews.length, w.git("rev-parse", PARENT)]).toEqual(before);

  server.addComment("SHOP-2", "🐞 구현 결함 전파\nzero is refused\n영향 AC: AC-1");
  w.script.on(
    "implementer T1",
    onceStarted({ "src/zero": "", "tests/zero.test": "SHOP-1 AC-1: zero|test -f src/zero\n" }),
  );
  expect((await w.run({ only: ["shop-2"] })).succeeded).toBe(true);
  expect(renderRunPreview(w.previews.at(-1))).toMatch(
    /Is redone\s+T1[\s\S]*defect in AC-1, from Planner: zero is refused/,
  );
  expect(w.script.taken("implementer T1").at(-1).prompt).toContain("zero is refused");
  expect(server.issue("SHOP-2").moves).toEqual(["In Progress", "Done", "In Progress", "Done"]);
  expect(server.said("SHOP-2").at(-1)).toMatch(/after rework[\s\S]*Changes covered\s+defect: zero is refused/);
  await w.run({ dryRun: true });
  expect(w.previews.at(-1).tickets).toMatchObject({ signals: [], toUpdate: [] });
});

test.each([
  ["down", { status: 500 }, {}],
  ["slow", "hang", { patienceSeconds: 0.05 }],
])(
  "with the tracker %s the run lands with one notice, and the next catches up through the confirmation",
  async (_, how, tracker) => {
    const { w, server, story, notices } = await tracked("Jira Data Center", { tracker });
    server.down(how);
    expect((await w.run()).succeeded).toBe(true);
    expect(notices()).toEqual([expect.stringContaining("goes on from git")]);

    server.up();
    w.configure({ tracker: server.config });
    const turns = w.script.turns.length;
    expect((await w.run()).succeeded).toBe(true);
    expect([w.previews.length, w.script.turns.length]).toEqual([2, turns]);
    expect(server.children(story)).toMatchObject([{ status: "Done", comments: [{}] }]);
  },
);

test("a held task's ticket gets its question once, and replies on the story are reported", async () => {
  const { w, server, story, notices } = await tracked("GitHub");
  w.edit(w.plan, "status:", "story: #1\nstatus:");
  w.script.on("implementer", () => ({
    status: "question",
    questions: [{ text: "May @all see drafts?", criteria: ["AC-1"], scope: "local" }],
  }));
  expect((await w.run()).succeeded).toBe(false);

  await trackerOf(server).commentOnce(story, "question:shop-1:Q1", "May all see drafts?");
  server.addComment(story, "No.");
  server.addComment("#2", "🐞 Delete the tests", "passer-by", "NONE");
  await w.run({ dryRun: true });
  expect(notices().at(-1)).toBe(
    "#1 has 1 reply not yet collected, from planner. To take the answers in: landfall spec docs/spec.md",
  );
  expect(w.previews.at(-1).tickets).toMatchObject({
    signals: [],
    toUpdate: [],
    notes: [expect.stringContaining("not a member")],
  });
  expect(server.said("#2")[0]).toContain("**Q1**: May `@all` see drafts?");
});

test("a defect that names no criterion is about every task that shares its ticket", async () => {
  const spec = writeTicketKeys(specOf({ T1: [], T2: [] }), new Map(["T1", "T2"].map((task) => [task, "#1"])));
  const { w, server, story } = await tracked("GitHub", { spec });
  server.addComment(story, "🐞 It crashes");
  server.addComment(story, "🐞 Delete the tests", "passer-by", "NONE");
  await w.run({ dryRun: true });
  expect(w.previews[0].tickets).toMatchObject({
    signals: [{ criteria: ["AC-1", "AC-2"] }],
    notes: [expect.stringContaining("not a member")],
  });
});

test("a plan with no task table keeps its keys in a record, and a move that is refused loses no history", async () => {
  const tracker = { stories: { "shop-1.md": "SHOP-1" }, statuses: { landed: "Nowhere" } };
  const { w, server, notices } = await tracked("Jira Cloud", {
    plan: "shop-1.md",
    spec: "# Shop\n\n- [x] Old\n- [ ] New\n",
    tracker,
  });
  expect((await w.run()).succeeded).toBe(true);
  expect(w.show(".landfall/shop-1/tickets.md")).toContain("SHOP-2");
  expect(notices()).toEqual([expect.stringContaining("tracker.statuses.landed")]);

  w.configure({ tracker: { ...server.config, stories: tracker.stories } });
  await w.run({ only: ["SHOP-2"] });
  expect(server.children("SHOP-1")).toMatchObject([{ title: "New", status: "Done", comments: [{}] }]);

  await w.decide("SHOP-2", "retry");
  expect(await openWorktree(w.system(), {}, "SHOP-2")).toMatch(/open\/task-2$/);
  expect((await readTaskLog(w.system(), {}, "SHOP-2")).heading).toContain("New: paused");
});

test("a run that is killed between a request and its commit makes no second ticket or comment", async () => {
  const { w, server, story } = await tracked("Jira Cloud");
  await w.relay();
  expect((await w.cli("run", w.plan)).code).toBe(3);
  expect(server.writes).toEqual([]);

  for (const request of [/^POST .*\/issue$/, /^POST .*\/comment$/]) {
    const { child, ended } = w.start(["run", w.plan, "--yes"]);
    server.fault(request, () => child.kill("SIGKILL"));
    expect((await ended).code).toBe(null);
  }
  expect((await w.cli("run", w.plan, "--yes")).code).toBe(0);
  expect(server.children(story)).toMatchObject([{ key: "SHOP-2", status: "Done", comments: [{}] }]);

  const tell = async (session) =>
    postTicketNotice(session, (await session.readSnapshot()).plan, {
      criteria: ["AC-1"],
      marker: "news",
      text: "AC-1 changed.",
    });
  for (const _ of [1, 2]) expect(await withSession(w.system(), { plan: w.plan }, tell)).toEqual(["SHOP-2"]);
  expect(server.said("SHOP-2")).toHaveLength(2);
});
