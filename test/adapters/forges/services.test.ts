import { describe, expect, test } from "vitest";
import { GitHubForge } from "../../support/forges/github.ts";
import { GitLabForge } from "../../support/forges/gitlab.ts";
import { LocalServer } from "../../support/local-server.ts";
import { BRANCH, connect, ON_LINE, openPull, PULL, readStates, testForgeContract } from "./contract.ts";

const job = (name, state, more = {}) => ({ name, state, ...more });

describe.each([
  ["GitHub", GitHubForge],
  ["GitLab", GitLabForge],
])("%s", (_, Server) => {
  const begin = async () => openPull(await new Server().start());

  testForgeContract(() => Object.assign(new Server(), { pageSize: 5 }).start());

  test("a fork's branch of the same name is not ours", async () => {
    const { service, forge, pull } = await begin();
    service.addPull({ ...PULL, isFork: true });
    expect(await forge.findPullRequest(BRANCH)).toEqual(pull);
  });

  test("a resolved thread is resolved with its replies", async () => {
    const { service, forge, pull } = await begin();
    service.pageSize = 1;
    service.review("colleague", "", [{ path: "README.md", text: "The whole file" }, ON_LINE]);
    await forge.commentOnce(pull, "reply", "Done.", (await forge.listFeedback(pull))[1]);
    service.resolve(ON_LINE.text);
    expect(await forge.listFeedback(pull)).toMatchObject([
      { state: "open", path: "README.md", line: undefined },
      { state: "resolved" },
      { state: "resolved", text: "Done." },
    ]);
  });

  test("a bot is known as one, and has no write access", async () => {
    const { service, forge, pull } = await begin();
    service.comment("robot", "Coverage fell");
    const [{ author }] = await forge.listFeedback(pull);
    expect([author.isBot, await forge.hasWriteAccess(author)]).toEqual([true, false]);
  });

  test("a poll that finds nothing new is answered without bodies", async () => {
    const { service, forge, pull, commit } = await begin();
    service.comment("colleague", "Why?");
    service.runJobs(commit, [job("test", "failed")]);
    const poll = () => Promise.all([forge.findPullRequest(BRANCH), forge.listFeedback(pull), forge.listChecks(commit)]);
    const first = await poll();
    Object.assign(service, { requests: [], unchanged: 0 });
    expect(await poll()).toEqual(first);
    expect(service.unchanged).toBe(service.requests.length);
  });

  test("a comment after a full page that has not changed is seen", async () => {
    const { service, forge, pull } = await begin();
    service.repeatsPaging = false;
    service.pulls[0].notes = [];
    for (let n = 0; n < 100; n++) service.comment("colleague", "More");
    await forge.listFeedback(pull);
    service.comment("colleague", "The last");
    expect((await forge.listFeedback(pull)).at(-1).text).toBe("The last");
  });

  test("a read outlasts a short outage and a short rate limit", async () => {
    const { service, forge, pull } = await begin();
    service.review("colleague", "", [ON_LINE]);
    service.fault(/graphql|discussions/, { status: 502 });
    service.fault(/reviews|users/, { status: 429, headers: { "retry-after": "0" } });
    expect(await forge.listFeedback(pull)).toMatchObject([ON_LINE]);
  });

  test("a long rate limit is not waited for, and says how long it lasts", async () => {
    const { service, forge } = await begin();
    service.requests = [];
    service.down({ status: Server === GitHubForge ? 403 : 429, headers: { "retry-after": "900" } });
    await expect(forge.findPullRequest(BRANCH)).rejects.toMatchObject({ status: 429, retryDelayMs: 900_000 });
    expect(service.requests).toHaveLength(1);
  });

  test.each([403, 429, 500])("a %i is never taken for a lack of access, feedback or checks", async (status) => {
    const { service, forge, pull, commit } = await begin();
    service.down({ status, headers: status === 429 ? { "retry-after": "900" } : {} });
    const calls = [
      forge.hasWriteAccess({ id: 2, login: "colleague" }),
      forge.listFeedback(pull),
      forge.listChecks(commit),
    ];
    expect(await Promise.allSettled(calls)).toMatchObject(Array(3).fill({ reason: { status } }));
  });

  test("a repository that the token cannot see is an error", async () => {
    const { config, env, url } = await new Server().start();
    const forge = connect({ config, env, remoteUrl: `${url}/acme/hidden.git` });
    await expect(forge.findPullRequest(BRANCH)).rejects.toMatchObject({ status: 404 });
  });

  test("a write whose answer is lost is not repeated", async () => {
    const service = await new Server().start();
    const forge = connect(service);
    service.push(BRANCH);
    service.fault(/^POST/, "lose", 2);
    await expect(forge.upsertPullRequest(PULL)).rejects.toThrow("cannot be reached");
    await forge.upsertPullRequest(PULL);
    const pull = await forge.findPullRequest(BRANCH);
    await expect(forge.commentOnce(pull, "note", "Hello")).rejects.toThrow("cannot be reached");
    await forge.commentOnce(pull, "note", "Hello");
    expect([service.pulls.length, (await forge.listFeedback(pull)).length]).toEqual([1, 1]);
  });

  test("a run that was repeated no longer counts, and one for another event does", async () => {
    const { service, forge, commit } = await begin();
    service.runJobs(commit, [job("test", "failed"), job("lint", "passed")]);
    service.runJobs(commit, [job("test", "passed"), job("lint", "failed")], { event: "pull_request" });
    service.runJobs(commit, [job("test", "passed"), job("lint", "passed")]);
    expect(await readStates(forge, commit)).toEqual({ test: "passed", lint: "failed" });
  });

  test("a CI file that is broken is a failed check", async () => {
    const { service, forge, commit } = await begin();
    service.runJobs(commit, []);
    expect(await forge.listChecks(commit)).toMatchObject([{ state: "failed", url: expect.any(String) }]);
  });

  test("a huge log is read from its end in whole lines, and its host gets no token", async () => {
    const { service, forge, commit } = await begin();
    const line = "x".repeat(99_998);
    service.runJobs(commit, [job("test", "failed", { log: `${`${line}\n`.repeat(400)}The end` })]);
    const log = await forge.readLog((await forge.listChecks(commit))[0]);
    expect(log.split("\n").map(({ length }) => length)).toEqual([...Array(10).fill(line.length), 7]);
    expect(JSON.stringify(service.storage.requests)).not.toContain(Object.values(service.env)[0]);
  });

  test("a log loses its times, its section marks and what was overwritten", async () => {
    const { service, forge, commit } = await begin();
    const log = [
      "\ufeff2027-01-04T09:00:00.1234567Z   indented\r",
      "2027-01-04T09:00:01.123456Z 00O section_start:1798:step_script\r\u001b[0KTesting",
      "10%\r100%",
    ].join("\n");
    service.runJobs(commit, [job("test", "failed", { log: `First\n${log}` })]);
    expect(await forge.readLog((await forge.listChecks(commit))[0])).toBe("First\n  indented\nTesting\n100%");
  });

  test("a log that has expired is missing", async () => {
    const { service, forge, commit } = await begin();
    service.runJobs(commit, [job("test", "failed")]);
    expect(await forge.readLog((await forge.listChecks(commit))[0])).toBeUndefined();
  });
});

