import { describe, expect, test } from "vitest";
import { openTracker } from "../../../src/adapters/trackers/open.ts";
import { parseConfig } from "../../../src/config/parse.ts";
import { trackerConfigSchema } from "../../../src/config/tracker.ts";
import { buildChildEnvironment } from "../../../src/platform/process/child-environment.ts";
import { never, SERVERS, trackerOf } from "./kit.ts";

describe.each(Object.entries(SERVERS))("%s", (_, start) => {
  async function startTracker() {
    const server = await start();
    return { server, story: server.addIssue(), tracker: trackerOf(server) };
  }

  test("an issue is read with its epic, and its version moves with it", async () => {
    const { server, story: epic, tracker } = await startTracker();
    const key = server.addIssue({ title: "공지", text: "Post notices.", parent: epic });
    const issue = await tracker.readIssue(key);
    expect(issue).toMatchObject({ key, title: "공지", text: "Post notices.", parent: epic });
    expect(tracker.parseKey(`${issue.url}?from=mail#top`)).toBe(key);
    expect(tracker.parseKey(issue.url.replace("127.0.0.1", "example.com"))).toBeUndefined();
    expect(tracker.parseKey("Post notices")).toBeUndefined();
    expect(await tracker.readIssue(epic)).not.toHaveProperty("parent");
    server.addComment(key, "Soon.");
    expect((await tracker.readIssue(key)).version).not.toBe(issue.version);
  });

  test("a comment is posted once, though its reply is lost and it is on a later page", async () => {
    const { server, story, tracker } = await startTracker();
    server.pageSize = 2;
    for (const text of ["a", "b", "c", "d"]) server.addComment(story, text);
    const marker = "question:공지 --> a_b*:Q1";
    server.fault(/^POST/, "lose");
    await expect(tracker.commentOnce(story, marker, "Newest **first**?")).rejects.toThrow("cannot be reached");
    await Promise.all([1, 2].map(() => tracker.commentOnce(story, marker, "Newest **first**?")));

    const comments = await tracker.listComments(story);
    expect(comments.map(({ text }) => text)).toEqual(["a", "b", "c", "d", "Newest **first**?"]);
    expect(comments.map((comment) => comment.marker)).toEqual([...Array(4), marker]);
    expect(comments[0].created).toBe("2027-01-04T09:00:01.000Z");
  });

  test("long text becomes several comments, and an interruption between them repeats and loses nothing", async () => {
    const { server, story, tracker } = await startTracker();
    const lines = Array.from({ length: 1500 }, (_, n) => `line ${n} ${"가".repeat(60)}`);
    const text = ["```", ...lines, "```"].join("\n");
    server.fault(/^POST/, "lose");
    await expect(tracker.commentOnce(story, "long", text)).rejects.toThrow();
    expect(await tracker.listComments(story)).toMatchObject([{ marker: "long", continues: true }]);
    await tracker.commentOnce(story, "long", text);

    const comments = await tracker.listComments(story);
    expect(comments.length).toBeGreaterThan(1);
    expect(comments.flatMap((comment) => comment.text.split("\n").slice(1, -1))).toEqual(lines);
  });

  test("a ticket is created once, though its reply is lost, with a title and a text that are too long", async () => {
    const { server, story, tracker } = await startTracker();
    server.pageSize = 1;
    const ticket = { title: "Long\n".repeat(99), text: "word ".repeat(20_000) };
    const first = await tracker.createOnce(story, "T1", { title: "One", text: "" });
    server.fault(/^POST/, "lose");
    await expect(tracker.createOnce(story, "T2", ticket)).rejects.toThrow();
    const second = await trackerOf(server).createOnce(story, "T2", ticket);
    expect(server.children(story).map(({ key }) => key)).toEqual([first, second]);
    expect(server.issues.size).toBe(3);
    expect((await tracker.readIssue(second)).text).toContain("too long to show");
  });

  test("a ticket moves forward, and back for rework", async () => {
    const { story, tracker } = await startTracker();
    expect(await tracker.readStage(story)).toBe("new");
    for (const stage of ["started", "landed", "started"]) {
      await tracker.move(story, stage);
      expect(await tracker.readStage(story)).toBe(stage);
    }
  });

  test("a bad or missing token is named as such, is not shown, and reaches no child", async () => {
    const { server, story } = await startTracker();
    const env = { ...server.env, JIRA_API_TOKEN: "wrong-one", GITHUB_TOKEN: "wrong-one", GH_TOKEN: "wrong-one" };
    const error = await trackerOf(server, {}, env)
      .listComments(story)
      .catch((error) => error);
    expect(error).toMatchObject({ status: 401, hint: expect.stringContaining("_TOKEN") });
    expect(error.message + JSON.stringify(buildChildEnvironment(env))).not.toContain("wrong-one");
    await expect(trackerOf(server, {}, {}).readIssue(story)).rejects.toThrow("There is no");
  });
});

