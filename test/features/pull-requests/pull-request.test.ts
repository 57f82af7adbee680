import { join } from "node:path";
import { expect, test } from "vitest";
import { publishPlan } from "../../../src/commands/publish.ts";
import { GitHubForge } from "../../support/forges/github.ts";
import { GitLabForge } from "../../support/forges/gitlab.ts";
import { builds } from "../../support/script.ts";
import { addRemote, cloneOf } from "../../support/team.ts";
import { PARENT, PLAN, World } from "../../support/world.ts";

const READY = `${PARENT}.ready`;

async function onForge(Server, graph = { T1: [], T2: [] }) {
  const forge = await new Server().start();
  const w = addRemote(new World({ graph, config: { forge: forge.config } }));
  const remote = join(w.folder, "remote.git");
  w.git("config", `url.${remote}.insteadOf`, forge.remoteUrl);
  w.git("remote", "set-url", "origin", forge.remoteUrl);
  w.git("fetch", "-q");
  Object.assign(w.env, forge.env);
  return { w, forge: forge.follow(remote) };
}

const propose = async (w) => (await publishPlan(w.system(), { plan: PLAN, pr: true })).pullRequest;

test.each([
  ["GitHub", GitHubForge, "SHOP-1: Shop"],
  ["GitLab", GitLabForge, "Draft: SHOP-1: Shop"],
])("on %s, unfinished work is a draft from the deliverable, which is then updated", async (_, Server, title) => {
  const { w, forge } = await onForge(Server);
  const [token] = Object.values(forge.env);
  const rulings = [{ decision: "Ids are strings", why: `@ana said ${token} fixes #4`, costIfWrong: "a migration" }];
  w.script.on("implementer T1", builds({}, { rulings, summary: "Carts go in a table." }));

  await w.run({ only: ["T1"] });
  expect((await propose(w)).state).toBe("opened");
  expect(forge.pulls).toMatchObject([{ isDraft: true, branch: READY, base: "main", title }]);
  expect(forge.pulls[0].body).toMatch(/1 of 2 tasks.*in a table.*AC-1: holds.*a migration.*No test proves: AC-2/s);
  expect(forge.pulls[0].body).toContain("`@ana` said \\[redacted] fixes `#4`");

  await w.run();
  expect((await propose(w)).state).toBe("updated");
  expect(forge.pulls).toMatchObject([{ body: expect.stringMatching(/2 of 2 tasks.*AC-2: holds/s) }]);
  expect(forge.tipOf(READY)).toBe(w.git("rev-parse", READY));
});

test("after a squash, nothing is proposed twice, and the next pull request has only the new work", async () => {
  const { w, forge } = await onForge(GitHubForge);
  for (const subject of ["feat: add a", "fix: repair b", "docs: explain c"])
    w.git("commit", "--allow-empty", "-qm", subject);
  w.git("push", "-q", "origin", "main");
  await w.run({ only: ["T1"] });
  await propose(w);
  const other = cloneOf(w);
  other.git("merge", "-q", "--squash", `origin/${READY}`);
  other.git("commit", "-qm", "feat: shop");
  other.git("push", "-q");
  forge.end("merged");
  expect((await propose(w)).state).toBe("merged");

  w.git("fetch", "-q");
  await w.run();
  await propose(w);
  expect(forge.pulls).toMatchObject([{ state: "merged" }, { isDraft: false, title: "feat: shop (SHOP-1)" }]);
  expect(forge.pulls[1].body.match(/^- T\d+:/gm)).toEqual(["- T2:"]);
  other.git("fetch", "-q");
  expect(await other.states()).toEqual({ T1: "landed", T2: "landed" });
});

test("of a remote's several addresses, the first names the forge", async () => {
  const { w, forge } = await onForge(GitHubForge, { T1: [] });
  const mirror = forge.remoteUrl.replace(/[^/]+$/, "mirror.git");
  w.git("clone", "-q", "--bare", ".", "../mirror.git");
  w.git("config", `url.${join(w.folder, "mirror.git")}.insteadOf`, mirror);
  w.git("remote", "set-url", "--add", "origin", mirror);
  await w.run();
  expect((await propose(w)).state).toBe("opened");
});

