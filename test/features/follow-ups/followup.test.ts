import { expect, test } from "vitest";
import { renderFollowup, renderProposal } from "../../../src/cli/views/authoring.ts";
import { routeFollowup } from "../../../src/commands/followup.ts";
import { SERVERS } from "../../adapters/trackers/kit.ts";
import { GitHubServer } from "../../support/github-server.ts";
import { builds, fails } from "../../support/script.ts";
import { PARENT, PLAN, specOf, World } from "../../support/world.ts";
import { criterion, draftOf, Studio } from "../authoring/kit.ts";
import { answers } from "./answers.ts";

function report(w, text, options = {}, agree = async () => {}) {
  w.shown = "";
  const show = (proposal) => {
    w.shown = renderProposal(proposal);
  };
  return routeFollowup(w.system(), { plan: w.plan, text, ...options }, { show, agree, confirm: async () => w.posts });
}

const defectsOf = (w) => w.show(PLAN).match(/defect: .*/g) ?? [];

test("a defect is written once, is reworked, and is a new defect if it comes back", async () => {
  const w = new World({ graph: { T1: [], T2: [] } });
  await w.run();
  const defect = () => report(w, "Zero\nis refused", { as: "defect", criteria: ["ac2"] });
  await defect();
  await defect();
  expect(defectsOf(w)).toEqual(["defect: Zero is refused (affects AC-2)"]);
  expect(await w.states()).toEqual({ T1: "landed", T2: "stale" });
  expect((await w.status()).tasks[1].reason).toBe('AC-2 has a defect in History: "Zero is refused"');
  expect(w.script.turns.filter(({ duty }) => duty)).toEqual([]);

  w.script.on("implementer T2", builds({ "src/zero": "", "tests/zero.test": "SHOP-1 AC-2: zero|test -f src/zero\n" }));
  expect((await w.run()).succeeded).toBe(true);
  expect(w.script.taken("implementer T2")[1].prompt).toContain("Zero is refused");
  await defect();
  expect(defectsOf(w)).toHaveLength(2);
  expect(w.git("status", "--porcelain")).toBe("");
});

test("a defect that is reported during a run names no second run", async () => {
  const w = new World({ graph: { T1: [], T2: ["T1"] } });
  await w.run({ only: ["T1"] });
  let said = "";
  w.script.on("implementer T2", async (turn) => {
    said = renderFollowup(await report(w, "Zero is refused", { as: "defect", criteria: ["AC-1"] }));
    return builds()(turn);
  });
  await w.run();
  expect(said).toMatch(/The run that is under way reworks it.$/);
});

test("a defect's ticket gets one comment, although the tracker was down and then lost its reply", async () => {
  const github = await new GitHubServer().start();
  const ticket = github.addIssue();
  const spec = specOf({ T1: [] })
    .replace("Depends on |\n| ---", "Depends on | Ticket |\n| --- | ---")
    .replace("AC-1 |  |", `AC-1 | | ${ticket} |`);
  const w = new World({ spec, config: { tracker: github.config } });
  Object.assign(w.env, github.env);
  const defect = () => report(w, "Zero is refused", { as: "defect", criteria: ["AC-1"] });

  github.down({ status: 403 });
  await expect(defect()).rejects.toThrow("The defect is in History");
  github.up();
  github.fault(/^POST/, "lose");
  await defect().catch(() => {});
  expect(renderFollowup(await defect())).toContain(ticket);
  expect([defectsOf(w).length, github.said(ticket)]).toEqual([1, [expect.stringContaining("Zero is refused")]]);
});

test("the agent's reasons are shown first, and its turn is paid for once however often the follow-up is typed", async () => {
  const w = new World({ graph: { T1: [], T2: [] } });
  w.script.on(
    "followup",
    () => answers("yes broken no no", ["AC-9"]),
    () => ({ ...answers("yes broken no no", ["AC-2"]), usage: { usd: 0.25 } }),
  );
  await expect(report(w, "Zero is refused", {}, () => Promise.reject(new Error("declined")))).rejects.toThrow(
    "declined",
  );
  expect(w.shown).toMatch(/the reason for yes.*the reason for broken.*A defect in AC-2.*reworks T2/s);
  expect(w.git("branch", "--list", PARENT)).toBe("");

  await report(w, "Zero is refused");
  await report(w, "Zero is refused");
  expect(defectsOf(w)).toHaveLength(1);
  expect(w.script.taken("followup")[1].prompt).toContain("AC-9 is not a criterion");
  expect([w.script.turns.length, (await w.status()).spend]).toMatchObject([2, { turns: 2, usd: 0.25 }]);
});