describe("Jira's workflow", () => {
  async function jira(statuses = {}) {
    const server = await SERVERS["Jira Cloud"]();
    server.language = "ko";
    const key = server.addIssue();
    return { server, key, issue: server.issue(key), tracker: trackerOf(server, { statuses }) };
  }

  test.each([
    [{}, ["In Progress", "Done"]],
    [{ started: "in progress", landed: "Built" }, ["In Progress", "Built"]],
    [{ started: "진행 중", landed: "개발완료" }, ["In Progress", "Built"]],
    [{ started: 3, landed: 4 }, ["In Progress", "Built"]],
  ])("statuses %j are found for a token whose owner reads Korean", async (statuses, moves) => {
    const { key, issue, tracker } = await jira(statuses);
    for (const stage of ["started", "started", "landed", "landed"]) await tracker.move(key, stage);
    expect(issue.moves).toEqual(moves);
  });

  test("a workflow with no short cuts is walked", async () => {
    const { server, key, issue, tracker } = await jira();
    server.allows = (from, to) =>
      ({ "To Do": ["In Progress", "Won't Do"], "In Progress": ["Done"], Done: ["To Do"] })[from].includes(to);
    await tracker.move(key, "landed");
    await tracker.move(key, "started");
    expect(issue.moves).toEqual(["In Progress", "Done", "To Do", "In Progress"]);
  });

  test("the only status of its category is taken, and one of several is not guessed", async () => {
    const { server, key, issue, tracker } = await jira();
    server.statuses = server.statuses.map((status) => (status.id === "7" ? { ...status, name: "Shipped" } : status));
    const error = await tracker.move(key, "landed").catch((error) => error);
    expect(error.hint).toMatch(/tracker.statuses.landed.*완료 \(7\)/);
    server.statuses = server.statuses.filter(({ id }) => id !== "6");
    await tracker.move(key, "landed");
    expect(issue.status).toBe("Shipped");
  });

  test("a ticket that a person has moved on to QA does not come back on landing", async () => {
    const { key, issue, tracker } = await jira({ started: 3, landed: 4 });
    issue.status = "In QA";
    await tracker.move(key, "landed");
    expect(issue.moves).toEqual([]);
  });

  test("a required field is named, and can be configured", async () => {
    const { server, key, tracker } = await jira();
    server.requiredFields = ["components"];
    await expect(tracker.createOnce(key, "T1", { title: "a", text: "" })).rejects.toThrow("components is required");
    const configured = trackerOf(server, { fields: { components: [{ name: "API" }] } });
    expect(await configured.createOnce(key, "T1", { title: "a", text: "" })).toBe("SHOP-2");
  });
});