test.each([
  ["has it, though this clone never fetched it", "dev", (w) => w.git("update-ref", "-d", "refs/remotes/origin/dev")],
  ["has deleted it since this clone fetched", "main", (w) => w.git("-C", "../remote.git", "branch", "-D", "dev")],
])("when the remote %s, a plan based on dev goes into %s", async (_, base, change) => {
  const { w, forge } = await onForge(GitHubForge, { T1: [] });
  w.git("switch", "-qc", "dev");
  w.git("push", "-q", "origin", "dev");
  await w.run();
  change(w);
  await propose(w);
  expect(forge.pulls).toMatchObject([{ base }]);
});

test("a merged parent on the remote is not replaced if it has gained work since", async () => {
  const { w, forge } = await onForge(GitHubForge);
  await w.run({ only: ["T1"] });
  await propose(w);
  const other = cloneOf(w);
  other.git("merge", "-q", `origin/${READY}`);
  other.git("push", "-q");
  w.git("fetch", "-q");
  await w.run();
  other.git("switch", "-q", PARENT);
  other.commit("By hand", { "theirs.txt": "" });
  other.git("push", "-q");
  await expect(propose(w)).rejects.toThrow("has commits that yours lacks");
  expect(forge.tipOf(PARENT)).toBe(other.git("rev-parse", "HEAD"));
});

test("before any task has landed, the pull request shows the plan from the parent", async () => {
  const { w, forge } = await onForge(GitHubForge, { T1: [] });
  w.script.on("implementer T1", builds({}, { status: "stop" }));
  await w.run();
  await propose(w);
  expect(forge.pulls).toMatchObject([{ isDraft: true, branch: PARENT, body: expect.stringContaining("for review") }]);
});

test("without a token nothing is pushed, and with no forge the description is given to paste", async () => {
  const { w, forge } = await onForge(GitLabForge, { T1: [] });
  await w.run();
  delete w.env.GITLAB_TOKEN;
  await expect(propose(w)).rejects.toThrow("no token for GitLab");
  expect(forge.tipOf(READY)).toBeUndefined();

  w.git("remote", "set-url", "origin", join(w.folder, "remote.git"));
  const { code, stdout } = await w.cli("publish", PLAN, "--pr");
  expect([code, stdout.replace(/\b[\da-f]{7}\b/, "1234567")]).toMatchInlineSnapshot(`
    [
      0,
      "On origin:
      landfall/shop-1        pushed
      landfall/shop-1.ready  pushed

    Continue in another clone with: git fetch && landfall run shop-1

    origin is on no forge that Landfall knows. For your own GitHub, GitLab or Gitea, set \`forge\` in landfall.yaml.
    Otherwise open a pull request from landfall/shop-1.ready into main, with this title and description:

    SHOP-1: Shop

    Landed: 1 of 1 task of docs/spec.md. The whole-branch review is closed.

    ## What changed

    - T1: Build T1 (1234567)
      - Built T1.

    ## Criteria and their proofs

    - AC-1 (proven; red shown): Part T1 gives 1.
      - tests/T1.test \\> SHOP-1 AC-1: holds

    The whole record is .landfall/shop-1/progress.md, on the branch landfall/shop-1. Landfall rewrites the text above as the work goes on.
    ",
    ]
  `);
  expect([forge.tipOf(READY), forge.requests]).toEqual([w.git("rev-parse", READY), []]);
});

test("a person's commit on the remote's deliverable is not overwritten", async () => {
  const { w, forge } = await onForge(GitHubForge, { T1: [] });
  await w.run();
  await propose(w);
  const other = cloneOf(w);
  other.git("switch", "-q", READY);
  other.commit("By hand", { "theirs.txt": "" });
  other.git("push", "-q");
  await expect(propose(w)).rejects.toMatchObject({ kind: "person", hint: expect.stringContaining(`origin/${READY}`) });
  expect(forge.tipOf(READY)).toBe(other.git("rev-parse", "HEAD"));
});
