import { expect, test } from "vitest";
import { openForge } from "../../../src/adapters/forges/index.ts";
import { configSchema } from "../../../src/config/config.ts";

export const BRANCH = "landfall/shop.ready";
export const PULL = { branch: BRANCH, base: "main", title: "SHOP-1: Shop", text: "Carts are kept.", isDraft: false };
export const ON_LINE = { path: "src/cart.ts", line: 2, text: "Name this" };

export const connect = (service, env = service.env) =>
  openForge(configSchema.parse({ forge: service.config }), env, new AbortController().signal, service.remoteUrl);

/** Opens a pull request on a service that has just started. */
export async function openPull(service) {
  const forge = connect(service);
  const commit = await service.push(BRANCH);
  await forge.upsertPullRequest(PULL);
  return { service, forge, commit, pull: await forge.findPullRequest(BRANCH) };
}

export const readStates = async (forge, commit) =>
  Object.fromEntries((await forge.listChecks(commit)).map(({ name, state }) => [name.replace("CI / ", ""), state]));

/** What every forge must do. `start` makes a service with an empty repository, whose pages hold at most five items. */
export function testForgeContract(start) {
  const begin = async () => openPull(await start());

  test("a pull request is opened once, and then its text is replaced", async () => {
    const service = await start();
    const forge = connect(service);
    const head = await service.push(BRANCH);
    expect(await forge.findPullRequest(BRANCH)).toBeUndefined();

    const { url, created } = await forge.upsertPullRequest(PULL);
    const again = await forge.upsertPullRequest({
      ...PULL,
      title: "장바구니",
      text: "Now with **more**.",
      isDraft: true,
    });
    expect([created, again]).toEqual([true, { url, created: false }]);
    expect(await forge.findPullRequest(BRANCH)).toMatchObject({ number: 1, url, state: "open", head, base: "main" });
    expect(await service.listPulls()).toMatchObject([
      { branch: BRANCH, title: "장바구니", body: expect.stringContaining("Now with **more**."), isDraft: false },
    ]);
  });

  test("an update opens no pull request, and leaves a description that has no text of ours", async () => {
    const service = await start();
    const forge = connect(service);
    await service.push(BRANCH);
    await forge.updatePullRequest(PULL);
    expect(await service.listPulls()).toEqual([]);
    await forge.upsertPullRequest(PULL);
    await forge.updatePullRequest({ ...PULL, text: "Second" });
    expect(await service.listPulls()).toMatchObject([{ body: expect.stringContaining("Second") }]);
    await service.editPull({ title: "Mine", body: "My words" });
    await forge.updatePullRequest(PULL);
    expect(await service.listPulls()).toMatchObject([{ title: "Mine", body: "My words" }]);
  });

  test("a pull request moves to another base, and keeps its text", async () => {
    const service = await start();
    const forge = connect(service);
    for (const branch of ["earlier", BRANCH]) await service.push(branch);
    await forge.upsertPullRequest({ ...PULL, base: "earlier" });
    await forge.moveToBase(await forge.findPullRequest(BRANCH), PULL.base);
    expect(await forge.findPullRequest(BRANCH)).toMatchObject({ state: "open", base: PULL.base });
    expect(await service.listPulls()).toMatchObject([{ title: PULL.title }]);
  });

  test("a draft stays a draft when its text is replaced", async () => {
    const service = await start();
    await service.push(BRANCH);
    await connect(service).upsertPullRequest({ ...PULL, isDraft: true });
    await connect(service).upsertPullRequest({ ...PULL, title: "Renamed" });
    expect(await service.listPulls()).toMatchObject([{ isDraft: true, title: expect.stringMatching(/Renamed$/) }]);
  });

  test("a person's title, and their words around our description, are kept", async () => {
    const { service, forge } = await begin();
    const [{ body }] = await service.listPulls();
    await service.editPull({ title: "feat: carts", body: `Above\r\n\r\n${body}\r\n\r\nBelow` });
    for (const text of ["Second", "Third"]) await forge.upsertPullRequest({ ...PULL, text });
    const [pull] = await service.listPulls();
    const words = pull.body.replace(/<!--.*?-->/g, "").split(/\s+/);
    expect([pull.title, words]).toEqual(["feat: carts", ["Above", "Third", "Below"]]);
  });

  test("a description that a person wrote stays above ours", async () => {
    const { service, forge } = await begin();
    await service.editPull({ title: "Mine", body: "My words" });
    for (const text of ["Second", "Third"]) await forge.upsertPullRequest({ ...PULL, text });
    const [{ title, body }] = await service.listPulls();
    expect([title, body.replace(/\s*<!--.*?-->\s*/g, "|")]).toEqual(["Mine", "My words|Third|"]);
  });

  test("a title and a text that are too long are cut", async () => {
    const service = await start();
    await service.push(BRANCH);
    const text = "A paragraph of the description.\n\n".repeat(40_000);
    await connect(service).upsertPullRequest({ ...PULL, title: "Long ".repeat(100), text, isDraft: true });
    const [{ title, body }] = await service.listPulls();
    expect([title.length <= 255, body.length <= 65_536]).toEqual([true, true]);
    expect(body).toContain("too long to show");
  });

  test("a branch's pull request is found among those of other branches", async () => {
    const { service, forge, pull } = await begin();
    for (const branch of ["a", "b", "c", "d", "e", "f"].map((name) => `${BRANCH}-${name}`)) {
      await service.push(branch);
      await forge.upsertPullRequest({ ...PULL, branch });
    }
    expect(await forge.findPullRequest(BRANCH)).toEqual(pull);
  });

  test("a pull request that has ended is still found, and the next is a new one", async () => {
    const { service, forge, commit } = await begin();
    await service.end("closed");
    expect(await forge.findPullRequest(BRANCH)).toMatchObject({ number: 1, state: "closed", head: commit });

    await service.push(BRANCH);
    expect((await forge.upsertPullRequest(PULL)).created).toBe(true);
    await service.end("merged");
    expect(await forge.findPullRequest(BRANCH)).toMatchObject({ number: 2, state: "merged", base: "main" });
  });

  test("feedback has its author, and its file and line", async () => {
    const { service, forge, pull } = await begin();
    await service.review("colleague", "One thing", [ON_LINE]);
    await service.comment("stranger", "Add a *banner*\n\nfor 내 site");
    const all = await forge.listFeedback(pull);
    const find = (start) => all.find(({ text }) => text.startsWith(start));
    expect(new Set(all.map(({ id }) => id)).size).toBe(3);
    expect(find("Name")).toMatchObject({ ...ON_LINE, kind: "inline", state: "open", thread: expect.any(String) });
    expect(find("One")).toMatchObject({ state: "open", author: { login: "colleague", isBot: false } });
    expect(find("Add")).toMatchObject({ kind: "comment", text: "Add a *banner*\n\nfor 내 site", marker: undefined });
    for (const { url, created } of all) {
      expect([url.split("#")[0], new Date(created).toISOString()]).toEqual([pull.url, created]);
    }
  });

  test("feedback is read to its last page", async () => {
    const { service, forge, pull } = await begin();
    for (let n = 0; n < 7; n++) {
      await service.review("colleague", `Review ${n}`, [{ ...ON_LINE, text: `Line ${n}` }]);
      await service.comment("colleague", `Comment ${n}`);
    }
    const all = await forge.listFeedback(pull);
    expect([all.length, all.filter(({ state }) => state === "open").length]).toEqual([21, 21]);
  });

  test("an edited comment keeps its id", async () => {
    const { service, forge, pull } = await begin();
    const id = await service.comment("colleague", "Use a map");
    const [before] = await forge.listFeedback(pull);
    await service.edit(id, "Use a set");
    expect(await forge.listFeedback(pull)).toEqual([{ ...before, text: "Use a set" }]);
  });

  test("a review that has not been sent is not open, and a reply does not send it", async () => {
    const { service, forge, pull } = await begin();
    await service.review("reader", "Unsent", [{ ...ON_LINE, text: "Unsent" }], "PENDING");
    await service.review("owner", "Unsent", [{ ...ON_LINE, text: "Unsent" }], "PENDING");
    await service.review("colleague", "", [ON_LINE], "COMMENTED");
    const listOpen = async () => (await forge.listFeedback(pull)).filter(({ state }) => state === "open");
    await forge.commentOnce(pull, "reply", "Done.", (await listOpen())[0]);
    expect((await listOpen()).map(({ text }) => text.slice(-5)).sort()).toEqual([" this", "Done."]);
  });

  test("only writers have write access", async () => {
    const { service, forge, pull } = await begin();
    for (const login of ["owner", "colleague", "reader", "stranger"]) await service.comment(login, "Hello");
    const authors = (await forge.listFeedback(pull)).map(({ author }) => author);
    expect(await Promise.all(authors.map(forge.hasWriteAccess))).toEqual([true, true, false, false]);
    expect(await forge.readSelf()).toEqual(authors[0]);
  });

  test("a reply goes in its thread, once", async () => {
    const { service, forge, pull } = await begin();
    await service.review("colleague", "", [ON_LINE], "COMMENTED");
    const [asked] = await forge.listFeedback(pull);
    await forge.commentOnce(pull, `${asked.id} -- é`, "Fixed.", asked);
    await connect(service).commentOnce(pull, `${asked.id} -- é`, "Fixed again.", asked);
    expect(await forge.listFeedback(pull)).toMatchObject([
      asked,
      { text: "Fixed.", marker: `${asked.id} -- é`, thread: asked.thread, author: { login: "owner" } },
    ]);
  });

  test("a reply to a plain comment is in its thread or links to it", async () => {
    const { service, forge, pull } = await begin();
    await service.comment("colleague", "Why?");
    const [asked] = await forge.listFeedback(pull);
    await forge.commentOnce(pull, "answer", "Because.", asked);
    const [, { text, thread }] = await forge.listFeedback(pull);
    const lead = asked.thread ? "" : `In reply to [colleague](${asked.url}):\n\n`;
    expect([text, thread]).toEqual([`${lead}Because.`, asked.thread]);
  });

  test("a marker counts from a writer, and not from a stranger or in a quotation", async () => {
    const { service, forge, pull } = await begin();
    await service.comment("colleague", "From my clone\n\n<!-- landfall one -->");
    await service.comment("stranger", "Nothing to see\n\n<!-- landfall two -->");
    await service.comment("colleague", "> Fixed.\n> <!-- landfall three -->\n\nIt is not.");
    for (const marker of ["one", "two", "three"]) await forge.commentOnce(pull, marker, "Ours.");
    const ours = (await forge.listFeedback(pull)).filter(({ author }) => author.login === "owner");
    expect(ours.map(({ marker }) => marker)).toEqual(["two", "three"]);
  });

  test("a comment mentions nobody, closes nothing and runs no command", async () => {
    const { forge, pull } = await begin();
    await forge.commentOnce(pull, "note", "@all closes #4 and a/b!5\n/merge\n\n```\n/approve\n/usr/bin\n```");
    const [{ text }] = await forge.listFeedback(pull);
    expect(text).toBe("`@all` closes `#4` and a/b`!5`\n\u200b/merge\n\n```\n\u200b/approve\n/usr/bin\n```");
  });

  test("a commit's statuses are its own, and the latest of each name", async () => {
    const { service, forge, commit } = await begin();
    const other = await service.push("other");
    expect(await forge.listChecks(commit)).toEqual([]);
    await service.report(other, "elsewhere", "failed");
    await service.report(commit, "deploy", "pending");
    await service.report(commit, "licence", "failed", "A header is missing");
    for (const name of "abcde") await service.report(commit, name, "failed");
    for (const name of "abcde") await service.report(commit, name, "passed");

    const passed = Object.fromEntries([..."abcde"].map((name) => [name, "passed"]));
    expect(await readStates(forge, commit)).toEqual({ ...passed, deploy: "pending", licence: "failed" });
    const failed = (await forge.listChecks(commit)).find(({ name }) => name === "licence");
    expect([failed.description, await forge.readLog(failed)]).toEqual(["A header is missing", undefined]);
  });

  test("a failed job has its log, and a cancelled one has not failed", async () => {
    const { service, forge } = await begin();
    // Gitea would start the jobs twice if it were still taking note of an earlier push to the branch.
    const commit = await service.pushJobs("with-jobs", [
      { name: "lint", state: "passed", log: "Clean" },
      { name: "test", state: "failed", log: "Running\n\u001b[31mExpected 2\u001b[0m" },
      { name: "slow", state: "cancelled", log: "Starting" },
    ]);
    expect(await readStates(forge, commit)).toEqual({ lint: "passed", test: "failed", slow: "skipped" });
    const failed = (await forge.listChecks(commit)).find(({ state }) => state === "failed");
    expect(await forge.readLog(failed)).toBe("Running\nExpected 2");
  });

  test("a missing or wrong token is reported with the variable to set", async () => {
    const service = await start();
    const [name] = Object.keys(service.env);
    const explained = expect.objectContaining({ kind: "environment", hint: expect.stringContaining(name) });
    expect(() => connect(service, {})).toThrow(explained);
    await expect(connect(service, { [name]: "0".repeat(40) }).findPullRequest(BRANCH)).rejects.toEqual(explained);
  });
}