describe("GitHub alone", () => {
  const begin = async (settings) => openPull(await Object.assign(new GitHubForge(), settings).start());

  test("a dismissed review is dismissed with its comments", async () => {
    const { service, forge, pull } = await begin();
    service.dismiss(service.review("colleague", "No", [ON_LINE]));
    expect(await forge.listFeedback(pull)).toMatchObject([{ state: "dismissed" }, { state: "dismissed" }]);
  });

  test("an approval that is dismissed, as by a push, keeps its comments open", async () => {
    const { service, forge, pull } = await begin();
    service.dismiss(service.review("colleague", "Good", [ON_LINE], "APPROVED"));
    service.dismiss(service.review("colleague", "No"));
    expect((await forge.listFeedback(pull)).map(({ state }) => state)).toEqual(["open", "open", "dismissed"]);
  });

  test("a comment that has been hidden is resolved", async () => {
    const { service, forge, pull } = await begin();
    service.hide(service.comment("colleague", "Never mind"));
    expect(await forge.listFeedback(pull)).toMatchObject([{ state: "resolved" }]);
  });

  test("a bot has one login, though GitHub gives it another on a line", async () => {
    const { service, forge, pull } = await begin({ robotOnLine: "Robot" });
    service.review("robot", "One thing", [ON_LINE], "COMMENTED");
    expect((await forge.listFeedback(pull)).map(({ author }) => author.login)).toEqual(["robot[bot]", "robot[bot]"]);
  });

  test("a thread that GraphQL gives as null hides no other", async () => {
    const { service, forge, pull } = await begin();
    const review = service.review("colleague", "", [ON_LINE]);
    const resolved = (nodes) => ({ isResolved: true, comments: { nodes } });
    const nodes = [null, resolved(null), resolved([null, { id: `node-${review + 1}` }])];
    const reviewThreads = { nodes, pageInfo: { hasNextPage: false, endCursor: null } };
    service.fault(/graphql/, { status: 200, body: { data: { repository: { pullRequest: { reviewThreads } } } } });
    expect(await forge.listFeedback(pull)).toMatchObject([{ state: "resolved" }]);
  });

  test("a stranger's pull request of the same commit neither fails a check nor passes one", async () => {
    const { service, forge, commit } = await begin();
    const event = "pull_request";
    service.runJobs(commit, [job("title", "passed"), job("test", "failed")], { event, actor: "robot" });
    service.runJobs(commit, [job("title", "failed"), job("test", "passed")], { event, actor: "stranger" });
    expect(await readStates(forge, commit)).toEqual({ title: "passed", test: "failed" });
  });

  test("a token that may not read statuses is told what it lacks", async () => {
    const { service, forge, commit } = await begin();
    service.fault(/status$/, { status: 403, body: { message: "Resource not accessible by integration" } });
    await expect(forge.listChecks(commit)).rejects.toMatchObject({ hint: expect.stringContaining("commit statuses") });
  });

  test("an app's token has no owner, and still knows its own comments", async () => {
    const { forge, pull } = await begin({ isAppToken: true });
    await forge.commentOnce(pull, "note", "Hello");
    await forge.commentOnce(pull, "note", "Hello");
    expect([await forge.readSelf(), await forge.listFeedback(pull)]).toMatchObject([undefined, [{ marker: "note" }]]);
  });

  test("a deleted account's comment is the ghost's", async () => {
    const { service, forge, pull } = await begin();
    service.comment(null, "Gone");
    const [{ author }] = await forge.listFeedback(pull);
    expect([author.login, await forge.hasWriteAccess(author)]).toEqual(["ghost", false]);
  });

  test("a repository without drafts gets an ordinary pull request", async () => {
    const { service, forge } = await begin({ hasDrafts: false });
    service.push("other");
    await forge.upsertPullRequest({ ...PULL, branch: "other", isDraft: true });
    expect(service.pulls[1]).toMatchObject({ branch: "other", isDraft: false });
  });

  test.each([
    ["RATE_LIMITED", { status: 429 }],
    ["FORBIDDEN", { message: "GitHub did not list the review threads: No" }],
  ])("GraphQL's error %s is an error despite its status", async (type, error) => {
    const { service, forge, pull } = await begin();
    service.review("colleague", "", [ON_LINE]);
    service.fault(/graphql/, { status: 200, body: { data: null, errors: [{ type, message: "No" }] } });
    await expect(forge.listFeedback(pull)).rejects.toMatchObject(error);
  });

  test("jobs are named after their workflow, an app's check has its output, and a schedule is no check", async () => {
    const { service, forge, commit } = await begin();
    service.runJobs(commit, [job("build", "failed")], { workflow: "Web" });
    service.runJobs(commit, [job("build", "passed")], { workflow: "Docs" });
    service.runJobs(commit, [job("watch", "failed")], { workflow: "Landfall", event: "schedule" });
    service.checkRuns.push({ id: 900, commit, name: "scan", state: "failed", output: { title: "1", summary: "XSS" } });
    expect(await forge.listChecks(commit)).toMatchObject([
      { name: "Web / build", state: "failed", description: 'The step "Run build" failed.' },
      { name: "scan", state: "failed", description: "1\n\nXSS" },
      { name: "Docs / build", state: "passed" },
    ]);
  });

  test("a token that may not read check runs still sees Actions", async () => {
    const { service, forge, commit } = await begin();
    service.runJobs(commit, [job("test", "failed")]);
    service.fault(/check-runs/, { status: 403, body: { message: "Resource not accessible by personal access token" } });
    expect(await readStates(forge, commit)).toEqual({ test: "failed" });
  });
});