test("a requirement grounded nowhere becomes one open question, and what fits no route is left to the person", async () => {
  const w = new World();
  w.script.on(
    "followup",
    () => answers("yes missing no no"),
    () => answers("no missing no no"),
  );
  await report(w, "Let notices be pinned");
  expect(w.shown).toContain("it holds no work");
  expect(renderFollowup(await report(w, "Let notices be pinned"))).toContain("landfall answer docs/spec.md Q1");
  expect((await w.status()).questions).toMatchObject([
    { id: "Q1", text: expect.stringMatching(/^Let notices be pinned \(a\) Build it/) },
  ]);

  const spec = w.show(PLAN);
  await expect(report(w, "It feels odd")).rejects.toMatchObject({ kind: "person" });
  expect([w.show(PLAN), (await w.status()).spend.turns]).toEqual([spec, 2]);
});

test("a wrong criterion is sorted against the sources and updates the spec, and a technical matter gets a spec beside it", async () => {
  const s = new Studio();
  await s.draft();
  await s.approve();
  const reworded = criterion("AC-2", "A blank title is refused.", "S2", "Refuse blank titles", { because: "S2" });
  s.script.on("followup", () => answers("yes wrong no no", ["AC-2"]));
  s.script.on("draft", fails, fails, fails, () => ({ criteria: [reworded] }));
  await expect(report(s, "Refuse blank titles too")).rejects.toThrow("failed 3 times");
  await report(s, "Refuse blank titles too");
  expect(s.script.taken("followup")).toMatchObject([{ prompt: expect.stringContaining("budget is 40,000") }]);
  expect(s.text).toMatch(/status: draft.*A blank title is refused/s);

  const kept = criterion("AC-1", "The list keeps its order.", "S1", "Listing is slow", { preserves: true });
  const tasks = [{ id: "T1", title: "Index the list", criteria: ["AC-1"] }];
  const turns = s.script.turns.length;
  const [path] = /docs\/specs\/tech\S+/.exec(renderFollowup(await report(s, "Listing is slow", { as: "technical" })));
  expect(s.script.turns).toHaveLength(turns);
  s.script.on("draft", () => draftOf("S1", { criteria: [kept], tasks }));
  await report(s, "Listing is slow");
  expect(s.show(path)).toMatch(/id: tech-listing-is-slow\n.*kind: technical.*keeps its order/s);
  expect(s.duties.slice(turns)).toEqual(["draft", "score"]);
});

test("--as spec asks no agent, and leaves the report as a source for `spec`", async () => {
  const w = new World();
  expect(renderFollowup(await report(w, "It should give 5", { as: "spec" }))).toContain("landfall spec docs/spec.md");
  await expect(w.run()).rejects.toMatchObject({ kind: "person", hint: "Let it finish: landfall spec docs/spec.md" });
  expect([w.script.turns, w.show(PLAN)]).toEqual([[], expect.stringContaining('- S1: "It should give 5"')]);
});

test.each([
  [" \n", { as: "new" }, "is empty"],
  ["x".repeat(4001), { as: "new" }, "the limit is 4000"],
  ["Wrong", { as: "defect" }, "needs the criterion"],
  ["Wrong", { as: "defect", criteria: ["AC-7"] }, "has no criterion AC-7"],
])("bad input is refused before a parent is cut (%#)", async (text, options, cause) => {
  const w = new World();
  await expect(report(w, text, options)).rejects.toMatchObject({
    kind: "input",
    message: expect.stringContaining(cause),
  });
  expect(w.git("branch", "--list", PARENT)).toBe("");
});

test("with no terminal and no --yes the command shows what it would do, and exits 3", async () => {
  const w = new World();
  const { code, output } = await w.cli("followup", PLAN, "Zero is refused", "--as", "defect", "--criteria", "AC-1");
  expect([code, w.git("branch", "--list", PARENT)]).toEqual([3, ""]);
  expect(output).toMatch(/A defect in AC-1.*--yes/s);
});

test("a new requirement is posted once with the agent's options, and holds no other work", async () => {
  const jira = await SERVERS["Jira Cloud"]();
  const story = jira.addIssue();
  const w = new World({ config: { tracker: jira.config } });
  Object.assign(w.env, jira.env);
  w.script.on("followup", () => ({ ...answers("yes missing no no"), options: ["Pin one", "Pin none"] }));

  expect(renderFollowup(await report(w, "Let notices be pinned"))).toContain("landfall spec docs/spec.md --post");
  w.posts = true;
  for (const _ of [1, 2]) await report(w, "Let notices be pinned");
  expect(jira.said(story)).toEqual([
    expect.stringMatching(/Q1: Let notices be pinned.*\(a\) Pin one.*\(b\) Pin none/s),
  ]);
  expect(await w.states()).toEqual({ T1: "ready" });
});

test("a technical follow-up's spec is named after its ticket, and typing it again continues that spec", async () => {
  const github = await SERVERS.GitHub();
  const story = github.addIssue();
  const w = new World({ config: { tracker: { ...github.config, stories: { [PLAN]: story } } } });
  Object.assign(w.env, github.env);
  for (const _ of [1, 2]) {
    const outcome = await report(w, "Listing is slow", { as: "technical" });
    expect(outcome).toMatchObject({ typed: "docs/specs/gh-2.md", parent: "landfall/gh-2" });
  }
  expect(github.children(story)).toMatchObject([{ title: "Listing is slow" }]);
});
