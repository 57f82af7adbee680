import { afterAll, expect, test } from "vitest";
import { BRANCH, connect, ON_LINE, openPull, testForgeContract } from "../adapters/forges/contract.ts";
import { GITEA_USERS, GiteaRepository } from "../support/forges/gitea-repository.ts";
import { startGitea } from "../support/gitea.ts";
import { PARENT, World } from "../support/world.ts";

const gitea = await startGitea(GITEA_USERS);
afterAll(gitea.stop);

const start = (organisation) => new GiteaRepository(gitea).start(organisation);
const connectAs = (login, service) => connect(service, { GITEA_TOKEN: gitea.tokens[login] });
const readUser = (login, service) => connectAs(login, service).readSelf();

testForgeContract(start);

test("a review is dismissed by a person, and not by its author's next one", async () => {
  const { service, forge, pull } = await openPull(await start());
  await service.review("colleague", "First", [ON_LINE]);
  await service.dismiss(await service.review("colleague", "Second"));
  const states = Object.fromEntries((await forge.listFeedback(pull)).map(({ text, state }) => [text, state]));
  expect(states).toEqual({ First: "open", [ON_LINE.text]: "open", Second: "dismissed" });
});

test("an approval that a push has dismissed keeps its comments open", async () => {
  const { service, forge, pull } = await openPull(await start());
  await service.call("owner", "POST", "/branch_protections", { rule_name: "main", dismiss_stale_approvals: true });
  const id = await service.review("colleague", "Good", [ON_LINE], "APPROVED");
  await service.push(BRANCH);
  const isDismissed = async () => (await service.call("owner", "GET", `/pulls/1/reviews/${id}`)).dismissed;
  await expect.poll(isDismissed, { timeout: 60_000 }).toBe(true);
  expect(await forge.listFeedback(pull)).toMatchObject([{ state: "open" }, { state: "open" }]);
});

test("a comment is answered after its file has been deleted", async () => {
  const { service, forge, pull } = await openPull(await start());
  await service.review("colleague", "", [ON_LINE], "COMMENTED");
  const [asked] = await forge.listFeedback(pull);
  const branch = "landfall/shop.ready";
  const { sha } = await service.call("owner", "GET", `/contents/${ON_LINE.path}?ref=${branch}`);
  await service.call("owner", "DELETE", `/contents/${ON_LINE.path}`, { branch, sha });
  await expect.poll(async () => (await forge.findPullRequest(branch)).head, { timeout: 60_000 }).not.toBe(pull.head);
  await forge.commentOnce(pull, "reply", "It is gone.", asked);
  expect(await forge.listFeedback(pull)).toMatchObject([{ id: asked.id }, { marker: "reply" }]);
});

test("a token that is no administrator's tells writers from others", async () => {
  const service = await start();
  const users = await Promise.all(GITEA_USERS.map((login) => readUser(login, service)));
  const { hasWriteAccess } = connectAs("colleague", service);
  expect(await Promise.all(users.map(hasWriteAccess))).toEqual([true, true, false, false]);
});

test("a member of a team that only reads is never taken for a writer", async () => {
  await gitea.api("owner", "POST", "/orgs", { username: "acme" });
  const service = await start("acme");
  const [owner, stranger] = [await readUser("owner", service), await readUser("stranger", service)];
  expect(await connectAs("colleague", service).hasWriteAccess(owner)).toBe(true);

  const units_map = { "repo.code": "read", "repo.pulls": "read" };
  const team = await gitea.api("owner", "POST", "/orgs/acme/teams", { name: "guests", permission: "read", units_map });
  await gitea.api("owner", "PUT", `/teams/${team.id}/members/stranger`);
  await service.call("owner", "PUT", "/teams/guests");
  expect(await connect(service).hasWriteAccess(stranger)).toBe(false);
  await expect(connectAs("colleague", service).hasWriteAccess(stranger)).rejects.toThrow("whether stranger may write");
});

test.each([
  ["coders", true, { "repo.code": "write", "repo.pulls": "write", "repo.wiki": "read" }],
  ["planners", false, { "repo.issues": "write", "repo.pulls": "write" }],
  ["editors", false, { "repo.code": "read", "repo.pulls": "read", "repo.wiki": "write" }],
])("a team's member has write access only if the team may write code: %s", async (name, mayWrite, units_map) => {
  await gitea.api("owner", "POST", "/orgs", { username: name });
  const service = await start(name);
  const team = await gitea.api("owner", "POST", `/orgs/${name}/teams`, { name, units_map });
  await gitea.api("owner", "PUT", `/teams/${team.id}/members/stranger`);
  await service.call("owner", "PUT", `/teams/${name}`);
  const [member, reader] = [await readUser("stranger", service), await readUser("reader", service)];
  const { hasWriteAccess } = connect(service);
  expect([await hasWriteAccess(member), await hasWriteAccess(reader)]).toEqual([mayWrite, false]);

  const reading = { name: "guests", units_map: { "repo.code": "read", "repo.pulls": "read" } };
  const guests = await gitea.api("owner", "POST", `/orgs/${name}/teams`, reading);
  await gitea.api("owner", "PUT", `/teams/${guests.id}/members/reader`);
  await service.call("owner", "PUT", "/teams/guests");
  expect([await hasWriteAccess(member), await hasWriteAccess(reader)]).toEqual([mayWrite, false]);
});

test("publish --pr opens a pull request that can be merged, and proposes nothing after the merge", async () => {
  const service = await start();
  const w = new World({ graph: { T1: [], T2: ["T1"] }, config: { forge: service.config } });
  Object.assign(w.env, service.env);
  w.git("config", `http.${gitea.site}/.extraHeader`, `Authorization: token ${gitea.tokens.owner}`);
  w.git("remote", "add", "origin", service.remoteUrl);
  w.git("push", "-q", "--force", "origin", "main");
  await w.run();
  const publish = async () => (await w.cli("publish", w.plan, "--pr")).stdout;

  expect(await publish()).toContain(`Opened ${gitea.site}/${service.path}/pulls/1`);
  const body = expect.stringMatching(/What changed.*T1.*T2.*AC-1 \(proven/s);
  expect(await service.listPulls()).toMatchObject([{ branch: `${PARENT}.ready`, isDraft: false, body }]);
  await service.end("merged");
  expect(await publish()).toContain("All of this has been merged in");
});