describe("GitLab alone", () => {
  const begin = async () => openPull(await new GitLabForge().start());

  test("no text runs a quick action", async () => {
    const { service, forge, pull } = await begin();
    await forge.upsertPullRequest({ ...PULL, text: "/merge" });
    await forge.commentOnce(pull, "note", "Done.\r\n  /approve\n\n\\/close\n\n&#47;merge");
    expect(service.quickActions).toEqual([]);
  });

  test("a title mentions nobody, and is still ours to replace", async () => {
    const { service, forge } = await begin();
    for (const title of ["Tell @ana", "Tell @all at a@b.c"]) await forge.upsertPullRequest({ ...PULL, title });
    expect(service.pulls[0].title).toBe("Tell @\u200ball at a@b.c");
  });

  test("a member who waits for approval has no write access", async () => {
    const { service, forge } = await begin();
    service.awaiting = ["colleague"];
    expect(await forge.hasWriteAccess({ id: 2, login: "colleague" })).toBe(false);
  });

  test.each(["schedule", "ondemand_dast_scan"])("a pipeline whose source is %s is no check", async (event) => {
    const { service, forge, commit } = await begin();
    service.runJobs(commit, [job("test", "passed")]);
    service.runJobs(commit, [job("watch", "failed"), job("test", "pending")], { event });
    expect(await readStates(forge, commit)).toEqual({ test: "passed" });
  });

  test("a pipeline on a merged result replaces the one on the merge request's head", async () => {
    const { service, forge, commit } = await begin();
    const event = "merge_request_event";
    service.runJobs(commit, [job("test", "failed")], { event, ref: "refs/merge-requests/1/head" });
    service.runJobs("abc123", [job("test", "passed")], {
      event,
      ref: "refs/merge-requests/1/merge",
      parents: [commit],
    });
    expect(await readStates(forge, commit)).toEqual({ test: "passed" });
  });

  test("the marker of another project's bot does not count", async () => {
    const { service, forge, pull } = await begin();
    service.comment("robot", "Done\n\n<!-- landfall note -->");
    expect(await forge.listFeedback(pull)).toMatchObject([{ marker: undefined }]);
  });

  test("a job that is allowed to fail has not failed", async () => {
    const { service, forge, commit } = await begin();
    service.runJobs(commit, [job("audit", "failed", { mayFail: true })]);
    expect(await readStates(forge, commit)).toEqual({ audit: "skipped" });
  });

  test("a pipeline on a merged result counts for the commit that it merged, and for no later one", async () => {
    const { service, forge, commit } = await begin();
    const merged = { ref: "refs/merge-requests/1/merge", event: "merge_request_event", parents: ["base", commit] };
    service.runJobs("abc123", [job("test", "failed")], merged);
    expect(await readStates(forge, commit)).toEqual({ test: "failed" });
    expect(await readStates(forge, service.push(BRANCH))).toEqual({});
  });

  test.each(["bridges", "trigger_jobs"])("a child pipeline's failure is its job's, by the route %s", async (route) => {
    const { service, forge, commit } = await begin();
    service.triggerRoutes = [route];
    const run = service.runJobs(commit, [job("lint", "passed")]);
    service.runJobs(commit, [job("test", "failed", { log: "Expected 2" })], { trigger: { run, name: "web" } });
    expect(await readStates(forge, commit)).toEqual({ lint: "passed", web: "skipped", "web / test": "failed" });
    expect(await forge.readLog((await forge.listChecks(commit))[0])).toBe("Expected 2");
  });
});

