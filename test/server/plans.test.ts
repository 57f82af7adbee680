import { expect, test } from "vitest";
import { openPullRequest } from "../features/pull-requests/watching.ts";
import { GitHubForge } from "../support/forges/github.ts";
import { fails, writeFiles } from "../support/script.ts";
import { PLAN, specOf, until, World } from "../support/world.ts";
import { FEED, MORE, serve } from "./kit.ts";

const ASKS = `${specOf({ T1: [] })}\n## Questions\n\n- [OPEN] Q1 (AC-1): Which way?\n`;

test("with no plan the page opens on them all, each with what waits for a person", async () => {
  const w = new World({ spec: ASKS, files: { [MORE]: FEED } });
  await w.run();
  await w.run({ plan: MORE });
  const { read, decide, address } = await serve(w, []);

  expect(new URL(address).hash).toBe("#plans");
  expect((await read("plans")).plans).toMatchObject([
    { plan: MORE, state: "done", inbox: [], controls: { canStart: false } },
    { plan: PLAN, state: "held", inbox: [{ kind: "question", id: "Q1" }] },
  ]);
  await decide({ plan: PLAN, choice: "answer", question: "Q1", text: "Left" });
  expect((await read("plans")).plans[1]).toMatchObject({ state: "stopped", inbox: [], controls: { canStart: true } });
  expect(await read("status")).toEqual(JSON.parse((await w.cli("status", "--json")).stdout));
  expect(await read(`status?plan=${PLAN}`)).toEqual(await w.status());
});

test("a plan that waits for an earlier one is started with it, in order", async () => {
  const w = await new World({ files: { [MORE]: FEED } }).relay();
  w.script.always("implementer", fails);
  await w.cli("run", PLAN, MORE, "--in-order", "--yes");
  const { plans } = await (await serve(w, [])).read("plans");
  expect(plans).toMatchObject([
    { plan: MORE, controls: { canStart: true, queue: { plans: [PLAN, MORE], inOrder: true } } },
    { plan: PLAN, controls: { canStart: false } },
  ]);
});

test("a queue that shares a parent is continued on that parent", async () => {
  const w = await new World({ files: { [MORE]: FEED } }).relay();
  w.script.always("implementer", fails);
  await w.cli("run", PLAN, MORE, "--in-order", "--parent", "night", "--yes");
  const { text } = await (await serve(w, [])).post("preview", { plans: [PLAN, MORE], inOrder: true });
  expect(text).toContain("night");
  expect(text).not.toContain("landfall/more");
});

test("a plan that was given is listed before its first run, and one that breaks does not hide the others", async () => {
  const w = new World({ files: { [MORE]: FEED } });
  const { read } = await serve(w, [PLAN, MORE]);
  w.edit(PLAN, "| AC-1 |  |", "| AC-1 | T9 |");
  expect(await read("plans")).toMatchObject({
    plans: [{ plan: MORE, controls: { isBegun: false, canStart: true } }],
    unreadable: [{ plan: PLAN, cause: expect.stringContaining("T9") }],
  });
});

test("a request may name no file but one of the repository's plans", async () => {
  const w = new World({ files: { [MORE]: FEED } });
  writeFiles(w.folder, { "outside.md": FEED });
  const { read, decide, post } = await serve(w);
  for (const plan of [MORE, "../outside.md", `${w.folder}/outside.md`, `${w.root}/${PLAN}`, "--help", ""]) {
    const query = new URLSearchParams({ plan });
    const replies = await Promise.all([
      read(`spec?${query}`),
      read(`status?${query}`),
      decide({ plan, choice: "skip", task: "1" }),
      post("preview", { plans: [PLAN, plan] }),
    ]);
    for (const { cause } of replies) expect(cause).toBe(`This repository has no plan ${plan}.`);
  }
  expect(w.git("branch", "--list", "landfall/*")).toBe("");
});

/** The page's clock is in the test's hands, so that no test waits for a minute. */
async function servePullRequest() {
  const service = await new GitHubForge().start();
  const { w, head } = await openPullRequest(service);
  await service.report(await head(), "licence", "failed", "A header is missing");
  let ahead = 0;
  const { read } = await serve(w, [], w.system({ now: () => new Date(Date.now() + ahead) }));
  const readWhen = async (condition) => {
    await until(async () => condition(await read("plans")));
    return read("plans");
  };
  const passMinutes = (minutes) => {
    ahead += minutes * 60_000;
  };
  return { w, service, read, readWhen, passMinutes };
}

test("a pull request is asked about once a minute, and not again while the forge wants to be left alone", async () => {
  const { service, read, readWhen, passMinutes } = await servePullRequest();
  const countRequestsOfReads = async () => {
    const before = service.requests.length;
    for (let i = 0; i < 3; i++) await read("plans");
    return service.requests.length - before;
  };
  const open = { number: 1, state: "open", checks: { failed: 1 } };
  expect((await readWhen(({ plans }) => plans[0].pull)).plans[0].pull).toMatchObject(open);
  expect(await countRequestsOfReads()).toBe(0);

  service.down({ status: 429, headers: { "retry-after": "3600" } });
  passMinutes(2);
  const limited = await readWhen(({ forgeError }) => forgeError);
  expect(limited).toMatchObject({ plans: [{ pull: open }], forgeError: { cause: expect.stringContaining("limit") } });
  passMinutes(30);
  expect(await countRequestsOfReads()).toBe(0);

  service.up();
  service.end("merged");
  passMinutes(31);
  expect(await readWhen(({ plans }) => plans[0].pull.state === "merged")).not.toHaveProperty("forgeError");
});

test("the plans are listed without a token, and while the forge hangs", async () => {
  const { w, service, read, readWhen, passMinutes } = await servePullRequest();
  for (const name of Object.keys(service.env)) if (name.endsWith("TOKEN")) delete w.env[name];
  expect((await readWhen(({ forgeError }) => forgeError)).forgeError.cause).toMatch(/token/i);

  Object.assign(w.env, service.env);
  service.down("hang");
  const before = service.requests.length;
  passMinutes(5);
  await readWhen(() => service.requests.length > before);
  expect((await read("plans")).plans).toMatchObject([{ state: "done" }]);
});