describe("GitHub", () => {
  test("an issue that was created and not yet attached is found again", async () => {
    const server = await SERVERS.GitHub();
    const [story, tracker] = [server.addIssue(), trackerOf(server)];
    server.attachesOnCreate = false;
    server.fault(/^POST/, "lose");
    await expect(tracker.createOnce(story, "T1", { title: "a", text: "" })).rejects.toThrow();
    expect(await tracker.createOnce(story, "T1", { title: "a", text: "" })).toBe("#2");
    expect(server.children(story)).toHaveLength(1);
  });

  test("neither a paging link nor a redirect takes the token to another origin", async () => {
    const [server, other] = [await SERVERS.GitHub(), await SERVERS.GitHub()];
    const [story, tracker] = [server.addIssue(), trackerOf(server)];
    server.fault(/comments$/, { status: 200, headers: { link: `<${other.url}/next>; rel="next"` }, body: [] });
    await expect(tracker.listComments(story)).rejects.toThrow("not the configured GitHub site");
    server.down({ status: 301, headers: { location: `${other.url}/moved` } });
    await expect(tracker.readIssue(story)).rejects.toThrow("does not follow a redirect");
    expect(other.requests).toEqual([]);
  });

  test.each([
    [{ status: 409, body: { message: "Conflict" } }, "with 409"],
    [{ status: 204, body: "" }, "not JSON"],
    [{ status: 200, body: "<h1>Sign in</h1>" }, "not JSON"],
    [{ status: 200, body: null }, "not what its API describes"],
    [{ status: 200, body: [{ id: "one" }] }, "not what its API describes"],
  ])("the answer %j is not taken for a thread without the comment", async (answer, said) => {
    const server = await SERVERS.GitHub();
    const [story, tracker] = [server.addIssue(), trackerOf(server)];
    server.fault(/^GET .*comments$/, answer);
    await expect(tracker.commentOnce(story, "m", "Hello")).rejects.toThrow(said);
    expect(server.writes).toEqual([]);
  });

  test("pages that never end are given up", async () => {
    const server = await SERVERS.GitHub();
    const [story, tracker] = [server.addIssue(), trackerOf(server)];
    server.down({ status: 200, headers: { link: `<${server.url}/again>; rel="next"` }, body: [] });
    await expect(tracker.listComments(story)).rejects.toThrow("over 100 pages");
  });

  test("a label may hold what a URL or its template would act on", async () => {
    const server = await SERVERS.GitHub();
    const startedLabel = "status:doing/{now} 50%?";
    const [story, tracker] = [server.addIssue(), trackerOf(server, { startedLabel })];
    await tracker.move(story, "started");
    expect(server.issue(story).labels).toEqual([startedLabel]);
    await tracker.move(story, "landed");
    expect(server.issue(story)).toMatchObject({ labels: [], state: "closed" });
  });

  test("an interruption ends a request", async () => {
    const server = await SERVERS.GitHub();
    const interruption = new AbortController();
    const tracker = openTracker({ tracker: trackerConfigSchema.parse(server.config) }, server.env, interruption.signal);
    server.fault(/./, () => interruption.abort());
    await expect(tracker.listComments(server.addIssue())).rejects.toMatchObject({ name: "AbortError" });
  });

  test("keys are read in each of their spellings", async () => {
    const tracker = openTracker(parseConfig("tracker: { kind: github, repo: acme/shop }"), {}, never);
    const own = ["12", "#12", "gh-12", "Acme/Shop#12", "https://github.com/acme/shop/issues/12"];
    expect(own.map(tracker.parseKey)).toEqual(own.map(() => "#12"));
    expect(["acme/web#3", "SHOP-1", "001", "acme/..#1"].map(tracker.parseKey)).toEqual(["acme/web#3", ...Array(3)]);
  });
});

test("no tracker is opened when none is configured", () => {
  expect(openTracker(parseConfig(""), {}, never)).toBeUndefined();
});

test("a site that would expose the token is refused", () => {
  expect(() => parseConfig("tracker:\n  kind: jira\n  site: http://jira.example.com")).toThrow(
    "landfall.yaml:3: tracker.site: must be an https",
  );
});

test("an unknown kind of tracker is refused", () => {
  expect(() => parseConfig("tracker:\n  kind: trello")).toThrow("must be jira or github");
});

test("on GitHub a named link to a comment stays a link", async () => {
  const server = await SERVERS.GitHub();
  const [key, link] = [server.addIssue(), "[Q1](https://github.com/acme/shop/issues/1#issuecomment-7)"];
  await trackerOf(server).commentOnce(key, "m", link);
  expect(server.said(key)).toEqual([expect.stringContaining(link)]);
});