test("Forgejo's job is found by its place in its run, and has its log", async () => {
  const page = "/acme/shop/actions/runs/3";
  const statuses = [{ context: "CI / test (push)", status: "failure", target_url: `${page}/jobs/1` }];
  const list = (body) => ({ headers: { "x-total-count": 1 }, body });
  const service = await new LocalServer().start();
  const workflow_runs = [{ id: 70, index_in_repo: 3, html_url: service.url + page }];
  const routes = [
    [/commits\/abc\/status$/, () => list({ statuses })],
    [/actions\/runs$/, () => list({ workflow_runs })],
    [
      /actions\/runs\/70\/jobs$/,
      () => ({
        body: [
          { id: 82, name: "test" },
          { id: 81, name: "lint" },
        ],
      }),
    ],
    [/actions\/jobs\/82\/logs$/, () => ({ body: "Expected 2" })],
  ];
  service.handle = ({ path }) => service.dispatch(routes, path);
  const config = { kind: "forgejo", site: service.url };
  const forge = connect({ config, env: { FORGEJO_TOKEN: "f0r9e" }, remoteUrl: `${service.url}/acme/shop.git` });
  const [check] = await forge.listChecks("abc");
  expect([check.name, await forge.readLog(check)]).toEqual(["CI / test", "Expected 2"]);
});
